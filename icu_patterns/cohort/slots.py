"""From a variable's readings to one value per patient and slot."""

from typing import Literal, get_args

import numpy as np

from icu_patterns.cohort import flags, volumes
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Cohort, Series
from icu_patterns.cohort.threads import side_by_side
from mining.kernels import inlined, kernel

Summary = Literal["median", "mean", "last", "least", "greatest"]
_MEDIAN, _MEAN, _LAST, _LEAST, _GREATEST = range(5)
_GENERAL_INTAKE = ("fluid_intake", "crystalloid")
_BLOCK_READINGS = 2**18  # summarised at once, to spare memory


def slot_values(
    cohort: Cohort, name: str, grid: Grid, summary: Summary, stayed: np.ndarray
) -> np.ndarray:
    """float64[patient, slot], NaN where nothing was measured. `stayed` is from `hours_in_stay`."""
    series = cohort.series[name]
    if series.given:
        values = volumes.rates(
            series, grid, stayed * _intake_charted(cohort, series, grid)[:, None]
        )
    elif series.variable.kind == "amount":
        values = volumes.rates(series, grid, stayed)
    else:
        values = _summaries(series, grid, summary, len(stayed))
    if series.variable.kind == "flag":
        values = flags.completed(values, series, grid, (stayed > 0) & cohort.records(name)[:, None])
    # The median of 7.32 and 7.34 must be exactly on a cut at 7.33.
    return np.round(values, 9)


def _intake_charted(cohort: Cohort, given: Series, grid: Grid) -> np.ndarray:
    """bool per patient. Everyone gets some fluid, so those with none at all were not charted."""
    general = [own for name, own in cohort.charted.items() if name in _GENERAL_INTAKE]
    charted = np.full(len(cohort), not general)
    for series in (given, *general):
        charted[series.patient[grid.holds(series.hours)]] = True
    return charted


def _summaries(series: Series, grid: Grid, summary: Summary, patients: int) -> np.ndarray:
    values = np.empty((patients, grid.slots))
    step = max(1, patients * _BLOCK_READINGS // max(len(series.value), 1))
    for first in range(0, patients, step):
        block = values[first : first + step]
        start, end = series.patient.searchsorted(np.array([first, first + len(block)], np.int32))
        rows = start + np.flatnonzero(grid.holds(series.hours[start:end]))
        cells = (series.patient[rows] - np.int64(first)) * grid.slots
        cells += grid.slot_of(series.hours[rows])
        block[:] = cell_values(series, rows, cells, summary, block.size).reshape(block.shape)
    return values


def cell_values(
    series: Series, used: np.ndarray, cells: np.ndarray, summary: Summary, count: int
) -> np.ndarray:
    """float64[count], NaN without a reading. `cells` ascends, with one for each `used` reading."""
    kind, how = series.variable.kind, get_args(Summary).index(summary)
    if kind == "flag" and (how in (_MEDIAN, _MEAN) or series.variable.formula):
        how = _GREATEST
    how = {"rate": _MEAN, "category": _LAST}.get(kind, how)
    readings, values = series.value[used], np.full(count, np.nan)
    cuff = None if series.cuff is None else series.cuff[used]
    # Line readings come second, so that they replace cuff readings.
    for kept in [slice(None)] if cuff is None else [cuff, ~cuff]:
        _summarise(cells[kept], readings[kept], how, values)
    return values


def known_ends(cohort: Cohort) -> np.ndarray:
    """The hours at which each stay ended, or its format's window did; NaN if neither is known."""
    ends = np.full(len(cohort), (cohort.complete and cohort.window_hours) or np.nan)
    return ends if cohort.stay_hours is None else np.fmin(ends, cohort.stay_hours)


def hours_in_stay(cohort: Cohort, grid: Grid) -> np.ndarray:
    """float[patient, slot]. Without a known end, a stay lasts to its last slot with a reading."""
    ends = known_ends(cohort)
    if np.isnan(ends).any():
        last = last_readings(cohort, grid)
        seen = np.where(last >= 0, grid.edges[grid.slot_of(np.maximum(last, 0)) + 1], 0)
        ends = np.where(np.isnan(ends), seen, ends)
    hours = np.clip(ends[:, None] - grid.edges[:-1], 0, np.diff(grid.edges))
    return hours * (first_readings(cohort)[:, None] < grid.edges[1:]) if grid.counts_back else hours


def first_readings(cohort: Cohort) -> np.ndarray:
    """The hours of each patient's first reading; inf without one."""
    first = np.full(len(cohort), np.inf)
    for series in cohort.charted.values():
        starts = np.flatnonzero(np.diff(series.patient, prepend=-1))
        np.minimum.at(first, series.patient[starts], series.hours[starts])
    return first


def last_readings(cohort: Cohort, grid: Grid | None = None) -> np.ndarray:
    """The hours of each patient's last reading, or last in a window; -inf without one."""
    if cohort.last_hours is not None:
        return cohort.last_hours

    def ends_of(series: Series) -> tuple[np.ndarray, np.ndarray]:
        patient, hours = series.patient, series.hours
        is_last = np.ones(len(patient), bool)
        is_last[:-1] = patient[1:] != patient[:-1]
        if grid:
            inside = grid.holds(hours)
            is_last[:-1] |= ~inside[1:]
            is_last &= inside
        ends = np.flatnonzero(is_last)
        return patient[ends], hours[ends]

    last, charted = np.full(len(cohort), -np.inf), cohort.charted.values()
    readings = sum(len(series.value) for series in charted)
    for patient, hours in side_by_side(ends_of, charted, readings=readings):
        last[patient] = np.maximum(last[patient], hours)
    return last


@inlined
def _select(values: np.ndarray, low: int, high: int, place: int) -> float:
    """Reorder `values[low : high + 1]` so that `place` holds what sorting would put there."""
    while low < high:
        pivot, left, right = values[place], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < place else low, right if place < left else high
    return values[place]


@kernel
def _summarise(cells: np.ndarray, values: np.ndarray, how: int, summaries: np.ndarray) -> None:
    first = 0
    while first < len(cells):
        last, result = first, values[first]
        while last + 1 < len(cells) and cells[last + 1] == cells[first]:
            last += 1
            result += values[last]
        if how == _MEAN:
            result /= last - first + 1
        elif how == _LAST:
            result = values[last]
        else:
            place = first if how == _LEAST else last if how == _GREATEST else (first + last) // 2
            result = _select(values, first, last, place)
            if how == _MEDIAN and (first + last) % 2:
                result = (result + _select(values, place + 1, last, place + 1)) / 2
        summaries[cells[first]] = result
        first = last + 1
