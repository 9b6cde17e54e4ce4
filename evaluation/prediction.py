"""A logistic model on patterns, and how well predictions hold on patients that it has not seen."""

import math
from dataclasses import dataclass

import numpy as np

from evaluation.outcomes import Z_95

FOLDS = 5
MIN_EVENTS = 10  # with fewer, or fewer patients without the event, an AUROC means nothing
_MAX_FEATURES, _MAX_CELLS = 5000, 100_000_000

# The prior variance of the predicted log-odds. Features that were picked for their link to the
# outcome overstate it, and are held back more. Both were set by cross-validation on PhysioNet
# 2012 set A, as was the discount for each further state of a pattern.
PICKED, UNPICKED = 0.5, 2.0
PER_STATE = 1 / 3


@dataclass(frozen=True, eq=False)
class Performance:
    patients: int
    events: int
    auroc: float
    low: float  # the 95% interval
    high: float
    roc: np.ndarray  # float[point, (false positive rate, sensitivity)]
    calibration: np.ndarray  # float[group, (predicted, observed, patients)]; no rows for a score


def enough(event: np.ndarray) -> bool:
    return min(event.sum(), (~event).sum()) >= MIN_EVENTS


def max_features(patients: int) -> int:
    """How many patterns a model takes, so that it fits in memory."""
    return min(_MAX_FEATURES, _MAX_CELLS // patients)


def folds(event: np.ndarray, seed: int) -> np.ndarray:
    """Each person's fold. Those with the event are dealt evenly."""
    order = np.lexsort((np.random.default_rng(seed).random(len(event)), event))
    return np.argsort(order) % FOLDS


def predicted_risk(
    train: np.ndarray,
    event: np.ndarray,
    test: np.ndarray,
    variance: float,
    scales: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Ridge logistic regression, from bool[patient, feature]. A small scale shrinks a feature."""
    from sklearn.linear_model import LogisticRegression

    shares = train.mean(axis=0)
    spread = float((shares * (1 - shares) * np.square(scales)).sum())
    if spread == 0 or event.all() or not event.any():
        return np.full(len(test), event.mean())
    scales = scales / math.sqrt(spread)
    model = LogisticRegression(C=variance, tol=1e-6, max_iter=1000)
    design = train - shares
    design *= scales
    model.fit(design, event)
    weights = model.coef_[0] * scales
    odds = np.einsum("pf,f->p", test, weights) - shares @ weights + model.intercept_[0]
    return 1 / (1 + np.exp(-odds))


def performance(score: np.ndarray, event: np.ndarray, *, is_risk: bool = True) -> Performance:
    """The interval is DeLong's on the logit scale. Each entry is another person."""
    values, rank = np.unique(score, return_inverse=True)
    cases, controls = (np.bincount(rank[who], minlength=len(values)) for who in (event, ~event))
    case_shares, control_shares = cases / cases.sum(), controls / controls.sum()
    controls_below = control_shares.cumsum() - control_shares / 2
    cases_above = 1 - case_shares.cumsum() + case_shares / 2
    auroc = float(np.clip(case_shares @ controls_below, 0, 1))
    influence = np.where(
        event,
        (controls_below[rank] - auroc) / math.sqrt(cases.sum() * (cases.sum() - 1)),
        (cases_above[rank] - auroc) / math.sqrt(controls.sum() * (controls.sum() - 1)),
    )
    low = high = auroc
    if 0 < auroc < 1:
        error = np.linalg.norm(influence) / (auroc * (1 - auroc))
        low, high = (auroc / (auroc + (1 - auroc) * np.exp([Z_95 * error, -Z_95 * error]))).tolist()
    steps = np.column_stack([control_shares, case_shares])[::-1]
    roc = np.vstack([[0, 0], steps.cumsum(axis=0)])
    calibration = _calibration(score, event) if is_risk else np.zeros((0, 3))
    return Performance(len(event), int(event.sum()), auroc, low, high, roc, calibration)


def _calibration(risk: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Three to ten groups by predicted risk, as the number of events allows."""
    groups = int(np.clip(event.sum() // MIN_EVENTS, 3, 10))
    cuts = np.quantile(risk, np.arange(1, groups) / groups)
    group = np.unique(np.searchsorted(cuts, risk), return_inverse=True)[1]
    sizes = np.bincount(group)
    rates = [np.bincount(group, values) / sizes for values in (risk, event)]
    return np.column_stack([*rates, sizes])
