"""How well a base of maximal patterns predicts the outcome, which its Q never looks at."""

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
from icu_patterns.study.banding import recipes_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.patterns.crisp import too_large
from icu_patterns.study.settings import Banding
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.validation.folds import cross_validated, too_few
from mining.crisp.matching import patients_of
from mining.crisp.search import mine
from mining.events import encode
from mining.tree import SearchTooLarge

from .spec import ComparisonData, ComparisonSpec


@step
def base_auroc(
    study: StudyData, spec: ComparisonSpec, banding: Banding, support: float
) -> Performance:
    """Cross-validate one base of a comparison: its cuts, its patterns and a model on them.

    Raises InputError without an outcome, with too few events, or where a fold is too large.
    """
    outcomes = usable_outcomes(study, spec.scope)
    event = outcomes.had_event[outcomes.counted]
    if not has_enough_events(event):
        raise InputError(too_few(study.cohort.name, outcomes.event, event))
    values = slot_table(study, spec.scope).item_values
    recipes = recipes_of(study, spec.scope, banding)
    everyone = ComparisonData(spec, values, outcomes.codes, (recipes,))
    shared = everyone.of_rows(np.flatnonzero(outcomes.counted)), event, support
    try:
        return performance(cross_validated(_fold, shared, event, spec.seed), event)
    except SearchTooLarge as refusal:
        raise InputError(too_large(refusal, support)) from None


def _fold(shared: tuple[ComparisonData, np.ndarray, float], held_out: np.ndarray) -> np.ndarray:
    data, event, support = shared
    parts = [data.of_rows(np.flatnonzero(rows)) for rows in (~held_out, held_out)]
    bands = parts[0].bands(0)
    known, new = (encode(part.values, bands, **data.spec.states)[0] for part in parts)
    base = mine(known, support, data.spec.rules)
    base = base.take(np.argsort(-base.weights, kind="stable")[: max_features(known.patients)])
    train, test = (patients_of(database, base).T for database in (known, new))
    return predicted_risk(train, event[~held_out], test, UNSELECTED_VARIANCE)
