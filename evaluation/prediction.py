"""A logistic model on patterns, and how well predictions hold on patients that it has not seen."""

import math
from dataclasses import dataclass

import numpy as np

from evaluation._regression import BitDesign, ridge_fit
from evaluation.outcomes import Z_95

FOLDS = 5
MIN_EVENTS = 10  # with fewer, or fewer patients without the event, an AUROC means nothing
_MAX_FEATURES, _MAX_CELLS = 5000, 100_000_000

# The prior variance of the predicted log-odds. Features that were picked for their link to the
# outcome overstate it, and are held back more. Both were set by cross-validation on PhysioNet
# 2012 set A, as was the discount for each further state of a pattern.
SELECTED_VARIANCE, UNSELECTED_VARIANCE = 0.5, 2.0
PER_STATE = 1 / 3


@dataclass(frozen=True, eq=False)
class Performance:
    """How well a score tells who has the outcome, as `performance` gives it.

    Attributes
    ----------
    patients, events : int
        How many were scored, and how many of them had the outcome.
    auroc, low, high : float
        The area under the ROC curve, and its 95% interval.
    roc : float[point, 2]
        The curve, as (false positive rate, sensitivity).
    calibration : float[group, 3]
        (predicted risk, observed risk, patients); no rows unless the score is a risk.

    Examples
    --------
    >>> risk, died = np.array([0.1, 0.2, 0.6, 0.9]), np.array([False, True, False, True])
    >>> performance(risk, died).roc.tolist()
    [[0.0, 0.0], [0.0, 0.5], [0.5, 0.5], [0.5, 1.0], [1.0, 1.0]]
    """

    patients: int
    events: int
    auroc: float
    low: float
    high: float
    roc: np.ndarray
    calibration: np.ndarray


def has_enough_events(event: np.ndarray) -> bool:
    """Tell whether there are enough outcomes for an AUROC to mean anything.

    Parameters
    ----------
    event : bool[patient]
        Who had the outcome.

    Returns
    -------
    bool
        Whether at least `MIN_EVENTS` patients had it, and as many did not.

    Examples
    --------
    >>> print(has_enough_events(np.arange(500) < 9), has_enough_events(np.arange(50) < 10))
    False True
    """
    return min(event.sum(), (~event).sum()) >= MIN_EVENTS


def max_features(patients: int) -> int:
    """Give the number of patterns that a model may take, so that it fits in memory.

    Parameters
    ----------
    patients : int
        The size of the training set.

    Returns
    -------
    int
        At most 5,000.

    Examples
    --------
    >>> max_features(4_000), max_features(200_000)
    (5000, 500)
    """
    return min(_MAX_FEATURES, _MAX_CELLS // patients)


def folds(event: np.ndarray, seed: int) -> np.ndarray:
    """Deal people into `FOLDS` folds for cross-validation, stratified by outcome.

    Parameters
    ----------
    event : bool[person]
        Who had the outcome.
    seed : int
        The same seed gives the same folds.

    Returns
    -------
    int[person]
        Each person's fold, from 0.

    Examples
    --------
    >>> died = np.arange(50) < 10
    >>> np.bincount(folds(died, seed=0)[died])  # the deaths in each fold
    array([2, 2, 2, 2, 2])
    """
    order = np.lexsort((np.random.default_rng(seed).random(len(event)), event))
    return np.argsort(order) % FOLDS


def predicted_risk(
    train: np.ndarray,
    event: np.ndarray,
    test: np.ndarray,
    variance: float,
    scales: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Fit a ridge logistic regression, and predict the risk of other patients.

    Parameters
    ----------
    train : bool[patient, feature]
        The patterns that each training patient shows.
    event : bool[patient]
        Which of those patients had the outcome.
    test : bool[other patient, feature]
        The patients to predict.
    variance : float
        The prior variance of the predicted log-odds, such as `SELECTED_VARIANCE`.
    scales : float[feature] or float, default 1
        A smaller scale shrinks a feature's weight more.

    Returns
    -------
    float[other patient]
        Risks from 0 to 1.

    Examples
    --------
    Half of 20 patients in shock died, and a tenth of 80 others. The prior draws these together.

    >>> shock = np.repeat([True, False], [20, 80])[:, None]
    >>> died = np.repeat([True, False, True, False], [10, 10, 8, 72])
    >>> predicted_risk(shock, died, np.array([[True], [False]]), SELECTED_VARIANCE).round(2)
    array([0.47, 0.11])
    """
    design = BitDesign(train)
    shares = design.totals(np.ones(len(train))) / len(train)
    spread = float((shares * (1 - shares) * np.square(scales)).sum())
    if spread == 0 or event.all() or not event.any():
        return np.full(len(test), event.mean())
    scales = np.divide(scales, math.sqrt(spread))
    weights, intercept = ridge_fit(design, shares, scales, event, variance)
    return 1 / (1 + np.exp(-BitDesign(test).times(weights) - intercept))


def performance(score: np.ndarray, event: np.ndarray, *, is_risk: bool = True) -> Performance:
    """Measure the discrimination and calibration of a score.

    Parameters
    ----------
    score : float[person]
        Higher means that the outcome is likelier. Each entry must be another person.
    event : bool[person]
        Who had the outcome: at least two did, and two did not.
    is_risk : bool, default True
        Whether the score is a probability, so that it has a calibration.

    Returns
    -------
    Performance
        The AUROC's interval is DeLong's, on the logit scale.

    Examples
    --------
    >>> sofa = np.array([2, 3, 5, 6, 8, 9, 12, 15])
    >>> died = np.array([0, 0, 0, 1, 0, 1, 1, 1], bool)
    >>> found = performance(sofa, died, is_risk=False)
    >>> found.auroc, round(found.low, 2)
    (0.9375, 0.44)
    """
    auroc, influence, roc = _ranked(score, event)
    low = high = auroc
    if 0 < auroc < 1:
        error = np.linalg.norm(influence) / (auroc * (1 - auroc))
        low, high = (auroc / (auroc + (1 - auroc) * np.exp([Z_95 * error, -Z_95 * error]))).tolist()
    calibration = _calibration(score, event) if is_risk else np.zeros((0, 3))
    return Performance(len(event), int(event.sum()), auroc, low, high, roc, calibration)


def auroc_gain(score: np.ndarray, other: np.ndarray, event: np.ndarray) -> tuple[float, ...]:
    """Compare the AUROCs of two scores for the same people, by DeLong's paired method.

    Parameters
    ----------
    score, other : float[person]
    event : bool[person]
        Who had the outcome: at least two did, and two did not.

    Returns
    -------
    gain, low, high : float
        By how much the first score's AUROC is higher, and the 95% interval of that.

    Examples
    --------
    >>> died = np.array([0, 0, 0, 1, 0, 1, 1, 1], bool)
    >>> [round(x, 2) for x in auroc_gain(np.arange(8), np.arange(8) % 4, died)]
    [0.06, -0.3, 0.42]
    """
    (first, own, _), (second, others, _) = _ranked(score, event), _ranked(other, event)
    margin = float(Z_95 * np.linalg.norm(own - others))
    return first - second, first - second - margin, first - second + margin


def _ranked(score: np.ndarray, event: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The AUROC, each person's part in its standard error, and the ROC curve."""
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
    steps = np.column_stack([control_shares, case_shares])[::-1]
    return auroc, influence, np.vstack([[0, 0], steps.cumsum(axis=0)])


def _calibration(risk: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Three to ten groups by predicted risk, as the number of events allows."""
    groups = int(np.clip(event.sum() // MIN_EVENTS, 3, 10))
    cuts = np.quantile(risk, np.arange(1, groups) / groups)
    group = np.unique(np.searchsorted(cuts, risk), return_inverse=True)[1]
    sizes = np.bincount(group)
    rates = [np.bincount(group, values) / sizes for values in (risk, event)]
    return np.column_stack([*rates, sizes])
