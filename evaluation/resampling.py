"""Bootstrap resamples of people, and what a comparison replayed on them says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evaluation.evidence import Evidence, ranks

Interval = tuple[float, float]


def resample(people: np.ndarray, seed: int, number: int, size: int | None = None) -> np.ndarray:
    """Draw as many people as there are, with replacement, each with all their stays.

    Parameters
    ----------
    people : int[row]
        Each row's person, numbered from 0.
    seed, number : int
        Together they fix the draw, so any one resample can be made alone.
    size : int, optional
        Another number of people to draw.

    Returns
    -------
    int[drawn row]
        Row numbers, ascending.

    Examples
    --------
    Rows 0 and 1 are two stays of one person, so they are drawn together.

    >>> resample(np.array([0, 0, 1, 2]), seed=0, number=2)
    array([0, 0, 1, 1, 3])
    """
    count = int(people.max()) + 1
    drawn = np.random.default_rng([seed, number]).integers(count, size=size or count)
    return np.repeat(np.arange(len(people)), np.bincount(drawn, minlength=count)[people])


@dataclass(frozen=True)
class Spread:
    """One base over the resamples, as `spreads` gives it.

    Attributes
    ----------
    E, J, Q : (float, float)
        95% percentile intervals, from the resamples in which the base was ranked.
    wins : float
        The share of all resamples in which its Q is highest; a tie is split.
    unranked : int
        The resamples in which it was missing or too small to rank.

    Examples
    --------
    >>> (spread,) = spreads([[Evidence(20, E=0.3, J=0.4)], [None]])
    >>> spread.Q, spread.unranked
    ((2.0, 2.0), 1)
    """

    E: Interval
    J: Interval
    Q: Interval
    wins: float
    unranked: int


def spreads(resamples: Sequence[Sequence[Evidence | None]]) -> list[Spread]:
    """Summarize how the measures and the ranking of bases vary between resamples.

    Parameters
    ----------
    resamples : sequence of sequence of Evidence or None
        Each resample's bases, always in the same order.

    Returns
    -------
    list of Spread
        One per base.

    Examples
    --------
    >>> good, fair = Evidence(20, E=0.3, J=0.4), Evidence(20, E=0.6, J=0.8)
    >>> [spread.wins for spread in spreads([[good, fair]] * 3 + [[fair, good]])]
    [0.75, 0.25]
    """
    first = np.array([[rank == 1 for rank in ranks(bases)] for bases in resamples])
    wins = (first / np.maximum(first.sum(axis=1, keepdims=True), 1)).mean(axis=0)
    found = []
    for own, won in zip(zip(*resamples, strict=True), wins.tolist(), strict=True):
        ranked = [base for base in own if base and base.rankable]
        e, j, q = (_interval([getattr(base, name) for base in ranked]) for name in "EJQ")
        found.append(Spread(e, j, q, won, len(own) - len(ranked)))
    return found


def _interval(values: Sequence[float]) -> Interval:
    if not values:
        return math.nan, math.nan
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return low, high
