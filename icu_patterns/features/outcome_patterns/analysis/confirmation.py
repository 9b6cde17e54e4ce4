"""Confirming outcome patterns by searching again with the outcomes shuffled."""

from dataclasses import dataclass, replace

import numpy as np

from evaluation.confirmation import confirmed, shuffled
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.execution.executor import map_runs
from mining.recent.search import SHUFFLING, Scores, scores

from .search import outcome_patterns
from .spec import PredictionSpec, TrainingData, training_data, within_limits


@dataclass(frozen=True, eq=False)
class Confirmation:
    confirmed: np.ndarray  # bool per pattern
    by_chance: float  # the mean number of patterns that a shuffle gives


@step
def confirmation(study: StudyData, spec: PredictionSpec) -> Confirmation:
    return against_shuffles(study, spec)


def against_shuffles(
    study: StudyData, spec: PredictionSpec, matched: np.ndarray | None = None
) -> Confirmation:
    """`matched` is the set of each row that counts, where they are cases and their controls."""
    found, problem = outcome_patterns(study, spec), training_data(study, spec)
    labellings = shuffled(problem.labels, spec.seed, matched)
    with within_limits():
        if spec.banding.needs_outcome:
            problem = replace(problem, stays=problem.stays.presorted())
            shuffles = map_runs(_with_new_cuts, problem, list(labellings), SHUFFLING)
        else:  # where a pattern occurs does not depend on the outcome, so one search serves all
            records = found.abstraction.records(problem.stays)
            shuffles = scores(records, labellings, problem.rules)
    flags = confirmed(found.scores, shuffles, problem.rules.max_states)
    return Confirmation(flags[found.places], float(np.mean([len(one.lengths) for one in shuffles])))


def _with_new_cuts(problem: TrainingData, labels: np.ndarray) -> Scores:
    records = problem.abstractor.learn(problem.stays, labels).records(problem.stays)
    return scores(records, labels[None], problem.rules)[0]
