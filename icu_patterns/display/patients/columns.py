"""A list of patients as columns, which sort by what they mean and not by their letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icu_patterns.study.context import Context
from icu_patterns.study.patterns.pattern_set import Matches
from icu_patterns.study.units import capitalised, measurement, slot_name


class PatientColumn(NamedTuple):
    title: str
    values: np.ndarray  # per row of the slot table; NaN where unknown
    names: Sequence[str] = ()  # of the values, if they are codes

    def text(self, row: int) -> str:
        if np.isnan(value := float(self.values[row])):
            return "–"
        return self.names[int(value)] if self.names else measurement(value)

    def sorted(self, rows: np.ndarray, falling: bool) -> np.ndarray:
        """Ties keep their order, and unknown values come last."""
        return rows[np.argsort(self.values[rows] * (-1.0 if falling else 1.0), kind="stable")]

    def holding(self, rows: np.ndarray, typed: str) -> np.ndarray:
        """The rows whose name holds some text. One that is just that text comes first."""
        if not (typed := typed.strip().casefold()):
            return rows
        names = np.array([self.names[code].casefold() for code in self.values[rows].tolist()])
        found = np.strings.find(names, typed) >= 0
        return rows[found][np.argsort(names[found] != typed, kind="stable")]


def patient_columns(context: Context, *own: PatientColumn) -> list[PatientColumn]:
    """The ids, some columns of the caller's own, the outcome and the traits."""
    cohort, patients = context.table.cohort, context.table.patients
    columns = [PatientColumn("Patient", patients, cohort.ids), *own]
    if outcomes := context.outcomes:
        recorded = np.where(outcomes.recorded < 0, np.nan, outcomes.recorded)
        columns.append(PatientColumn("Outcome", recorded, outcomes.classes))
    return columns + [
        PatientColumn(capitalised(trait.label), trait.values[patients], trait.categories)
        for trait in cohort.traits.values()
    ]


def pattern_columns(matches: Matches) -> list[PatientColumn]:
    """For the patients who show a pattern."""
    grid, outcomes = matches.context.table.grid, matches.context.outcomes
    slots = [slot_name(grid, slot) for slot in range(grid.slots)]
    own = [PatientColumn("Pattern starts", matches.slots[:, :, 0].min(axis=1), slots)]
    if matches.degrees is not None:
        own.append(PatientColumn("Degree (%)", matches.degrees))
    if outcomes and not outcomes.counted[matches.groups.shown].all():
        own.append(PatientColumn("In outcome figures", outcomes.counted, ("no", "yes")))
    return patient_columns(matches.context, *own)
