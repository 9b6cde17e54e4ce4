"""Where patterns occur. An occurrence is a chain of intervals that leads back from "now"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mining.control import current
from mining.kernels import inlined, kernel, peek
from mining.recent.intervals import Records

__all__ = ["RecentSearchTooLarge"]

MAX_LINKS = 400_000_000
MAX_CHAINS = 50_000_000
NO_STEP = -1
_NEVER = 2**31 - 1


class RecentSearchTooLarge(Exception):
    """The search would not fit in memory."""


class Graph(NamedTuple):
    """For each interval, those that may precede it in a pattern: `earlier[first:stop]`.

    Interval number r is the "now" of record r, and is preceded by the recent intervals.
    """

    start: np.ndarray
    end: np.ndarray
    state: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    earlier: np.ndarray
    states: int


class Family(NamedTuple):
    """Patterns that extend the same one, with their occurrences."""

    bounds: np.ndarray
    chains: np.ndarray  # int32[occurrence, interval], the earliest first and "now" last

    def chains_of(self, member: int) -> np.ndarray:
        return self.chains[self.bounds[member] : self.bounds[member + 1]]


def link(records: Records, gap: int, length: int, wanted: np.ndarray) -> Graph:
    """The graph for patterns of up to `length` states, all of them among the `wanted` ones."""
    kept = wanted[records.state]
    recent = (records.last | (records.end >= records.now - gap))[kept]
    bounds = np.searchsorted(records.record[kept], np.arange(records.count + 1)) + records.count
    if records.now >= _NEVER:
        raise RecentSearchTooLarge
    # The search waits mostly on memory, so these are kept narrow.
    start, end, state = (
        np.append(np.full(records.count, _NEVER), column[kept]).astype(np.int32)
        for column in (records.start, records.end, records.state)
    )
    first, stop, steps = np.zeros((3, len(start)), np.int32)
    graph = Graph(start, end, state, first, stop, np.zeros(0, np.int32), records.states)
    control = current()
    links = _link(graph, bounds, recent, gap, length, steps, control.stop)
    if links > MAX_LINKS:
        raise RecentSearchTooLarge
    graph = graph._replace(earlier=np.empty(links, np.int32))
    _link(graph, bounds, recent, gap, length, steps, control.stop)
    control.check()
    return graph


def root(records: int) -> Family:
    """The empty pattern, which every record shows."""
    return Family(np.array([0, records]), np.arange(records, dtype=np.int32).reshape(-1, 1))


def follow(graph: Graph, family: Family, member: int, steps: Sequence[int] | np.ndarray) -> Family:
    """The occurrences of some backward extensions of one member, given by distinct step codes."""
    chains = family.chains_of(member)
    child_of = np.full(graph.states * chains.shape[1], NO_STEP)
    child_of[steps] = np.arange(len(steps))
    bounds = np.zeros(len(steps) + 1, np.int64)
    _follow(graph, chains, child_of, bounds[1:], chains[:0])
    bounds = bounds.cumsum()
    if bounds[-1] > MAX_CHAINS:
        raise RecentSearchTooLarge
    longer = np.empty((bounds[-1], chains.shape[1] + 1), np.int32)
    _follow(graph, chains, child_of, bounds[:-1].copy(), longer)
    return Family(bounds, longer)


@inlined
def step_code(graph: Graph, chains: np.ndarray, row: int, interval: int) -> int:
    """overlaps × states + state, for `interval` put before a chain; NO_STEP if it is in it."""
    code, end = np.int64(graph.state[interval]), graph.end[interval]
    for column in range(chains.shape[1] - 1):
        later = np.uint32(chains[row, column])
        if later == interval:
            return NO_STEP
        code += graph.states * (graph.start[later] <= end)
    return int(code)


@kernel
def _follow(
    graph: Graph, chains: np.ndarray, child_of: np.ndarray, places: np.ndarray, longer: np.ndarray
) -> None:
    """Write each child's chains from its place on; with no room in `longer`, only count them."""
    for row in range(len(chains)):
        head = chains[row, 0]
        for at in range(graph.first[head], graph.stop[head]):
            interval = np.uint32(graph.earlier[np.uint64(at)])
            code = step_code(graph, chains, row, interval)
            if code == NO_STEP or child_of[code] == NO_STEP:
                continue
            place = places[child_of[code]]
            places[child_of[code]] += 1
            if len(longer):
                longer[place, 0] = interval
                for column in range(chains.shape[1]):
                    longer[place, column + 1] = chains[row, column]


@kernel
def _link(
    graph: Graph,
    bounds: np.ndarray,
    recent: np.ndarray,
    gap: int,
    length: int,
    steps: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Link the intervals that lie fewer than `length` steps from now; with no room, only count."""
    start, end, fill = graph.start, graph.end, len(graph.earlier) > 0
    records, links = len(bounds) - 1, 0
    for record in range(records):
        if peek(stop, 0) or links > MAX_LINKS:
            break
        low, high = bounds[record], bounds[record + 1]
        graph.first[record] = links
        for interval in range(low, high):
            steps[interval] = 1 if recent[interval - records] else length
            if recent[interval - records]:
                if fill:
                    graph.earlier[links] = interval
                links += 1
        graph.stop[record] = links
        for step in range(1, length):
            for later in range(low, high):
                if steps[later] != step:
                    continue
                graph.first[later] = links
                for interval in range(low, high):
                    # Intervals with equal start and end precede each other.
                    if interval > later and (
                        start[interval] > start[later] or end[interval] > end[later]
                    ):
                        break
                    if interval != later and start[later] - end[interval] <= gap:
                        if steps[interval] > step:
                            steps[interval] = step + 1
                        if fill:
                            graph.earlier[links] = interval
                        links += 1
                graph.stop[later] = links
    return links
