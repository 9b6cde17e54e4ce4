"""The quality of a base of maximal patterns, seen as a body of evidence (Guil et al., 2010)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evaluation._plausibility import overlapping_weight
from mining.patterns import PatternBase

# Q rewards an almost empty base, so smaller bases are shown but not ranked.
MIN_RANKED = 5


@dataclass(frozen=True)
class Evidence:
    """The measures of a pattern base, as `evaluate` gives them; NaN where it is empty.

    Attributes
    ----------
    patterns : int
        The size of the base. With fewer than `MIN_RANKED` it is not `rankable`.
    E : float
        Entropy, in nats: 0 if all patterns share events, and higher the more they conflict.
    J : float
        Imprecision: 0 for single events, and nearer 1 the longer the patterns are.
    non_specificity : float
        The mean of log2(length), weighted by support.
    confusion : float
        The Shannon entropy of the patterns' shares of all support, in nats.
    discord : float
        As `E`, but an overlap counts only by the share of events in common.

    Examples
    --------
    >>> evidence = Evidence(patterns=12, E=0.3, J=0.4)
    >>> evidence.Q, evidence.rankable
    (2.0, True)
    """

    patterns: int
    E: float = math.nan
    J: float = math.nan
    non_specificity: float = math.nan
    confusion: float = math.nan
    discord: float = math.nan

    @property
    def Q(self) -> float:
        return quality(self.E, self.J)

    @property
    def rankable(self) -> bool:
        return self.patterns >= MIN_RANKED


def quality(entropy: float, imprecision: float) -> float:
    """Compute Q, the inverse of the distance from (E, J) to the ideal (0, 0).

    Parameters
    ----------
    entropy, imprecision : float
        The measures E and J of a base.

    Returns
    -------
    float
        Higher is better; infinite at the ideal.

    Examples
    --------
    >>> quality(0.3, 0.4), quality(0.6, 0.8)
    (2.0, 1.0)
    """
    distance = math.hypot(entropy, imprecision)
    return 1 / distance if distance else math.inf


def evaluate(base: PatternBase) -> Evidence:
    """Measure a base of patterns as a body of evidence.

    Parameters
    ----------
    base : PatternBase
        Maximal patterns. Each one's mass is its share of the summed weights.

    Returns
    -------
    Evidence
        E, J, Q and the further measures.

    Examples
    --------
    Patterns that share an event do not conflict. Two that share none have an entropy of ln 2.

    >>> sharing = PatternBase.of([((0, 0), (1, 1)), ((0, 0), (1, 2))], "timed")
    >>> evaluate(sharing).E, evaluate(sharing).J
    (0.0, 0.5)
    >>> round(evaluate(PatternBase.of([((0, 0),), ((0, 1),)], "timed")).E, 3)
    0.693
    """
    if not len(base):
        return Evidence(0)
    whole = int(base.weights.sum(dtype=np.int64))
    mass, lengths = base.weights / whole, base.lengths
    codes = base.positions.astype(np.int64) * (int(base.items.max()) + 1) + base.items
    events = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    plausibility = overlapping_weight(base, events) / whole
    # Σ m(B)·|A∩B|/|B| is a sum over A's events of what each B spreads over its own.
    spread = np.bincount(events, np.repeat(mass / lengths, lengths))

    def mean_surprisal(shares: np.ndarray) -> float:
        return abs(float((mass * np.log(shares)).sum()))

    return Evidence(
        len(base),
        E=mean_surprisal(plausibility),
        J=float((mass * (1 - 1 / lengths)).sum()),
        non_specificity=float((mass * np.log2(lengths)).sum()),
        confusion=mean_surprisal(mass),  # no maximal pattern contains another, so Bel(A) = m(A)
        discord=mean_surprisal(base.sum_over_events(spread[events])),
    )


def ranks(bases: Sequence[Evidence | None]) -> list[int | None]:
    """Rank bases by Q.

    Parameters
    ----------
    bases : sequence of Evidence or None
        None stands for a search that did not finish.

    Returns
    -------
    list of int or None
        Each base's place, from 1; equal Qs share a place. None where it is not `rankable`.

    Examples
    --------
    >>> fair, good = Evidence(40, E=0.6, J=0.8), Evidence(25, E=0.3, J=0.4)
    >>> ranks([fair, good, Evidence(2, E=0.0, J=0.1)])  # two patterns are too few to rank
    [2, 1, None]
    """
    # Rounded, since equal bases may add up their terms in different orders.
    scores = [round(base.Q, 12) if base and base.rankable else None for base in bases]
    ranked = [score for score in scores if score is not None]
    return [None if own is None else 1 + sum(score > own for score in ranked) for own in scores]
