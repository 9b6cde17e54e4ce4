"""The weight that a rule has when B comes from another patient than A."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mining.control import current, on_all_threads
from mining.fuzzy._lanes import LANES, greater, lane_sum, lesser, load_lanes
from mining.fuzzy._pairing import REACH, Pairing
from mining.fuzzy.database import FuzzyDatabase
from mining.kernels import empty_blocks, inlined, kernel, load, peek, store, zero
from mining.patterns import PatternBase

_RULES_PER_TASK = 2048


class _Scratch(NamedTuple):
    lined_up: np.ndarray  # [item, slot, block]: the grades, with the patients in line
    ready: np.ndarray  # bool[item]: which of those are filled in
    then: np.ndarray  # [slot, block]: B's membership from that slot on, between two empty blocks
    reached: np.ndarray  # [slot]: see `_follow`


def paired_weights(
    database: FuzzyDatabase,
    pairing: Pairing,
    large: PatternBase,
    bounds: np.ndarray,
    consequents: np.ndarray,
) -> np.ndarray:
    """Each rule's mean membership over the pairs of neighbours, times the number of patients.

    `bounds` has its (begin, split, end) among the events of `large`; `consequents` tells Bs apart.
    """
    control, paired = current(), np.zeros(len(bounds), np.int64)
    tasks = _tasks(database.concepts[large.items], bounds, consequents)
    items, blocks, slots, _ = database.blocks.shape
    grades = np.ascontiguousarray(database.blocks.swapaxes(1, 2))
    grades = grades.reshape(items, slots, blocks * LANES)
    rules = large.positions, large.items, bounds, consequents
    control.begin("Weighing the fuzzy rules", len(tasks))
    waiting = iter(tasks)  # shared by the threads

    def work(_: int) -> None:
        lined_up = empty_blocks(items, slots, blocks).view(np.uint8).reshape(grades.shape)
        then = empty_blocks(slots, blocks + 2)
        scratch = _Scratch(lined_up, np.zeros(items, bool), then, empty_blocks(slots))
        for concepts, rows in waiting:
            control.advance()
            scratch.ready[:] = False
            line = pairing.line(concepts).astype(np.uint32)
            _weigh_pairs(grades, line, *rules, rows, control.stop, scratch, paired)

    on_all_threads(control, work)
    return paired * (database.patients / max(pairing.pairs, 1))


def _tasks(
    concepts: np.ndarray, bounds: np.ndarray, consequents: np.ndarray
) -> list[tuple[frozenset[int], np.ndarray]]:
    """The rules that share the concepts of B, and so a line; those that share B are adjacent."""
    _, examples, which = np.unique(consequents, return_index=True, return_inverse=True)
    numbers: dict[frozenset[int], int] = {}
    lines = [
        numbers.setdefault(frozenset(concepts[split:end].tolist()), len(numbers))
        for _, split, end in bounds[examples].tolist()
    ]
    line_of = np.array(lines, np.int64)[which]
    order = np.lexsort((which, line_of))
    edges = np.searchsorted(line_of[order], np.arange(len(numbers) + 1)).tolist()
    return [
        (own, order[start : min(start + _RULES_PER_TASK, end)])
        for own, (begin, end) in zip(numbers, pairwise(edges), strict=True)
        for start in range(begin, end, _RULES_PER_TASK)
    ]


@inlined
def _line_up(grades: np.ndarray, line: np.ndarray, item: int, lined_up: np.ndarray) -> None:
    for slot in range(grades.shape[1]):
        source, target = grades[item, slot], lined_up[item, slot]
        for place in range(len(line)):
            target[place] = source[line[place]]


@inlined
def _follow(
    positions: np.ndarray,
    items: np.ndarray,
    start: int,
    stop: int,
    way: int,
    block: int,
    scratch: _Scratch,
) -> None:
    """Place the events in `range(start, stop, way)`: forwards in time, or backwards if `way` is -1.

    `reached[n]` becomes their membership with the last of them in the nth slot that way.
    """
    _, slots, width = scratch.lined_up.shape
    blocks = width // LANES
    for event in range(start, stop, way):
        before = zero()
        for nth in range(slots):
            slot = nth if way > 0 else slots - 1 - nth
            here = load(scratch.lined_up, (items[event] * slots + slot) * blocks + block)
            if event != start:
                last = load(scratch.reached, nth)
                here = lesser(here, last if positions[event] == positions[event - way] else before)
                before = greater(before, last)
            store(scratch.reached, nth, here)


@kernel
def _weigh_pairs(
    grades: np.ndarray,
    line: np.ndarray,
    positions: np.ndarray,
    items: np.ndarray,
    bounds: np.ndarray,
    consequents: np.ndarray,
    rows: np.ndarray,
    stop: np.ndarray,
    scratch: _Scratch,
    paired: np.ndarray,
) -> None:
    _, slots, width = grades.shape
    blocks, known = width // LANES, -1
    for rule in rows:
        if peek(stop, 0):
            return
        begin, split, end = bounds[rule, 0], bounds[rule, 1], bounds[rule, 2]
        for event in range(begin, end):
            if not scratch.ready[items[event]]:
                scratch.ready[items[event]] = True
                _line_up(grades, line, items[event], scratch.lined_up)
        if consequents[rule] != known:
            known = consequents[rule]
            for block in range(blocks):
                _follow(positions, items, end - 1, split - 1, -1, block, scratch)
                best = zero()
                for nth in range(slots):
                    best = greater(best, load(scratch.reached, nth))
                    store(scratch.then, (slots - 1 - nth) * (blocks + 2) + 1 + block, best)
        weight = 0
        for block in range(blocks):
            _follow(positions, items, begin, split, 1, block, scratch)
            for apart in range(1, REACH + 1):
                left, right = zero(), zero()
                for slot in range(1, slots):
                    first = load(scratch.reached, slot - 1)
                    own = (slot * (blocks + 2) + 1 + block) * LANES
                    left = greater(left, lesser(first, load_lanes(scratch.then, own - apart)))
                    right = greater(right, lesser(first, load_lanes(scratch.then, own + apart)))
                weight += lane_sum(left) + lane_sum(right)
        paired[rule] = weight
