"""How well a base of maximal patterns predicts the outcome, which its Q never looks at."""

from dataclasses import dataclass

import numpy as np

from evaluation.prediction import (
    UNSELECTED_VARIANCE,
    Performance,
    has_enough_events,
    max_features,
    performance,
    predicted_risk,
)
from icu_patterns.errors import InputError
from icu_patterns.features.outcome_patterns.analysis.folds import cross_validated, too_few
from icu_patterns.features.outcome_patterns.analysis.spec import usable_outcomes
from icu_patterns.study.banding import Recipe, learn_bands, recipes_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.patterns.crisp import rules_of, too_large
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.slotting import slot_table
from mining.crisp.matching import patients_of
from mining.crisp.search import Rules, mine
from mining.events import encode
from mining.tree import SearchTooLarge

from ..settings import Comparison


@dataclass(frozen=True, eq=False)
class _Problem:
    values: tuple[np.ndarray, ...]
    labels: np.ndarray
    bad: int
    recipes: tuple[Recipe, ...]
    support: float
    rules: Rules
    abnormal_only: bool
    or_worse: bool


def base_auroc(
    study: StudyData, settings: Settings, banding: Banding, support: float
) -> Performance:
    """Cross-validate one base of a comparison: its cuts, its patterns and a model on them.

    Raises InputError without an outcome, with too few events, or where a fold is too large.
    """
    states = Comparison.of(settings).abnormal_only, Comparison.of(settings).or_worse
    plan = support, rules_of(settings.search), states, settings.seed
    return _base_auroc(study, settings.scope, banding, *plan)


@step
def _base_auroc(
    study: StudyData,
    scope: Scope,
    banding: Banding,
    support: float,
    rules: Rules,
    states: tuple[bool, bool],
    seed: int,
) -> Performance:
    outcomes = usable_outcomes(study, scope)
    who = outcomes.counted
    event = outcomes.had_event[who]
    if not has_enough_events(event):
        raise InputError(too_few(study.cohort.name, outcomes.event, event))
    values = tuple(column[who] for column in slot_table(study, scope).values)
    plan = recipes_of(study, scope, banding), support, rules, *states
    problem = _Problem(values, outcomes.codes[who], outcomes.bad, *plan)
    try:
        risk = cross_validated(_fold, problem, event, seed)
    except SearchTooLarge as refusal:
        raise InputError(too_large(refusal, support)) from None
    return performance(risk, event)


def _fold(problem: _Problem, held_out: np.ndarray) -> np.ndarray:
    parts = [[column[who] for column in problem.values] for who in (~held_out, held_out)]
    labels = problem.labels[~held_out]
    bands = learn_bands(problem.recipes, parts[0], labels)
    states = {"abnormal_only": problem.abnormal_only, "or_worse": problem.or_worse}
    known, new = (encode(part, bands, **states)[0] for part in parts)
    base = mine(known, problem.support, problem.rules)
    base = base.take(np.argsort(-base.weights, kind="stable")[: max_features(len(labels))])
    train, test = (patients_of(database, base).T for database in (known, new))
    return predicted_risk(train, labels == problem.bad, test, UNSELECTED_VARIANCE)
