"""Ending stays by a time that is not the unit's own discharge, such as the hospital's."""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.model import Cohort, Outcome
from icu_patterns.cohort.slots import last_readings

from ..parsing import names

_MAX_SPACING = 24  # hours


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


def _is_death_in_hospital(outcome: Outcome) -> bool:
    return outcome.classes[outcome.bad] == "died" and not names.match(outcome.name, names.FOLLOW_UP)


def _spacing(cohort: Cohort) -> float:
    series = max(cohort.series.values(), key=lambda each: len(each.value))
    gaps = np.diff(series.hours)[(np.diff(series.patient) == 0) & (np.diff(series.hours) > 0)]
    usual = min(float(np.median(gaps)), _MAX_SPACING) if len(gaps) else 0
    return max(usual, cohort.period_hours or 0)
