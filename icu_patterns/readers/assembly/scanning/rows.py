"""Whose each row of a table is, and when."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import InputError

from ...formats.table import Batch, Table, rows_in
from ...layout.plan import IdLevel, Layout, Moment, ReadPlan
from ...layout.stays import StayIndex, distinct_rows, filled_down, ids_of
from ...parsing.cells import Labels, Values, is_missing, is_text
from ...parsing.dates import Calendar
from ...parsing.times import DATES, DAY, LONGEST_STAY, clock_times, elapsed
from ...parsing.words import died, yes_or_no

UNKNOWN = "?"
_UNKNOWN = re.compile(r"\?+|unk(nown)?|n/?k|missing|pending|not (known|recorded|available)", re.I)


@dataclass(frozen=True)
class RowReader:
    table: Table
    layout: Layout
    calendar: Calendar

    @property
    def is_dated(self) -> bool:
        return bool(self.layout.time and self.layout.time.unit == DATES)

    def seconds(self, batch: Batch, moment: Moment) -> np.ndarray:
        column, place = batch[moment.column], self.table.place(moment.column)
        if moment.fill:
            column = pc.fill_null_forward(column)
        if moment.unit == DATES:
            return self.calendar.read(column, place) + self.time_of_day(batch, moment)
        seconds = elapsed(column, moment.unit, self.table.notation, place)
        return moment.sign * seconds + self.time_of_day(batch, moment)

    def time_of_day(self, batch: Batch, moment: Moment) -> np.ndarray | float:
        if not moment.time_of_day:
            return 0.0
        place = self.table.place(moment.time_of_day)
        column = batch[moment.time_of_day]
        if moment.counts_hours:
            return elapsed(column, "hours", self.table.notation, place)
        return clock_times(column)

    def lengths(self, batch: Batch, *, whole_days: bool) -> np.ndarray:
        """How many seconds each row held: inf without an end, and NaN with an incredible one."""
        start, end = self.layout.time, self.layout.until
        assert start and end
        ends = self.seconds(batch, end)
        length = ends - self.seconds(batch, start)
        if end.column == start.column:  # only the time of day is given, which may pass midnight
            length %= DAY
        elif whole_days or (end.unit == DATES and not np.nansum(ends % DAY)):
            length += DAY
        length = np.where((length >= 0) & (length <= LONGEST_STAY), length, np.nan)
        return np.where(np.isnan(ends), np.inf, length)

    def outcome(self, batch: Batch, column: str) -> Values:
        """Unlike a blank, "unknown" is kept, as it can never mean no. Any date reads as 1."""
        if not is_text(batch[column]) and column != self.layout.dated_outcome:
            return self.table.values(batch, column)
        labels = Labels.of(batch[column])
        if column == self.layout.dated_outcome:
            values = Values.of_numbers(np.where(labels.where(_says_nothing), np.nan, 1))
        else:
            values = self.table.values(batch, column)
        unknown = labels.where(_UNKNOWN.fullmatch)
        return Values(
            np.where(unknown, np.nan, values.number),
            np.where(unknown, len(values.notes), values.note),
            [*values.notes, UNKNOWN],
        )

    def has_only_dates(self) -> bool:
        """Whether its times are calendar days, with no time of day."""
        time = self.layout.time
        if not time or time.unit != DATES or time.time_of_day:
            return False
        seconds = self.calendar.read(self.table.head[time.column], self.table.place(time.column))
        return not np.nansum(seconds % DAY)

    def stays_of(
        self,
        batch: Batch,
        ids: tuple[np.ndarray, pa.Array],
        stays: StayIndex,
        dates: np.ndarray | None,
    ) -> np.ndarray:
        layout = self.layout
        if layout.admission and stays.has_repeats(layout.link):
            admitted = self.seconds(batch, layout.admission)
            dates = admitted if dates is None else np.where(np.isnan(admitted), dates, admitted)
        if dates is None and stays.has_repeats(layout.link):
            raise InputError(
                f"{self.table.place(layout.id)}: some patients have several stays, and the rows "
                "do not say which they belong to. Add the stay's id, or its admission date."
            )
        return stays.locate(layout.link, *ids, dates)

    def located(
        self, stays: StayIndex, columns: Iterable[str], preferred: np.ndarray
    ) -> Iterator[tuple[Batch, np.ndarray, np.ndarray]]:
        """After the scan: the batches again, with each row's stay and time.

        A row about a person is given one of their `preferred` stays.
        """
        layout, time = self.layout, self.layout.time
        for batch in self.table.batches([*layout.place_columns, *columns]):
            ids = ids_of(batch, layout)
            seconds = self.seconds(batch, time) if time else np.zeros(rows_in(batch))
            if time or layout.admission:
                late = self.has_only_dates() * (DAY - 1) if stays.has_repeats(layout.link) else 0
                dates = seconds + late if time and time.unit == DATES else None
                stay = self.stays_of(batch, ids, stays, dates)
            else:
                stay = stays.locate(layout.link, *ids, None)
                rows, each = stays.every(layout.link, *ids)
                stay[rows[preferred[each]]] = each[preferred[each]]
            yield batch, stay, seconds


def _says_nothing(cell: str) -> bool:
    """Of a cell for a date of death."""
    return is_missing(cell) or died(cell) is False or (cell != "0" and yes_or_no(cell) == 0)


def list_stays(plan: ReadPlan, calendar: Calendar, stays: StayIndex) -> None:
    """Enter the stays of the tables that give admission times, or tie stays to people."""
    found: dict[str, dict[float | None, dict[IdLevel, str]]] = {}
    for number, (table, layout) in enumerate(plan.tables):
        is_roster = plan.conventions.roster and number == 0
        if layout.link == "stay" and (is_roster or layout.admission or layout.other_ids):
            for ids, admitted in _distinct_stays(RowReader(table, layout, calendar)):
                known = found.setdefault(ids["stay"], {}).setdefault(admitted, {})
                known.update({link: id_ for link, id_ in ids.items() if id_})
    found.pop("", None)
    listed: list[tuple[dict[IdLevel, str], float | None]] = []
    for admissions in found.values():
        undated = admissions.pop(None, {})
        listed += [(undated | ids, at) for at, ids in _one_a_day(admissions)] or [(undated, None)]
    stays.add(
        {link: [ids.get(link, "") for ids, _ in listed] for link in stays.ids},
        np.array([admitted for _, admitted in listed], np.float64),
    )


def _one_a_day(admissions: dict) -> list[tuple[float, dict[IdLevel, str]]]:
    """One table may give an admission's date, and another its time too."""
    timed = {at - at % DAY for at in admissions if at % DAY}
    return [(at, ids) for at, ids in admissions.items() if at not in timed]


def _distinct_stays(reader: RowReader) -> list[tuple[dict[IdLevel, str], float | None]]:
    layout, admission = reader.layout, reader.layout.admission
    links: dict[IdLevel, str] = {"stay": layout.id, **layout.other_ids}
    columns = [
        *links.values(),
        layout.id_suffix,
        *layout.apart,
        *((admission.column, admission.time_of_day) if admission else ()),
    ]
    found = []
    for batch in reader.table.batches(columns):
        batch = batch | {layout.id: filled_down(batch[layout.id], layout.ditto)}
        batch = distinct_rows({column: batch[column] for column in columns if column})
        coded = [ids_of(batch, layout, link) for link in links]
        ids = [labels.take(codes).to_pylist() for codes, labels in coded]
        admitted = reader.seconds(batch, admission) if admission else np.full(len(ids[0]), np.nan)
        for at, *row in zip(admitted.tolist(), *ids, strict=True):
            found.append((dict(zip(links, row, strict=True)), at if at == at else None))
    return found
