"""Which patients are paired to see how common a rule would be if its halves were unrelated.

Long stays and frequent measurements make any two findings go together. So patients stand in a line
by how B's concepts were measured, and each takes B from their neighbours.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

REACH = 3  # neighbours on each side
_SEED = 0

# One integer sorts a patient: by the chance to show B, then by the exact schedule, then by lot.
_LOT_BITS, _SCHEDULE_BITS = 27, 12
_STEPS_PER_DOUBLING = 32
_NEVER = -256  # doublings, for a concept that was not measured in time to follow anything


@dataclass(frozen=True, eq=False)
class Pairing:
    chances: np.ndarray  # int64[concept, patient]: logarithms, so that concepts add up
    schedules: np.ndarray  # int64[concept, patient]: hashes, which add up too
    drawn: np.ndarray  # the patients in a seeded order

    @classmethod
    def of(cls, measured: Sequence[np.ndarray], patients: int, slots: int) -> "Pairing":
        """`measured` counts, per concept, its variables with a value in each [patient, slot]."""
        drawn = np.random.default_rng(_SEED).permutation(patients)
        codes = np.random.default_rng(_SEED).integers(1 << _SCHEDULE_BITS, size=slots)
        # A measurement can follow as many slots as lie before it.
        weights = np.column_stack([np.arange(slots), codes]).astype(np.float64)
        sums = np.array([(own @ weights)[drawn] for own in measured]).reshape(-1, patients, 2)
        chances = np.where(sums[..., 0] > 0, np.log2(np.maximum(sums[..., 0], 1)), _NEVER)
        steps = np.rint(_STEPS_PER_DOUBLING * chances).astype(np.int64)
        return cls(steps, sums[..., 1].astype(np.int64), drawn)

    def line(self, concepts: Iterable[int]) -> np.ndarray:
        """The patients, in an order in which neighbours had these concepts measured alike."""
        own = list(concepts)
        schedules = self.schedules[own].sum(axis=0) & (1 << _SCHEDULE_BITS) - 1
        alike = self.chances[own].sum(axis=0) << _SCHEDULE_BITS | schedules
        keys = np.sort(alike << _LOT_BITS | np.arange(len(self.drawn)))
        return self.drawn[keys & (1 << _LOT_BITS) - 1]

    @property
    def pairs(self) -> int:
        """How many ordered pairs of neighbours a line has."""
        return 2 * sum(max(len(self.drawn) - apart, 0) for apart in range(1, REACH + 1))
