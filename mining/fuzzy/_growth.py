"""The kernel that grows the tree of large sequences, depth first.

An event joins a pattern's last step (gap 0) or starts the next (gap 1). For each pattern on the
path and each gap, `room` holds the most membership that an event in each slot could keep. A
pattern is extended only by events that also extended its parent. An item is its own rank.
"""

from typing import NamedTuple

import numpy as np

from mining.fuzzy._lanes import greater, lane_sum, lanes_above_zero, lesser
from mining.kernels import fetch_add, inlined, kernel, load, peek, store, zero
from mining.tree import (
    CHILDREN,
    FIRST_CHILD,
    KEY,
    NEXT_TASK,
    OVERFLOW,
    RANK_BITS,
    RANK_MASK,
    Budget,
    add_children,
    count_effort,
    flush_counts,
    next_node,
)


class FuzzyPlan(NamedTuple):
    min_weight: int
    min_patients: int  # 0 where the weight implies it
    max_length: int
    budget: Budget


class FuzzyScratch(NamedTuple):
    room: np.ndarray  # [depth, gap, block, slot, word]
    ahead: np.ndarray  # [gap, block]: the most weight that this block and the later ones can add
    path: np.ndarray
    positions: np.ndarray
    children: np.ndarray
    own: np.ndarray


@inlined
def _enter(grades: np.ndarray, item: int, gap: int, depth: int, scratch: FuzzyScratch) -> None:
    _, blocks, slots, _ = grades.shape
    room, ahead = scratch.room, scratch.ahead
    for block in range(blocks - 1, -1, -1):
        parent = ((2 * (depth - 1) + gap) * blocks + block) * slots
        same_step = (2 * depth * blocks + block) * slots
        next_step = same_step + blocks * slots
        column = (item * blocks + block) * slots
        before, best = zero(), zero()
        for slot in range(scratch.positions[depth], slots):
            here = lesser(load(room, parent + slot), load(grades, column + slot))
            before, best = best, greater(best, here)
            store(room, same_step + slot, here)
            store(room, next_step + slot, before)
        ahead[0, block] = ahead[0, block + 1] + lane_sum(best)
        ahead[1, block] = ahead[1, block + 1] + lane_sum(before)


@inlined
def _weight_with(
    grades: np.ndarray, item: int, gap: int, plan: FuzzyPlan, depth: int, scratch: FuzzyScratch
) -> int:
    """The weight of the pattern at `depth` extended by `item`, or 0 if that is not large."""
    _, blocks, slots, _ = grades.shape
    weight = patients = 0
    for block in range(blocks):
        if weight + scratch.ahead[gap, block] < plan.min_weight:
            return 0
        room = ((2 * depth + gap) * blocks + block) * slots
        column = (item * blocks + block) * slots
        best = zero()
        for slot in range(scratch.positions[depth] + gap, slots):
            here = lesser(load(scratch.room, room + slot), load(grades, column + slot))
            best = greater(best, here)
        weight += lane_sum(best)
        if patients < plan.min_patients:
            patients += lanes_above_zero(best)
    return weight if weight >= plan.min_weight and patients >= plan.min_patients else 0


@kernel
def grow(
    grades: np.ndarray,
    concepts: np.ndarray,
    plan: FuzzyPlan,
    nodes: np.ndarray,
    branches: np.ndarray,
    shared: np.ndarray,
    signals: tuple[np.ndarray, np.ndarray],
    scratch: FuzzyScratch,
) -> None:
    """Take nodes of one event from `branches`, and add everything under each."""
    stop, done = signals
    path, positions, children = scratch.path, scratch.positions, scratch.children
    while True:
        task = fetch_add(shared, NEXT_TASK, 1)
        if task >= len(branches):
            break
        depth, path[1] = 1, branches[task]
        while True:
            if peek(stop, 0) or peek(shared, OVERFLOW):
                return
            node, parent = path[depth], path[depth - 1]
            own_gap, own_item = nodes[node, KEY] >> RANK_BITS, nodes[node, KEY] & RANK_MASK
            positions[depth] = positions[depth - 1] + own_gap
            if depth - positions[depth] > plan.budget.max_optional:
                shared[OVERFLOW] = 1
                return
            _enter(grades, own_item, own_gap, depth, scratch)

            first = nodes[parent, FIRST_CHILD]
            count_effort(
                shared, plan.budget, scratch.own, (2 + nodes[parent, CHILDREN]) * grades.shape[2]
            )
            number = 0
            for gap in range(2):
                for sibling in range(first if gap else node + 1, first + nodes[parent, CHILDREN]):
                    key = nodes[sibling, KEY]
                    its_gap, item = key >> RANK_BITS, key & RANK_MASK
                    if gap:
                        possible = its_gap == 1 or depth == 1
                    else:
                        possible = its_gap == own_gap and concepts[item] != concepts[own_item]
                    if possible:
                        weight = _weight_with(grades, item, gap, plan, depth, scratch)
                        children[number, 0], children[number, 1] = gap << RANK_BITS | item, weight
                        number += weight > 0
            if number and not add_children(
                nodes, shared, plan.budget, scratch.own, node, depth + 1, children, number
            ):
                return
            depth = next_node(nodes, path, depth, 1, depth + 1 < plan.max_length)
            if depth == 1:
                break
        fetch_add(done, 0, 1)
    flush_counts(shared, scratch.own)
