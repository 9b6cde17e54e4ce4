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
    """The measures of a base; NaN where it is empty."""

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
    """Q: the inverse of the distance from (E, J) to the ideal (0, 0)."""
    distance = math.hypot(entropy, imprecision)
    return 1 / distance if distance else math.inf


def evaluate(base: PatternBase) -> Evidence:
    """Measure a base of maximal patterns."""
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
    """Each base's place by Q, from 1; equal Qs share a place. None where it is not ranked."""
    # Rounded, since equal bases may add up their terms in different orders.
    scores = [round(base.Q, 12) if base and base.rankable else None for base in bases]
    ranked = [score for score in scores if score is not None]
    return [None if own is None else 1 + sum(score > own for score in ranked) for own in scores]
