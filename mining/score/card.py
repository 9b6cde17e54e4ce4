"""A card of a few conditions, worth whole points, that follows a full model's risks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from mining.score._selection import ItemSearch
from mining.score.conditions import Conditions
from mining.score.logistic import fit_logistic

MAX_POINTS = 5
_MIN_PATIENTS, _MIN_SHARE = 10, 0.03
_Z = 1.645  # one-sided 5%
_SEARCHED = 10_000  # patients; risks have no noise, so more would pick the same items


@dataclass(frozen=True, eq=False)
class PointsCard:
    """Items with their points, and the line from total points to log-odds.

    Attributes
    ----------
    items : int[item]
        Into the conditions.
    points : int[item]
        From 1 to `MAX_POINTS`.
    intercept, per_point : float
        The log-odds at no points, and what each point adds.

    Examples
    --------
    >>> lactate = Conditions.of(np.array([[1.0, 5.0, np.nan]]), [np.array([4.0])])
    >>> card = PointsCard(np.array([1]), np.array([2]), -2.0, 1.0)
    >>> card.totals(lactate).tolist(), card.risk(np.array([0, 2])).round(2).tolist()
    ([0, 2, 0], [0.12, 0.5])
    >>> card.nearest_totals(np.array([0.01, 0.3, 0.9])).tolist()
    [0, 1, 2]
    """

    items: np.ndarray
    points: np.ndarray
    intercept: float
    per_point: float

    def totals(self, conditions: Conditions) -> np.ndarray:
        """Add up each patient's points.

        Parameters
        ----------
        conditions : Conditions
            With the thresholds that the card was fitted on.

        Returns
        -------
        int[patient]
        """
        return self.points @ conditions.holds(self.items)

    def risk(self, totals: np.ndarray) -> np.ndarray:
        """Look up the risk.

        Parameters
        ----------
        totals : int[patient]

        Returns
        -------
        float[patient]
        """
        return expit(self.intercept + self.per_point * totals)

    def nearest_totals(self, risk: np.ndarray) -> np.ndarray:
        """Put risks from another card on this card's scale.

        Parameters
        ----------
        risk : float[patient]

        Returns
        -------
        int[patient]
        """
        halfway = self.intercept + self.per_point * (np.arange(self.points.sum()) + 0.5)
        return np.searchsorted(halfway, logit(risk))


def holds_among_measured(conditions: Conditions, event: np.ndarray) -> np.ndarray:
    """Tell which conditions go with the outcome, and say more than "this was measured".

    Among the measured, those who meet such a condition have the outcome more often (one-sided
    p < 0.05), and its log odds ratio is at least half of that against everyone else. At least
    10 patients and 3% meet it, and as many measured ones do not.

    Parameters
    ----------
    conditions : Conditions
    event : bool[patient]

    Returns
    -------
    bool[condition]

    Examples
    --------
    Troponin was ordered only for the sickest, and its value says nothing more.

    >>> died = np.arange(200) < 50
    >>> troponin = np.where(np.arange(200) < 60, np.arange(200) % 2, np.nan)
    >>> lactate = np.where(np.arange(200) < 60, 5.0, 0.5)
    >>> conditions = Conditions.of(np.array([troponin, lactate]), [np.array([1.0])] * 2)
    >>> holds_among_measured(conditions, died).tolist()
    [False, False, False, True]
    """
    everyone = np.ones(len(event))
    meet, events = conditions.sums(everyone), conditions.sums(event)
    measured, measured_events = conditions.measured(everyone), conditions.measured(event)

    def log_odds_ratio(patients: np.ndarray | int, all_events: np.ndarray | int) -> np.ndarray:
        other_events = all_events - events
        odds = (other_events + 0.5) / (patients - meet - other_events + 0.5)
        return np.log((events + 0.5) / (meet - events + 0.5) / odds)

    return (
        (np.minimum(meet, measured - meet) >= max(_MIN_PATIENTS, _MIN_SHARE * len(event)))
        & (conditions.z_scores(event) > _Z)
        & (2 * log_odds_ratio(measured, measured_events) >= log_odds_ratio(len(event), event.sum()))
    )


def fit_card(
    conditions: Conditions,
    risk: np.ndarray,
    size: int,
    eligible: np.ndarray,
    required: Sequence[np.ndarray] = (),
    variables: np.ndarray | None = None,
) -> PointsCard:
    """Pick items forward, make one round of swaps, and round the weights to points.

    Parameters
    ----------
    conditions : Conditions
    risk : float[patient]
        From a full model. Items picked on risks are steadier than those picked on outcomes.
    size : int
        The most items. There are fewer if a further one would add next to nothing.
    eligible : bool[condition]
        Which may be items.
    required : sequence of bool[condition], optional
        The card has one item from each of these sets, eligible or not. No set is empty, and no
        two share a condition.
    variables : int[condition], optional
        What each is about; by default its measure. No variable gets more than three items,
        unless they are required.

    Returns
    -------
    PointsCard

    Examples
    --------
    >>> flags = np.random.default_rng(0).integers(0, 2, (4, 500)).astype(float)
    >>> conditions = Conditions.of(flags, [np.array([1.0])] * 4)
    >>> card = fit_card(conditions, expit(-3 + 2 * flags[3] + flags[1]), 3, conditions.above)
    >>> conditions.measure[card.items].tolist(), card.points.tolist()
    ([3, 1], [2, 1])
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(risk))[:_SEARCHED])
    variables = conditions.measure if variables is None else variables
    search = ItemSearch(conditions.among(rows), risk[rows], eligible, required, variables)
    fit = search.swapped(search.forward(max(size, len(required))))
    holds, least = conditions.holds(fit.items), np.arange(len(fit.items)) < len(required)
    fits = [(points, *_line(points @ holds, risk)) for points in _roundings(fit.weights[1:], least)]
    points, line, _ = min(fits, key=lambda own: round(own[2], 6))
    kept = points > 0
    return PointsCard(np.array(fit.items, int)[kept], points[kept], *line.tolist())


def _roundings(weights: np.ndarray, least: np.ndarray) -> np.ndarray:
    """int[rounding, item], with the smallest points first."""
    relative = weights / max(weights.max(initial=0), 1e-9)
    scaled = np.arange(1, MAX_POINTS + 2, 0.1)[:, None] * relative
    return np.unique(np.clip(scaled.round(), least, MAX_POINTS).astype(int), axis=0)


def _line(totals: np.ndarray, risk: np.ndarray) -> tuple[np.ndarray, float]:
    """More points never mean less risk, even where a required item goes with less."""
    line, loss = fit_logistic(totals[None], risk)
    return (line, loss) if line[1] > 0 else fit_logistic(0 * totals[None], risk)
