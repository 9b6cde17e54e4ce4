"""Picking a few conditions whose weighted sum follows given risks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from mining.control import current
from mining.score.conditions import Conditions
from mining.score.logistic import fit_logistic

_TRIED = 5  # candidates per step, where the better ones would turn a weight negative
_PER_VARIABLE = 3  # more items about one variable would read as a mistake
_MIN_GAIN = 1e-3
_WORTH_ADDING = 0.5  # in log-likelihood; a column of noise gains as much on real outcomes
_NOTHING_NEW = 1e-6


class ItemFit(NamedTuple):
    items: tuple[int, ...]  # the required ones come first
    weights: np.ndarray  # the intercept comes first
    loss: float


class ItemSearch:
    """Candidates are ranked by their score test.

    Its variance uses fixed patient weights, so that each item costs one pass over the conditions,
    and not one in every step.
    """

    def __init__(
        self,
        conditions: Conditions,
        risk: np.ndarray,
        eligible: np.ndarray,
        required: Sequence[np.ndarray],
        variables: np.ndarray,
    ) -> None:
        self._conditions, self._risk = conditions, risk
        self._eligible, self._required, self._variables = eligible, required, variables
        variance = risk * (1 - risk)
        self._patient_weights = (variance + variance.mean()) / 2
        self._sizes = conditions.sums(self._patient_weights)
        self._columns: dict[int, np.ndarray] = {}
        self._overlaps: dict[int, np.ndarray] = {}

    def forward(self, size: int) -> ItemFit:
        fit = self._fit((), None)
        while len(fit.items) < size and (larger := self._with_best(fit, len(fit.items))):
            if len(fit.items) >= len(self._required) and fit.loss - larger.loss < _WORTH_ADDING:
                break
            fit = larger
        return fit

    def swapped(self, fit: ItemFit) -> ItemFit:
        """Take out each item in turn, and put the best candidate in its place."""
        for place in range(len(fit.items)):
            others = fit.items[:place] + fit.items[place + 1 :]
            without = self._fit(others, np.delete(fit.weights, place + 1))
            other = self._with_best(without, place)
            if other and other.loss < fit.loss - _MIN_GAIN:
                fit = other
        return fit

    def _with_best(self, fit: ItemFit, place: int) -> ItemFit | None:
        current().check()
        forced = len(self._required)
        full = np.flatnonzero(np.bincount(self._variables[list(fit.items)]) >= _PER_VARIABLE)
        free = self._eligible & ~np.isin(self._variables, full)
        allowed = self._required[place] if place < forced else free
        scores = np.where(allowed, self._scores(fit), -np.inf)
        scores[list(fit.items)] = -np.inf
        for candidate in np.argsort(-scores, kind="stable")[:_TRIED].tolist():
            if place >= forced and scores[candidate] <= 0:
                break
            items = (*fit.items[:place], candidate, *fit.items[place:])
            larger = self._fit(items, np.insert(fit.weights, place + 1, 0))
            if (larger.weights[1 + forced :] > 0).all():
                return larger
        return None

    def _scores(self, fit: ItemFit) -> np.ndarray:
        """Each condition's z, given the items."""
        items = list(fit.items)
        fitted = expit(fit.weights[0] + fit.weights[1:] @ self._holding(items))
        overlaps = np.array([self._sizes, *map(self._overlap, items)])
        with_intercept = np.append(self._patient_weights.sum(), self._sizes[items])
        among_items = np.column_stack([with_intercept, overlaps[:, items]])
        left = self._sizes - (np.linalg.pinv(among_items) @ overlaps * overlaps).sum(axis=0)
        excess = self._conditions.sums(self._risk - fitted)
        scores = np.where(left > _NOTHING_NEW, excess / np.sqrt(np.maximum(left, _NOTHING_NEW)), 0)
        return scores.round(9)  # of conditions that are the same, the first wins on any machine

    def _fit(self, items: tuple[int, ...], start: np.ndarray | None) -> ItemFit:
        return ItemFit(items, *fit_logistic(self._holding(items), self._risk, start))

    def _holding(self, items: Sequence[int]) -> np.ndarray:
        for item in set(items) - self._columns.keys():
            self._columns[item] = self._conditions.holds([item])[0]
        return np.array([self._columns[item] for item in items]).reshape(-1, len(self._risk))

    def _overlap(self, item: int) -> np.ndarray:
        if item not in self._overlaps:
            holds = self._holding([item])[0]
            self._overlaps[item] = self._conditions.among(holds).sums(self._patient_weights[holds])
        return self._overlaps[item]
