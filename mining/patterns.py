"""A set of patterns, as a few arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

Kind = Literal["timed", "order", "anchored"]
Pattern = tuple[tuple[int, int], ...]  # its events as (position, item), ascending


def support_count(support: float, patients: int) -> int:
    """⌈support · patients⌉, reading the support as the decimal that it prints as."""
    if not 0 < support <= 1:
        raise ValueError(f"support must be above 0 and at most 1, got {support}")
    return max(1, math.ceil(Fraction(str(support)) * patients))


def slots_reached(kind: Kind, maxspan: int | None, slots: int) -> int:
    """How many slots one occurrence may cover."""
    return slots if maxspan is None or kind == "anchored" else min(slots, maxspan + 1)


@dataclass(frozen=True, eq=False)
class PatternBase:
    """Pattern `p` has the events `offsets[p]` up to `offsets[p + 1]`."""

    offsets: np.ndarray  # int64[patterns + 1]
    positions: np.ndarray  # int32 per event
    items: np.ndarray  # int32 per event
    weights: np.ndarray  # int32 per pattern: its patients, or their summed memberships
    kind: Kind
    maxspan: int | None = None
    frequent: int = 0  # how many frequent patterns these were drawn from

    @classmethod
    def of(
        cls, patterns: Sequence[Pattern], kind: Kind, maxspan: int | None = None
    ) -> "PatternBase":
        """Patterns given by hand, each with weight 1."""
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
        """Add up, for each pattern, a value given per event."""
        return np.add.reduceat(values, self.offsets[:-1], dtype=np.result_type(values, np.int64))

    def take(self, indices: np.ndarray) -> "PatternBase":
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
