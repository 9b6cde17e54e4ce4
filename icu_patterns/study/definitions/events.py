"""A yes/no definition as an event: who has it, since when, and which variables it is made of."""

import math
from collections.abc import Sequence

import numpy as np

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Cohort, FollowUp, Outcome, Variable
from icu_patterns.cohort.slots import last_readings

from .binding import DefinedSeries
from .shipped import SHIPPED


def yes_no_definitions(cohort: Cohort) -> dict[str, str]:
    """The label of each, by its name."""
    variables = (series.variable for series in cohort.series.values())
    return {own.name: own.label for own in variables if own.formula and own.kind == "flag"}


def possible_events(cohort: Cohort) -> dict[str, str]:
    """The yes/no definitions, and a log's kinds of event."""
    variables = (series.variable for series in cohort.series.values())
    return yes_no_definitions(cohort) | {own.name: own.label for own in variables if own.event}


def event_named(cohort: Cohort, name: str | None) -> Variable | None:
    """The possible event with this name or label. A recorded outcome prevails."""
    if name is None or any(name.casefold() == own.name.casefold() for own in cohort.outcomes):
        return None
    labels = possible_events(cohort)
    spellings = {name_key(one.label): own for own, one in SHIPPED.items() if own in labels}
    spellings |= {name_key(label): own for own, label in labels.items()}
    found = (spellings | {name_key(own): own for own in labels}).get(name_key(name))
    return cohort.series[found].variable if found else None


def shares_inputs(variable: Variable, other: Variable | None) -> bool:
    """Whether they are the same, or one is computed from the other, or both from a third."""
    if other is None:
        return False
    return not {variable.name, *variable.inputs}.isdisjoint({other.name, *other.inputs})


def kindred(variables: Sequence[Variable]) -> np.ndarray:
    """bool[variable, variable]: two different ones that share an input, so they say much alike."""
    akin = np.zeros((len(variables), len(variables)), bool)
    for at in (at for at, own in enumerate(variables) if own.formula):
        akin[at] = akin[:, at] = [shares_inputs(own, variables[at]) for own in variables]
        akin[at, at] = False
    return akin


def ever_met(cohort: Cohort, name: str, hours: float | None) -> tuple[np.ndarray, np.ndarray]:
    """bool per patient: "yes" at some time in the first hours, and never known in them.

    In data that count back from an event, those are the last hours.
    """
    series, (met, known) = cohort.series[name], np.zeros((2, len(cohort)), bool)
    start = 0.0
    if hours and cohort.countdown_hours is not None:
        start = (cohort.window_hours or cohort.countdown_hours) - hours
    grid = Grid(1, hours or math.inf, bool(cohort.period_hours), start_hours=start)
    inside = grid.holds(series.hours)
    known[series.patient[inside]] = True
    met[series.patient[inside & (series.value > 0)]] = True
    return met, ~known


def defined_outcome(cohort: Cohort, name: str) -> Outcome:
    """It happens at the first "yes". Follow-up ends with the last hour in which it is known."""
    series = cohort.series[name]
    patient, hours = series.patient, series.hours + (cohort.period_hours or 0)
    onsets, last = np.full((2, len(cohort)), np.nan)
    ends = np.flatnonzero(np.diff(patient, append=-1))
    last[patient[ends]] = hours[ends]
    if series.variable.event:  # it would have been logged at any time while the record ran
        last = np.maximum(last_readings(cohort), 0) + (cohort.period_hours or 0)
    # Without one criterion a patient could only ever count as a case, which inflates the rate.
    for criterion in series.alternatives() if isinstance(series, DefinedSeries) else ():
        last[np.bincount(criterion.patient, minlength=len(cohort)) == 0] = np.nan
    yes = np.flatnonzero(series.value)
    first = yes[np.diff(patient[yes], prepend=-1) != 0]
    onsets[patient[first]] = hours[first]
    codes = np.where(np.isnan(last), -1, ~np.isnan(onsets)).astype(np.int8)
    classes = f"no {series.variable.label}", series.variable.label
    return Outcome(name, classes, codes, 1, onsets, FollowUp(np.fmin(onsets, last)))
