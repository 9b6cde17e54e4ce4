"""The cumulative incidence of the outcome in some groups, from the window's end."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.model import Cohort
from icu_patterns.study.context import Context
from icu_patterns.study.outcomes import outcome_named

MAX_UNTIMED = 0.1  # of those with the outcome, or without it; more would bend the curves


@dataclass(frozen=True, eq=False)
class IncidenceCurve:
    name: str
    ends: np.ndarray  # ascending: the hours after the window at which each patient's risk ended
    hours: np.ndarray  # 0, and then each time of an event
    share: np.ndarray  # who have had the outcome by then
    error: np.ndarray  # its standard error
    events: np.ndarray  # at that time

    def at_risk(self, hours: np.ndarray) -> np.ndarray:
        return len(self.ends) - np.searchsorted(self.ends, hours)


@dataclass(frozen=True)
class Incidence:
    curves: tuple[IncidenceCurve, ...]
    competing: str  # empty where follow-up only stops
    untimed: int  # patients of these groups who count in outcome figures, but have no time
    step: int = 1  # the fewest events between points, and what numbers at risk are rounded to


def incidence(
    cohort: Cohort, context: Context, groups: Mapping[str, np.ndarray]
) -> Incidence | None:
    """`groups` are bool per row. None where the data do not say when the time at risk ended."""
    outcomes, table = context.outcomes, context.table
    outcome = outcome_named(cohort, outcomes.name) if outcomes else None
    if not (outcomes and outcome and outcome.follow_up) or table.grid.preslotted:
        return None
    # A stay that is given in whole days can seem to end just inside the window.
    hours = np.maximum(outcome.follow_up.hours[table.patients] - table.grid.window_hours, 0)
    untimed, event = np.isnan(hours), outcomes.had_event
    sides = event, outcomes.counted & ~event
    if any(untimed[side].sum() > MAX_UNTIMED * side.sum() for side in sides):
        return None
    competing = outcome.follow_up.competing
    members = {name: rows & outcomes.counted & ~untimed for name, rows in groups.items()}
    curves = tuple(
        _curve(name, hours[rows], event[rows], bool(competing))
        for name, rows in members.items()
        if rows.any()
    )
    lacking = np.any(list(groups.values()), axis=0) & outcomes.counted & untimed
    return Incidence(curves, competing, int(lacking.sum())) if curves else None


def pooled(found: Incidence, min_group: int) -> Incidence | None:
    """With points that are so many events apart, or None if one of the first two groups is small.

    A curve stays exact at each point that it keeps, and its last event is one of them.
    """
    curves: list[IncidenceCurve] = []
    for curve in found.curves:
        events = int(curve.events.sum())
        if 0 < events < min_group or 0 < len(curve.ends) - events < min_group:
            if len(curves) < 2:
                return None
            continue
        so_far, kept = curve.events.cumsum(), [0]
        for at in range(1, len(so_far)):
            if (
                so_far[at] - so_far[kept[-1]] >= min_group
                and not 0 < events - so_far[at] < min_group
            ):
                kept.append(at)
        hours, share, error = (own[kept] for own in (curve.hours, curve.share, curve.error))
        steps = np.diff(so_far[kept], prepend=0)
        curves.append(replace(curve, hours=hours, share=share, error=error, events=steps))
    return replace(found, curves=tuple(curves), step=min_group)


def _curve(name: str, ends: np.ndarray, event: np.ndarray, competes: bool) -> IncidenceCurve:
    """Aalen and Johansen's estimate, which without a competing end is 1 − Kaplan–Meier."""
    from statsmodels.duration.survfunc import CumIncidenceRight

    hours, events = np.unique(ends[event], return_counts=True)
    share = error = np.empty(0)
    if event.any():
        with np.errstate(divide="ignore", invalid="ignore"):  # once nobody is left at risk
            fit = CumIncidenceRight(ends, np.where(event, 1, 2 * competes))
        at = np.searchsorted(fit.times, hours)
        share, error = fit.cinc[0][at], fit.cinc_se[0][at]
    return IncidenceCurve(
        name, np.sort(ends), *(np.r_[0, own] for own in (hours, share, error, events))
    )
