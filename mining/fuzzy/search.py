"""Find every large sequence of one level."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mining.control import current, on_all_threads
from mining.crisp.search import SUPPORT_STEPS
from mining.fuzzy._growth import FuzzyPlan, FuzzyScratch, grow
from mining.fuzzy.database import FuzzyDatabase
from mining.fuzzy.partition import FULL
from mining.kernels import empty_blocks
from mining.patterns import support_count
from mining.tree import Budget, PatternTree, SearchTooLarge, finish_tree, new_tree

# Lower than the crisp miner's, since every large sequence is kept and split into rules.
DEFAULT_LIMIT = 1_000_000


@dataclass(frozen=True)
class Thresholds:
    """One level's thresholds: Fminsup, minsup and minconf in Chen and Ye (2004).

    Attributes
    ----------
    fuzzy_support : float
        The mean membership that a large sequence needs.
    support : float
        The share of the patients who must show it to any degree.
    confidence : float
        The confidence that a strong rule needs.

    Examples
    --------
    >>> fever, shock = [[80, 5], [100, 0]], [[0, 100], [0, 40]]  # patient, slot
    >>> grades = np.array([fever, shock], np.uint8)
    >>> database = FuzzyDatabase.from_grades(grades, concepts=[0, 1], epsilon=0.1)
    >>> [len(search(database, Thresholds(own, 0.5)).base(maximal=False)) for own in (0.6, 0.8)]
    [3, 1]
    """

    fuzzy_support: float
    support: float
    confidence: float = 0.3


def search(
    database: FuzzyDatabase,
    thresholds: Thresholds,
    max_length: int | None = None,
    limit: int = DEFAULT_LIMIT,
) -> PatternTree:
    """Find all large sequences of one level.

    Parameters
    ----------
    database : FuzzyDatabase
        The level's memberships.
    thresholds : Thresholds
        What makes a sequence large, and a rule strong.
    max_length : int, optional
        The most events in a sequence.
    limit : int, default 1,000,000
        The most large sequences.

    Returns
    -------
    PatternTree

    Raises
    ------
    SearchTooLarge
        Past the limit. Its `fits` is a fuzzy support that stays within it, if one does.

    Examples
    --------
    >>> fever, shock = [[80, 5], [100, 0]], [[0, 100], [0, 40]]  # patient, slot
    >>> grades = np.array([fever, shock], np.uint8)
    >>> database = FuzzyDatabase.from_grades(grades, concepts=[0, 1], epsilon=0.1)
    >>> base = search(database, Thresholds(fuzzy_support=0.5, support=0.5)).base()
    >>> list(base), base.weights / database.whole  # fever, then shock
    ([((0, 0), (1, 1))], array([0.6]))
    """
    if max_length is not None and max_length < 1:
        raise ValueError(f"max_length must be at least 1, got {max_length}")

    def grown(fuzzy_support: float, trial: bool) -> tuple[np.ndarray, np.ndarray]:
        own = replace(thresholds, fuzzy_support=fuzzy_support)
        budget = Budget.of(limit, 2 * math.prod(database.blocks.shape[1:]), trial)
        return _grow(database, _plan(database, own, max_length, budget))

    try:
        tree = grown(thresholds.fuzzy_support, trial=False)
        min_weight = support_count(thresholds.fuzzy_support, database.whole)
        return finish_tree(*tree, np.arange(len(database.concepts)), min_weight, "order")
    except SearchTooLarge as refusal:
        out_of_budget = refusal.out_of_budget
    fits = None
    with suppress(SearchTooLarge):
        for step in (step for step in SUPPORT_STEPS if step > thresholds.fuzzy_support):
            grown(step, trial=True)
            fits = step
    raise SearchTooLarge(limit, fits, out_of_budget)


def _plan(
    database: FuzzyDatabase, thresholds: Thresholds, max_length: int | None, budget: Budget
) -> FuzzyPlan:
    weight = support_count(thresholds.fuzzy_support, database.whole)
    patients = support_count(thresholds.support, database.patients)
    implied = weight > FULL * (patients - 1)
    longest = budget.max_optional + 2 + database.slots
    max_length = min(longest, max_length or longest, budget.length)
    return FuzzyPlan(weight, 0 if implied else patients, max_length, budget)


def _grow(database: FuzzyDatabase, plan: FuzzyPlan) -> tuple[np.ndarray, np.ndarray]:
    """The tree's nodes and its shared counters."""
    control = current()
    best = database.blocks.max(axis=2)
    weights, patients = best.sum(axis=(1, 2), dtype=np.int64), np.count_nonzero(best, axis=(1, 2))
    items = np.flatnonzero((weights >= plan.min_weight) & (patients >= plan.min_patients))
    nodes, shared = new_tree(items, weights[items], plan.budget.patterns)
    if plan.max_length > 1:
        # Heavy branches first, so that the threads finish together.
        branches = 1 + np.argsort(-weights[items], kind="stable")
        control.begin("Searching for fuzzy patterns", len(branches))
        arguments = database.blocks, database.concepts, plan, nodes, branches, shared
        signals = control.stop, control.done
        on_all_threads(control, lambda _: grow(*arguments, signals, _scratch(database, plan)))
    plan.budget.check(shared)
    return nodes, shared


def _scratch(database: FuzzyDatabase, plan: FuzzyPlan) -> FuzzyScratch:
    items, blocks, slots, _ = database.blocks.shape
    room = empty_blocks(plan.max_length, 2, blocks, slots)
    room[0] = ~np.uint64(0)
    # The padding keeps different threads' small arrays off each other's cache lines.
    path, positions, own = np.zeros((3, plan.max_length + 16), np.int64)
    ahead = np.zeros((2, blocks + 16), np.int64)
    return FuzzyScratch(room, ahead, path, positions, np.zeros((2 * items + 16, 2), np.int32), own)
