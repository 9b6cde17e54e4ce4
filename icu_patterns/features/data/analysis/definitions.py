"""What a definition gives in the studied patients, before it is saved."""

from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import in_clinical_order, round_slots
from icu_patterns.study.definitions.binding import DefinedSeries, check_definitions
from icu_patterns.study.definitions.events import defined_outcome
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.settings.scope import Definition
from icu_patterns.study.settings.section import explain
from icu_patterns.study.slotting import grid_of

from .definition_form import Draft, first_criterion

UNNAMED = "the new definition"


@dataclass(frozen=True, eq=False)
class DefinitionPreview:
    cohort: Cohort
    series: DefinedSeries
    patients: int
    known: int  # the patients in whom it ever has a value
    samples: np.ndarray  # patients to show, the most telling first
    onsets: np.ndarray  # of a yes/no: the hours of each first "yes"
    values: np.ndarray
    window_hours: float

    @property
    def shorter_window(self) -> float | None:
        """One that leaves time for it to happen as an outcome, if the present one leaves none."""
        if not len(self.onsets) or self.onsets.max() > self.window_hours:
            return None
        period, half = self.cohort.period_hours or 1, self.onsets.max() / 2
        fitting = (own for own in round_slots(self.cohort) if own <= half and not own % period)
        return max(fitting, default=None)


def defined_names(cohort: Cohort) -> list[str]:
    return [name for name, own in cohort.series.items() if own.variable.formula]


def blank_draft(study: StudyData) -> Draft:
    names = in_clinical_order(study)
    first = "mean_arterial_pressure" if "mean_arterial_pressure" in names else names[0]
    numbers = [own for own in names if not study.cohort.series[own].variable.categories] or [first]
    criteria = (first_criterion(study.cohort, first),)
    return Draft(criteria=criteria, operands=(numbers[0], numbers[:2][-1]))


def definition_of(cohort: Cohort, draft: Draft) -> Definition:
    """A new one never takes the place of another unasked."""
    try:
        new = Definition(name=draft.name.strip() or UNNAMED, formula=draft.formula)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    for own in (cohort.series[name].variable for name in defined_names(cohort) if draft.is_new):
        if name_key(new.name) in (name_key(own.name), name_key(own.label)):
            raise InputError(
                f"“{new.name}” is defined already. Give yours another name, or choose "
                f"{own.label} under Definition to change it."
            )
    return new


def preview(study: StudyData, scope: Scope, definition: Definition) -> DefinitionPreview:
    definitions = scope.with_definition(definition).definitions
    check_definitions(study.source, definitions)
    cohort = study.defining(definitions).cohort
    series, patients = cohort.series[definition.name], select(study, scope.filters).patients
    assert isinstance(series, DefinedSeries)
    counts = np.bincount(series.patient, minlength=len(cohort))
    known, onsets = patients[counts[patients] > 0], np.empty(0)
    shown, distance = known, np.abs(counts - np.percentile(counts, 75))
    if series.variable.kind == "flag":
        first = defined_outcome(cohort, definition.name).hours
        assert first is not None
        onsets = first[patients][~np.isnan(first[patients])]
        if len(onsets):  # a late onset shows the change from no to yes
            shown = known[~np.isnan(first[known])]
            distance = np.abs(first - np.percentile(onsets, 75))
    is_sparse = counts < (np.percentile(counts[shown], 75) if len(shown) else 0)
    samples = shown[np.lexsort((distance[shown], is_sparse[shown]))]
    values = series.value[np.isin(series.patient, patients)]
    window = grid_of(study, scope).window_hours
    return DefinitionPreview(
        cohort, series, len(patients), len(known), samples, onsets, values, window
    )
