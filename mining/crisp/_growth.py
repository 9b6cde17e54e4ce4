"""The kernel that grows the pattern tree, depth first.

For each pattern on the path, `masks` holds the patients who show it, row by row:

- `timed`: a row per slot in which the pattern starts; `anchored` has only the first row.
- `order`: a row per slot in which it ends, for each stretch of `maxspan + 1` slots.

A pattern is extended only by events that also extended its parent.
"""

from typing import NamedTuple

import numpy as np

from mining.kernels import (
    assume,
    blocks_of,
    count,
    fetch_add,
    inlined,
    kernel,
    load,
    peek,
    store,
    total,
    zero_like,
)
from mining.tree import (
    CHILDREN,
    COLUMNS,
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


class CrispPlan(NamedTuple):
    ordered: bool
    anchored: bool
    reach: int  # how many slots one occurrence may cover
    min_count: int
    max_length: int
    budget: Budget


class CrispScratch(NamedTuple):
    masks: np.ndarray  # [depth, block, stretch, row, word]
    ends: np.ndarray  # order: [same step or next step, block, 0, slot, word]
    path: np.ndarray
    positions: np.ndarray
    children: np.ndarray
    own: np.ndarray


@inlined
def _enter_order(bits: np.ndarray, item: int, gap: int, depth: int, scratch: CrispScratch) -> None:
    """Fill the masks of a pattern, and the slots open to an event in its last step or the next."""
    masks, ends = scratch.masks, scratch.ends
    _, _, stretches, rows, _ = masks.shape
    blocks, slots = blocks_of(bits), bits.shape[2]
    first = scratch.positions[depth]
    for block in range(blocks):
        for stretch in range(stretches):
            parent = (((depth - 1) * blocks + block) * stretches + stretch) * rows
            child = parent + blocks * stretches * rows
            column = (item * blocks + block) * slots + stretch
            same = block * slots + stretch
            later = same + blocks * slots
            before = load(masks, parent + first - 1) if gap else zero_like(bits)
            ended = zero_like(bits)
            for row in range(first, rows):
                last = load(masks, parent + row)
                here = (before if gap else last) & load(bits, column + row)
                before = before | last
                store(masks, child + row, here)
                if stretch and row < rows - 1:
                    store(ends, same + row, load(ends, same + row) | here)
                    store(ends, later + row, load(ends, later + row) | ended)
                else:
                    store(ends, same + row, here)
                    store(ends, later + row, ended)
                ended = ended | here


@inlined
def _enter_timed(bits: np.ndarray, item: int, depth: int, scratch: CrispScratch) -> None:
    masks, position = scratch.masks, scratch.positions[depth]
    blocks, rows, slots = blocks_of(bits), masks.shape[3], bits.shape[2]
    for block in range(blocks):
        parent = ((depth - 1) * blocks + block) * rows
        column = (item * blocks + block) * slots + position
        for row in range(min(rows, slots - position)):
            here = load(masks, parent + row) & load(bits, column + row)
            store(masks, parent + blocks * rows + row, here)


@inlined
def _try_siblings(
    bits: np.ndarray,
    items: np.ndarray,
    nodes: np.ndarray,
    sibling: int,
    end: int,
    gap: int,
    plan: CrispPlan,
    depth: int,
    scratch: CrispScratch,
    number: int,
) -> tuple[int, int]:
    """Extend the pattern at `depth`, `gap` positions on, by each sibling of one position.

    Frequent ones join the `number` children. Returns the next sibling and the new number.
    """
    blocks, slots, children = blocks_of(bits), bits.shape[2], scratch.children
    slot = scratch.positions[depth] + gap
    source = scratch.ends if plan.ordered else scratch.masks
    stride = source.shape[3]
    start = gap * blocks * stride + slot if plan.ordered else depth * blocks * stride
    rows, lowest = min(stride, slots - slot), nodes[sibling, KEY] & ~RANK_MASK
    while sibling < end:
        rank = np.uint64(nodes[np.uint64(sibling), KEY] - lowest)
        if rank > RANK_MASK:
            break
        mask, column, counts = start, items[rank] * blocks * slots + slot, zero_like(bits)
        for _ in range(blocks):
            matched = load(source, mask) & load(bits, column)
            for row in range(1, rows):
                matched = matched | load(source, mask + row) & load(bits, column + row)
            counts = counts + count(matched)
            mask += stride
            column += slots
        child, patients = np.uint64(number), total(counts)
        children[child, 0], children[child, 1] = gap << RANK_BITS | np.int64(rank), patients
        number += patients >= plan.min_count
        sibling += 1
    return sibling, number


@kernel
def grow(
    bits: np.ndarray,
    ranked: tuple[np.ndarray, np.ndarray],
    plan: CrispPlan,
    nodes: np.ndarray,
    tasks: np.ndarray,
    descend: bool,
    shared: np.ndarray,
    signals: tuple[np.ndarray, np.ndarray],
    scratch: CrispScratch,
) -> None:
    """Take paths from `tasks`, and add each one's children or, with `descend`, its whole branch."""
    (stop, done), (items, groups) = signals, ranked
    path, positions, children = scratch.path, scratch.positions, scratch.children
    top = tasks.shape[1]
    assume(nodes.shape[1] == COLUMNS)
    assume(children.shape[1] == 2)
    stretches, rows = scratch.masks.shape[2], 1 if plan.anchored else bits.shape[2]
    while True:
        task = fetch_add(shared, NEXT_TASK, 1)
        if task >= len(tasks):
            break
        for depth in range(top):
            path[depth + 1] = tasks[task, depth]
        depth = 1
        while True:
            assume(depth > 0)
            if peek(stop, 0) or peek(shared, OVERFLOW):
                return
            node, parent = path[depth], path[depth - 1]
            assume(node >= 0)
            assume(parent >= 0)
            own_gap, own_item = nodes[node, KEY] >> RANK_BITS, items[nodes[node, KEY] & RANK_MASK]
            own_group = groups[nodes[node, KEY] & RANK_MASK]
            positions[depth] = positions[depth - 1] + own_gap
            if depth - (positions[depth] if plan.ordered else 0) > plan.budget.max_optional:
                shared[OVERFLOW] = 1
                return
            first = nodes[parent, FIRST_CHILD]
            end = first + nodes[parent, CHILDREN]
            # The last sibling has none left to try, unless it starts a step and so may repeat.
            if depth > top and node + 1 == end and not (plan.ordered and own_gap):
                depth = next_node(nodes, path, depth, top, False)
                if depth == top:
                    break
                continue
            if plan.ordered:
                _enter_order(bits, own_item, own_gap, depth, scratch)
            else:
                _enter_timed(bits, own_item, depth, scratch)
            if depth < top:
                depth += 1
                continue

            # First the later siblings; then, where a pattern may repeat them, all of them again.
            rounds = 1
            if plan.ordered or (depth == 1 and not plan.anchored):
                rounds = min(plan.reach - positions[depth], 2 if plan.ordered else plan.reach)
            candidates = end - node - 1 + (rounds - 1) * (end - first)
            count_effort(shared, plan.budget, scratch.own, (candidates + stretches) * rows)
            number = 0
            for again in range(rounds):
                sibling = np.int64(first if again else node + 1)
                while sibling < end:
                    key = nodes[np.uint64(sibling), KEY]
                    gap, rank = again or (key >> RANK_BITS) - own_gap, key & RANK_MASK
                    if gap and plan.ordered and not again:
                        break
                    if (again and depth > 1 and key == rank) or (
                        not gap and groups[rank] == own_group
                    ):
                        sibling += 1
                    else:
                        sibling, number = _try_siblings(
                            bits, items, nodes, sibling, end, gap, plan, depth, scratch, number
                        )
            if number and not add_children(
                nodes, shared, plan.budget, scratch.own, node, depth + 1, children, number
            ):
                return
            depth = next_node(nodes, path, depth, top, descend and depth + 1 < plan.max_length)
            if depth == top:
                break
        fetch_add(done, 0, 1)
    flush_counts(shared, scratch.own)
