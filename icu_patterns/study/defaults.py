"""The window, slot and variables that follow from the data where the user has chosen none."""

import math

import numpy as np

from icu_patterns.cohort.catalogue import CLINICAL_ORDER
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.slots import last_readings
from icu_patterns.study.cache import StudyData, step

ROUND_HOURS = (0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, *(24 * d for d in (1, 2, 7, 14, 30, 90, 180, 365)))
MIN_SLOTS = 4
DEFAULT_VARIABLES = 6
_JITTER = 1.1  # rounds that are nominally daily are often a little over 24 h apart
_SPACING_SAMPLE = 1_000_000


@step
def last_reading_hours(study: StudyData) -> np.ndarray:
    return last_readings(study.cohort)


@step
def default_window(study: StudyData) -> float:
    """The format's own, or the lower quartile of the stays; never more than was loaded."""
    cohort = study.cohort
    if cohort.preslotted:
        return float(last_reading_hours(study).max() + 1)
    return min(cohort.window_hours or _short_stay(study), cohort.loaded_hours or math.inf)


def _short_stay(study: StudyData) -> float:
    """Where the readings stop well before that, as in an export of the first hours, they decide."""
    cohort, last = study.cohort, last_reading_hours(study)
    charted = last + (cohort.period_hours or 0)
    lengths = charted
    if cohort.stay_hours is not None:
        lengths = np.where(np.isnan(cohort.stay_hours), charted, cohort.stay_hours)
    # A stay with no length, such as one reading on admission, says nothing about a window.
    lengths, last, charted = lengths[lengths > 0], last[charted > 0], charted[charted > 0]
    if not len(charted) or not len(lengths):
        return 24.0
    reach = float(np.percentile(charted, 75))
    for hours in (float(np.percentile(lengths, 25)), reach):
        unit = 24.0 if hours >= 12 else cohort.period_hours or 1.0
        window = unit * math.ceil(hours / unit)
        if (last >= Grid(default_slot(study, window), window).edges[-2]).mean() >= 0.25:
            return window
    slot = default_slot(study, reach)
    return slot * math.floor(reach / slot)


@step
def spacing(study: StudyData, name: str) -> tuple[int, float]:
    """How many gaps between a variable's readings were sampled, and their median in hours."""
    series = study.cohort.series[name]
    gaps = np.diff(series.hours[:_SPACING_SAMPLE])
    gaps = gaps[(gaps > 0) & (np.diff(series.patient[:_SPACING_SAMPLE]) == 0)]
    return len(gaps), float(np.median(gaps)) if len(gaps) else 0.0


def default_slot(study: StudyData, window_hours: float, min_slots: int = MIN_SLOTS) -> float:
    """The widest round slot that gives enough slots, and no wider than the window.

    It is no finer than the spacing of the most closely followed variable.
    """
    period = study.cohort.period_hours
    usual = max(spacing(study, name) for name in study.cohort.series)[1]
    allowed = [h for h in ROUND_HOURS if h * _JITTER >= usual and h >= (period or 0)]
    allowed = allowed or [ROUND_HOURS[-1]]
    slot = max((h for h in allowed if h * min_slots <= window_hours), default=allowed[0])
    return float(min(slot, window_hours))


def in_clinical_order(study: StudyData, excluded: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Every variable of the cohort; those that the catalogue does not know come last."""
    known = [name for name in CLINICAL_ORDER if name in study.cohort.series]
    others = [name for name in study.cohort.series if name not in CLINICAL_ORDER]
    return tuple(name for name in known + others if name not in excluded)


@step
def patients_measured(study: StudyData, name: str, grid: Grid) -> int:
    series = study.cohort.series[name]
    patients = series.patient[grid.holds(series.hours)]
    return int(np.count_nonzero(patients[1:] != patients[:-1])) + (len(patients) > 0)


@step
def default_variables(study: StudyData, grid: Grid, excluded: tuple[str, ...]) -> tuple[str, ...]:
    names = in_clinical_order(study, excluded)
    if study.cohort.preslotted:
        return names
    common = []
    for name in names:
        if 2 * patients_measured(study, name, grid) >= len(study.cohort):
            common.append(name)
        if len(common) == DEFAULT_VARIABLES:
            break
    chosen = common or sorted(names, key=lambda name: -patients_measured(study, name, grid))
    return tuple(chosen[:DEFAULT_VARIABLES])
