"""Volumes: the time that each entry covers, and the rate per hour that this gives in each slot."""

import numpy as np

from icu_patterns.cohort.grid import SLACK, Grid
from icu_patterns.cohort.model import Series
from mining.kernels import kernel

MAX_COVERED_HOURS = 24.0


def charted_spans(
    patient: np.ndarray, hours: np.ndarray, period: float = 0, hourly: np.ndarray | None = None
) -> np.ndarray:
    """float[(from, to), entry]: the time since the patient's previous entry, or since time zero.

    Entries are sorted. `period` is given where they are numbered periods, which stand at
    their start. `hourly` gives their volumes if their table has a row for every hour.
    """
    ends = hours + period
    new_patient = np.diff(patient, prepend=-1) != 0
    times = np.flatnonzero(new_patient | (np.diff(ends, prepend=0) != 0))
    gaps = (ends - np.where(new_patient, 0, np.roll(ends, 1)))[times]
    if period >= MAX_COVERED_HOURS:
        gaps[:] = period
    elif period and hourly is not None and len(times):
        gaps[_after_missed_entries(patient[times], gaps, np.add.reduceat(hourly, times))] = period
    gaps = np.minimum(gaps, max(MAX_COVERED_HOURS, period))
    covered = np.repeat(gaps, np.diff(times, append=len(ends)))
    return np.array([ends - covered, ends])


def _after_missed_entries(patient: np.ndarray, gaps: np.ndarray, volumes: np.ndarray) -> np.ndarray:
    """Which entries of an hourly chart hold one hour's volume, and not that of the blanks too.

    The last hourly entry tells which of the two the volume is nearer. A first entry has the next.
    """
    rows, is_hourly = np.arange(len(gaps)), gaps == 1
    guide = np.maximum.accumulate(rows * is_hourly)
    first = np.diff(patient, prepend=-1) != 0
    guide[first] = np.minimum(rows[first] + 1, rows[-1])
    known = is_hourly[guide] & (patient[guide] == patient)
    return known & (np.abs(volumes) < np.abs(volumes[guide]) * np.sqrt(gaps))


def rates(series: Series, grid: Grid, hours_in_stay: np.ndarray) -> np.ndarray:
    """float[patient, slot]: volume per hour. `hours_in_stay` has the same shape."""
    assert series.spans is not None
    starts, ends = series.spans
    within = (ends > grid.start_hours) & (ends <= grid.end_hours + SLACK)
    used = grid.holds(series.hours) if series.given else within
    patient, starts, ends = series.patient[used], starts[used], ends[used]
    volumes, covered = np.zeros((2, *hours_in_stay.shape))
    entries = patient, starts, ends, series.value[used], grid.slot_of(starts).clip(0)
    _spread(entries, grid.edges, volumes, covered)
    widths = np.diff(grid.edges)
    if series.given:
        measured = hours_in_stay > 0
        # At least an hour, so that a bolus in a stay's last minutes makes no huge rate.
        covered = np.minimum(np.maximum(hours_in_stay, 1), widths)
    else:
        measured = covered >= widths / 2 - SLACK
    return np.divide(volumes, covered, out=np.full_like(volumes, np.nan), where=measured)


@kernel
def _spread(
    entries: tuple[np.ndarray, ...], edges: np.ndarray, volumes: np.ndarray, covered: np.ndarray
) -> None:
    """Add each entry's share to its slots. Entries at one time cover their hours once."""
    patient, starts, ends, values, first_slots = entries
    for at in range(len(values)):
        who, slot, length = patient[at], first_slots[at], ends[at] - starts[at]
        again = at > 0 and patient[at - 1] == who and ends[at - 1] == ends[at]
        if length == 0:
            volumes[who, slot] += values[at]
        while length and slot < len(edges) - 1 and edges[slot] < ends[at]:
            overlap = min(ends[at], edges[slot + 1]) - max(starts[at], edges[slot])
            volumes[who, slot] += values[at] * overlap / length
            covered[who, slot] += 0 if again else overlap
            slot += 1
