"""Confirming outcome patterns by searching again with the outcomes shuffled."""

from dataclasses import dataclass

import numpy as np

from evaluation.confirmation import confirmed, shuffled
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.execution.executor import map_runs
from mining.recent.intervals import Records
from mining.recent.rules import Rules
from mining.recent.search import Scores, scores

from .search import outcome_patterns
from .spec import PredictionSpec, TrainingData, training_data, within_limits

_BATCHES = 4  # of shuffles that share one search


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
    labellings, stage = shuffled(problem.labels, spec.seed, matched), "Shuffling outcomes"
    with within_limits():
        if spec.banding.needs_outcome:
            shuffles = map_runs(_with_new_cuts, problem, list(labellings), stage)
        else:
            shared = found.abstraction.records(problem.stays), problem.rules
            batches = map_runs(_with_same_cuts, shared, np.array_split(labellings, _BATCHES), stage)
            shuffles = [one for batch in batches for one in batch]
    flags = confirmed(found.scores, shuffles, problem.rules.max_states)
    return Confirmation(flags[found.places], float(np.mean([len(one.lengths) for one in shuffles])))


def _with_new_cuts(problem: TrainingData, labels: np.ndarray) -> Scores:
    records = problem.abstractor.learn(problem.stays, labels).records(problem.stays)
    return scores(records, labels[None], problem.rules)[0]


def _with_same_cuts(shared: tuple[Records, Rules], labellings: np.ndarray) -> list[Scores]:
    return scores(shared[0], labellings, shared[1])
