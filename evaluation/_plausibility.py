"""For each pattern, the weight of all those that share an event with it."""

import numpy as np

from mining.control import current, on_all_threads
from mining.kernels import (
    BLOCK_BITS,
    WORDS,
    blocks_for,
    count,
    empty_blocks,
    fetch_add,
    kernel,
    load,
    pack,
    peek,
    shifted,
    total,
    zero,
)
from mining.patterns import PatternBase

_TILE = 4  # blocks taken together: few enough to stay in the fastest cache
_MAX_BLOCKS = 2**21  # held at once; many slots make for many distinct events


def overlapping_weight(base: PatternBase, events: np.ndarray) -> np.ndarray:
    """`events` numbers the base's events from 0, equal events alike.

    One bitset over patterns per event gives the overlapping patterns. Sorted by weight, a block's
    weights are its lowest plus a small excess, so a few popcounts add them up exactly.
    """
    order, distinct = np.argsort(base.weights, kind="stable"), int(events.max()) + 1
    size = BLOCK_BITS * max(_MAX_BLOCKS // distinct, 1)
    sums = np.zeros(len(base), np.int64)
    for start in range(0, len(base), size):
        stage = f", part {start // size + 1} of {-(-len(base) // size)}" * (size < len(base))
        sums += _weight_among(order[start : start + size], base, events, distinct, stage)
    return sums


def _weight_among(
    order: np.ndarray, base: PatternBase, events: np.ndarray, distinct: int, part: str
) -> np.ndarray:
    """The overlapping weight of only the patterns in `order`, which ascend by weight."""
    control, blocks = current(), blocks_for(len(order))
    weights = np.full(blocks * BLOCK_BITS, base.weights[order[-1]], np.int64)
    weights[: len(order)] = base.weights[order]
    lowest = weights[::BLOCK_BITS].copy()
    excess = weights - np.repeat(lowest, BLOCK_BITS)
    digits = np.frexp(excess[BLOCK_BITS - 1 :: BLOCK_BITS])[1]
    planes = pack(excess >> np.arange(digits.max())[:, None] & 1 > 0)
    bitsets = empty_blocks(blocks, distinct)
    _mark(bitsets, order, base.offsets, events)
    control.begin(f"Scoring the patterns{part}", -(-blocks // _TILE))

    def work(_: int) -> np.ndarray:
        sums = np.zeros(len(base), np.int64)
        signals = control.stop, control.done
        _add_up(bitsets, (lowest, digits, planes), base.offsets, events, signals, sums)
        return sums

    return np.sum(on_all_threads(control, work), axis=0)


@kernel
def _mark(bitsets: np.ndarray, order: np.ndarray, offsets: np.ndarray, events: np.ndarray) -> None:
    for place in range(len(order)):
        bit = np.uint64(1) << np.uint64(place % 64)
        for event in range(offsets[order[place]], offsets[order[place] + 1]):
            bitsets[place // BLOCK_BITS, events[event], place // 64 % WORDS] |= bit


@kernel
def _add_up(
    bitsets: np.ndarray,
    weights: tuple[np.ndarray, np.ndarray, np.ndarray],
    offsets: np.ndarray,
    events: np.ndarray,
    signals: tuple[np.ndarray, np.ndarray],
    sums: np.ndarray,
) -> None:
    lowest, digits, planes = weights
    blocks, distinct, _ = bitsets.shape
    while not peek(signals[0], 0):
        tile = fetch_add(signals[1], 0, 1) * _TILE
        if tile >= blocks:
            return
        for pattern in range(len(sums)):
            weight, excess = 0, zero()
            for block in range(tile, min(tile + _TILE, blocks)):
                sharing = zero()
                for event in range(offsets[pattern], offsets[pattern + 1]):
                    sharing = sharing | load(bitsets, block * distinct + events[event])
                weight += lowest[block] * total(count(sharing))
                for digit in range(digits[block]):
                    ones = count(sharing & load(planes, digit * blocks + block))
                    excess = excess + shifted(ones, digit)
            sums[pattern] += weight + total(excess)
