"""The full model: a ridge logistic regression on all conditions."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logit

from mining.control import current
from mining.score.conditions import Conditions
from mining.score.logistic import fit_logistic, log_loss

# The prior variance of the predicted log-odds, set by cross-validation on PhysioNet 2012 set A,
# as was the rule that shrinks a measure less the more it tells by itself.
VARIANCE = 1.2
_CHANCE_Z = 2.0
_PARTS = 4
_ENOUGH_EVENTS = 500  # to tell a calibration slope
_SLOPE_SD, _SLOPES = 0.5, (0.1, 3.0)


@dataclass(frozen=True, eq=False)
class FullModel:
    """A weight for every condition.

    Attributes
    ----------
    intercept : float
        The log-odds of a patient who meets no condition.
    weights : float[condition]
        What each adds to the log-odds.

    Examples
    --------
    >>> conditions = Conditions.of(np.array([[1.0, 5.0]]), [np.array([4.0])])
    >>> FullModel(-2.0, np.array([0.0, 2.0])).log_odds(conditions).tolist()
    [-2.0, 0.0]
    """

    intercept: float
    weights: np.ndarray

    def log_odds(self, conditions: Conditions) -> np.ndarray:
        """Predict.

        Parameters
        ----------
        conditions : Conditions
            With the thresholds that the model was fitted on.

        Returns
        -------
        float[patient]
        """
        return self.intercept + conditions.totals(self.weights)


def ridge(
    conditions: Conditions, event: np.ndarray, scales: np.ndarray, variance: float = VARIANCE
) -> FullModel:
    """Fit a ridge logistic regression.

    Since a measure's conditions are nested, the penalty makes risk change smoothly along it.

    Parameters
    ----------
    conditions : Conditions
    event : bool[patient]
        Who had the outcome. Some did, and some did not.
    scales : float[condition]
        The relative prior SD of each weight; 0 leaves a condition out.
    variance : float, default `VARIANCE`
        The prior variance of the predicted log-odds.

    Returns
    -------
    FullModel

    Examples
    --------
    >>> shock = Conditions.of(np.repeat([[1.0, 0.0]], [20, 80], axis=1), [np.array([1.0])])
    >>> died = np.repeat([True, False, True, False], [10, 10, 8, 72])
    >>> expit(ridge(shock, died, np.ones(2)).log_odds(shock)[[0, -1]]).round(2)
    array([0.49, 0.1 ])
    """
    outcome, rate, control = event.astype(float), event.mean(), current()
    shares = conditions.sums(np.ones(len(event))) / len(event)
    spread = (shares * (1 - shares)) @ np.square(scales)
    scales = scales * math.sqrt(variance / spread) if spread else np.zeros(len(scales))
    # The search is quick where every unknown, the intercept too, has a curvature near 1.
    unit = 1 / math.sqrt(len(event) * rate * (1 - rate))

    def model_of(unknowns: np.ndarray) -> FullModel:
        weights = unknowns[1:] * scales
        return FullModel(logit(rate) + unknowns[0] * unit - shares @ weights, weights)

    def loss(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        control.check()
        log_odds, own = model_of(unknowns).log_odds(conditions), unknowns[1:]
        errors = expit(log_odds) - outcome
        slopes = (conditions.sums(errors) - shares * errors.sum()) * scales + own
        return log_loss(log_odds, outcome) + own @ own / 2, np.append(errors.sum() * unit, slopes)

    start = np.zeros(len(scales) + 1)
    return model_of(minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)


def full_model(conditions: Conditions, event: np.ndarray, scales: np.ndarray) -> FullModel:
    """Fit a ridge logistic regression whose risks hold for other patients.

    A measure is shrunk less if it goes with the outcome by itself. No one penalty suits both a
    cohort with a strong signal and one with none, so the weights are then multiplied by their
    cross-validated calibration slope.

    Parameters
    ----------
    conditions : Conditions
    event : bool[patient]
        Who had the outcome. At least two did, and two did not.
    scales : float[condition]
        As for `ridge`.

    Returns
    -------
    FullModel

    Examples
    --------
    Noise gives every patient nearly the same risk.

    >>> random = np.random.default_rng(0)
    >>> noise = Conditions.of(random.normal(size=(30, 400)), [np.array([-1.0, 0.0, 1.0])] * 30)
    >>> model = full_model(noise, random.random(400) < 0.2, np.ones(len(noise)))
    >>> print(expit(model.log_odds(noise)).std() < 0.05)
    True
    """
    # Of the two conditions at a threshold, the commoner one would mostly say "was measured".
    everyone = np.ones(len(event))
    scales = scales * (2 * conditions.sums(everyone) <= conditions.measured(everyone))
    part = np.argsort(np.argsort(event, kind="stable")) % _PARTS
    unseen = np.full(len(event), np.nan)
    for number in range(_PARTS):
        held_out = part == number
        model = _screened(conditions.among(~held_out), event[~held_out], scales)
        unseen[held_out] = model.log_odds(conditions.among(held_out)) - logit(
            event[~held_out].mean()
        )
        tested = part <= number
        if min(event[tested].sum(), (~event[tested]).sum()) >= _ENOUGH_EVENTS:
            break
    weights = _screened(conditions, event, scales).weights * _slope(unseen[tested], event[tested])
    no_columns = np.zeros((0, len(event)))
    (intercept,), _ = fit_logistic(no_columns, event, offset=conditions.totals(weights))
    return FullModel(float(intercept), weights)


def _screened(conditions: Conditions, event: np.ndarray, scales: np.ndarray) -> FullModel:
    strongest = np.full(conditions.levels.shape[1], _CHANCE_Z)
    np.maximum.at(strongest, conditions.measure, conditions.z_scores(event))
    return ridge(conditions, event, scales * np.sqrt(strongest[conditions.measure]))


def _slope(log_odds: np.ndarray, event: np.ndarray) -> float:
    """The calibration slope. One that few patients tell poorly is drawn towards 1."""

    def loss(slope: float) -> float:
        _, misfit = fit_logistic(np.zeros((0, len(event))), event, offset=slope * log_odds)
        return misfit + ((slope - 1) / _SLOPE_SD) ** 2 / 2

    return float(minimize_scalar(loss, bounds=_SLOPES, options={"xatol": 1e-3}).x)
