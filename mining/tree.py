"""Every frequent pattern of a search as a prefix tree, and the maximal ones read off it.

A node is its parent's pattern plus one event, keyed by the item's rank and by the gap from the
event before. Siblings lie side by side in ascending key order. Each node also learns the weight
of its best one-event extension, so one search answers every higher threshold.
"""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from mining.control import current, on_all_threads
from mining.kernels import aligned, assume, fetch_add, fetch_max, inlined, kernel, peek
from mining.patterns import Kind, PatternBase

__all__ = ["DEFAULT_LIMIT", "PatternTree", "SearchTooLarge"]

DEFAULT_LIMIT = 5_000_000

KEY, WEIGHT, FIRST_CHILD, CHILDREN = range(4)
COLUMNS = 4
ROOT = 0
RANK_BITS = 20
RANK_MASK = (1 << RANK_BITS) - 1

# Counters that the threads of a search share, each on a cache line of its own.
NEXT_TASK, NEXT_ROW, FOUND, OVERFLOW, LONGEST, EFFORT = range(0, 48, 8)
_CHUNK = 1024
_HUGE_PAGE = 2**21
_EFFORT_CHUNK = 1 << 20
_EFFORT_PER_PATTERN, _MIN_EFFORT = 1000, 200_000_000
_SCRATCH_BYTES = 512 * 2**20  # per thread
_MAX_OFFERING_THREADS = 8
_NEXT = np.uint64(1)  # an unsigned index spares the check for a negative one


class SearchTooLarge(Exception):
    """A search passed its limit. `fits` is a threshold that was tried and does not, if any.

    A `out_of_budget` one ran out of effort or memory before it had `limit` patterns.
    """

    def __init__(self, limit: int, fits: float | None = None, out_of_budget: bool = False) -> None:
        super().__init__(limit, fits, out_of_budget)
        self.limit, self.fits, self.out_of_budget = limit, fits, out_of_budget


class Budget(NamedTuple):
    """What a search may use. With many slots, few patterns can cost much time and memory."""

    patterns: int
    effort: int  # candidates × slots: unlike seconds, the same on every machine
    length: int  # the working arrays have no room to extend a pattern of this many events
    max_optional: int  # with more optional events, a pattern alone has too many sub-patterns

    @classmethod
    def of(cls, limit: int, bytes_per_event: int, trial: bool) -> "Budget":
        """A `trial` only looks for a threshold to suggest, so it gives up sooner."""
        effort = max(limit * _EFFORT_PER_PATTERN // (10 if trial else 1), _MIN_EFFORT)
        return cls(limit, effort, max(_SCRATCH_BYTES // bytes_per_event, 1), limit.bit_length() + 1)

    def check(self, shared: np.ndarray) -> None:
        if shared[EFFORT] > self.effort or shared[LONGEST] >= self.length:
            raise SearchTooLarge(self.patterns, out_of_budget=shared[FOUND] <= self.patterns)
        if shared[OVERFLOW] or shared[FOUND] > self.patterns:
            raise SearchTooLarge(self.patterns)


def new_tree(keys: np.ndarray, weights: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows for up to `limit` patterns, holding those of one event, and the shared counters."""
    if len(keys) > limit:
        raise SearchTooLarge(limit)
    # Untouched rows cost no memory or time. A thread leaves fewer rows unused than it fills.
    rows = 2 * limit + 4 * _CHUNK * current().threads
    # Before the first huge page, each small one would cost a fault.
    spacious = np.empty((rows + _HUGE_PAGE // (4 * COLUMNS), COLUMNS), np.int32)
    nodes = aligned(spacious, rows, _HUGE_PAGE)
    nodes[: len(keys) + 1] = 0
    nodes[ROOT, FIRST_CHILD], nodes[ROOT, CHILDREN] = 1, len(keys)
    nodes[1 : len(keys) + 1, KEY], nodes[1 : len(keys) + 1, WEIGHT] = keys, weights
    shared = np.zeros(EFFORT + 1, np.int64)
    shared[NEXT_ROW], shared[FOUND], shared[LONGEST] = len(keys) + 1, len(keys), 1
    return nodes, shared


@inlined
def add_children(
    nodes: np.ndarray,
    shared: np.ndarray,
    budget: Budget,
    own: np.ndarray,
    parent: int,
    length: int,
    children: np.ndarray,
    number: int,
) -> bool:
    """Store `number` rows of (key, weight) under `parent`; False once the search is too large.

    They have `length` events. `own` is this thread's next free row, the end of its rows, its
    patterns not yet in FOUND, its effort not yet in EFFORT, and the length of its longest pattern.
    """
    if own[0] + number > own[1]:
        rows = max(number, _CHUNK)
        own[0] = fetch_add(shared, NEXT_ROW, rows)
        own[1] = own[0] + rows
        found = fetch_add(shared, FOUND, own[2]) + own[2]
        own[2] = 0
        if found > budget.patterns or own[1] > len(nodes):
            shared[OVERFLOW] = 1
            return False
    first = own[0]
    nodes[parent, FIRST_CHILD], nodes[parent, CHILDREN] = first, number
    for child in range(number):
        row = np.uint64(first + child)
        nodes[row, KEY], nodes[row, WEIGHT] = children[child, 0], children[child, 1]
        nodes[row, FIRST_CHILD] = nodes[row, CHILDREN] = 0
    own[0] += number
    own[2] += number
    own[4] = max(own[4], length)
    if length >= budget.length:
        shared[LONGEST], shared[OVERFLOW] = length, 1
    return length < budget.length


@inlined
def count_effort(shared: np.ndarray, budget: Budget, own: np.ndarray, effort: int) -> None:
    """Count effort in `own[3]` and, now and then, in EFFORT; past the budget, stop the search."""
    own[3] += effort
    if own[3] > _EFFORT_CHUNK:
        if fetch_add(shared, EFFORT, own[3]) > budget.effort:
            shared[OVERFLOW] = 1
        own[3] = 0


@inlined
def flush_counts(shared: np.ndarray, own: np.ndarray) -> None:
    """Hand in what a thread has counted by itself."""
    fetch_add(shared, FOUND, own[2])
    fetch_add(shared, EFFORT, own[3])
    own[2] = own[3] = 0
    fetch_max(shared, LONGEST, own[4])


@inlined
def next_node(nodes: np.ndarray, path: np.ndarray, depth: int, top: int, descend: bool) -> int:
    """Move `path` on, depth first; return the new depth, or `top` at the end of the branch.

    Without `descend`, the nodes under `path[depth]` are skipped.
    """
    assume(nodes.shape[1] == COLUMNS)
    assume(depth > 0)
    assume(top > 0)
    node = np.uint64(path[depth])
    if descend and nodes[node, CHILDREN]:
        path[depth + 1] = nodes[node, FIRST_CHILD]
        return depth + 1
    while depth > top:
        parent = np.uint64(path[depth - 1])
        path[depth] += 1
        if path[depth] < nodes[parent, FIRST_CHILD] + nodes[parent, CHILDREN]:
            break
        depth -= 1
    return depth


@dataclass(frozen=True, eq=False)
class PatternTree:
    """Every frequent pattern of a search, from which a base at any higher threshold is read.

    Attributes
    ----------
    nodes : int32[node, column]
        The prefix tree.
    best_extension : int32[node]
        The greatest weight of a pattern that is one event longer, or one step more severe.
    items : int32[rank]
        The item of each rank.
    longest : int
        The events in the longest pattern.
    min_weight : int
        The threshold of the search, as a weight.
    kind, maxspan
        As in `PatternBase`.

    Examples
    --------
    >>> from mining.crisp.search import Rules, search
    >>> from mining.events import EventDatabase
    >>> fever = np.array([[1, 1], [1, 1], [1, 0], [0, 1]], bool)
    >>> tree = search(EventDatabase.from_flags([fever], 4, 2), 0.5, Rules())
    >>> list(tree.base()), list(tree.base(3))  # two patients have it twice, and all once
    ([((0, 0), (1, 0))], [((0, 0),)])
    """

    nodes: np.ndarray
    best_extension: np.ndarray
    items: np.ndarray
    longest: int
    min_weight: int
    kind: Kind
    maxspan: int | None

    def base(self, min_weight: int | None = None, *, maximal: bool = True) -> PatternBase:
        """Read the patterns off the tree.

        Parameters
        ----------
        min_weight : int, optional
            The search's threshold, or a higher one. For a crisp search it counts patients.
        maximal : bool, default True
            Leave out each pattern that is part of another frequent one.

        Returns
        -------
        PatternBase
        """
        min_weight = self.min_weight if min_weight is None else min_weight
        if min_weight < self.min_weight:
            raise ValueError(f"min_weight must be at least {self.min_weight}, got {min_weight}")
        control = current()
        # Each branch is first measured, then written where the branches before it end.
        sizes = np.zeros((self.nodes[ROOT, CHILDREN] + 1, 3), np.int64)
        below = min_weight if maximal else np.iinfo(np.int32).max

        tree = self.nodes, self.best_extension, self.items

        def collect(patterns: int, events: int) -> tuple[np.ndarray, ...]:
            offsets = np.zeros(patterns + 1, np.int64)
            arrays = offsets, *np.empty((2, events), np.int32), np.empty(patterns, np.int32)
            task = np.zeros(1, np.int64)

            def work(_: int) -> None:
                path = np.zeros(self.longest + 32, np.uint32)
                _collect(*tree, min_weight, below, task, path, sizes, *arrays)

            on_all_threads(control, work)
            return arrays

        collect(0, 0)
        sizes = np.cumsum(sizes, axis=0)
        patterns, events, frequent = sizes[-1].tolist()
        offsets, positions, items, weights = collect(patterns, events)
        return PatternBase(offsets, positions, items, weights, self.kind, self.maxspan, frequent)


def finish_tree(
    nodes: np.ndarray,
    shared: np.ndarray,
    items: np.ndarray,
    min_weight: int,
    kind: Kind,
    maxspan: int | None = None,
    groups: np.ndarray | None = None,
) -> PatternTree:
    """Wrap a fully grown tree, after finding each pattern's best extension.

    `groups` has each rank's severity group. The next rank of a group is the next milder state.
    """
    nodes, longest = nodes[: shared[NEXT_ROW]], int(shared[LONGEST])
    if nodes.nbytes < _HUGE_PAGE // 4:  # or a small tree would hold on to a whole page
        nodes = nodes.copy()
    control = current()
    shared[NEXT_TASK] = 0
    has_milder = np.diff(items if groups is None else groups, append=-1) == 0
    shape = kind == "order", kind == "anchored", bool(has_milder.any())

    def work(_: int) -> np.ndarray:
        # Each thread has its own, since any pattern can be offered to from any branch.
        # A page of `np.zeros` that is read before it is written would cost two faults.
        best, path = np.full(len(nodes), 0, np.int32), np.zeros(longest + 2, np.uint32)
        shorter, milder = np.zeros((2, longest + 2, longest + 2), np.uint32)
        scratch = path, shorter, milder
        _credit_sub_patterns(nodes, best, shape, has_milder, shared, control.stop, scratch)
        return best

    few = control.with_at_most(_MAX_OFFERING_THREADS)
    best = reduce(lambda one, other: np.maximum(one, other, out=one), on_all_threads(few, work))
    return PatternTree(nodes, best, items.astype(np.int32), longest, min_weight, kind, maxspan)


@inlined
def _offer(nodes: np.ndarray, best: np.ndarray, start: int, key: int, weight: int) -> np.uint64:
    """Offer a weight to the sibling with that key, from `start` on, and return that node."""
    node = np.uint64(start)
    while nodes[node, KEY] < key:
        node += _NEXT
    best[node] = max(best[node], weight)
    return node


@inlined
def _credit_milder(
    nodes: np.ndarray,
    best: np.ndarray,
    has_milder: np.ndarray,
    node: int,
    depth: int,
    milder: np.ndarray,
) -> None:
    """`milder[depth, k]` is the node of this pattern with event `k` one step milder, or ROOT."""
    key = nodes[node, KEY]
    milder[depth, depth - 1] = node + 1 if has_milder[key & RANK_MASK] else ROOT
    for k in range(depth):
        if milder[depth, k] != ROOT:
            milder[depth, k] = _offer(nodes, best, milder[depth, k], key, nodes[node, WEIGHT])
        found = milder[depth, k]
        milder[depth + 1, k] = ROOT if found == ROOT else nodes[found, FIRST_CHILD]


@kernel
def _credit_sub_patterns(
    nodes: np.ndarray,
    best: np.ndarray,
    shape: tuple[bool, bool, bool],
    has_milder: np.ndarray,
    shared: np.ndarray,
    stop: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Offer each pattern's weight to every pattern that is one event shorter, or one step milder.

    `shorter[depth, k]` is the node of the pattern `path[depth]` less its event `k`. It is a child
    of the parent's `shorter[depth - 1, k]`, and siblings ascend, so one scan finds them all.
    """
    (ordered, anchored, graded), (path, shorter, milder) = shape, scratch
    assume(nodes.shape[1] == COLUMNS)
    while not peek(stop, 0):
        branch = fetch_add(shared, NEXT_TASK, 1)
        if branch >= nodes[ROOT, CHILDREN]:
            return
        depth, path[1] = 1, 1 + branch
        while True:
            assume(depth > 0)
            node = path[depth]
            if graded:
                _credit_milder(nodes, best, has_milder, node, depth, milder)
            if nodes[node, CHILDREN]:
                shorter[depth, depth - 1] = path[depth - 1]
                for k in range(depth):
                    shorter[depth + 1, k] = nodes[shorter[depth, k], FIRST_CHILD]
            depth = next_node(nodes, path, depth, 1, True)
            if depth == 1:
                break
            assume(depth > 1)
            node, parent = path[depth], path[depth - 1]
            key, weight = nodes[node, KEY], nodes[node, WEIGHT]
            best[parent], own = max(best[parent], weight), shorter[depth]
            for k in range(depth - 2):
                own[k] = _offer(nodes, best, own[k], key, weight)
            # Without the event before it, the last event bridges both gaps.
            gap = (key >> RANK_BITS) + (nodes[parent, KEY] >> RANK_BITS)
            gap = 0 if depth == 2 and not anchored else min(gap, 1) if ordered else gap
            key = gap << RANK_BITS | key & RANK_MASK
            if nodes[own[depth - 2], KEY] > key:
                own[depth - 2] = nodes[path[depth - 2], FIRST_CHILD]
            own[depth - 2] = _offer(nodes, best, own[depth - 2], key, weight)


@kernel
def _collect(
    nodes: np.ndarray,
    best_extension: np.ndarray,
    item_of_rank: np.ndarray,
    min_weight: int,
    extension_below: int,
    task: np.ndarray,
    path: np.ndarray,
    sizes: np.ndarray,
    offsets: np.ndarray,
    positions: np.ndarray,
    items: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each branch's patterns from where `sizes` says or, given no room, fill in `sizes`."""
    writing = len(weights) > 0
    assume(nodes.shape[1] == COLUMNS)
    while True:
        branch = fetch_add(task, 0, 1)
        if branch >= nodes[ROOT, CHILDREN]:
            return
        pattern, start = (sizes[branch, 0], sizes[branch, 1]) if writing else (0, 0)
        depth, path[1], frequent = 1, 1 + branch, 0
        while True:
            assume(depth > 0)
            node = path[depth]
            kept = nodes[node, WEIGHT] >= min_weight
            frequent += kept
            if kept and best_extension[node] < extension_below:
                if writing:
                    position = 0
                    assume(start >= 0)
                    for k in range(depth):
                        key = nodes[path[k + 1], KEY]
                        position += key >> RANK_BITS
                        item, at = item_of_rank[key & RANK_MASK], start + k
                        positions[at] = position
                        while at > start and positions[at - 1] == position and items[at - 1] > item:
                            items[at] = items[at - 1]
                            at -= 1
                        items[at] = item
                    weights[pattern], offsets[pattern + 1] = nodes[node, WEIGHT], start + depth
                pattern += 1
                start += depth
            depth = next_node(nodes, path, depth, 1, kept)
            if depth == 1:
                break
        if not writing:
            sizes[branch + 1, 0], sizes[branch + 1, 1] = pattern, start
            sizes[branch + 1, 2] = frequent
