"""Which conditions make clinical sense on a card, whatever the outcomes say."""

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.model import Trait
from mining.score.conditions import Conditions

from .measures import Measure, Origin

_BODY_SIZE = ("height", "weight")  # they mostly stand for age and sex
_LEAST_CHANGE = _NEAR_THE_EDGE = 0.25  # of a normal range


def is_severity_score(origin: Origin) -> bool:
    return isinstance(origin, Trait) and origin.severity_score


def sensible(
    conditions: Conditions,
    measures: tuple[Measure, ...],
    origins: tuple[Origin, ...],
    early_warning: bool = False,
) -> np.ndarray:
    """bool per condition. The conditions may have further measures, which get False.

    An early warning may also take the outer fifth of the patients where that is near the edge of
    normal, as a temperature of 38 °C is.
    """
    everyone = np.ones(conditions.patients)
    meet, measured = conditions.sums(everyone), conditions.measured(everyone)
    minority, outer = 2 * meet <= measured, (5 * meet <= measured) & early_warning
    edges = np.searchsorted(conditions.measure, np.arange(len(measures) + 1))
    allowed = np.zeros(len(conditions), bool)
    for measure, origin, own in zip(measures, origins, map(slice, edges, edges[1:]), strict=False):
        tests = conditions.threshold[own], conditions.above[own], minority[own], outer[own]
        allowed[own] = _sensible(measure, origin, *tests)
    return allowed


def _sensible(
    measure: Measure,
    origin: Origin,
    threshold: np.ndarray,
    above: np.ndarray,
    minority: np.ndarray,
    outer: np.ndarray,
) -> np.ndarray | bool:
    if is_severity_score(origin) or (measure.name in _BODY_SIZE and measure.kind != "change"):
        return False
    if isinstance(origin, Trait):
        if origin.categories == FLAG_STATES:
            return above & (measure.category == FLAG_STATES[1])
        return above | (not measure.category or len(origin.categories) > 2)
    if measure.category:
        return above
    real_change = np.where(above, threshold > 0, threshold < 0)
    bands = origin.clinical
    if bands is None or bands.usual is None:
        return minority & (real_change | (measure.kind != "change"))
    low, high = [-np.inf, *bands.cuts, np.inf][bands.usual : bands.usual + 2]
    can_be_abnormal = np.isfinite(np.where(above, high, low))
    if measure.kind == "change":
        least = _LEAST_CHANGE * (high - low) if np.isfinite(high - low) else 0
        return real_change & can_be_abnormal & (abs(threshold) >= least)
    near = np.where(above, high - threshold, threshold - low) <= _NEAR_THE_EDGE * (high - low)
    return np.where(above, threshold >= high, threshold <= low) | (outer & can_be_abnormal & near)
