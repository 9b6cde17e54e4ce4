"""From a pattern to its patients and their curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evaluation.outcomes import adjusted_risk_ratio
from icu_patterns.cohort.model import Cohort
from icu_patterns.study.patterns.pattern_set import Matches


@dataclass(frozen=True)
class Adjusted:
    ratio: tuple[float, float, float] | None  # with its 95% interval
    patients: int
    incomplete: int  # left out for lack of a covariate


def variables_in(matches: Matches) -> list[int]:
    """The slot table's variables that a pattern speaks of."""
    names = {name for state in matches.states for name in state.sources}
    return [number for number, name in enumerate(matches.context.table.names) if name in names]


def quartiles(values: np.ndarray) -> np.ndarray:
    """float[(lower quartile, median, upper quartile), slot] of float[patient, slot]."""
    found = np.full((3, values.shape[1]), np.nan)
    for slot, column in enumerate(values.T):
        if len(measured := column[~np.isnan(column)]):
            found[:, slot] = np.percentile(measured, [25, 50, 75])
    return found


def onsets(matches: Matches) -> np.ndarray:
    """How many patients' first occurrence starts in each slot."""
    starts = matches.slots[matches.groups.shown, :, 0].min(axis=1)
    return np.bincount(starts, minlength=matches.context.table.grid.slots)


def adjusted(cohort: Cohort, matches: Matches, traits: Sequence[str]) -> Adjusted:
    """The pattern's risk ratio with some fixed traits held equal."""
    outcomes, patients = matches.context.outcomes, matches.context.table.patients
    assert outcomes is not None
    columns, known = [], np.ones(len(patients), bool)
    for trait in (cohort.traits[name] for name in traits):
        values = trait.values[patients]
        known &= ~np.isnan(values)
        levels = [values == code for code in range(1, len(trait.categories))]
        columns += levels or [values]
    compared = (matches.groups.shown | matches.groups.without) & outcomes.counted
    rows = compared & known
    covariates = np.column_stack(columns).astype(float)[rows]
    ratio = adjusted_risk_ratio(matches.groups.shown[rows], outcomes.had_event[rows], covariates)
    return Adjusted(ratio, int(rows.sum()), int((compared & ~known).sum()))


def readings(
    cohort: Cohort, matches: Matches, row: int, variable: int
) -> tuple[np.ndarray, np.ndarray]:
    """One patient's (hours, values) inside the window, in the unit of the slot values.

    An amount has none, since its entries are volumes and its bands are rates.
    """
    table = matches.context.table
    series, patient = cohort.series[table.names[variable]], table.patients[row]
    own = slice(*np.searchsorted(series.patient, [patient, patient + 1]))
    shown = table.grid.holds(series.hours[own]) & (series.variable.kind != "amount")
    values = series.value[own][shown]
    if table.variables[variable].unit != series.variable.unit:
        values = values / cohort.traits["weight"].values[patient]
    return series.hours[own][shown], values
