"""One patient's readings, and which of them went into the slot values."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.grid import SLACK, Grid
from icu_patterns.cohort.model import Series
from icu_patterns.study.slotting import SlotTable

USED = ""
CUFF = "cuff, beside a line reading"
TOO_SHORT = "under half of its slot is charted"
LATE = "charted after the window"
_NOT_THE = {"last": "last", "least": "lowest", "greatest": "highest"}


@dataclass(frozen=True, eq=False)
class PatientReadings:
    hours: np.ndarray
    values: np.ndarray  # in the unit of the slot values, so a volume is its rate per hour
    unused: np.ndarray  # why each was not used, or USED
    starts: np.ndarray | None = None  # of the time that a volume covers, which ends at `hours`
    volumes: np.ndarray | None = None  # as charted


def patient_readings(table: SlotTable, row: int, variable: int) -> PatientReadings:
    """Those that touch the window."""
    cohort = table.cohort
    series, patient, grid = cohort.series[table.names[variable]], table.patients[row], table.grid
    own = np.arange(*np.searchsorted(series.patient, [patient, patient + 1]))
    per_kg = table.variables[variable].unit != series.variable.unit
    weight = cohort.traits["weight"].values[patient] if per_kg else 1.0
    if series.spans is not None:
        return _volumes(series, own, grid, table.values[variable][row], weight)
    own = own[grid.holds(series.hours[own])]
    middle = (cohort.period_hours or 1) / 2 if grid.periods else 0
    unused = _unused(series, own, grid, table.scope.summary)
    return PatientReadings(series.hours[own] + middle, series.value[own] / weight, unused)


def _unused(series: Series, own: np.ndarray, grid: Grid, summary: str) -> np.ndarray:
    slots, values = grid.slot_of(series.hours[own]), series.value[own]
    unused = np.full(len(own), USED, object)
    if series.cuff is not None:
        unused[series.cuff[own] & np.isin(slots, slots[~series.cuff[own]])] = CUFF
    summary = {"rate": "mean", "category": "last"}.get(series.variable.kind, summary)
    for slot in np.unique(slots) if summary in _NOT_THE else ():
        rivals = np.flatnonzero((slots == slot) & (unused == USED))
        taken = rivals == rivals[-1]
        if summary != "last":
            taken = values[rivals] == (min if summary == "least" else max)(values[rivals])
        unused[rivals[~taken]] = f"not the slot's {_NOT_THE[summary]}"
    return unused


def _volumes(
    series: Series, own: np.ndarray, grid: Grid, slot_values: np.ndarray, weight: float
) -> PatientReadings:
    assert series.spans is not None
    overlaps = (series.spans[0, own] < grid.end_hours) & (series.spans[1, own] > grid.start_hours)
    own = own[grid.holds(series.hours[own]) | overlaps]
    # Entries for the same time, such as from two drains, make one rate.
    (starts, ends), same = np.unique(series.spans[:, own], axis=1, return_inverse=True)
    volumes = np.bincount(same.ravel(), series.value[own], len(ends))
    first = grid.slot_of(starts).clip(0)
    last = np.maximum(first, np.searchsorted(grid.edges[:-1], ends - SLACK) - 1)
    valued = np.concatenate([[0], np.cumsum(~np.isnan(slot_values))])
    unused = np.where(valued[last + 1] > valued[first], USED, TOO_SHORT).astype(object)
    if series.given:
        unused[unused == TOO_SHORT] = "after the stay's end"
        unused[~np.isin(np.arange(len(ends)), same.ravel()[grid.holds(series.hours[own])])] = LATE
    else:
        unused[ends > grid.end_hours + SLACK] = LATE
    # A bolus takes no time, so it is shown as what it adds to its slot's rate.
    hours = np.where(ends > starts, ends - starts, np.diff(grid.edges)[first])
    return PatientReadings(ends, volumes / hours / weight, unused, starts, volumes)
