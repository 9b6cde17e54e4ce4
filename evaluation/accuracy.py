"""Whether predicted risks come true, and what acting on them would gain."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from evaluation.prediction import Performance, performance
from mining.score.logistic import fit_logistic

_SMALLEST_RISK = 1e-9


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The measures of a prediction, as `accuracy` gives them.

    Attributes
    ----------
    ranking : Performance
        The AUROC with its interval, and the ROC curve.
    precision_recall_area : float
        The average precision. Chance gives the share of patients with the outcome.
    brier : float
        The mean squared error of the risks. This and the rest are NaN unless the score is a risk.
    calibration_slope : float
        Ideally 1. Under 1, the risks are too extreme.
    calibration_intercept : float
        Ideally 0. Above 0, the risks are too low on the whole.

    Examples
    --------
    >>> risk, died = np.array([0.1, 0.2, 0.6, 0.9]), np.array([False, True, False, True])
    >>> round(accuracy(risk, died).brier, 3)
    0.255
    """

    ranking: Performance
    precision_recall_area: float
    brier: float = np.nan
    calibration_slope: float = np.nan
    calibration_intercept: float = np.nan


def accuracy(score: np.ndarray, event: np.ndarray, *, is_risk: bool = True) -> Accuracy:
    """Measure a prediction on patients that it was not learnt from.

    Parameters
    ----------
    score : float[person]
        Higher means that the outcome is likelier.
    event : bool[person]
        Who had the outcome: at least two did, and two did not.
    is_risk : bool, default True
        Whether the score is a probability.

    Returns
    -------
    Accuracy
        The slope is that of a logistic regression of the outcome on the predicted log-odds. The
        intercept is that of the same regression with the slope held at 1.

    Examples
    --------
    >>> risk = np.repeat([0.1, 0.5], 10)
    >>> found = accuracy(risk, np.isin(np.arange(20), [0, 10, 11, 12, 13, 14]))
    >>> round(found.calibration_slope, 2), round(found.precision_recall_area, 2)
    (1.0, 0.47)
    """
    ranking = performance(score, event, is_risk=is_risk)
    false_alarms, caught = (ranking.roc * [ranking.patients - ranking.events, ranking.events]).T
    area = float(np.diff(ranking.roc[:, 1]) @ (caught[1:] / (caught + false_alarms)[1:]))
    if not is_risk:
        return Accuracy(ranking, area)
    log_odds = logit(np.clip(score, _SMALLEST_RISK, 1 - _SMALLEST_RISK))
    slope = fit_logistic(log_odds[None], event)[0][1] if np.ptp(log_odds) else np.nan
    (intercept,), _ = fit_logistic(np.zeros((0, len(event))), event, offset=log_odds)
    brier = float(np.square(score - event).mean())
    return Accuracy(ranking, area, brier, float(slope), float(intercept))


def net_benefit(risk: np.ndarray, event: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Give a decision curve: the gain from acting on everyone whose risk reaches a threshold.

    Parameters
    ----------
    risk : float[person]
    event : bool[person]
    thresholds : float[threshold]
        Risks under 1 at which acting would just be worth it.

    Returns
    -------
    float[threshold]
        True alarms per patient, less false ones times the odds of the threshold.

    Examples
    --------
    >>> risk, died = np.array([0.1, 0.2, 0.6, 0.9]), np.array([False, True, False, True])
    >>> net_benefit(risk, died, np.array([0.2, 0.5])).tolist()
    [0.4375, 0.0]
    """
    true, false = (
        who.sum() - np.searchsorted(np.sort(risk[who]), thresholds) for who in (event, ~event)
    )
    return (true - false * thresholds / (1 - thresholds)) / len(event)
