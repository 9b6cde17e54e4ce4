"""The miner's kernel: one scan finds all backward extensions of a pattern, then each is tested.

A *target* is one class under one labelling of the records. Where a pattern occurs does not depend
on the labels, so one search serves all classes and many shuffles. A *candidate* is a row that says
a pattern is frequent for a target.
"""

from typing import NamedTuple

import numpy as np

from mining.kernels import BLOCK_BITS, count, inlined, kernel, load, peek, store, total, zero
from mining.recent._graph import Graph
from mining.recent.chains import Family, block_of, blocks_in, scan, transpose
from mining.recent.score import TIE, likelihoods, log_odds, log_odds_bound

# A candidate's columns. From COUNTS on come the records (in the class, outside it) that show each
# suffix, from the empty one to the pattern itself.
PARENT, STEP, TARGET, GROWS, COUNTS = range(5)
FREQUENT, PREDICTIVE = range(2)  # the tally's columns


class RecentPlan(NamedTuple):
    targets: np.ndarray  # uint64[word, record]: the set of those that each record belongs to
    min_counts: np.ndarray  # per target, the records that make a pattern frequent
    table: np.ndarray  # of log-factorials
    threshold: float  # as log-odds
    length: int
    lossless: bool
    lossy: bool
    keep_all: bool  # report every frequent pattern, passing or not


class RecentScratch(NamedTuple):
    places: np.ndarray  # uint32[record]: its number among those that show the pattern
    members: np.ndarray  # the places that belong to each target
    shown: np.ndarray  # the places that show each extension; zero between patterns
    rows: np.ndarray  # int32[candidate, column]
    scores: np.ndarray
    tally: np.ndarray  # int64[target, column]
    stop: np.ndarray


@kernel
def extend(
    graph: Graph,
    family: Family,
    candidates: np.ndarray,
    candidate_bounds: np.ndarray,
    member: int,
    plan: RecentPlan,
    scratch: RecentScratch,
) -> tuple[int, int]:
    """Extend the members from `member` on, while there is room; return (next member, rows).

    A row is written for each candidate that passes (a finite score) or is worth extending.
    """
    steps = graph.states * family.chains.shape[1]
    shown, rows, own = scratch.shown, scratch.rows, candidates.shape[1]
    used = 0
    while member < len(family.bounds) - 1 and not peek(scratch.stop, 0):
        low, high = candidate_bounds[member], candidate_bounds[member + 1]
        if used + (high - low) * steps > len(rows):
            break
        chains = family.chains[family.bounds[member] : family.bounds[member + 1]]
        size = _number_records(chains, plan.targets, scratch)
        blocks = blocks_in(size)
        scan(graph, chains, scratch.places, size, shown)
        for step in range(steps):
            ones = zero()
            for block in range(blocks):
                ones = ones + count(load(shown, block_of(step, block, blocks)))
            records = total(ones)
            if records == 0:
                continue
            for candidate in range(low, high):
                target = candidates[candidate, TARGET]
                if records < plan.min_counts[target]:
                    continue
                ones = zero()
                for block in range(blocks):
                    members = load(scratch.members, block_of(target, block, blocks))
                    ones = ones + count(load(shown, block_of(step, block, blocks)) & members)
                hits = total(ones)
                if hits < plan.min_counts[target]:
                    continue
                for column in range(TARGET, own):
                    rows[used, column] = candidates[candidate, column]
                rows[used, PARENT], rows[used, STEP] = member, step
                rows[used, own], rows[used, own + 1] = hits, records - hits
                used += _test_candidate(plan, scratch, used, own)
            for block in range(blocks):
                store(shown, block_of(step, block, blocks), zero())
        member += 1
    return member, used


@kernel
def _number_records(chains: np.ndarray, targets: np.ndarray, scratch: RecentScratch) -> int:
    """Fill in the places and members, and count the places. Few records then take few blocks."""
    size, previous = 0, -1
    for row in range(len(chains)):
        record = chains[row, chains.shape[1] - 1]
        size += record != previous
        scratch.places[np.uint32(record)], previous = size - 1, record
    room = blocks_in(size) * BLOCK_BITS
    for word in range(len(targets)):
        members = scratch.members[word * room : (word + 1) * room]
        members[size:] = 0
        for row in range(len(chains)):
            record = np.uint32(chains[row, chains.shape[1] - 1])
            members[scratch.places[record]] = targets[word, record]
    transpose(scratch.members, len(targets), size)
    return size


@inlined
def _test_candidate(plan: RecentPlan, scratch: RecentScratch, row: int, own: int) -> bool:
    """Test a candidate whose counts are in column `own`, then prune; say whether to keep it."""
    rows, table = scratch.rows, plan.table
    a, b = np.int64(rows[row, own]), np.int64(rows[row, own + 1])
    c, d = rows[row, COUNTS] - a, rows[row, COUNTS + 1] - b
    scratch.tally[rows[row, TARGET], FREQUENT] += 1
    score = -np.inf
    if (
        log_odds_bound(table, a, b, c, d) >= plan.threshold
        and log_odds(table, a, b, c, d) >= plan.threshold
    ):
        scratch.tally[rows[row, TARGET], PREDICTIVE] += 1
        score = _min_odds(table, rows, row, own, a, b, plan.threshold)
    grows = own < COUNTS + 2 * plan.length
    if grows and plan.lossless:
        grows = _min_odds(table, rows, row, own + 2, a, np.int64(0), plan.threshold) > -np.inf
    if grows and plan.lossy:
        higher, lower = likelihoods(table, a, b, c, d)
        grows = lower <= TIE or lower <= higher + TIE
    rows[row, GROWS], scratch.scores[row] = grows, score
    return grows or score > -np.inf or plan.keep_all


@kernel
def _min_odds(
    table: np.ndarray, rows: np.ndarray, row: int, stop: int, a: int, b: int, threshold: float
) -> float:
    """The least log-odds of (a, b) against the groups before column `stop`; -inf if any fails."""
    lowest = np.inf
    for group in range(stop - 2, COUNTS - 1, -2):
        c, d = rows[row, group] - a, rows[row, group + 1] - b
        if log_odds_bound(table, a, b, c, d) < threshold:
            return -np.inf
        odds = log_odds(table, a, b, c, d)
        if odds < threshold:
            return -np.inf
        if odds < lowest:
            lowest = odds
    return lowest
