"""Which patients show given patterns, frequent or not, and where in their stays."""

import numpy as np

from mining.control import current, on_all_threads
from mining.events import EventDatabase
from mining.kernels import (
    count,
    empty_blocks,
    fetch_add,
    inlined,
    kernel,
    load,
    pack,
    peek,
    store,
    total,
    unpack,
    zero,
)
from mining.patterns import Kind, Pattern, PatternBase, slots_reached

_BATCH = 256
_NO_GROUPS = np.zeros((0, 1), bool)


def patients_of(database: EventDatabase, base: PatternBase) -> np.ndarray:
    """Tell which patients show each pattern.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    base : PatternBase
        Any patterns over the database's items, frequent or not.

    Returns
    -------
    bool[pattern, patient]

    Examples
    --------
    >>> fever = np.array([[1, 1, 0], [1, 0, 1], [0, 0, 1]], bool)  # patient, slot
    >>> database = EventDatabase.from_flags([fever], patients=3, slots=3)
    >>> twice = ((0, 0), (1, 0))
    >>> patients_of(database, PatternBase.of([twice], "timed"))  # in adjacent slots
    array([[ True, False, False]])
    >>> patients_of(database, PatternBase.of([twice], "order"))  # at any distance
    array([[ True,  True, False]])
    """
    return unpack(_match(database, base, _NO_GROUPS, keep=True)[0], database.patients)


def count_by_group(database: EventDatabase, base: PatternBase, groups: np.ndarray) -> np.ndarray:
    """Count the patients of each group who show each pattern.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    base : PatternBase
        Any patterns over the database's items.
    groups : bool[group, patient]
        The groups may overlap.

    Returns
    -------
    int32[pattern, group]

    Examples
    --------
    >>> fever = np.array([[1, 1, 0], [1, 0, 1], [0, 0, 1]], bool)  # patient, slot
    >>> database = EventDatabase.from_flags([fever], patients=3, slots=3)
    >>> died = np.array([True, True, False])
    >>> base = PatternBase.of([((0, 0), (1, 0))], "order")  # fever, then fever again
    >>> count_by_group(database, base, np.array([died, ~died])).tolist()
    [[2, 0]]
    """
    return _match(database, base, groups, keep=False)[1]


def matched_by_any(database: EventDatabase, base: PatternBase) -> np.ndarray:
    """Tell which patients show at least one of the patterns.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    base : PatternBase
        Any patterns over the database's items.

    Returns
    -------
    bool[patient]

    Examples
    --------
    >>> fever = np.array([[1, 1, 0], [1, 0, 1], [0, 0, 1]], bool)  # patient, slot
    >>> database = EventDatabase.from_flags([fever], patients=3, slots=3)
    >>> base = PatternBase.of([((0, 0),), ((1, 0),)], "anchored")  # in slot 0; in slot 1
    >>> matched_by_any(database, base)
    array([ True,  True, False])
    """
    return unpack(_match(database, base, _NO_GROUPS, keep=False)[2], database.patients)


def first_occurrence(
    database: EventDatabase, pattern: Pattern, kind: Kind, maxspan: int | None = None
) -> np.ndarray:
    """Find where each patient first shows a pattern.

    Parameters
    ----------
    database : EventDatabase
        The cohort, as `mining.events.encode` gives it.
    pattern : Pattern
        A tuple of (position, item) events, ascending.
    kind : {"timed", "order", "anchored"}
        How the positions are read; see `Rules` in `mining.crisp.search`.
    maxspan : int, optional
        The most slots from an occurrence's first event to its last.

    Returns
    -------
    int[patient, event]
        The slot of each event, or -1 for a patient without the pattern.

    Examples
    --------
    >>> fever = np.array([[1, 1, 0], [1, 0, 1], [0, 0, 1]], bool)  # patient, slot
    >>> database = EventDatabase.from_flags([fever], patients=3, slots=3)
    >>> first_occurrence(database, ((0, 0), (1, 0)), "order").tolist()
    [[0, 1], [0, 2], [-1, -1]]
    """
    _check(database, PatternBase.of([pattern], kind), _NO_GROUPS)
    positions = np.array([position for position, _ in pattern])
    steps, step_of_event = np.unique(positions, return_inverse=True)
    slots, patients = database.slots, np.arange(database.patients)
    # For each step, the first slot from each slot on that holds all its events; `slots` if none.
    following = np.full((len(steps), database.patients, slots + 2), slots)
    for number, step in enumerate(steps):
        holds = np.all([database.flags(item) for at, item in pattern if at == step], axis=0)
        own = np.where(holds, np.arange(slots), slots)
        following[number, :, :slots] = np.minimum.accumulate(own[:, ::-1], axis=1)[:, ::-1]
    found = np.full((database.patients, len(steps)), -1)
    for start in reversed(range(1 if kind == "anchored" else slots)):
        placed = np.empty_like(found)
        for number, step in enumerate(steps):
            earliest = placed[:, number - 1] + 1 if kind == "order" and number else start + step
            placed[:, number] = following[number, patients, np.minimum(earliest, slots)]
        fits = placed[:, -1] < slots
        if kind != "order":
            fits &= (placed == start + steps).all(axis=1)
        if kind != "anchored" and maxspan is not None:
            fits &= placed[:, -1] - placed[:, 0] <= maxspan
        found[fits] = placed[fits]
    return found[:, step_of_event]


def _check(database: EventDatabase, base: PatternBase, groups: np.ndarray) -> None:
    """The kernel checks no bounds."""
    if len(base.items) and not 0 <= base.items.min() <= base.items.max() < database.items:
        raise ValueError(f"items must be from 0 to {database.items - 1}, as in the database")
    steps = np.diff(base.positions, prepend=0)
    firsts = base.offsets[:-1]
    if (base.lengths < 1).any():
        raise ValueError("a pattern must have at least one event")
    steps[firsts] = base.positions[firsts]
    if (steps < 0).any():
        raise ValueError("a pattern's positions must ascend from 0 or more")
    if base.kind == "order" and ((steps > 1).any() or steps[firsts].any()):
        raise ValueError("the steps of an order pattern must be numbered 0, 1, 2 and so on")
    if len(groups) and groups.shape[1] != database.patients:
        raise ValueError(f"groups must cover {database.patients} patients, got {groups.shape[1]}")


def _match(
    database: EventDatabase, base: PatternBase, groups: np.ndarray, keep: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    _check(database, base, groups)
    control = current()
    _, blocks, slots, _ = database.bits.shape
    reach = slots_reached(base.kind, base.maxspan, slots)
    shape = base.kind == "order", base.kind == "anchored", reach
    matches = empty_blocks(len(base) if keep else 0, blocks)
    counts = np.zeros((len(base), len(groups)), np.int32)
    patterns, packed = (base.offsets, base.positions, base.items), pack(groups)
    control.begin("Matching patients", -(-len(base) // _BATCH))

    def work(_: int) -> np.ndarray:
        anyone = empty_blocks(blocks)
        results, signals = (matches, counts, anyone), (control.stop, control.done)
        _match_all(database.bits, patterns, shape, packed, results, signals, empty_blocks(slots))
        return anyone

    return matches, counts, np.bitwise_or.reduce(on_all_threads(control, work))


@inlined
def _holding(
    bits: np.ndarray, block: int, items: np.ndarray, first: int, end: int, slot: int
) -> np.ndarray:
    """The patients of a block who have all of `items[first:end]` in a slot."""
    _, blocks, slots, _ = bits.shape
    holding = load(bits, (items[first] * blocks + block) * slots + slot)
    for event in range(first + 1, end):
        holding = holding & load(bits, (items[event] * blocks + block) * slots + slot)
    return holding


@kernel
def _match_all(
    bits: np.ndarray,
    patterns: tuple[np.ndarray, np.ndarray, np.ndarray],
    shape: tuple[bool, bool, int],
    groups: np.ndarray,
    results: tuple[np.ndarray, np.ndarray, np.ndarray],
    signals: tuple[np.ndarray, np.ndarray],
    ended: np.ndarray,
) -> None:
    offsets, positions, items = patterns
    ordered, anchored, reach = shape
    matches, counts, anyone = results
    _, blocks, slots, _ = bits.shape
    while not peek(signals[0], 0):
        batch = fetch_add(signals[1], 0, 1) * _BATCH
        if batch >= len(counts):
            return
        for pattern in range(batch, min(batch + _BATCH, len(counts))):
            begin, end = offsets[pattern], offsets[pattern + 1]
            last = positions[end - 1]
            # One try per stretch of `reach` slots for order patterns, per start for timed ones.
            tries = slots - reach + 1 if ordered else 1 if anchored else slots - last
            for block in range(blocks if last < reach else 0):
                matched = zero()
                for start in range(tries):
                    first, so_far = begin, zero()
                    while first < end:
                        step, after = positions[first], first + 1
                        while after < end and positions[after] == step:
                            after += 1
                        if ordered:
                            # `ended[slack]`: who has the steps so far, skipping up to that many.
                            so_far = zero()
                            for slack in range(reach - last):
                                here = _holding(
                                    bits, block, items, first, after, start + step + slack
                                )
                                so_far = so_far | (here & load(ended, slack) if step else here)
                                store(ended, slack, so_far)
                        else:
                            here = _holding(bits, block, items, first, after, start + step)
                            so_far = here if first == begin else so_far & here
                        first = after
                    matched = matched | so_far
                store(anyone, block, load(anyone, block) | matched)
                if len(matches):
                    store(matches, pattern * blocks + block, matched)
                for group in range(len(groups)):
                    members = matched & load(groups, group * blocks + block)
                    counts[pattern, group] += total(count(members))
