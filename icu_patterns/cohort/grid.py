"""The window, cut into slots."""

import math
from dataclasses import dataclass

import numpy as np

SLACK = 1e-9  # hours; 0.3 h is in the fourth slot of 0.1 h, whatever floats say
# Months and years have their average lengths, so that twelve of the one make the other.
UNIT_HOURS = {"hours": 1.0, "days": 24.0, "weeks": 168.0, "months": 730.5, "years": 8766.0}
LONG_UNITS = ("weeks", "months", "years")


@dataclass(frozen=True)
class Grid:
    """Slot `k` begins `k * slot_hours` into the window, and lasts to the next or the end."""

    slot_hours: float
    window_hours: float
    periods: bool = False  # readings stand for whole days or hours, and are dated at their start
    preslotted: bool = False  # "hours" are only slot numbers
    start_hours: float = 0
    event_hours: float | None = None  # where times count back from an event

    @property
    def end_hours(self) -> float:
        return self.start_hours + self.window_hours

    @property
    def counts_back(self) -> bool:
        return self.event_hours is not None

    @property
    def zero_hours(self) -> float:
        """The hour that users know as 0."""
        return self.event_hours or 0

    @property
    def slots(self) -> int:
        return max(1, math.ceil(self.window_hours / self.slot_hours - SLACK))

    @property
    def edges(self) -> np.ndarray:
        """The hours at which each slot starts, and then the window's end."""
        into = np.minimum(np.arange(self.slots + 1) * self.slot_hours, self.window_hours)
        return self.start_hours + into

    def holds(self, hours: np.ndarray) -> np.ndarray:
        """Which times are inside the window. Its very end is, unless a new period starts there."""
        inside = hours < self.end_hours + (-SLACK if self.periods else SLACK)
        return inside & (hours >= self.start_hours - SLACK) if self.start_hours > 0 else inside

    def slot_of(self, hours: np.ndarray) -> np.ndarray:
        slots = (hours + (SLACK - self.start_hours)) * (1 / self.slot_hours)
        return np.minimum(slots, self.slots - 1).astype(np.int32)

    def slots_between(self, start_hours: float, end_hours: float) -> range:
        """The slots whose middle lies in a stretch of the stay."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        return range(*np.searchsorted(middles, [start_hours, end_hours]).tolist())
