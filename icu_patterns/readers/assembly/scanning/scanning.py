"""The one pass over every table, which keeps only the readings that are wanted."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.memory import give_back_free_memory
from mining import control

from ...formats.table import ORIGIN, Batch
from ...layout.plan import Column, ReadPlan
from ...layout.stays import NO_ID, ids_of
from ...options import ReadOptions
from ...parsing.cells import Labels, Values, is_missing
from ...parsing.dates import Calendar
from ...parsing.times import DATES, DAY, HOUR, LONGEST_STAY
from ..raw.clock import CALENDAR_DAYS, Clock
from ..sifting.start_events import close_open_ends, pair_starts_and_ends
from ..sifting.superseded import drop_copies, drop_revised
from ..sifting.venous_gases import separate_venous_gases, venous_samples
from .details import RowDetails
from .hourly_rows import HourlyRows
from .kinds import by_specimen, told_apart
from .load_filter import LoadFilter
from .placed_cells import Cells, hour_by_hour
from .placing import Placer, Sieved
from .raw_readings import MILESTONES, RawCohort
from .restarts import check_ids_are_shared
from .routing import Router
from .rows import RowReader, list_stays
from .tally import CellCount, TableTally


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
        others = scanner.details.compared_columns if plan.conventions.name else table.columns
        asked = {ORIGIN, *layout.columns_used, *others}
        # A database's rules work on its codes as text.
        coded = layout.variable if layout.value and not plan.conventions.name else ""
        for sieved in _one_ahead(map(scanner.placer.sieve, table.batches([*asked], coded))):
            progress.check()
            tally.cells.see({name: sieved.whole[name] for name in sieved.whole.keys() & asked})
            scanner.read(sieved)
        scanner.placer.check_joined()
        hourly_rows = scanner.hourly_rows.complete
        for raw in router.variables.values():
            raw.hourly_rows &= hourly_rows
        progress.advance()
    give_back_free_memory()  # cleaning needs the room
    drop_copies(scanned, plan.conventions.copies)
    drop_revised(scanned)
    pair_starts_and_ends(scanned)
    close_open_ends(scanned)
    separate_venous_gases(scanned)
    return scanned


def _one_ahead(batches: Iterator[Sieved]) -> Iterator[Sieved]:
    """The next is read on another core while this one is routed."""
    with ThreadPoolExecutor(1) as pool:
        current = next(batches, None)
        while current:
            coming = pool.submit(lambda: next(batches, None))
            yield current
            current = coming.result()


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

    def __post_init__(self) -> None:
        self.placer = Placer(self.rows, self.router, self.scanned, self.tally)
        self.details = RowDetails(self.rows, self.router, self.scanned)
        self.hourly_rows = HourlyRows()

    def read(self, sieved: Sieved) -> None:
        layout, batch = self.rows.layout, sieved.whole
        if layout.specimen_rows:
            found = venous_samples(batch, layout.variable, layout.specimen_rows)
            self.scanned.venous_samples.append(found)
        if treatments := layout.treatments:
            ids = ids_of(batch, layout)[1]
            stays = self.scanned.stays.every(layout.link, np.arange(len(ids)), ids)[1].tolist()
            for name in treatments:
                self.scanned.in_tables_of.setdefault(name, set()).update(stays)
        batch, stay, seconds = self.placer.place(sieved)
        self._route_facts(batch, stay, seconds)
        self._see_hours(stay, seconds)
        source = self.details.sources(batch) if self.may_overlap else None
        specimens = Labels.of(batch[layout.specimen]) if layout.specimen else None
        if layout.value:
            variables = Labels.of(batch[layout.variable])
            self.router.check_variables(len(variables.texts))
            if specimens:
                variables = by_specimen(variables, specimens, self.router)
            variables = told_apart(variables, self.rows.layout.split, batch)
            values = self.rows.table.values(batch, layout.value)
            cells = Cells(stay, seconds, values, self.details.of(batch, source, variables))
            self._route_long(batch, cells, variables)
        elif layout.columns:
            details = self.details.of(batch, source) if self.details.may_hold_volumes else None
            for column in layout.columns:
                values = self.rows.table.values(batch, column.header)
                self.tally.see_values(batch, column.header, values.filled)
                self._route_column(batch, column, Cells(stay, seconds, values, details), specimens)

    def _see_hours(self, stay: np.ndarray, seconds: np.ndarray) -> None:
        clock, layout = self.router.clock, self.rows.layout
        is_numbered = clock.unit == "hours" and clock.whole and clock.minimum
        if not (is_numbered and self.details.may_hold_volumes):
            return
        if not layout.time:  # the headers hold the hours, alike for every patient
            seconds = np.array([column.seconds for column in layout.columns], np.float64)
            stay = np.zeros(len(seconds), np.int32)
        self.hourly_rows.see(stay, seconds / HOUR)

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
            rows, cells = hour_by_hour(cells[~runs], length[~runs])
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
            variables = by_specimen(variables, specimens[rows], self.router)
        variables = told_apart(variables, self.rows.layout.split, batch, rows)
        if cells.details is not None:  # two columns of one row are two entries
            cells.details["key"] ^= np.uint64(hash(column.header) % 2**64)
        self.router.route_readings(cells, variables, Labels.same("", len(rows)))

    def _until_their_ends(self, batch: Batch, cells: Cells) -> Cells:
        return cells.lasting(self.rows.lengths(batch, whole_days=self.router.clock.period == DAY))
