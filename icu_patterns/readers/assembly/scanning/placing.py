"""Giving a batch's rows their stays and times, and entering the stays that are new."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import Cure, InputError

from ...formats.table import Batch, rows_in, take
from ...layout.plan import Drop
from ...layout.stays import NO_ID, NOT_LISTED, keys_of
from ...parsing.cells import Labels, is_text, matching, rows_matching
from ...parsing.times import DAY
from ..raw.clock import CALENDAR_DAYS
from .raw_readings import NO_PATIENT, NO_STAY, NO_TIME, RawCohort
from .routing import Router
from .rows import RowReader
from .tally import TableTally


class Sieved(NamedTuple):
    """A batch, after the work that depends on no other."""

    whole: Batch
    kept: Batch
    ids: tuple[np.ndarray, pa.Array]  # of the rows that are kept
    dropped: Counter[str]


@dataclass
class Placer:
    rows: RowReader
    router: Router
    scanned: RawCohort
    tally: TableTally
    joined: bool = False  # some row belongs to a patient with readings

    @property
    def _is_timed(self) -> bool:
        return bool(self.rows.layout.has_readings or self.rows.layout.time)

    def sieve(self, batch: Batch) -> Sieved:
        """It changes nothing, so it may run while the batch before is placed."""
        layout, dropped = self.rows.layout, Counter[str]()

        def drop(batch: Batch, rows: np.ndarray, reason: str) -> Batch:
            dropped[reason] += int(rows.sum())
            return take(batch, ~rows)

        kept = self._without_unread(batch, drop) if self._is_timed else batch
        ids = keys_of(kept, layout)
        if self._is_timed and not pa.types.is_integer(kept[layout.id].type):
            self._check_ids(ids[1])
        return Sieved(batch, kept, ids, dropped)

    def place(self, sieved: Sieved) -> tuple[Batch, np.ndarray, np.ndarray]:
        """The rows that count, each with its stay and its seconds since that stay's admission."""
        self.scanned.readings_read += sieved.dropped.total()
        self.scanned.left_out.update(sieved.dropped)
        if self._is_timed:
            batch, stay, seconds = self._in_time(sieved.kept, *sieved.ids)
        else:
            batch, stay = self._describe(sieved.kept, *sieved.ids)
            seconds = np.zeros(len(stay))
        self.joined = self.joined or np.isfinite(self.scanned.first_times()[stay[stay >= 0]]).any()
        return batch, stay, seconds

    def _without_unread(self, batch: Batch, drop: Drop) -> Batch:
        """A database's other items and cancelled rows go before anything is parsed."""
        layout = self.rows.layout
        if layout.recode:
            batch = layout.recode(batch, drop)
        if layout.items is not None and not layout.other_items:
            known = Labels.of(batch[layout.variable]).where(self.router.item)
            batch = drop(batch, ~known, "not in the catalogue")
        for column, pattern in layout.void.items():
            batch = drop(batch, rows_matching(batch[column], pattern), "marked as an error")
        if layout.steps or (layout.value and is_text(batch[layout.variable])):  # read many times
            batch = batch | {layout.variable: batch[layout.variable].dictionary_encode()}
        for step in layout.steps:
            batch = step(batch, drop)
        return batch

    def _check_ids(self, ids: pa.Array) -> None:
        place = self.rows.table.place(self.rows.layout.id)
        if (rounded := matching(ids, r"^\d[.,]\d+E\+\d\d$")).any():
            raise InputError(
                f"{place}: a spreadsheet has rounded ids such as "
                f"{ids[rounded.argmax()]}, so patients are mixed up. Export the ids again as text."
            )
        if matching(ids, r"^[,;|].*\w").any():
            raise InputError(
                f'{place}: ditto marks (") have joined rows together. Write the id in their place.'
            )

    def _in_time(
        self, batch: Batch, codes: np.ndarray, ids: pa.Array
    ) -> tuple[Batch, np.ndarray, np.ndarray]:
        layout, stays, clock = self.rows.layout, self.scanned.stays, self.router.clock
        seconds = np.zeros(rows_in(batch))
        if layout.time:
            seconds = self.rows.seconds(batch, layout.time)
            clock.see(seconds - self.rows.time_of_day(batch, layout.time))
        whole_days = clock.unit == CALENDAR_DAYS
        dates = seconds + whole_days * (DAY - 1) if clock.dated else None
        stay = self.rows.stays_of(batch, (codes, ids), stays, dates)
        new = (stay == NOT_LISTED) & ~np.isnan(seconds)
        if new.any() and layout.link == "stay" and not self.router.conventions.roster:
            is_new, met = np.bincount(codes[new], minlength=len(ids)) > 0, pc.unique(codes)
            stays.add_unknown(ids.take(met.filter(is_new[met.to_numpy()])))
            stay = self.rows.stays_of(batch, (codes, ids), stays, dates)
        if not self.router.conventions.roster:
            self._see_unplaced(batch, codes, ids, stay, seconds)
        if layout.link == "admission":  # a hospital's test counts in its earlier ICU stays too
            rows, other = stays.every(layout.link, codes, ids)
            earlier = stays.admitted[other] < stays.admitted[stay[rows]]
            rows = np.append(np.arange(len(stay)), rows[earlier])
            batch, stay, seconds = take(batch, rows), np.append(stay, other[earlier]), seconds[rows]
        if clock.dated:
            admitted = stays.admissions(stay)
            seconds = seconds - (admitted - admitted % DAY if whole_days else admitted)
        elif layout.time and layout.time.time_of_day and not layout.time.counts_hours:
            seconds = seconds - stays.admissions(stay) % DAY  # day 1 began at midnight
        known = slice(None) if stay.min(initial=0) >= 0 else stay >= 0
        in_headers = [column.seconds or 0 for column in layout.columns] or [0]
        first, last = self.scanned.times
        np.fmin.at(first, stay[known], seconds[known] + min(0, *in_headers))
        np.fmax.at(last, stay[known], seconds[known] + max(in_headers))
        return batch, stay, seconds

    def _see_unplaced(
        self, batch: Batch, codes: np.ndarray, ids: pa.Array, stay: np.ndarray, seconds: np.ndarray
    ) -> None:
        layout, tally = self.rows.layout, self.tally
        tally.strays.update(ids.take(np.unique(codes[stay < 0])).cast(pa.string()).to_pylist())
        if layout.has_readings:
            timed = ~np.isnan(seconds)
            tally.see_unplaced(batch, NO_PATIENT, layout.id, stay == NO_ID)
            tally.see_unplaced(batch, NO_STAY, layout.id, (stay == NOT_LISTED) & timed)
            if layout.time:
                tally.see_unplaced(batch, NO_TIME, layout.time.column, ~timed & (stay != NO_ID))

    def _describe(self, batch: Batch, codes: np.ndarray, ids: pa.Array) -> tuple[Batch, np.ndarray]:
        """A row about a person holds for each of their stays, unless it dates one of them."""
        layout, stays = self.rows.layout, self.scanned.stays
        rows, stay = stays.every(layout.link, codes, ids)
        if not self.router.conventions.roster:
            strays = ids.take(np.setdiff1d(codes, codes[rows]))
            self.tally.strays.update(strays.cast(pa.string()).to_pylist())
        if layout.admission:
            return batch, self.rows.stays_of(batch, (codes, ids), stays, None)
        return take(batch, rows), stay

    def check_joined(self) -> None:
        layout, with_readings = self.rows.layout, np.isfinite(self.scanned.first_times())
        if not (self.joined or layout.has_readings) and with_readings.any():
            example = self.scanned.stays.ids["stay"][with_readings.argmax()]
            raise InputError(
                f"{self.rows.table.place(layout.id)}: no id matches those of the readings, such "
                f"as “{example}”.",
                Cure(
                    "Check that the files belong together, and the patient column", "patient_column"
                ),
            )
