"""The one pass over every table, which keeps only the readings that are wanted."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from icu_patterns.errors import Cure, InputError
from mining import control

from ...formats.table import ORIGIN, Batch, rows_in, take
from ...layout.plan import Column, ReadPlan
from ...layout.stays import NO_ID, NOT_LISTED, ids_of, positions_within
from ...options import ReadOptions
from ...parsing.cells import Labels, Values, is_missing, matching, rows_matching
from ...parsing.times import DATES, DAY, HOUR, LONGEST_STAY, Calendar
from . import fingerprints
from .hourly_rows import HourlyRows
from .raw_readings import (
    CALENDAR_DAYS,
    DETAILS,
    MILESTONES,
    NO_PATIENT,
    NO_STAY,
    NO_TIME,
    Clock,
    RawCohort,
)
from .restarts import check_ids_are_shared
from .routing import Cells, LoadFilter, Router, with_kinds
from .rows import RowReader, list_stays
from .start_events import pair_starts_and_ends
from .superseded import drop_copies, drop_revised
from .tally import CellCount, TableTally
from .venous_gases import separate_venous_gases, venous_samples

_BOLUS_SECONDS = 60  # MIMIC ends a bolus a minute after its start


def scan(plan: ReadPlan, options: ReadOptions, scope: LoadFilter) -> RawCohort:
    scanned, calendar = RawCohort(), Calendar(options.date_order)
    for table, layout in plan.tables:
        for moment in layout.moments:
            if moment.unit == DATES and not plan.conventions.name:
                calendar.learn(table.head[moment.column], table.place(moment.column))
    sources = sum(len(table.paths) for table, layout in plan.tables if layout.has_readings)
    may_overlap = sources > 1 and not plan.conventions.name
    if may_overlap and options.ids != "shared":
        check_ids_are_shared(plan, calendar)
    list_stays(plan, calendar, scanned.stays)
    progress = control.current()
    progress.begin("Reading", len(plan.tables))
    # Readings come first, since they bring the stays that the other tables describe.
    for table, layout in sorted(plan.tables, key=lambda pair: not pair[1].has_readings):
        rows = RowReader(table, layout, calendar)
        clock = _clock(rows, plan, scanned)
        router = Router(table.name, layout, plan.conventions, options, scope, scanned, clock)
        scanned.tallies.append(tally := TableTally(rows, CellCount(table)))
        scanner = _Scanner(rows, router, scanned, tally, may_overlap)
        # A user's other columns are counted. A database's are known, and can be vast.
        others = scanner.compared_columns if plan.conventions.name else table.columns
        for batch in table.batches(asked := [*layout.columns_used, *others]):
            progress.check()
            tally.cells.see({name: batch[name] for name in batch.keys() & {ORIGIN, *asked}})
            scanner.read(batch)
        scanner.check_joined()
        hourly_rows = scanner.hourly_rows.complete
        for raw in router.variables.values():
            raw.hourly_rows &= hourly_rows
        progress.advance()
    drop_copies(scanned, plan.conventions.copies)
    drop_revised(scanned)
    pair_starts_and_ends(scanned)
    separate_venous_gases(scanned)
    return scanned


def _clock(rows: RowReader, plan: ReadPlan, scanned: RawCohort) -> Clock:
    """Tables with times in one unit share a clock, so that they agree on what day 1 is."""
    time = rows.layout.time
    unit = time.unit if time else rows.layout.header_unit
    if not plan.conventions.name and rows.has_only_dates():
        unit = CALENDAR_DAYS
    clock = scanned.clocks.setdefault(unit, Clock(unit)) if unit else Clock(unit)
    clock.instants |= bool(time and time.time_of_day)
    clock.shared = any(layout.clock_start for _, layout in plan.tables)
    return clock


@dataclass
class _Scanner:
    rows: RowReader
    router: Router
    scanned: RawCohort
    tally: TableTally
    may_overlap: bool  # with another file or sheet
    joined: bool = False  # some row belongs to a patient with readings
    last_origin: str | None = None
    hourly_rows: HourlyRows = field(default_factory=HourlyRows)

    @cached_property
    def _may_hold_volumes(self) -> bool:
        layout = self.rows.layout
        named = (self.router.may_be_volume(column.variable) for column in layout.columns)
        return bool(layout.variable) or any(named)

    @cached_property
    def compared_columns(self) -> list[str]:
        """Those that can tell apart two volumes of one patient, time and size."""
        layout = self.rows.layout
        if self.router.conventions.unique_rows or not self._may_hold_volumes:
            return []
        known = {layout.id, layout.value, layout.time.column if layout.time else ""}
        known.add(layout.variable if layout.value else "")
        return [column for column in self.rows.table.columns if column not in known]

    def read(self, batch: Batch) -> None:
        layout = self.rows.layout
        if layout.specimen_rows:
            found = venous_samples(batch, layout.variable, layout.specimen_rows)
            self.scanned.venous_samples.append(found)
        if treatments := layout.treatments:
            ids = ids_of(batch, layout)[1]
            stays = self.scanned.stays.every(layout.link, np.arange(len(ids)), ids)[1].tolist()
            for name in treatments:
                self.scanned.in_tables_of.setdefault(name, set()).update(stays)
        if layout.has_readings or layout.time:
            batch = self._without_unread(batch)
            batch, stay, seconds = self._place(batch)
        else:
            batch, stay = self._describe(batch)
            seconds = np.zeros(len(stay))
        self.joined = self.joined or np.isfinite(self.scanned.first_times()[stay[stay >= 0]]).any()
        self._route_facts(batch, stay, seconds)
        self._see_hours(stay, seconds)
        source = self._sources(batch) if self.may_overlap else None
        specimens = Labels.of(batch[layout.specimen]) if layout.specimen else None
        if layout.value:
            variables = Labels.of(batch[layout.variable])
            self.router.check_variables(len(variables.texts))
            if specimens:
                variables = self.router.by_specimen(variables, specimens)
            variables = self._told_apart(batch, variables)
            values = self.rows.table.values(batch, layout.value)
            cells = Cells(stay, seconds, values, self._details(batch, source, variables))
            self._route_long(batch, cells, variables)
        elif layout.columns:
            details = self._details(batch, source) if self._may_hold_volumes else None
            for column in layout.columns:
                values = self.rows.table.values(batch, column.header)
                self.tally.see_values(batch, column.header, values.filled)
                self._route_column(batch, column, Cells(stay, seconds, values, details), specimens)

    def _told_apart(
        self, batch: Batch, variables: Labels, rows: np.ndarray | None = None
    ) -> Labels:
        split = self.rows.layout.split
        for column in dict.fromkeys(split.values()):
            kinds = Labels.of(batch[column])
            names = [name for name in split if split[name] == column]
            variables = with_kinds(variables, kinds if rows is None else kinds[rows], names)
        return variables

    def _see_hours(self, stay: np.ndarray, seconds: np.ndarray) -> None:
        clock, layout = self.router.clock, self.rows.layout
        if not (clock.unit == "hours" and clock.whole and clock.minimum and self._may_hold_volumes):
            return
        if not layout.time:  # the headers hold the hours, alike for every patient
            seconds = np.array([column.seconds for column in layout.columns], np.float64)
            stay = np.zeros(len(seconds), np.int32)
        self.hourly_rows.see(stay, seconds / HOUR)

    def _details(
        self, batch: Batch, source: np.ndarray | None, variables: Labels | None = None
    ) -> np.ndarray:
        details = np.zeros(rows_in(batch), DETAILS)
        if source is not None:
            details["source"] = source
        if self.compared_columns:
            every = np.ones(len(details), bool)
            rows = variables.where(self.router.may_be_volume) if variables else every
            details["key"][rows] = fingerprints.of_rows(batch, self.compared_columns, rows)
        if variables and (described := self.rows.layout.specimen_rows):
            rows = variables.where(self.router.is_blood_gas)
            details["key"][rows] = fingerprints.of_rows(batch, described.sample, rows)
        return details

    def _sources(self, batch: Batch) -> np.ndarray:
        """A number for each row's file or sheet. A batch may go on with the last one's file."""
        origins = batch[ORIGIN].dictionary.to_pylist()
        first = self.scanned.sources - (origins[0] == self.last_origin)
        self.scanned.sources, self.last_origin = first + len(origins), origins[-1]
        return first + batch[ORIGIN].indices.to_numpy()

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

    def _without_unread(self, batch: Batch) -> Batch:
        """A database's other items and cancelled rows go before anything is parsed."""
        layout = self.rows.layout
        if layout.recode:
            batch = layout.recode(batch, self._without)
        if layout.items is not None and not layout.other_items:
            known = Labels.of(batch[layout.variable]).where(self.router.item)
            batch = self._without(batch, ~known, "not in the catalogue")
        for column, pattern in layout.void.items():
            batch = self._without(
                batch, rows_matching(batch[column], pattern), "marked as an error"
            )
        if layout.steps:  # each looks at the codes
            batch = batch | {layout.variable: batch[layout.variable].dictionary_encode()}
        for step in layout.steps:
            batch = step(batch, self._without)
        return batch

    def _without(self, batch: Batch, rows: np.ndarray, reason: str) -> Batch:
        self.scanned.readings_read += int(rows.sum())
        self.scanned.left_out[reason] += int(rows.sum())
        return take(batch, ~rows)

    def _place(self, batch: Batch) -> tuple[Batch, np.ndarray, np.ndarray]:
        """Each row's stay, and its seconds since that stay's admission."""
        layout, stays, clock = self.rows.layout, self.scanned.stays, self.router.clock
        seconds = np.zeros(rows_in(batch))
        if layout.time:
            seconds = self.rows.seconds(batch, layout.time)
            clock.see(seconds - self.rows.time_of_day(batch, layout.time))
        whole_days = clock.unit == CALENDAR_DAYS
        dates = seconds + whole_days * (DAY - 1) if clock.dated else None
        codes, ids = ids_of(batch, layout)
        if (rounded := matching(ids, r"^\d[.,]\d+E\+\d\d$")).any():
            raise InputError(
                f"{self.rows.table.place(layout.id)}: a spreadsheet has rounded ids such as "
                f"{ids[rounded.argmax()]}, so patients are mixed up. Export the ids again as text."
            )
        if matching(ids, r"^[,;|].*\w").any():
            raise InputError(
                f'{self.rows.table.place(layout.id)}: ditto marks (") have joined rows together. '
                "Write the id in their place."
            )
        stay = self.rows.stays_of(batch, (codes, ids), stays, dates)
        new = (stay == NOT_LISTED) & ~np.isnan(seconds)
        if new.any() and layout.link == "stay" and not self.router.conventions.roster:
            stays.add_unknown(ids.filter(np.bincount(codes[new], minlength=len(ids)) > 0))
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
        known = stay >= 0
        in_headers = [column.seconds or 0 for column in layout.columns] or [0]
        first, last = self.scanned.times
        np.fmin.at(first, stay[known], seconds[known] + min(0, *in_headers))
        np.fmax.at(last, stay[known], seconds[known] + max(in_headers))
        return batch, stay, seconds

    def _see_unplaced(
        self, batch: Batch, codes: np.ndarray, ids: pa.Array, stay: np.ndarray, seconds: np.ndarray
    ) -> None:
        layout, tally = self.rows.layout, self.tally
        tally.strays.update(ids.take(np.unique(codes[stay < 0])).to_pylist())
        if layout.has_readings:
            timed = ~np.isnan(seconds)
            tally.see_unplaced(batch, NO_PATIENT, layout.id, stay == NO_ID)
            tally.see_unplaced(batch, NO_STAY, layout.id, (stay == NOT_LISTED) & timed)
            if layout.time:
                tally.see_unplaced(batch, NO_TIME, layout.time.column, ~timed & (stay != NO_ID))

    def _describe(self, batch: Batch) -> tuple[Batch, np.ndarray]:
        """A row about a person holds for each of their stays, unless it dates one of them."""
        layout, stays = self.rows.layout, self.scanned.stays
        codes, ids = ids_of(batch, layout)
        rows, stay = stays.every(layout.link, codes, ids)
        if not self.router.conventions.roster:
            self.tally.strays.update(ids.take(np.setdiff1d(codes, codes[rows])).to_pylist())
        if layout.admission:
            return batch, self.rows.stays_of(batch, (codes, ids), stays, None)
        return take(batch, rows), stay

    def _route_facts(self, batch: Batch, stay: np.ndarray, seconds: np.ndarray) -> None:
        table, layout, scanned = self.rows.table, self.rows.layout, self.scanned
        found = [(scanned.outcomes, c, self.rows.outcome(batch, c)) for c in layout.outcomes]
        if column := layout.dated_outcome:
            found.append((scanned.dated_outcomes, column, self.rows.outcome(batch, column)))
        found += [(scanned.traits, n, table.values(batch, c)) for c, n in layout.traits.items()]
        found += [(scanned.order, c, table.values(batch, c)) for c in layout.order]
        if column := layout.hospital:
            found.append((scanned.hospitals, column, table.values(batch, column)))
        for name in MILESTONES:
            if moment := getattr(layout, name):
                when = self.rows.seconds(batch, moment)
                if moment.unit == DATES:
                    # A stay that ends on a bare date may have lasted all of that day.
                    ends = name not in ("time_zero", "birth") and not np.nansum(when % DAY)
                    when = when + ends * DAY - scanned.stays.admissions(stay)
                found.append((scanned.milestones, name, Values.of_numbers(when)))
        for facts, name, values in found:
            self.router.route_facts(facts, name, Cells(stay, seconds, values))

    def _route_long(self, batch: Batch, cells: Cells, variables: Labels) -> None:
        layout, stay = self.rows.layout, cells.stay
        units = Labels.same("", len(stay))
        if layout.unit:
            units = Labels.of(batch[layout.unit])
            units = replace(units, texts=["" if is_missing(text) else text for text in units.texts])
        rows = None
        if layout.held:
            cells = self._until_their_ends(batch, cells)
        elif layout.until and layout.time:
            length = self.rows.seconds(batch, layout.until) - self.rows.seconds(batch, layout.time)
            runs = variables.where(lambda code: self.router.mapping(code).source)
            running = cells[runs].lasting(np.minimum(length[runs], LONGEST_STAY))
            self.router.route_readings(running, variables[runs], units[runs])
            rows, cells = _hour_by_hour(cells[~runs], length[~runs])
            rows = np.flatnonzero(~runs)[rows]
        elif layout.revised and cells.details is not None:
            cells.details["revised"] = np.nan_to_num(self.rows.seconds(batch, layout.revised))
        elif (stay == NO_ID).any():
            nameless = variables.where(lambda text: not text.strip("-=_ "))
            blank = (stay == NO_ID) & nameless & np.isnan(cells.values.number)
            rows = np.flatnonzero(~blank)
            cells = cells[rows]
        if rows is not None:
            variables, units = variables[rows], units[rows]
        self.router.route_readings(cells, variables, units)

    def _route_column(
        self, batch: Batch, column: Column, cells: Cells, specimens: Labels | None
    ) -> None:
        if column.variable and not self.router.may_be_volume(column.variable):
            cells = replace(cells, details=None)
        if column.seconds is not None:
            self.router.clock.see(np.array([column.seconds]))
            cells = replace(cells, seconds=cells.seconds + column.seconds)
        rows = np.flatnonzero(cells.values.filled)
        if column.header in self.rows.layout.held:
            cells = self._until_their_ends(batch, cells)
        cells = cells[rows]
        variables = Labels.same(column.variable, len(rows))
        if not column.variable:
            variables = Labels.of(batch[self.rows.layout.variable])[rows]
        if specimens:
            variables = self.router.by_specimen(variables, specimens[rows])
        variables = self._told_apart(batch, variables, rows)
        if cells.details is not None:  # two columns of one row are two entries
            cells.details["key"] ^= np.uint64(hash(column.header) % 2**64)
        self.router.route_readings(cells, variables, Labels.same("", len(rows)))

    def _until_their_ends(self, batch: Batch, cells: Cells) -> Cells:
        return cells.lasting(self.rows.lengths(batch, whole_days=self.router.clock.period == DAY))


def _hour_by_hour(cells: Cells, length: np.ndarray) -> tuple[np.ndarray, Cells]:
    """Share each volume among the hours that it ran in. Also returns each piece's row."""
    start, length = cells.seconds, np.clip(np.nan_to_num(length), 1, 30 * DAY)
    first_hour = np.floor(start / HOUR)
    pieces = np.nan_to_num(np.ceil((start + length) / HOUR) - first_hour, nan=1).astype(np.int64)
    rows = np.repeat(np.arange(len(start)), pieces)
    hour = (first_hour[rows] + positions_within(pieces)) * HOUR
    begins = np.maximum(hour, start[rows])
    ran = np.minimum(hour + HOUR, (start + length)[rows]) - begins
    cells = cells[rows]
    assert cells.details is not None
    cells.details["length"] = np.where(length[rows] > _BOLUS_SECONDS, ran / HOUR, 0)
    values = replace(cells.values, number=cells.values.number * (ran / length[rows]))
    return rows, replace(cells, seconds=begins, values=values)
