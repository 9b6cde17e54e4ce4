"""The window, cut into slots."""

import math
from dataclasses import dataclass

import numpy as np

SLACK = 1e-9  # hours; 0.3 h is in the fourth slot of 0.1 h, whatever floats say


@dataclass(frozen=True)
class Grid:
    """Slot `k` covers the hours from `k * slot_hours` up to the next slot or the window's end."""

    slot_hours: float
    window_hours: float
    periods: bool = False  # readings stand for whole days or hours, and are dated at their start
    preslotted: bool = False  # "hours" are only slot numbers

    @property
    def slots(self) -> int:
        return max(1, math.ceil(self.window_hours / self.slot_hours - SLACK))

    @property
    def edges(self) -> np.ndarray:
        """The hours at which each slot starts, and then the window's end."""
        return np.minimum(np.arange(self.slots + 1) * self.slot_hours, self.window_hours)

    def holds(self, hours: np.ndarray) -> np.ndarray:
        """Which times are inside the window. Its very end is, unless a new period starts there."""
        return hours < self.window_hours + (-SLACK if self.periods else SLACK)

    def slot_of(self, hours: np.ndarray) -> np.ndarray:
        return np.minimum((hours + SLACK) * (1 / self.slot_hours), self.slots - 1).astype(np.int32)

    def slots_between(self, start_hours: float, end_hours: float) -> range:
        """The slots whose middle lies in a stretch of the stay."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        return range(*np.searchsorted(middles, [start_hours, end_hours]).tolist())
