"""What to offer first in data that are mostly events, where nothing is measured at intervals."""

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Cohort, Series
from icu_patterns.study.cache import StudyData, step

_RARE, _ROUTINE = 0.05, 0.95  # shares of the patients
_SAME_TIMES = 0.9


def is_log(cohort: Cohort) -> bool:
    every = cohort.charted.values()
    return sum(len(own.value) * (1 if own.variable.event else -1) for own in every) > 0


def whereabouts(cohort: Cohort) -> str:
    """What a patient is still in, or has left. Such records are not of stays in a unit."""
    is_no_stay = is_log(cohort) or cohort.countdown_hours is not None or cohort.time_unit
    return "follow-up" if is_no_stay else "the unit"


@step
def tells_apart(study: StudyData, name: str, grid: Grid) -> bool:
    """Not an event that hardly anyone has, nor a routine one, nor the taking of a measurement."""
    cohort, series = study.cohort, study.cohort.series[name]
    share = len(np.unique(series.patient[grid.holds(series.hours)])) / len(cohort)
    measured = (own for own in cohort.charted.values() if not own.variable.categories)
    routine = share > _ROUTINE and _has_one_slot(series, grid)
    return share >= _RARE and not routine and not any(_coincide(series, own) for own in measured)


def _has_one_slot(series: Series, grid: Grid) -> bool:
    """Whether it comes at the same time for most, as a registration does."""
    inside = grid.holds(series.hours)
    commonest = np.bincount(grid.slot_of(series.hours[inside])).max()
    return bool(commonest > _ROUTINE * inside.sum())


def _coincide(event: Series, measured: Series) -> bool:
    fewer, more = sorted((len(event.value), len(measured.value)))
    if fewer < _SAME_TIMES * more:
        return False
    one, other = (own.patient + 1j * own.hours for own in (event, measured))
    return bool(np.isin(one, other).mean() >= _SAME_TIMES)
