"""The window, slot and variables that follow from the data where the user has chosen none."""

import math

import numpy as np

from icu_patterns.cohort.catalogue import CLINICAL_ORDER
from icu_patterns.cohort.grid import UNIT_HOURS, Grid
from icu_patterns.cohort.model import Cohort
from icu_patterns.cohort.slots import first_readings, last_readings
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.event_logs import is_log, tells_apart
from icu_patterns.study.settings import Scope

# By Cohort.time_unit: the round slots and windows, in that unit or else in hours.
_SLOTS: dict[str, tuple[float, ...]] = {
    "": (0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, *(24 * days for days in (1, 2, 7, 14, 30, 90, 180, 365))),
    "weeks": (1, 2, 4, 8, 12, 26, 52),
    "months": (1, 2, 3, 6, 12, 24, 60),
    "years": (0.25, 0.5, 1, 2, 5, 10),
}
_WINDOWS: dict[str, tuple[float, ...]] = {
    "": (12, *(24 * days for days in (1, 2, 3, 4, 5, 7, 10, 14, 21, 28))),
    "weeks": (2, 4, 6, 8, 12, 16, 24, 52, 104),
    "months": (3, 6, 9, 12, 18, 24, 36, 60, 120),
    "years": (1, 2, 3, 4, 5, 10, 20),
}
MIN_SLOTS = 4
_LOG_SLOTS = 12
DEFAULT_VARIABLES = 6
_JITTER = 1.1  # rounds that are nominally daily are often a little over 24 h apart
_SPACING_SAMPLE = 1_000_000


def round_slots(cohort: Cohort) -> list[float]:
    return [count * UNIT_HOURS.get(cohort.time_unit, 1) for count in _SLOTS[cohort.time_unit]]


def round_windows(cohort: Cohort) -> list[float]:
    return [count * UNIT_HOURS.get(cohort.time_unit, 1) for count in _WINDOWS[cohort.time_unit]]


@step
def first_reading_hours(study: StudyData) -> np.ndarray:
    return first_readings(study.cohort)


@step
def last_reading_hours(study: StudyData) -> np.ndarray:
    return last_readings(study.cohort)


@step
def default_window(study: StudyData) -> float:
    """The format's own, or the lower quartile of the stays; never more than was loaded."""
    cohort = study.cohort
    if cohort.preslotted:
        return float(last_reading_hours(study).max() + 1)
    if cohort.countdown_hours is not None:
        end, first = cohort.window_hours or cohort.countdown_hours, first_reading_hours(study)
        reach = end - float(np.percentile(first[first < end], 75))
        return min(_rounded_up(cohort, reach), end)
    return min(cohort.window_hours or _short_stay(study), cohort.loaded_hours or math.inf)


def _rounded_up(cohort: Cohort, hours: float) -> float:
    unit = UNIT_HOURS.get(cohort.time_unit) or (24.0 if hours >= 12 else cohort.period_hours or 1.0)
    return unit * math.ceil(hours / unit)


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
        window = _rounded_up(cohort, hours)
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

    It is no finer than the spacing of the most closely followed variable. Events have no
    spacing, and need finer slots to show their order.
    """
    period, offered = study.cohort.period_hours, round_slots(study.cohort)
    usual = max(spacing(study, name) for name in study.cohort.charted)[1]
    if is_log(study.cohort):
        usual, min_slots = 0, max(min_slots, _LOG_SLOTS)
    allowed = [h for h in offered if h * _JITTER >= usual and h >= (period or 0)]
    allowed = allowed or offered[-1:]
    slot = max((h for h in allowed if h * min_slots <= window_hours), default=allowed[0])
    return float(min(slot, window_hours))


def in_clinical_order(study: StudyData, excluded: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Every charted variable; those that the catalogue does not know come last."""
    charted = study.cohort.charted
    known = [name for name in CLINICAL_ORDER if name in charted]
    others = [name for name in charted if name not in CLINICAL_ORDER]
    return tuple(name for name in known + others if name not in excluded)


def with_definitions(study: StudyData, scope: Scope) -> tuple[str, ...]:
    """Every variable that a default may pick, and then the definitions that are made of those."""
    charted = in_clinical_order(study, scope.excluded)
    allowed, variables = set(charted), (own.variable for own in study.cohort.series.values())
    defined = (own.name for own in variables if own.inputs and allowed.issuperset(own.inputs))
    return (*charted, *(name for name in defined if name not in scope.excluded))


def every_variable(study: StudyData) -> tuple[str, ...]:
    """The charted ones, and then the user's own definitions. Shipped ones have to be named."""
    return (*in_clinical_order(study), *(own.name for own in study.definitions))


@step
def patients_measured(study: StudyData, name: str, grid: Grid) -> int:
    series = study.cohort.series[name]
    patients = series.patient[grid.holds(series.hours)]
    return int(np.count_nonzero(patients[1:] != patients[:-1])) + (len(patients) > 0)


def is_telling(study: StudyData, name: str, grid: Grid) -> bool:
    """Whether a default may pick it: most patients have it measured, or it is an event of note."""
    if study.cohort.series[name].variable.event:
        return tells_apart(study, name, grid)
    return 2 * patients_measured(study, name, grid) >= len(study.cohort)


@step
def default_variables(study: StudyData, grid: Grid, excluded: tuple[str, ...]) -> tuple[str, ...]:
    names = in_clinical_order(study, excluded)
    if study.cohort.preslotted:
        return names
    common = []
    for name in names:
        if is_telling(study, name, grid):
            common.append(name)
        if len(common) == DEFAULT_VARIABLES:
            break
    chosen = common or sorted(names, key=lambda name: -patients_measured(study, name, grid))
    return tuple(chosen[:DEFAULT_VARIABLES])
