"""Recent temporal patterns, and the records that show them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from hashlib import blake2b
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mining.control import current
from mining.recent.chains import Family, Graph, follow, link, root
from mining.recent.intervals import Records

BEFORE, CO_OCCURS = "b", "c"


class Step(NamedTuple):
    """A state that co-occurs with the next `overlaps` states, and is before the rest."""

    state: int
    overlaps: int = 0


RecentPattern = tuple[Step, ...]  # the earliest state first, so that `pattern[n:]` is a suffix


class Finding(NamedTuple):
    pattern: RecentPattern
    label: int  # the class that it predicts
    log_odds: float  # of its least Bayesian score over its suffixes; -inf if it is not an MPRTP
    counts: tuple[tuple[int, int], ...]  # records (in the class, outside it) showing `pattern[n:]`


def relations(pattern: RecentPattern) -> dict[tuple[int, int], str]:
    """The relation of every pair of positions."""
    return {
        (first, second): CO_OCCURS if second - first <= pattern[first].overlaps else BEFORE
        for first, second in combinations(range(len(pattern)), 2)
    }


def matches(records: Records, patterns: Sequence[RecentPattern], gap: int) -> np.ndarray:
    """bool[pattern, record]: where each pattern is a recent temporal pattern."""
    flags = np.zeros((len(patterns), records.count), bool)
    for row, _, chains in _chains(records, patterns, gap):
        flags[row, chains[:, -1]] = True
    return flags


def occurrences(records: Records, pattern: RecentPattern, gap: int) -> np.ndarray:
    """int[record, state, (start, end)]: each record's earliest occurrence, or -1 without one."""
    ((_, graph, chains),) = _chains(records, [pattern], gap)
    earliest = chains[np.argsort(chains[:, 0], kind="stable")]
    earliest = earliest[np.diff(earliest[:, -1], prepend=-1) != 0]
    times = np.full((records.count, len(pattern), 2), -1)
    times[earliest[:, -1]] = np.stack([graph.start, graph.end], axis=-1)[earliest[:, :-1]]
    return times


def without_twins(records: Records, findings: Sequence[Finding], gap: int) -> list[int]:
    """The first of each set of findings that differ only in the order of co-occurring states.

    Such twins come from intervals with equal start and end, and match the same records.
    """
    keys: list[Hashable] = [_unordered(finding) for finding in findings]
    alike = Counter(keys)
    suspects = [row for row, key in enumerate(keys) if alike[key] > 1]
    for at, _, chains in _chains(records, [findings[row].pattern for row in suspects], gap):
        shown = chains[np.diff(chains[:, -1], append=-1) != 0, -1]
        keys[suspects[at]] = keys[suspects[at]], blake2b(shown.tobytes()).digest()
    return sorted({key: row for row, key in reversed(list(enumerate(keys)))}.values())


def _unordered(finding: Finding) -> Hashable:
    states = [step.state for step in finding.pattern]
    pairs = [pair for pair, relation in relations(finding.pattern).items() if relation == BEFORE]
    before = sorted((states[first], states[second]) for first, second in pairs)
    return finding.label, finding.counts[0], *sorted(states), *before


def _chains(
    records: Records, patterns: Sequence[RecentPattern], gap: int
) -> Iterator[tuple[int, Graph, np.ndarray]]:
    """Each pattern's number and occurrences, these in order of record. Suffixes are found once."""
    rows: dict[RecentPattern, list[int]] = defaultdict(list)
    extensions: dict[RecentPattern, set[Step]] = defaultdict(set)
    wanted = np.zeros(records.states, bool)
    for row, pattern in enumerate(patterns):
        rows[pattern].append(row)
        for position, step in enumerate(pattern):
            extensions[pattern[position + 1 :]].add(step)
            wanted[step.state] = True
    graph = link(records, gap, max(map(len, patterns), default=1), wanted)
    control = current()
    waiting: list[tuple[RecentPattern, Family, int]] = [((), root(records.count), 0)]
    while waiting:
        control.check()
        pattern, family, member = waiting.pop()
        for row in rows.get(pattern, ()):
            yield row, graph, family.chains_of(member)
        if steps := list(extensions.get(pattern, ())):
            codes = [step.overlaps * records.states + step.state for step in steps]
            children = follow(graph, family, member, codes)
            waiting += [((step, *pattern), children, child) for child, step in enumerate(steps)]
