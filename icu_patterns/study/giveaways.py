"""Columns that predict the outcome almost perfectly on their own, and so may give it away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaluation.prediction import performance
from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.slotting import last_measured, slot_table, variables_of

SUSPECT_AUROC = 0.98
_MIN_GROUP = 5  # with fewer in either outcome group, chance alone can separate them


@dataclass(frozen=True)
class Giveaway:
    name: str
    label: str
    auroc: float


def severity_scores(cohort: Cohort, scope: Scope) -> list[Trait]:
    """The fixed traits that predictions are measured against."""
    scores = (trait for trait in cohort.traits.values() if trait.severity_score)
    return [trait for trait in scores if not trait.categories and trait.name not in scope.excluded]


@step
def giveaways(study: StudyData, scope: Scope, all_traits: bool = False) -> tuple[Giveaway, ...]:
    """Among the scope's variables and the severity scores, or all traits, in those who count."""
    table, outcomes = slot_table(study, scope), outcomes_of(study, scope)
    if outcomes is None:
        return ()
    columns = [
        (variable.name, variable.label, values, len(variable.categories))
        for variable, values in zip(table.variables, table.values, strict=True)
    ]
    traits = [own for own in study.cohort.traits.values() if own.name not in scope.excluded]
    columns += [
        (trait.name, trait.label, trait.values[table.patients, None], len(trait.categories))
        for trait in (traits if all_traits else severity_scores(study.cohort, scope))
    ]
    event, found = outcomes.had_event[outcomes.counted], []
    for name, label, values, categories in columns:
        scores = _summaries(values[outcomes.counted], categories)
        if (best := max(_auroc(score, event) for score in scores)) >= SUSPECT_AUROC:
            found.append(Giveaway(name, label, best))
    return tuple(found)


def leaving_out(study: StudyData, settings: Settings, name: str) -> Settings:
    scope = settings.scope
    chosen = scope.variables and [own for own in variables_of(study, scope) if own != name]
    return settings.changed("scope", variables=chosen or None, excluded=(*scope.excluded, name))


def _summaries(values: np.ndarray, categories: int) -> Iterator[np.ndarray]:
    """One number per patient, in the ways that a single column can tell; NaN where it does not."""
    yield (~np.isnan(values)).any(axis=1).astype(float)
    yield last_measured(values)
    if categories:
        yield from ((values == code).any(axis=1).astype(float) for code in range(categories))
    else:
        yield from (extreme.reduce(values, axis=1) for extreme in (np.fmin, np.fmax))


def _auroc(score: np.ndarray, event: np.ndarray) -> float:
    """In either direction. A score that most patients lack gives little away."""
    known = ~np.isnan(score)
    if 2 * known.sum() < len(known) or min(event[known].sum(), (~event[known]).sum()) < _MIN_GROUP:
        return 0.5
    auroc = performance(score[known], event[known], is_risk=False).auroc
    return max(auroc, 1 - auroc)
