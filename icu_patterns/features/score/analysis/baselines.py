"""The slower baselines: outcome patterns, last values and gradient boosting."""

from dataclasses import dataclass, field

import numpy as np

from evaluation.accuracy import Accuracy, accuracy
from evaluation.prediction import auroc_gain, folds, has_enough_events
from icu_patterns.errors import InputError
from icu_patterns.features.outcome_patterns.analysis.spec import PredictionSpec
from icu_patterns.features.outcome_patterns.analysis.validation import (
    LAST_VALUES,
    PATTERNS,
    sampled_risks,
    validation,
)
from icu_patterns.study.cache import StudyData, Unavailable, step
from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.validation.folds import cross_validated
from icu_patterns.study.validation.second_cohort import second_cohort

from .measures import measure_table, second_values
from .sense import is_severity_score

BOOSTING = "Gradient boosting"
LARGE = 10_000  # patients; in more, these baselines would take minutes to cross-validate
SAMPLED = 4_000  # of a large cohort, for the outcome patterns
# Set by cross-validation on PhysioNet 2012 set A.
_TREES = {"max_iter": 200, "learning_rate": 0.05, "max_depth": 4, "max_features": 0.1}
_TREES |= {"max_bins": 32, "l2_regularization": 10}
_FEWER_TREES = {"max_iter": 100, "learning_rate": 0.1}
_MIN_LEAF = 20


@dataclass(frozen=True, eq=False)
class Baselines:
    models: dict[str, Accuracy] = field(default_factory=dict)
    # The outcome patterns' AUROC less that of the last values, and its 95% interval.
    order_gain: tuple[float, ...] | None = None
    large: bool = False  # so they were not learnt or tested on everyone
    notices: tuple[str, ...] = ()


def baselines(study: StudyData, spec: PredictionSpec, test: StudyData | None = None) -> Baselines:
    """They do not depend on the card, so changing it leaves them as they are."""
    if test is None:
        return study.remember((_baselines, spec), lambda: _baselines(study, spec, None))
    return _tested(test, study, spec)


@step
def _tested(test: StudyData, study: StudyData, spec: PredictionSpec) -> Baselines:
    return _baselines(study, spec, test)


def _baselines(study: StudyData, spec: PredictionSpec, test: StudyData | None) -> Baselines:
    table, outcomes = measure_table(study, spec.scope), usable_outcomes(study, spec.scope)
    known = event = outcomes.had_event[outcomes.counted]
    large, training = len(known) > LARGE, np.ones(len(known), bool)
    used = ~np.array(list(map(is_severity_score, table.origins)))
    unseen, values = None, table.values[used].T
    if test is not None:
        second = second_cohort(test, study, spec.scope)
        event = second.outcomes.had_event[second.outcomes.counted]
        unseen = second_values(test, second, table)[used].T
    elif large:
        training = folds(known, spec.seed) > 0
        event, unseen = known[~training], values[~training]
    if not has_enough_events(event):
        return Baselines()
    shared = values, known, spec.seed
    if unseen is None:
        boosted = cross_validated(_fold, shared, known, spec.seed)
    else:
        (boosted,) = map_runs(_boosted, shared, [(training, unseen)], "Gradient boosting")
    ceiling = {BOOSTING: accuracy(boosted, event)}
    try:
        if large:
            risks = sampled_risks(study, spec, _sample(training, known, spec.seed), ~training, test)
        else:
            risks = validation(study, spec, test).risks
    except Unavailable:
        raise
    except InputError as refusal:
        return Baselines(ceiling, None, large, (refusal.notice.words(),))
    patterns, last = risks
    models = {PATTERNS: accuracy(patterns, event), LAST_VALUES: accuracy(last, event)}
    return Baselines(models | ceiling, auroc_gain(patterns, last, event), large)


def _sample(among: np.ndarray, event: np.ndarray, seed: int) -> np.ndarray:
    """`SAMPLED` patients, with the outcome as common as it is among them all."""
    order = np.lexsort((np.random.default_rng(seed).random(len(event)), event))
    rows, kept = order[among[order]], np.zeros(len(event), bool)
    kept[rows[np.linspace(0, len(rows) - 1, SAMPLED).astype(int)]] = True
    return kept


_Boosting = tuple[np.ndarray, np.ndarray, int]  # float[patient, measure], events and the seed


def _fold(shared: _Boosting, held_out: np.ndarray) -> np.ndarray:
    return _boosted(shared, (~held_out, shared[0][held_out]))


def _boosted(shared: _Boosting, task: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    (values, event, seed), (training, unseen) = shared, task
    known = values[training]
    varies = np.fmax.reduce(known) > np.fmin.reduce(known)
    if not varies.any():
        return np.full(len(unseen), event[training].mean())
    model = HistGradientBoostingClassifier(
        **_TREES | (_FEWER_TREES if len(values) > LARGE else {}),
        min_samples_leaf=min(_MIN_LEAF, max(1, len(known) // 10)),
        early_stopping=False,
        random_state=seed % 2**32,
    )
    with threadpool_limits(1, "openmp"):  # a limit on OpenMP holds only in the thread that sets it
        return model.fit(known[:, varies], event[training]).predict_proba(unseen[:, varies])[:, 1]
