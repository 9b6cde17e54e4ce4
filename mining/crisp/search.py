"""Find every frequent pattern of a database."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np

from mining.control import current, on_all_threads
from mining.crisp._growth import CrispPlan, CrispScratch, grow
from mining.events import EventDatabase
from mining.kernels import BLOCK_BITS, blocks_like, narrowed
from mining.patterns import Kind, PatternBase, slots_reached, support_count
from mining.tree import (
    CHILDREN,
    DEFAULT_LIMIT,
    EFFORT,
    FIRST_CHILD,
    FOUND,
    NEXT_TASK,
    RANK_BITS,
    ROOT,
    Budget,
    PatternTree,
    SearchTooLarge,
    finish_tree,
    new_tree,
)

# The supports tried, from the top, to find one that fits.
SUPPORT_STEPS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01)


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What counts as a crisp pattern.

    Attributes
    ----------
    kind : {"timed", "order", "anchored"}
        "timed" fixes the slots between events, "order" only their order, and "anchored" the slot of
        each event from the start of the stay.
    maxspan : int or None
        The most slots from an occurrence's first event to its last. "anchored" ignores it.
    max_length : int or None
        The most events in a pattern.
    limit : int
        A search with more frequent patterns than this raises `SearchTooLarge`.

    Examples
    --------
    >>> fever = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]], bool)  # patient, slot
    >>> shock = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
    >>> database = EventDatabase.from_flags([fever, shock], patients=4, slots=3)
    >>> list(mine(database, 0.75, Rules(kind="order")))  # fever, then shock
    [((0, 0), (1, 1))]
    >>> len(mine(database, 0.75, Rules(kind="order", maxspan=1)))  # each alone
    2
    """

    kind: Kind = "timed"
    maxspan: int | None = None
    max_length: int | None = None
    limit: int = DEFAULT_LIMIT

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise ValueError(f"kind must be one of {get_args(Kind)}, got {self.kind!r}")
        for name, lowest in (("maxspan", 0), ("max_length", 1), ("limit", 1)):
            value = getattr(self, name)
            if value is not None and value < lowest:
                raise ValueError(f"{name} must be at least {lowest}, got {value}")


def mine(database: EventDatabase, support: float, rules: Rules | None = None) -> PatternBase:
    """Find the maximal frequent patterns.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    support : float
        The share of the patients who must show a pattern.
    rules : Rules, optional
        By default, timed patterns of any length.

    Returns
    -------
    PatternBase
        The frequent patterns that are part of no other, weighted by their patients.

    Raises
    ------
    SearchTooLarge
        Past `rules.limit`. Its `fits` is a support that stays within it, if one does.

    Examples
    --------
    Two of four patients have fever (item 0) and, one slot later, shock (item 1).

    >>> fever = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]], bool)  # patient, slot
    >>> shock = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
    >>> database = EventDatabase.from_flags([fever, shock], patients=4, slots=3)
    >>> base = mine(database, 0.5)
    >>> list(base), base.weights.tolist()
    ([((0, 0), (1, 1))], [2])
    """
    return search(database, support, rules or Rules()).base()


def search(database: EventDatabase, support: float, rules: Rules) -> PatternTree:
    """Find all frequent patterns, so that one search serves every higher support too.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    support : float
        The share of the patients who must show a pattern.
    rules : Rules
        What counts as a pattern.

    Returns
    -------
    PatternTree

    Raises
    ------
    SearchTooLarge
        Past `rules.limit`. Its `fits` is a support that stays within it, if one does.

    Examples
    --------
    >>> fever = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]], bool)  # patient, slot
    >>> shock = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
    >>> database = EventDatabase.from_flags([fever, shock], patients=4, slots=3)
    >>> tree = search(database, 0.5, Rules())
    >>> len(tree.base()), len(tree.base(maximal=False))
    (1, 3)
    """
    try:
        return try_search(database, support, rules)
    except SearchTooLarge as refusal:
        out_of_budget = refusal.out_of_budget
    fitting = [step for step, _ in frequent_counts(database, rules, above=support)]
    raise SearchTooLarge(rules.limit, min(fitting, default=None), out_of_budget)


def frequent_counts(
    database: EventDatabase, rules: Rules, above: float = 0
) -> Iterator[tuple[float, int]]:
    """Count the frequent patterns at each of `SUPPORT_STEPS`, while they fit the limit.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    rules : Rules
        What counts as a pattern.
    above : float, default 0
        Try only supports above this.

    Yields
    ------
    (float, int)
        A support and its number of frequent patterns, from the highest support down.

    Examples
    --------
    >>> fever = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]], bool)  # patient, slot
    >>> shock = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
    >>> database = EventDatabase.from_flags([fever, shock], patients=4, slots=3)
    >>> dict(frequent_counts(database, Rules(), above=0.4))
    {1.0: 1, 0.9: 1, 0.8: 1, 0.7: 2, 0.6: 2, 0.5: 3}
    """
    for support in (step for step in SUPPORT_STEPS if step > above):
        try:
            min_count = support_count(support, database.patients)
            shared = _grow(database, min_count, rules, trial=True)[1]
        except SearchTooLarge:
            return
        yield support, int(shared[FOUND])


def load_kernels() -> None:
    """Compile the kernels or read them from the cache, so that the next search can be timed.

    Examples
    --------
    >>> load_kernels()
    """
    for patients in (1, BLOCK_BITS):  # small cohorts have a kernel of their own
        mine(EventDatabase.from_flags(np.ones((1, patients, 2), bool), patients, slots=2), 1)


def try_search(database: EventDatabase, support: float, rules: Rules) -> PatternTree:
    """Search as `search` does, but past the limit give up without seeking a support that fits.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    support : float
        The share of the patients who must show a pattern.
    rules : Rules
        What counts as a pattern.

    Returns
    -------
    PatternTree

    Raises
    ------
    SearchTooLarge
        Past `rules.limit`.

    Examples
    --------
    >>> fever = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]], bool)  # patient, slot
    >>> shock = np.array([[0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
    >>> database = EventDatabase.from_flags([fever, shock], patients=4, slots=3)
    >>> try:
    ...     try_search(database, 0.25, Rules(limit=2))
    ... except SearchTooLarge as error:
    ...     print(error.limit, error.fits)
    2 None
    """
    min_count = support_count(support, database.patients)
    maxspan = None if rules.kind == "anchored" else rules.maxspan
    nodes, shared, items = _grow(database, min_count, rules)
    groups = _severity_groups(database)[items, 0]
    return finish_tree(nodes, shared, items, min_count, rules.kind, maxspan, groups)


def _grow(
    database: EventDatabase, min_count: int, rules: Rules, trial: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tree's nodes, its shared counters, and the item of each rank."""
    control = current()
    items, keys, weights = _single_events(database, min_count, rules.kind)
    nodes, shared = new_tree(keys, weights, rules.limit)
    plan = _plan(database, min_count, rules, trial)
    plan.budget.check(shared)
    ranked = items, _severity_groups(database)[items, 0]
    bits = narrowed(database.bits, database.patients)
    scratch = [_scratch(database, bits, plan, len(items)) for _ in range(control.threads)]

    def extend(tasks: np.ndarray, descend: bool) -> None:
        control.begin("Searching for patterns", len(tasks))
        shared[NEXT_TASK] = 0
        arguments = bits, ranked, plan, nodes, tasks, descend, shared
        signals = control.stop, control.done
        on_all_threads(control, lambda thread: grow(*arguments, signals, scratch[thread]))
        plan.budget.check(shared)

    # Branches under pairs of events are many and small enough to share evenly between threads.
    singles = np.arange(1, 1 + nodes[ROOT, CHILDREN])
    if plan.max_length > 1:
        extend(singles.reshape(-1, 1), descend=False)
    if plan.max_length > 2:
        children = nodes[singles, CHILDREN].astype(np.int64)
        # Each pair will be tried with its later siblings, so a hopeless search can stop here.
        ahead = (children * (children - 1) // 2).sum() * (1 if plan.anchored else database.slots)
        if shared[EFFORT] + ahead > plan.budget.effort:
            raise SearchTooLarge(rules.limit, out_of_budget=True)
        starts = nodes[singles, FIRST_CHILD] - (np.cumsum(children) - children)
        pairs = np.repeat(starts, children) + np.arange(children.sum())
        extend(np.column_stack([np.repeat(singles, children), pairs]), descend=True)
    return nodes, shared, items


def _severity_groups(database: EventDatabase) -> np.ndarray:
    """With exact states, each item is a severity group of its own."""
    if database.severity_groups is None:
        return np.repeat(np.arange(database.items), 2).reshape(-1, 2)
    return database.severity_groups.astype(np.int64)


def _single_events(
    database: EventDatabase, min_count: int, kind: Kind
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frequent items, and the keys and patients of the patterns of one event."""
    bits = database.bits
    if kind != "anchored":
        bits = np.bitwise_or.reduce(bits, axis=2, keepdims=True)
    patients = np.bitwise_count(bits).sum(axis=(1, 3), dtype=np.int64)
    max_count = patients.max(axis=1)
    # Rare items first: their patterns fail early, which spares most candidates. A severity group
    # stays together, the most severe first, so that a milder event keeps its place in a pattern.
    group, severity = _severity_groups(database).T
    commonest = np.zeros(group.max(initial=0) + 1, np.int64)
    np.maximum.at(commonest, group, max_count)
    items = np.lexsort((-severity, group, commonest[group]))
    items = items[max_count[items] >= min_count]
    slot, rank = np.nonzero(min_count <= patients[items].T)
    return items, slot << RANK_BITS | rank, patients[items[rank], slot]


def _plan(database: EventDatabase, min_count: int, rules: Rules, trial: bool) -> CrispPlan:
    ordered, anchored = rules.kind == "order", rules.kind == "anchored"
    reach = slots_reached(rules.kind, rules.maxspan, database.slots)
    masks = math.prod(_mask_shape(database, ordered, anchored, reach))
    budget = Budget.of(rules.limit, masks * BLOCK_BITS // 8, trial)
    longest = budget.max_optional + 2 + (reach if ordered else 0)
    max_length = min(longest, rules.max_length or longest, budget.length)
    return CrispPlan(ordered, anchored, reach, min_count, max_length, budget)


def _mask_shape(
    database: EventDatabase, ordered: bool, anchored: bool, reach: int
) -> tuple[int, int, int]:
    """The blocks, stretches and rows of one pattern's masks."""
    _, blocks, slots, _ = database.bits.shape
    return (blocks, slots - reach + 1, reach) if ordered else (blocks, 1, 1 if anchored else slots)


def _scratch(
    database: EventDatabase, bits: np.ndarray, plan: CrispPlan, items: int
) -> CrispScratch:
    _, blocks, slots, _ = database.bits.shape
    shape = _mask_shape(database, plan.ordered, plan.anchored, plan.reach)
    masks, ends = (
        blocks_like(bits, plan.max_length + 1, *shape),
        blocks_like(bits, 2, blocks, 1, slots),
    )
    masks.view(np.uint64)[0] = ~np.uint64(0)
    # The padding keeps different threads' small arrays off each other's cache lines.
    path, positions, own = np.zeros((3, plan.max_length + 16), np.int64)
    children = np.zeros((items * max(2, slots) + 16, 2), np.int32)
    return CrispScratch(masks, ends, path, positions, children, own)
