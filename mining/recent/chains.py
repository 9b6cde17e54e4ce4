"""Where patterns occur. An occurrence is a chain of intervals that leads back from "now"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mining.kernels import (
    BLOCK_BITS,
    WORDS,
    assume,
    blocks_for,
    filled,
    inlined,
    kernel,
    load,
    prefetch,
    shifted,
    shifted_down,
    store,
)
from mining.recent._graph import Graph, RecentSearchTooLarge, bit_of

__all__ = ["RecentSearchTooLarge"]

MAX_CHAINS = 50_000_000
NO_STEP = -1
_AHEAD = 8  # chains. Each lies in another record, so its intervals are seldom in the cache
_LINE = 16  # numbers in a line of the cache


class Family(NamedTuple):
    """Patterns that extend the same one, with their occurrences."""

    bounds: np.ndarray
    chains: np.ndarray  # int32[occurrence, interval], the earliest first and "now" last

    def chains_of(self, member: int) -> np.ndarray:
        return self.chains[self.bounds[member] : self.bounds[member + 1]]


def root(records: int) -> Family:
    """The empty pattern, which every record shows."""
    return Family(np.array([0, records]), np.arange(records, dtype=np.int32).reshape(-1, 1))


def follow(graph: Graph, family: Family, member: int, steps: Sequence[int] | np.ndarray) -> Family:
    """The occurrences of some backward extensions of one member.

    They are given by distinct step codes, each of which is overlaps × `graph.states` + state.
    """
    chains = family.chains_of(member)
    child_of = np.full(graph.states * chains.shape[1], NO_STEP)
    child_of[steps] = np.arange(len(steps))
    links = np.empty((min(_most_links(graph, chains), MAX_CHAINS), 3), np.int32)
    bounds = np.zeros(len(steps) + 1, np.int64)
    if not _find_links(graph, chains, child_of, links, bounds[1:]):
        raise RecentSearchTooLarge
    bounds = bounds.cumsum()
    longer = np.empty((bounds[-1], chains.shape[1] + 1), np.int32)
    _lengthen(chains, links, bounds[:-1].copy(), longer)
    return Family(bounds, longer)


def own_places(records: int) -> np.ndarray:
    """The places with which `scan` gives each record the bit of its own number."""
    places = np.arange(blocks_for(records) * BLOCK_BITS, dtype=np.uint32)
    return places.reshape(-1, 64, WORDS).swapaxes(1, 2).ravel()


@kernel
def scan(
    graph: Graph, chains: np.ndarray, places: np.ndarray, size: int, shown: np.ndarray
) -> None:
    """Mark the records that show each extension of a pattern. `block_of` finds them in `shown`.

    A chain gives its extensions as sets of states, 64 at a time. They are gathered at its record's
    place, which is below `size`, and then turned into sets of places. `shown` must be all zeros.
    """
    length, words = chains.shape[1] - 1, graph.states // 64
    assume(length >= 0)
    room = np.uint64(blocks_in(size) * BLOCK_BITS)
    apart = np.uint64(words) * room  # from one number of overlaps to the next
    for row in range(len(chains)):
        far, near = _head(chains, row + 2 * _AHEAD), _head(chains, row + _AHEAD)
        prefetch(graph.moment, far)
        prefetch(graph.holding, far)
        prefetch(graph.state, far)
        prefetch(graph.before, graph.moment[near])
        prefetch(graph.ending, graph.moment[near])
        head, place = np.uint32(chains[row, 0]), places[np.uint32(chains[row, length])]
        for word in range(words):
            at, moment = np.uint64(word) * room + place, np.uint32(graph.moment[head])
            shown[at] |= graph.before[moment, word]
            if length == 0:
                continue
            holding, own_moment = graph.holding[head, word], moment
            for column in range(1, length):
                later, ended = np.uint32(chains[row, column]), np.uint64(0)
                reached, state = np.uint32(graph.moment[later]), graph.state[later]
                # No interval comes twice in a chain.
                same = (reached == own_moment) & (state >> 6 == word)
                holding &= ~(bit_of(state) * np.uint64(same))
                for between in range(moment, reached):
                    ended |= graph.ending[between, word]
                at, moment = at + apart, reached
                shown[at] |= holding & ended
                holding &= ~ended
            shown[at + apart] |= holding
    transpose(shown, (length + 1) * words, size)


@inlined
def _head(chains: np.ndarray, row: int) -> np.uint32:
    return np.uint32(chains[np.uint64(min(row, len(chains) - 1)), 0])


@inlined
def blocks_in(size: int) -> int:
    return -(-size // BLOCK_BITS)


@inlined
def block_of(bit: int, block: int, blocks: int) -> int:
    """Where `transpose` leaves one of the `blocks` of places that have a bit set."""
    return (bit // 64 * blocks + block) * 64 + bit % 64


@kernel
def transpose(sets: np.ndarray, words: int, size: int) -> None:
    """Turn uint64[word × place], with `size` places filled up to whole blocks, into sets of places.

    In each lane of a square of 64 rows, bit j of row i changes places with bit i of row j.
    """
    blocks = blocks_in(size)
    for word in range(words):
        for block in range(blocks):
            first = (word * blocks + block) * 64
            stop = first + min(64, -((block * BLOCK_BITS - size) // WORDS))  # the rest are empty
            _swap(sets, first, stop, 1, 0x5555555555555555)
            _swap(sets, first, stop, 2, 0x3333333333333333)
            _swap(sets, first, stop, 4, 0x0F0F0F0F0F0F0F0F)
            _swap(sets, first, stop, 8, 0x00FF00FF00FF00FF)
            _swap(sets, first, stop, 16, 0x0000FFFF0000FFFF)
            _swap(sets, first, stop, 32, 0x00000000FFFFFFFF)


@inlined
def _swap(sets: np.ndarray, first: int, stop: int, size: int, low_bits: int) -> None:
    for start in range(first, stop, 2 * size):
        for row in range(start, start + size):
            upper, lower = load(sets, row), load(sets, row + size)
            moved = (shifted_down(upper, size) ^ lower) & filled(low_bits)
            store(sets, row, upper ^ shifted(moved, size))
            store(sets, row + size, lower ^ moved)


@kernel
def _most_links(graph: Graph, chains: np.ndarray) -> int:
    most = 0
    for row in range(len(chains)):
        head = np.uint32(chains[row, 0])
        most += graph.stop[head] - graph.first[head]
    return most


@kernel
def _find_links(
    graph: Graph, chains: np.ndarray, child_of: np.ndarray, links: np.ndarray, sizes: np.ndarray
) -> bool:
    """List each (child, new interval, chain), and count them by child; False if out of room."""
    used = 0
    assume(links.shape[1] == 3)
    for row in range(len(chains)):
        far, near = _head(chains, row + 2 * _AHEAD), _head(chains, row + _AHEAD)
        for own in (graph.first, graph.stop, graph.start):
            prefetch(own, far)
        for line in (0, _LINE):
            prefetch(graph.end, far - line)
            prefetch(graph.state, far - line)
            prefetch(graph.earlier, graph.first[near] + line)
        head = np.uint32(chains[row, 0])
        head_start = graph.start[head]
        if used + graph.stop[head] - graph.first[head] > len(links):
            return False
        for at in range(np.uint32(graph.first[head]), np.uint32(graph.stop[head])):
            interval = np.uint32(graph.earlier[at])
            end, repeated = graph.end[interval], interval == head
            overlaps = np.int64(head_start <= end)
            for column in range(1, chains.shape[1] - 1):
                later = np.uint32(chains[row, column])
                overlaps += graph.start[later] <= end
                repeated |= later == interval
            child = child_of[np.uint64(overlaps * graph.states + graph.state[interval])]
            # Writing over an unwanted link costs less than a branch that cannot be predicted.
            link = links[np.uint64(used)]
            link[0], link[1], link[2] = child, interval, row
            used += (child != NO_STEP) & ~repeated
    for at in range(used):
        sizes[np.uint32(links[at, 0])] += 1
    return True


@kernel
def _lengthen(
    chains: np.ndarray, links: np.ndarray, places: np.ndarray, longer: np.ndarray
) -> None:
    """Write each child's chains from its place on."""
    assume(links.shape[1] == 3)
    for at in range(len(longer)):
        child, row = np.uint32(links[at, 0]), np.uint32(links[at, 2])
        place = np.uint64(places[child])
        places[child] += 1
        longer[place, 0], longer[place, 1] = links[at, 1], chains[row, 0]
        for column in range(1, chains.shape[1]):
            longer[place, np.uint64(column + 1)] = chains[row, np.uint64(column)]
