"""The end of a stay where it is not the unit's own discharge, and the end of the time at risk."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from icu_patterns.cohort.model import Cohort, FollowUp, Outcome
from icu_patterns.cohort.slots import last_readings

from ...parsing import names

_MAX_SPACING = 24  # hours
_IN_UNIT = r".*\b([a-z]?icu|itu|unit|intensive care)\b.*"
LEAVING_HOSPITAL, LEAVING_UNIT = "leaving the hospital", "leaving the unit"


def with_hospital_discharge(cohort: Cohort, hours: np.ndarray) -> Cohort:
    """Whoever has left the hospital has left the unit, and a death there ends the hospital stay."""
    outcomes = tuple(
        replace(outcome, hours=np.where(outcome.events == 1, hours, np.nan))
        if outcome.hours is None and _is_death_in_hospital(outcome)
        else outcome
        for outcome in cohort.outcomes
    )
    return ended_by(replace(cohort, outcomes=outcomes), hours)


def ended_by(cohort: Cohort, latest: np.ndarray) -> Cohort:
    """`latest` ends a stay whose readings go on until then. A later time says nothing of it."""
    known = np.full(len(cohort), np.nan) if cohort.stay_hours is None else cohort.stay_hours
    next_due = last_readings(cohort) + _spacing(cohort)
    ends = np.where(latest <= np.where(np.isnan(known), next_due, known), latest, known)
    return cohort if np.isnan(ends).all() else replace(cohort, stay_hours=ends)


def with_follow_up(cohort: Cohort, milestones: Mapping[str, np.ndarray]) -> Cohort:
    if cohort.countdown_hours is not None:
        return cohort
    outcomes = (
        replace(own, follow_up=_follow_up(cohort, own, milestones)) for own in cohort.outcomes
    )
    return replace(cohort, outcomes=tuple(outcomes))


def _follow_up(
    cohort: Cohort, outcome: Outcome, milestones: Mapping[str, np.ndarray]
) -> FollowUp | None:
    """A death in hospital can still happen on the ward, so leaving the unit does not compete."""
    died, unknown = outcome.classes[outcome.bad] == "died", np.full(len(cohort), np.nan)
    onsets = unknown if outcome.hours is None else outcome.hours
    stays = unknown if cohort.stay_hours is None else cohort.stay_hours
    stated = milestones.get("event_time", unknown)
    if _is_death_in_hospital(outcome) and names.match(outcome.name, _IN_UNIT):
        ends, competing, onsets = stays, LEAVING_UNIT, stays
    elif _is_death_in_hospital(outcome) and "hospital_discharge" in milestones:
        ends, competing = milestones["hospital_discharge"], LEAVING_HOSPITAL
        onsets = np.where(np.isnan(onsets), ends, onsets)
    elif outcome.hours is None:
        return None
    elif died or not np.isnan(stated[outcome.events == 0]).all():
        ends, competing = stated, ""
    else:  # an onset that was charted with the readings, such as sepsis
        charted = last_readings(cohort) + (cohort.period_hours or 0)
        ends, competing = np.where(np.isnan(stays), charted, stays), LEAVING_UNIT
    hours = np.where(outcome.events == 1, onsets, ends)
    return FollowUp(np.where(hours >= 0, hours, np.nan), competing)


def _is_death_in_hospital(outcome: Outcome) -> bool:
    return outcome.classes[outcome.bad] == "died" and not names.match(outcome.name, names.FOLLOW_UP)


def _spacing(cohort: Cohort) -> float:
    series = max(cohort.series.values(), key=lambda each: len(each.value))
    gaps = np.diff(series.hours)[(np.diff(series.patient) == 0) & (np.diff(series.hours) > 0)]
    usual = min(float(np.median(gaps)), _MAX_SPACING) if len(gaps) else 0
    return max(usual, cohort.period_hours or 0)
