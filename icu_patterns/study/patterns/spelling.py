"""Sequences of events as JSON and CSV give them: every step named, for many patterns at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.study.states import State, with_range
from mining.patterns import PatternBase

from .wording import THEN_LATER, in_slot, then_later, within


def spelt_out(base: PatternBase, states: Sequence[State], grid: Grid) -> list[str]:
    """Each event gives its name, and the words that lead on to the next event."""
    pattern = np.repeat(np.arange(len(base)), base.lengths)
    is_last, gap = np.diff(pattern, append=-1) != 0, np.diff(base.positions, append=0)
    ends_step = is_last | (gap != 0)
    first_mention = np.zeros(len(pattern), bool)
    first_mention[np.unique(pattern * len(states) + base.items, return_index=True)[1]] = True

    joints = _each(lambda last_but_one: " and " if last_but_one else ", ", np.roll(ends_step, -1))
    joints[is_last], leads_on = "", ends_step & ~is_last
    if base.kind == "timed":
        joints[leads_on] = _each(lambda slots: then_later(grid, slots), gap[leads_on])
    elif base.kind == "anchored":
        joints[ends_step] = _each(lambda slot: in_slot(grid, slot), base.positions[ends_step])
        joints[leads_on] += "; "
    else:
        joints[leads_on] = THEN_LATER
        joints[is_last] = _each(
            lambda step: within(grid, base.maxspan, step + 1), base.positions[is_last]
        )
    names = _each(lambda item, first: with_range(states[item], first), base.items, first_mention)
    words = np.column_stack([names, joints]).ravel().tolist()
    return ["".join(words[start:end]) for start, end in pairwise((2 * base.offsets).tolist())]


def event_records(base: PatternBase, states: Sequence[State]) -> list[list[dict[str, Any]]]:
    """Each pattern's events. Patterns share the record of an event that they both have."""

    def record(position: int, item: int) -> dict[str, Any]:
        state = states[item]
        return {"position": position, "variable": state.variable, "state": state.name or None}

    records = _each(record, base.positions, base.items).tolist()
    return [records[start:end] for start, end in pairwise(base.offsets.tolist())]


def _each(function: Callable[..., object], *columns: np.ndarray) -> np.ndarray:
    """object[row]: a function of some columns of whole numbers, called once per distinct row."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    distinct, which = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
    arguments = (own.tolist() for own in np.unravel_index(distinct, shape))
    return np.fromiter(map(function, *arguments), object)[which]
