"""A set of patterns, as a few arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

__all__ = ["Kind", "Pattern", "PatternBase", "support_count"]

Kind = Literal["timed", "order", "anchored"]
Pattern = tuple[tuple[int, int], ...]  # its events as (position, item), ascending


def support_count(support: float, patients: int) -> int:
    """Turn a support into the number of patients that a frequent pattern needs.

    Parameters
    ----------
    support : float
        Above 0 and at most 1. It is read as the decimal that it prints as.
    patients : int
        The size of the cohort.

    Returns
    -------
    int
        ⌈support · patients⌉, and at least 1.

    Examples
    --------
    >>> support_count(0.2, 363)
    73
    >>> support_count(0.07, 100), 0.07 * 100  # no rounding error asks for an eighth patient
    (7, 7.000000000000001)
    """
    if not 0 < support <= 1:
        raise ValueError(f"support must be above 0 and at most 1, got {support}")
    return max(1, math.ceil(Fraction(str(support)) * patients))


def slots_reached(kind: Kind, maxspan: int | None, slots: int) -> int:
    """How many slots one occurrence may cover."""
    return slots if maxspan is None or kind == "anchored" else min(slots, maxspan + 1)


@dataclass(frozen=True, eq=False)
class PatternBase:
    """Patterns as a few arrays. Indexing gives one as a tuple of (position, item) events.

    Attributes
    ----------
    offsets : int64[patterns + 1]
        Pattern `p` has the events from `offsets[p]` up to `offsets[p + 1]`.
    positions, items : int32[event]
        When each event happens, and what it is.
    weights : int32[pattern]
        Its patients, or their summed memberships in per cents.
    kind : {"timed", "order", "anchored"}
        A position counts slots from the first event, steps in order, or slots from the start.
    maxspan : int or None
        The most slots from an occurrence's first event to its last.
    frequent : int
        How many frequent patterns these were drawn from.

    Examples
    --------
    >>> FEVER, SHOCK = 0, 1
    >>> base = PatternBase.of([((0, FEVER),), ((0, FEVER), (2, SHOCK))], "timed")
    >>> base[1], base.lengths
    (((0, 0), (2, 1)), array([1, 2]))
    >>> with_shock = base.sum_over_events(base.items == SHOCK) > 0
    >>> list(base.take(np.flatnonzero(with_shock)))
    [((0, 0), (2, 1))]
    """

    offsets: np.ndarray
    positions: np.ndarray
    items: np.ndarray
    weights: np.ndarray
    kind: Kind
    maxspan: int | None = None
    frequent: int = 0

    @classmethod
    def of(
        cls, patterns: Sequence[Pattern], kind: Kind, maxspan: int | None = None
    ) -> "PatternBase":
        """Make a base of patterns given by hand, each with weight 1.

        Parameters
        ----------
        patterns : sequence of Pattern
            Each is a tuple of (position, item) events, ascending.
        kind : {"timed", "order", "anchored"}
            How the positions are read.
        maxspan : int, optional
            The most slots from an occurrence's first event to its last.

        Returns
        -------
        PatternBase
        """
        events = np.array([event for pattern in patterns for event in pattern], np.int32)
        positions, items = events.reshape(-1, 2).T.copy()
        offsets = np.cumsum([0, *map(len, patterns)], dtype=np.int64)
        return cls(offsets, positions, items, np.ones(len(patterns), np.int32), kind, maxspan)

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, index: int) -> Pattern:
        index = range(len(self))[index]
        events = slice(self.offsets[index], self.offsets[index + 1])
        return tuple(zip(self.positions[events].tolist(), self.items[events].tolist(), strict=True))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def sum_over_events(self, values: np.ndarray) -> np.ndarray:
        """Add up, for each pattern, a value given per event.

        Parameters
        ----------
        values : array[event]
            In the order of `items`.

        Returns
        -------
        array[pattern]
        """
        return np.add.reduceat(values, self.offsets[:-1], dtype=np.result_type(values, np.int64))

    def take(self, indices: np.ndarray) -> "PatternBase":
        """Select patterns.

        Parameters
        ----------
        indices : int array
            Their rows, in the order wanted.

        Returns
        -------
        PatternBase
        """
        lengths = self.lengths[indices]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        shifts = self.offsets[:-1][indices] - offsets[:-1]
        events = np.repeat(shifts, lengths) + np.arange(offsets[-1])
        return replace(
            self,
            offsets=offsets,
            positions=self.positions[events],
            items=self.items[events],
            weights=self.weights[indices],
        )
