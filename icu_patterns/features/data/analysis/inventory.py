"""What was read, and what was left out."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.ledger import Example
from icu_patterns.cohort.model import LeftOut, Variable
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.defaults import in_clinical_order, patients_measured
from icu_patterns.study.selection import select
from icu_patterns.study.settings.scope import AnyFilter
from icu_patterns.study.slotting import values_of

AFTER_WINDOW = "after the window"
_EXAMPLES = 5


@dataclass(frozen=True)
class VariableSummary:
    variable: Variable
    readings: int
    patients: int
    people: int  # fewer, where some have several stays
    median: float

    @property
    def unit(self) -> str:
        """The unit of a single reading, which for an amount is a volume and not a rate."""
        unit = self.variable.unit
        return unit.removesuffix("/h") if self.variable.kind == "amount" else unit


@dataclass(frozen=True)
class Inventory:
    variables: tuple[VariableSummary, ...]
    left_out: tuple[LeftOut, ...]

    @property
    def names(self) -> set[str]:
        return {summary.variable.name for summary in self.variables}

    @property
    def kept(self) -> int:
        return sum(variable.readings for variable in self.variables)

    @property
    def by_reason(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for entry in self.left_out:
            totals[entry.reason] += entry.readings
        return dict(sorted(totals.items(), key=lambda entry: (-entry[1], entry[0])))

    def examples(self, reason: str) -> list[Example]:
        """Those of the variables that lost most come first."""
        entries = sorted(self.left_out, key=lambda entry: -entry.readings)
        found = (own for entry in entries if entry.reason == reason for own in entry.examples)
        return list(dict.fromkeys(found))[:_EXAMPLES]


@step
def inventory(study: StudyData, grid: Grid) -> Inventory:
    """Covers all loaded patients and variables, inside the window."""
    summaries, left_out, person = [], list(study.cohort.left_out), study.cohort.person
    for name in in_clinical_order(study):
        series = study.cohort.series[name]
        inside = grid.holds(series.hours)
        values = series.value[inside]
        numeric = len(values) and series.variable.kind not in ("category", "item")
        median = float(np.median(values)) if numeric else math.nan
        patients = patients_measured(study, name, grid)
        people = patients if person is None else len(np.unique(person[series.patient[inside]]))
        summaries.append(VariableSummary(series.variable, len(values), patients, people, median))
        if outside := len(series.value) - len(values):
            reason = "before the window" if grid.counts_back else AFTER_WINDOW
            left_out.append(LeftOut(reason, name, outside))
    return Inventory(tuple(summaries), tuple(left_out))


@step
def measured_shares(
    study: StudyData, name: str, grid: Grid, filters: tuple[AnyFilter, ...]
) -> np.ndarray:
    """For each slot, the share of the studied patients who have a value of a variable."""
    values = values_of(study, name, grid, "median")
    return (~np.isnan(values))[select(study, filters).patients].mean(axis=0)
