"""Recent temporal patterns, and the records that show them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from hashlib import blake2b
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mining.control import current
from mining.kernels import WORDS, blocks_for, empty_blocks
from mining.recent._graph import Graph, link
from mining.recent.chains import Family, follow, own_places, root, scan
from mining.recent.intervals import Records

BEFORE, CO_OCCURS = "b", "c"


class Step(NamedTuple):
    """One state of a `RecentPattern`, which is a tuple of steps with the earliest first.

    Attributes
    ----------
    state : int
        As numbered in `Records`.
    overlaps : int
        It co-occurs with this many of the next states, and is before the rest.

    Examples
    --------
    >>> FEVER, SHOCK = 0, 1
    >>> relations((Step(FEVER), Step(SHOCK))), relations((Step(FEVER, 1), Step(SHOCK)))
    ({(0, 1): 'b'}, {(0, 1): 'c'})
    """

    state: int
    overlaps: int = 0


RecentPattern = tuple[Step, ...]  # the earliest state first, so that `pattern[n:]` is a suffix


class Finding(NamedTuple):
    """A pattern that `mining.recent.search.mine` found.

    Attributes
    ----------
    pattern : RecentPattern
        A tuple of `Step`, the earliest first.
    label : int
        The class that it predicts.
    log_odds : float
        Of its lowest Bayesian score over its suffixes; -inf if it is not minimal and predictive.
    counts : tuple of (int, int)
        Entry `n` counts the records (in the class, outside it) that show `pattern[n:]`.

    Examples
    --------
    >>> finding = Finding((Step(0), Step(1)), 1, 6.2, counts=((18, 2), (25, 25), (40, 160)))
    >>> [died / (died + lived) for died, lived in finding.counts]  # pattern, suffix, everyone
    [0.9, 0.5, 0.2]
    """

    pattern: RecentPattern
    label: int
    log_odds: float
    counts: tuple[tuple[int, int], ...]


def relations(pattern: RecentPattern) -> dict[tuple[int, int], str]:
    """Give the temporal relation of every pair of states in a pattern.

    Parameters
    ----------
    pattern : RecentPattern
        A tuple of `Step`, the earliest first.

    Returns
    -------
    dict of (int, int) to str
        `BEFORE` or `CO_OCCURS`, by the pair's positions.

    Examples
    --------
    >>> relations((Step(0, overlaps=1), Step(1), Step(2)))
    {(0, 1): 'c', (0, 2): 'b', (1, 2): 'b'}
    """
    return {
        (first, second): CO_OCCURS if second - first <= pattern[first].overlaps else BEFORE
        for first, second in combinations(range(len(pattern)), 2)
    }


def matches(records: Records, patterns: Sequence[RecentPattern], gap: int) -> np.ndarray:
    """Tell in which records each pattern is a recent temporal pattern.

    Parameters
    ----------
    records : Records
        The intervals, as `mining.recent.intervals.abstract` gives them.
    patterns : sequence of RecentPattern
        Each is a tuple of `Step`, the earliest first.
    gap : int
        As in `mining.recent.rules.Rules`.

    Returns
    -------
    bool[pattern, record]

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = Track.of_slots(np.array([[0, 0, 1, 1], [1, 0, 0, 0]]))  # 0 is normal, 1 high
    >>> records = abstract([lactate], sizes=[2], count=2, now=3)
    >>> rose, fell = (Step(0), Step(1)), (Step(1), Step(0))
    >>> matches(records, [rose, fell], gap=1).tolist()
    [[True, False], [False, True]]
    """
    octets = matches_as_bits(records, patterns, gap).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=records.count, bitorder="little").view(bool)


def matches_as_bits(records: Records, patterns: Sequence[RecentPattern], gap: int) -> np.ndarray:
    """Give `matches` in an eighth of the memory. One scan serves all patterns with one suffix.

    Parameters
    ----------
    records : Records
        The intervals, as `mining.recent.intervals.abstract` gives them.
    patterns : sequence of RecentPattern
        Each is a tuple of `Step`, the earliest first.
    gap : int
        As in `mining.recent.rules.Rules`.

    Returns
    -------
    uint64[pattern, word]
        The first record is the lowest bit of the first word.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = Track.of_slots(np.array([[0, 1], [1, 0], [0, 1]]))  # 0 is normal, 1 high
    >>> records = abstract([lactate], sizes=[2], count=3, now=1)
    >>> bin(matches_as_bits(records, [(Step(0), Step(1))], gap=1).item())
    '0b101'
    """
    rows: dict[RecentPattern, list[int]] = defaultdict(list)  # by suffix
    for row, pattern in enumerate(patterns):
        rows[pattern[1:]].append(row)
    graph, blocks = _graph_for(records, patterns, gap), blocks_for(records.count)
    bits = np.empty((len(patterns), blocks, WORDS), np.uint64)
    words_of, bits_of = np.divmod(_codes(graph, [pattern[0] for pattern in patterns]), 64)
    scratch = empty_blocks(blocks * graph.states * max(map(len, patterns), default=0))
    places = own_places(records.count)
    for suffix, chains in _chains(graph, records.count, rows):
        shown = scratch[: blocks * graph.states * chains.shape[1]]
        shown.fill(0)
        scan(graph, chains, places, len(places), shown.ravel())
        own = rows[suffix]
        bits[own] = shown.reshape(-1, blocks, 64, WORDS)[words_of[own], :, bits_of[own]]
    words = bits.reshape(len(patterns), blocks * WORDS)
    return np.ascontiguousarray(words[:, : -(-records.count // 64)])


def occurrences(records: Records, pattern: RecentPattern, gap: int) -> np.ndarray:
    """Find each record's earliest occurrence of a pattern.

    Parameters
    ----------
    records : Records
        The intervals, as `mining.recent.intervals.abstract` gives them.
    pattern : RecentPattern
        A tuple of `Step`, the earliest first.
    gap : int
        As in `mining.recent.rules.Rules`.

    Returns
    -------
    int[record, state, 2]
        The (start, end) of each state's interval, or -1 in a record without the pattern.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = Track.of_slots(np.array([[0, 0, 1, 1], [1, 0, 0, 0]]))  # 0 is normal, 1 high
    >>> records = abstract([lactate], sizes=[2], count=2, now=3)
    >>> occurrences(records, (Step(0), Step(1)), gap=1).tolist()
    [[[0, 1], [2, 3]], [[-1, -1], [-1, -1]]]
    """
    graph = _graph_for(records, [pattern], gap)
    ((_, chains),) = _chains(graph, records.count, {pattern})
    earliest = chains[np.argsort(chains[:, 0], kind="stable")]
    earliest = earliest[np.diff(earliest[:, -1], prepend=-1) != 0]
    times = np.full((records.count, len(pattern), 2), -1)
    times[earliest[:, -1]] = np.stack([graph.start, graph.end], axis=-1)[earliest[:, :-1]]
    return times


def distinct_findings(records: Records, findings: Sequence[Finding], gap: int) -> list[int]:
    """Keep the first of each set of findings that differ only in the order of co-occurring states.

    Such duplicates come from intervals with equal start and end, and match the same records.

    Parameters
    ----------
    records : Records
        The intervals, as `mining.recent.intervals.abstract` gives them.
    findings : sequence of Finding
        In order of preference.
    gap : int
        As in `mining.recent.rules.Rules`.

    Returns
    -------
    list of int
        The rows of `findings` to keep, ascending.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> fever = shock = Track.of_slots(np.zeros((1, 3)))  # both last throughout
    >>> records = abstract([fever, shock], sizes=[1, 1], count=1, now=2)
    >>> both_orders = (Step(0, 1), Step(1)), (Step(1, 1), Step(0))
    >>> distinct_findings(records, [Finding(one, 1, 5.0, ((1, 0),)) for one in both_orders], gap=1)
    [0]
    """
    keys: list[Hashable] = [_unordered(finding) for finding in findings]
    alike = Counter(keys)
    suspects = [row for row, key in enumerate(keys) if alike[key] > 1]
    shown = matches_as_bits(records, [findings[row].pattern for row in suspects], gap)
    for row, bits in zip(suspects, shown, strict=True):
        keys[row] = keys[row], blake2b(bits.tobytes()).digest()
    return sorted({key: row for row, key in reversed(list(enumerate(keys)))}.values())


def _unordered(finding: Finding) -> Hashable:
    states = [step.state for step in finding.pattern]
    pairs = [pair for pair, relation in relations(finding.pattern).items() if relation == BEFORE]
    before = sorted((states[first], states[second]) for first, second in pairs)
    return finding.label, finding.counts[0], *sorted(states), *before


def _graph_for(records: Records, patterns: Sequence[RecentPattern], gap: int) -> Graph:
    wanted = np.zeros(records.states, bool)
    wanted[[step.state for pattern in patterns for step in pattern]] = True
    return link(records, gap, max(map(len, patterns), default=1), wanted)


def _codes(graph: Graph, steps: Sequence[Step]) -> np.ndarray:
    states = graph.names.searchsorted([step.state for step in steps])
    return np.array([step.overlaps for step in steps], int) * graph.states + states


def _chains(
    graph: Graph, records: int, patterns: Collection[RecentPattern]
) -> Iterator[tuple[RecentPattern, np.ndarray]]:
    """Each pattern with its occurrences, these in order of record. Suffixes are found once."""
    extensions: dict[RecentPattern, set[Step]] = defaultdict(set)
    for pattern in patterns:
        for position, step in enumerate(pattern):
            extensions[pattern[position + 1 :]].add(step)
    control = current()
    waiting: list[tuple[RecentPattern, Family, int]] = [((), root(records), 0)]
    while waiting:
        control.check()
        pattern, family, member = waiting.pop()
        if pattern in patterns:
            yield pattern, family.chains_of(member)
        if steps := list(extensions.get(pattern, ())):
            children = follow(graph, family, member, _codes(graph, steps))
            waiting += [((step, *pattern), children, child) for child, step in enumerate(steps)]
