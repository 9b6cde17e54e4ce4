"""Stays as id-free arrays, and how they become intervals."""

from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.flags import only_yes
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Series, Variable
from icu_patterns.study.banding import Recipe, learn_bands
from icu_patterns.study.slotting import SlotTable
from icu_patterns.study.states import State, state_of
from mining.bands import Bands
from mining.discretization import Sample
from mining.recent.assessable import Schedule
from mining.recent.intervals import STEADY_WITHIN, TRENDS, Records, Track, abstract, trend

_SECONDS = 3600


@dataclass(frozen=True)
class TickClock:
    """Counts time in whole ticks: slots, or seconds for raw readings."""

    grid: Grid
    raw: bool

    @property
    def now(self) -> int:
        return round(self.grid.end_hours * _SECONDS) if self.raw else self.grid.slots - 1

    def ticks(self, hours: float) -> int:
        return round(hours * _SECONDS) if self.raw else round(hours / self.grid.slot_hours)

    def length(self, ticks: int) -> float:
        """In hours."""
        return ticks / _SECONDS if self.raw else ticks * self.grid.slot_hours

    @property
    def middles(self) -> np.ndarray:
        """The time that stands for each slot."""
        seconds = np.rint((self.grid.edges[:-1] + self.grid.edges[1:]) * _SECONDS / 2)
        return seconds.astype(np.int64) if self.raw else np.arange(self.grid.slots)

    def hours(self, spans: np.ndarray) -> np.ndarray:
        """From int[…, (start, end)]. A slot lasts up to the next one."""
        return spans / _SECONDS if self.raw else self.grid.edges[spans + np.arange(2)]

    def slot_of(self, ticks: np.ndarray) -> np.ndarray:
        return self.grid.slot_of(ticks / _SECONDS) if self.raw else ticks


@dataclass(frozen=True, eq=False)
class StayTracks:
    clock: TickClock
    values: tuple[np.ndarray, ...]  # per variable: the slot values, from which cuts are learnt
    tracks: tuple[Track, ...]  # per variable: what is made into intervals
    orders: tuple[np.ndarray, ...] = ()  # of `values`, once `presorted`

    def __len__(self) -> int:
        return len(self.values[0])

    def presorted(self) -> "StayTracks":
        """For learning cuts from the same values under many outcomes."""
        return replace(self, orders=tuple(Sample(column).ascending() for column in self.values))

    def where(self, kept: np.ndarray) -> "StayTracks":
        rows = np.cumsum(kept) - 1
        tracks = (t._replace(record=rows[t.record]).where(kept[t.record]) for t in self.tracks)
        return StayTracks(self.clock, tuple(column[kept] for column in self.values), tuple(tracks))


@dataclass(frozen=True)
class Abstraction:
    """What is learnt to turn values into states. Trend states follow all the value states."""

    bands: tuple[Bands, ...]
    deviations: dict[int, float]  # of the variables that have trends
    abnormal_only: bool

    def records(self, stays: StayTracks) -> Records:
        records = abstract(*self._coded(stays), count=len(stays), now=stays.clock.now)
        if not self.abnormal_only:
            return records
        usual = [band == own.usual for own in self.bands for band in range(own.states)]
        usual += [name == "steady" for _ in self.deviations for name in TRENDS]
        return records.without(np.array(usual, bool))

    def schedule(self, stays: StayTracks) -> Schedule:
        return Schedule.of(*self._coded(stays), len(stays))

    @property
    def worse_states(self) -> list[list[int]]:
        """For each state, the others of its variable that lie further from the usual one."""
        worse: list[list[int]] = []
        for bands in self.bands:
            first = len(worse)
            worse += [
                [first + other for other in bands.or_worse(band) if other != band]
                for band in range(bands.states)
            ]
        return worse + [[] for _ in range(len(self.deviations) * len(TRENDS))]

    def _coded(self, stays: StayTracks) -> tuple[list[Track], list[int]]:
        """Each variable's states over time, and how many states it has."""
        tracks, sizes = [], []
        for bands, track in zip(self.bands, stays.tracks, strict=True):
            if bands.states:
                states = bands.apply(track.value, stays.clock.slot_of(track.time))
                tracks.append(track._replace(value=states))
                sizes.append(len(bands))
        tracks += [trend(stays.tracks[variable], sd) for variable, sd in self.deviations.items()]
        return tracks, sizes + [len(TRENDS)] * len(self.deviations)

    def states(self, variables: tuple[Variable, ...]) -> tuple[State, ...]:
        states = [
            state_of(variable, bands, band)
            for variable, bands in zip(variables, self.bands, strict=True)
            for band in range(bands.states)
        ]
        for number, deviation in self.deviations.items():
            variable = variables[number]
            change = f"{float(f'{STEADY_WITHIN * deviation:.2g}'):g} {variable.unit}".strip()
            for level, name in enumerate(TRENDS, -1):
                size = f"by {change} or more" if level else f"within {change}"
                states.append(State(variable.name, variable.label, name, level, size))
        return tuple(states)


@dataclass(frozen=True)
class Abstractor:
    """Learns an abstraction from any fold or shuffle."""

    recipes: tuple[Recipe, ...]
    trends: bool
    abnormal_only: bool

    def learn(self, stays: StayTracks, labels: np.ndarray | None) -> Abstraction:
        bands, deviations = learn_bands(self.recipes, stays.values, labels, stays.orders), {}
        for variable, track in enumerate(stays.tracks if self.trends else ()):
            if not bands[variable].categories and len(track.value) and np.ptp(track.value):
                deviations[variable] = float(np.sort(track.value).std(ddof=1))
        return Abstraction(bands, deviations, self.abnormal_only)


def stays_of(table: SlotTable, raw: bool) -> StayTracks:
    clock, tracks = TickClock(table.grid, raw), [Track.of_slots(column) for column in table.values]
    if raw:
        for number, (variable, track) in enumerate(zip(table.variables, tracks, strict=True)):
            # A rate, and the "no" that nobody charts, hold over a stretch, so they stay in slots.
            series = table.cohort.series[variable.name]
            if (
                variable.kind in ("amount", "rate")
                or only_yes(series, table.grid)
                or not len(track.record)
            ):
                tracks[number] = track._replace(time=clock.middles[track.time])
            else:
                tracks[number] = _readings(series, table)
    return StayTracks(clock, table.values, tuple(tracks))


def _readings(series: Series, table: SlotTable) -> Track:
    """One value per moment: the median, or the highest code of a category."""
    grid = table.grid
    kept = grid.holds(series.hours) & np.isin(series.patient, table.patients)
    if series.cuff is not None:
        cells = series.patient.astype(np.int64) * grid.slots + grid.slot_of(series.hours)
        kept &= ~(series.cuff & np.isin(cells, cells[kept & ~series.cuff]))
    record, value = np.searchsorted(table.patients, series.patient[kept]), series.value[kept]
    time = np.rint(series.hours[kept] * _SECONDS).astype(np.int64)
    last = np.flatnonzero(np.append((np.diff(record) != 0) | (np.diff(time) != 0), True))
    first = last if series.variable.categories else np.append(0, last[:-1] + 1)
    median = (value[(first + last) // 2] + value[(first + last + 1) // 2]) / 2
    return Track(record[last], time[last], np.round(median, 9))
