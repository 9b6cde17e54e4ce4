"""Which intervals may precede each other in a pattern: as lists, and as sets of states."""

from typing import NamedTuple

import numpy as np

from mining.control import current
from mining.kernels import inlined, kernel, peek
from mining.recent.intervals import Records

MAX_BYTES = 1_600_000_000
MAX_PAIRS = 400_000_000  # of intervals; a search for longer patterns extends each in turn
_NEVER = 2**31 - 1


class RecentSearchTooLarge(Exception):
    """The search would not fit in memory."""


class Graph(NamedTuple):
    """For each interval, those that may precede it in a pattern: `earlier[first:stop]`.

    Intervals of one record that start together have one `moment`. They share one list, in which
    each finds itself too. Interval number r is the "now" of record r, and is preceded by the
    recent intervals. Only the wanted states are numbered, and a set of them is a row of bits.
    """

    start: np.ndarray
    end: np.ndarray
    state: np.ndarray
    moment: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    earlier: np.ndarray
    before: np.ndarray  # per moment, the states in its list that have ended by then
    ending: np.ndarray  # per moment, the states that end from then until the next
    holding: np.ndarray  # per interval, the states of the others in its list that have not ended
    names: np.ndarray  # each state's number in `Records`
    states: int  # the bits in a set


def link(records: Records, gap: int, length: int, wanted: np.ndarray) -> Graph:
    """The graph for patterns of up to `length` states, all of them among the `wanted` ones."""
    kept, nows = np.flatnonzero(wanted[records.state]), np.arange(records.count)
    record, start, end = records.record[kept], records.start[kept], records.end[kept]
    recent = records.last[kept] | (end >= records.now - gap)
    bounds = np.searchsorted(record, np.arange(records.count + 1)) + records.count
    new = (np.diff(record, prepend=-1) | np.diff(start, prepend=0)) != 0
    moment = np.concatenate([nows, records.count - 1 + new.cumsum()], dtype=np.int32)
    # The search waits mostly on memory, so these are kept narrow.
    start, end, state = (
        np.concatenate([np.full(records.count, _NEVER), column], dtype=np.int32)
        for column in (start, end, (wanted.cumsum() - 1)[records.state[kept]])
    )
    words, moments = max(1, -(-int(wanted.sum()) // 64)), records.count + int(new.sum())
    rows = moments, moments * (length > 2), len(start) * (length > 1)
    room = (MAX_BYTES - 8 * words * sum(rows)) // 4
    if records.now >= _NEVER or room < 0:
        raise RecentSearchTooLarge
    first, stop, steps = np.zeros((3, len(start)), np.int32)
    before, ending, holding = (np.zeros((size, words), np.uint64) for size in rows)
    lists, sets = (first, stop, np.zeros(0, np.int32)), (before, ending, holding)
    graph = Graph(start, end, state, moment, *lists, *sets, np.flatnonzero(wanted), 64 * words)
    control = current()
    links = _link(graph, bounds, recent, (gap, length, room), steps, control.stop)
    if links > room:
        raise RecentSearchTooLarge
    graph = graph._replace(earlier=np.empty(links, np.int32))
    _link(graph, bounds, recent, (gap, length, room), steps, control.stop)
    control.check()
    if length > 2 and (stop - first).sum(dtype=np.int64) > MAX_PAIRS:
        raise RecentSearchTooLarge
    return graph


@kernel
def _link(
    graph: Graph,
    bounds: np.ndarray,
    recent: np.ndarray,
    limits: tuple[int, int, int],
    steps: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Link the intervals that lie fewer than `length` steps from now; with no room, only count."""
    (gap, length, room), fill = limits, len(graph.earlier) > 0
    records, links = len(bounds) - 1, 0
    for record in range(records):
        if peek(stop, 0) or links > room:
            break
        low, high = bounds[record], bounds[record + 1]
        graph.first[record] = links
        for interval in range(low, high):
            steps[interval] = 1 if recent[interval - records] else length
            if recent[interval - records]:
                if fill:
                    graph.earlier[links] = interval
                    _add(graph.before, record, graph.state[interval])
                links += 1
        graph.stop[record] = links
        after = high
        while after > low:  # from the latest moment back, so that its steps are known by then
            together, step = after, length
            while together > low and graph.moment[together - 1] == graph.moment[after - 1]:
                together -= 1
                step = min(step, steps[together])
            if step < length:
                first, earliest = links, graph.start[together] - gap
                for interval in range(low, after):
                    near = graph.end[np.uint64(interval)] >= earliest
                    own = steps[np.uint64(interval)]
                    steps[np.uint64(interval)] = min(own, step + 1 if near else length)
                    # A moment's last interval is near, so it writes over any that was not.
                    if fill:
                        graph.earlier[np.uint64(links)] = interval
                    links += near
                if fill:
                    _share(graph, first, links, together, after)
            after = together
        if fill and length > 2:
            _mark_endings(graph, low, high)
    return links


@inlined
def _share(graph: Graph, first: int, stop: int, together: int, after: int) -> None:
    """Give a moment's list, which ends with its own intervals, to each of them."""
    holding, own = graph.holding, stop - (after - together)
    moment, begins = np.uint32(graph.moment[together]), graph.start[together]
    for at in range(np.uint32(first), np.uint32(own)):
        earlier = np.uint32(graph.earlier[at])
        part, bit = np.uint32(graph.state[earlier] >> 6), bit_of(graph.state[earlier])
        ended = bit * np.uint64(graph.end[earlier] < begins)  # a branch could not be predicted
        graph.before[moment, part] |= ended
        holding[np.uint32(together), part] |= bit ^ ended
    reached = together
    for interval in range(together, after):
        # Intervals with equal start and end precede each other.
        while reached < after and graph.end[reached] == graph.end[interval]:
            _add(holding, interval, graph.state[reached])
            reached += 1
        graph.first[interval], graph.stop[interval] = first, own + reached - together
        for word in range(holding.shape[1] if interval + 1 < after else 0):
            holding[interval + 1, word] = holding[interval, word]
        holding[interval, graph.state[interval] >> 6] ^= bit_of(graph.state[interval])


@inlined
def _mark_endings(graph: Graph, low: int, high: int) -> None:
    for interval in range(low, high):
        last, beyond = interval, high  # the last interval to start before this one has ended
        while beyond - last > 1:
            middle = (last + beyond) >> 1
            begun = graph.start[middle] <= graph.end[interval]
            last, beyond = middle if begun else last, beyond if begun else middle
        _add(graph.ending, graph.moment[last], graph.state[interval])


@inlined
def _add(sets: np.ndarray, row: int, state: int) -> None:
    sets[row, state >> 6] |= bit_of(state)


@inlined
def bit_of(state: int) -> np.uint64:
    return np.uint64(1) << np.uint64(state & 63)
