"""A logistic regression on a few columns, whose outcomes may be risks."""

import numpy as np
from scipy.special import expit

_RIDGE = 1e-6  # keeps the weights finite where columns repeat or separate the outcomes
_MAX_STEPS = 50


def log_loss(log_odds: np.ndarray, outcome: np.ndarray) -> float:
    """Measure how badly log-odds predict.

    Parameters
    ----------
    log_odds : float[patient]
    outcome : float[patient]
        0 or 1, or a risk between them.

    Returns
    -------
    float
        The negative log-likelihood.

    Examples
    --------
    >>> round(log_loss(np.zeros(2), np.array([0, 1])), 3)
    1.386
    """
    softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return float(softplus.sum() - log_odds @ outcome)


def fit_logistic(
    columns: np.ndarray,
    outcome: np.ndarray,
    start: np.ndarray | None = None,
    offset: np.ndarray | float = 0.0,
) -> tuple[np.ndarray, float]:
    """Fit by Newton's method. A search for items calls this hundreds of times.

    Parameters
    ----------
    columns : float[column, patient]
        The intercept is added to these.
    outcome : float[patient]
        0 or 1, or a risk between them.
    start : float[1 + column], optional
        Weights that are nearly right.
    offset : float[patient] or float, default 0
        Log-odds that are known already.

    Returns
    -------
    weights : float[1 + column]
        The intercept comes first.
    loss : float
        Their `log_loss`.

    Examples
    --------
    >>> shock = np.array([[0, 0, 1, 1]])
    >>> weights, _ = fit_logistic(shock, np.array([0.2, 0.2, 0.5, 0.5]))
    >>> np.exp(weights).round(2)  # the odds without shock, and the odds ratio
    array([0.25, 4.  ])
    """
    design = np.vstack([np.ones(len(outcome)), columns])
    weights = np.zeros(len(design)) if start is None else start
    log_odds = weights @ design + offset
    loss = log_loss(log_odds, outcome)
    for _ in range(_MAX_STEPS):
        risk = expit(log_odds)
        gradient = design @ (outcome - risk)
        weighted = design * np.sqrt(risk * (1 - risk))
        step = np.linalg.solve(weighted @ weighted.T + _RIDGE * np.eye(len(design)), gradient)
        gain = gradient @ step
        for _ in range(_MAX_STEPS):
            log_odds = (weights + step) @ design + offset
            if (reached := log_loss(log_odds, outcome)) <= loss + _RIDGE:
                break
            step /= 2
        weights, loss = weights + step, reached
        if gain < 1e-3:  # the error is squared in each step, so far less than this is left
            break
    return weights, loss
