"""When the one or two states of a short pattern must hold, and how that is said."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from icu_patterns.cohort.grid import SLACK, Grid
from icu_patterns.study.units import (
    after_the,
    duration,
    during,
    gap_name,
    stretch_name,
    window_name,
)

TimingName = Literal["ever", "late", "end", "sustained", "both_halves", "together", "then"]
# The one that says most comes first.
SINGLE: tuple[TimingName, ...] = ("sustained", "end", "both_halves", "late", "ever")
PAIRED: tuple[TimingName, ...] = ("together", "then")


class Timing(NamedTuple):
    name: TimingName
    grid: Grid

    @property
    def is_possible(self) -> bool:
        if self.name == "sustained":
            return self.run <= self.whole_slots
        return self.name in ("ever", "together") or self.grid.slots > 1

    @property
    def run(self) -> int:
        """The slots in a row that count as sustained: half of the window, and at least two."""
        return max(2, self.grid.slots // 2)

    @property
    def whole_slots(self) -> int:
        """A last slot that the window cuts short would make "for 24 h" untrue."""
        return int(self.grid.window_hours / self.grid.slot_hours + SLACK)

    @property
    def stretches(self) -> list[range]:
        """For each event, the slots in which it may lie."""
        slots = self.grid.slots
        everything, early, late = range(slots), range(slots // 2), range(slots // 2, slots)
        return {
            "ever": [everything],
            "late": [late],
            "end": [everything[-1:]],
            "sustained": [range(self.whole_slots)],
            "both_halves": [early, late],
        }.get(self.name, [everything, everything])

    def holds(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """[..., patient] from each event's [..., slot, patient], as bool or as bits."""
        return np.bitwise_or.reduce(self._ends(first, second), axis=-2)

    def slots_in(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """int[patient, event, (first slot, last slot)] of the earliest occurrence, or -1."""
        ends, stretches = self._ends(first, second), self.stretches
        skipped = {"sustained": self.run - 1, "then": 1}.get(self.name, stretches[-1].start)
        last = ends.argmax(axis=0) + skipped
        spans = [(last - (self.run - 1) * (self.name == "sustained"), last)]
        if len(stretches) > 1:
            earlier = last if self.name == "together" else first.argmax(axis=0)
            spans.insert(0, (earlier, earlier))
        return np.where(ends.any(axis=0), spans, -1).transpose(2, 0, 1)

    def _ends(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For each slot in which an occurrence can end, whether one does."""
        if self.name == "together":
            return first & second
        if self.name == "then":
            return np.bitwise_or.accumulate(first[..., :-1, :], axis=-2) & second[..., 1:, :]
        *early, late = (first[..., own.start : own.stop, :] for own in self.stretches)
        if self.name == "sustained":
            return np.bitwise_and.reduce(sliding_window_view(late, self.run, axis=-2), axis=-1)
        return late & np.bitwise_or.reduce(early[0], axis=-2, keepdims=True) if early else late

    def sentence(self, first: str, second: str) -> str:
        grid, spans = self.grid, [self._span(own) for own in self.stretches]
        if self.name == "then":
            return f"{first}, then later {second}"
        if self.name == "together":
            slot = after_the(gap_name(grid, 1))
            when = f"{'on' if slot == 'day' else 'in'} the same {slot}"
            return f"{first} and {second} {when}"
        if self.name == "sustained":
            return f"{first} for {self._length(self.run)} or more"
        if self.name == "both_halves":
            if all(own.startswith("on ") for own in spans):
                return f"{first} on both {spans[0][3:]} and {spans[1][3:]}"
            return f"{first} both {spans[0]} and {spans[1]}"
        if self.name == "ever":
            if grid.counts_back:
                return f"{first} within {window_name(grid)}"
            return f"{first} within the first {after_the(self._length(grid.slots))}"
        return f"{first} {spans[0]}"

    def headings(self) -> list[str]:
        """Of the columns of its picture."""
        if self.name in PAIRED:
            return ["first", "then"] if self.name == "then" else ["together"]
        if self.name == "sustained":
            return [f"for {self._length(self.run)}"]
        if self.name == "ever":
            return ["any time"]
        return [stretch_name(self.grid, own) for own in self.stretches]

    def _span(self, slots: range) -> str:
        return during(stretch_name(self.grid, slots), one_slot=len(slots) == 1)

    def _length(self, slots: int) -> str:
        if self.grid.preslotted:
            return gap_name(self.grid, slots)
        hours = min(slots * self.grid.slot_hours, self.grid.window_hours)
        return (
            f"{hours:g} h" if hours in (24, 48) and self.grid.slot_hours < 24 else duration(hours)
        )
