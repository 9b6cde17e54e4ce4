"""Flags: what holds in the slots in which nothing was charted."""

import numpy as np

from icu_patterns.cohort.grid import SLACK, Grid
from icu_patterns.cohort.model import Series

LASTING_HOURS = 8  # how long a state that is charted at rounds holds without a new entry
_MAX_STRAY_NOES = 0.05  # as a share of the entries


def only_yes(series: Series, grid: Grid) -> bool:
    """Whether this flag is charted only when it holds, as a drug is, or to say that it ended."""
    if series.variable.kind != "flag" or series.variable.formula:  # its blanks are unknown
        return False
    inside = grid.holds(series.hours)
    patient, yes = series.patient[inside], series.value[inside] > 0
    ends = np.roll(yes, 1) & (np.diff(patient, prepend=-1) == 0)
    return bool(yes.any() and (~yes & ~ends).mean() <= _MAX_STRAY_NOES)


def completed(values: np.ndarray, series: Series, grid: Grid, in_stay: np.ndarray) -> np.ndarray:
    """The slot values with the stay's blank slots filled in, where the charting implies them."""
    blank = np.isnan(values) & in_stay
    if only_yes(series, grid):
        values = np.where(blank, 0, values)
    if series.variable.lasting:
        values = np.where(blank & _between_rounds(series, grid, len(values)), 1, values)
    return values


def _between_rounds(series: Series, grid: Grid, patients: int) -> np.ndarray:
    """bool[patient, slot]: between a "yes" and the next one, or the window's end, if it is near."""
    inside = grid.holds(series.hours)
    patient, hours, yes = series.patient[inside], series.hours[inside], series.value[inside] > 0
    bridged, until = bridges(patient, hours, yes, grid.end_hours)
    first, final = grid.slot_of(hours[bridged]), grid.slot_of(until[bridged])
    return _covered(patient[bridged], first, final + 1, (patients, grid.slots))


def bridges(
    patient: np.ndarray, hours: np.ndarray, yes: np.ndarray, end_hours: float
) -> tuple[np.ndarray, np.ndarray]:
    """Per entry: whether it lasts up to the next one or to the end, and when that is."""
    last = np.diff(patient, append=-1) != 0
    until = np.where(last, end_hours, np.roll(hours, -1))
    return yes & (last | np.roll(yes, -1)) & (until - hours <= LASTING_HOURS + SLACK), until


def _covered(
    patient: np.ndarray, first: np.ndarray, stop: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """bool[patient, slot]: in any of these runs of slots."""
    steps = np.zeros((shape[0], shape[1] + 1), np.int32)
    np.add.at(steps, (patient, first), 1)
    np.add.at(steps, (patient, stop), -1)
    return steps.cumsum(axis=1)[:, :-1] > 0
