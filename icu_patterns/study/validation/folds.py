"""Cross-validation through the executor."""

from collections.abc import Callable
from importlib import import_module

import numpy as np

from evaluation.prediction import FOLDS, MIN_EVENTS, folds
from icu_patterns.study.execution.executor import Shared, map_runs
from icu_patterns.study.units import counted


def cross_validated(
    predict: Callable[[Shared, np.ndarray], np.ndarray],
    shared: Shared,
    event: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Every stay's risks, from `predict(shared, held out)`. Stays are on the last axis."""
    import_module("scipy.linalg")  # only a BLAS that is loaded can be held to one thread
    fold = folds(event, seed)
    parts = [fold == number for number in range(FOLDS)]
    risks = np.concatenate(map_runs(predict, shared, parts, "Cross-validating"), axis=-1)
    return risks[..., np.argsort(np.argsort(fold, kind="stable"))]


def too_few(cohort: str, outcome: str, event: np.ndarray) -> str:
    return (
        f"{cohort} has {counted(int(event.sum()), 'patient')} with the outcome “{outcome}” and "
        f"{int((~event).sum()):,} without. Measuring prediction needs at least {MIN_EVENTS} "
        "people of each kind, so no AUROC is given."
    )
