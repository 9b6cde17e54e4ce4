"""A charted variable hour by hour, from the past alone.

Stays can last months, so only the hours with a value are held. Each has a key: the patient times
`STRIDE`, plus the number of the hour. In data that have only days, an "hour" is a day.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icu_patterns.cohort.flags import LASTING_HOURS, only_yes
from icu_patterns.cohort.grid import SLACK, Grid
from icu_patterns.cohort.model import Cohort, Series
from icu_patterns.cohort.slots import cell_values, known_ends, last_readings
from icu_patterns.errors import InputError

STRIDE = 2**32
MAX_CELLS = 50_000_000
VITAL_HOURS, OTHER_HOURS = 2, 24  # how long a value is held
_VITAL_SIGNS = (
    *("heart_rate", "respiratory_rate", "spo2", "temperature"),
    *("mean_arterial_pressure", "systolic_pressure", "diastolic_pressure"),
)
_SECOND = 1 / 3600


def held_hours(name: str) -> int:
    return VITAL_HOURS if name in _VITAL_SIGNS else OTHER_HOURS


@dataclass(frozen=True, eq=False)
class Hourly:
    keys: np.ndarray  # int64, ascending
    values: np.ndarray
    known: np.ndarray | None = None  # the hours at which each value was charted
    spans: np.ndarray | None = None  # of a volume, float[(from, to), key]: the hours of its rate

    def of(self, patients: range) -> "Hourly":
        own = slice(*np.searchsorted(self.keys, [patients.start * STRIDE, patients.stop * STRIDE]))
        optional = (None if one is None else one[..., own] for one in (self.known, self.spans))
        return Hourly(self.keys[own], self.values[own], *optional)

    def latest(self, keys: np.ndarray, within: int) -> np.ndarray:
        """The place of the last value at each key, or up to `within` before it; -1 without one."""
        at = np.searchsorted(self.keys, keys, "right") - 1
        return np.where(keys - np.append(self.keys, -2 * STRIDE)[at] <= within, at, -1)

    def held(self, keys: np.ndarray, within: int) -> np.ndarray:
        return picked(self.values, self.latest(keys, within))


def picked(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """NaN at the place -1."""
    return np.append(values, np.nan)[places]


def runs(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Runs of consecutive keys, one after the other."""
    if lengths.sum() > MAX_CELLS:
        raise InputError(
            f"This definition needs over {MAX_CELLS:,} hourly values. Shorten its stretches of "
            "time, or load fewer hours of each stay."
        )
    return np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


class HourClock:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.step = cohort, cohort.period_hours or 1.0

    def keys(self, patient: np.ndarray, hours: np.ndarray) -> np.ndarray:
        """As in slots, a reading at the very end of the format's window joins the last hour."""
        if not self.cohort.period_hours and (end := self.cohort.window_hours):
            hours = np.where(hours == end, hours - _SECOND, hours)
        return patient.astype(np.int64) * STRIDE + ((hours + SLACK) / self.step).astype(np.int64)

    def starts(self, keys: np.ndarray) -> np.ndarray:
        return keys % STRIDE * self.step

    def steps_in(self, hours: float) -> int:
        return math.ceil(hours / self.step)

    @cached_property
    def stay_keys(self) -> np.ndarray:
        """Every hour in the unit. Without a known end, a stay lasts to its last reading."""
        cohort, everyone, ends = self.cohort, np.arange(len(self.cohort)), known_ends(self.cohort)
        last = np.where(np.isnan(ends), last_readings(cohort), ends - _SECOND)
        last = np.minimum(last, (cohort.loaded_hours or math.inf) - _SECOND)
        lengths = (self.keys(everyone, np.maximum(last, 0)) % STRIDE + 1) * (last >= 0)
        return runs(everyone * STRIDE, lengths)


def merged(*keys: np.ndarray) -> np.ndarray:
    """The union of ascending keys. A stable sort only has to merge them."""
    every = np.sort(np.concatenate(keys), kind="stable")
    return every[np.diff(every, prepend=-1) != 0]


def hourly(clock: HourClock, series: Series) -> Hourly:
    if series.given:
        return _given(clock, series)
    keys = clock.keys(series.patient, series.hours)
    new = np.diff(keys, prepend=-1) != 0
    first, last = np.flatnonzero(new), np.flatnonzero(np.diff(keys, append=-1))
    known = series.hours[last]
    if series.spans is not None:
        spans = np.array([series.spans[0, first], series.spans[1, last]])
        covers = spans[1] > spans[0]
        rates = np.add.reduceat(series.value, first)[covers] / np.diff(spans[:, covers], axis=0)[0]
        return Hourly(keys[first][covers], rates, known[covers], spans[:, covers])
    values = cell_values(series, np.ones(len(keys), bool), np.cumsum(new) - 1, "median", len(first))
    charted = Hourly(keys[first], values, known)
    return _flag(clock, series, charted, last) if series.variable.kind == "flag" else charted


def _flag(clock: HourClock, series: Series, charted: Hourly, last: np.ndarray) -> Hourly:
    """A "yes" dates from its first entry. What is charted only when it holds is otherwise "no"."""
    first = np.append(0, last[:-1] + 1)
    first_yes = np.minimum.reduceat(np.where(series.value > 0, series.hours, np.inf), first)
    known = np.minimum(first_yes, series.hours[last])
    if not only_yes(series, Grid(clock.step, math.inf)):
        return Hourly(charted.keys, charted.values, known)
    recorded = clock.cohort.records(series.variable.name)[clock.stay_keys // STRIDE]
    keys = merged(clock.stay_keys[recorded], charted.keys)
    entry = charted.latest(keys, 0)
    within = int(LASTING_HOURS // clock.step) * series.variable.lasting
    lasts = picked(series.value[last], charted.latest(keys, within)) > 0
    values = np.where(entry >= 0, charted.values[entry], lasts)
    return Hourly(keys, values, np.where(entry >= 0, known[entry], clock.starts(keys)))


def _given(clock: HourClock, series: Series) -> Hourly:
    """What was infused in each hour, known at its end. From a patient's first entry, none is 0."""
    assert series.spans is not None
    starts, ends = series.spans
    firsts = clock.keys(series.patient, starts)
    lengths = clock.keys(series.patient, np.maximum(ends - _SECOND, starts)) - firsts + 1
    parts, entry = runs(firsts, lengths), np.repeat(np.arange(len(firsts)), lengths)
    begun, lasted = clock.starts(parts), (ends - starts)[entry]
    inside = np.minimum(ends[entry], begun + clock.step) - np.maximum(starts[entry], begun)
    shares = np.divide(inside, lasted, out=np.ones(len(parts)), where=lasted > 0)
    charted = merged(parts)
    keys = merged(clock.stay_keys, charted)
    keys = keys[
        np.searchsorted(charted, keys, "right") > np.searchsorted(charted, keys - keys % STRIDE)
    ]
    volumes = np.bincount(np.searchsorted(keys, parts), series.value[entry] * shares, len(keys))
    spans = clock.starts(keys) + np.array([[0], [clock.step]])
    known = spans[0] if clock.cohort.period_hours else spans[1] - _SECOND
    return Hourly(keys, volumes / clock.step, known, spans)
