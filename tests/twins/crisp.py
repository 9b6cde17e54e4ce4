"""Crisp patterns from their definitions. A patient is a set of (slot, item)."""

from collections import Counter
from itertools import combinations, product


def normalised(events, kind):
    """The pattern that some events of a stay form."""
    slots = sorted({slot for slot, _ in events})
    position = {
        "timed": lambda slot: slot - slots[0],
        "order": slots.index,
        "anchored": lambda slot: slot,
    }[kind]
    return tuple(sorted((position(slot), item) for slot, item in events))


def occurrences(events, kind, maxspan=None):
    """Every non-empty subset of the events that is short enough, with its pattern."""
    for size in range(1, len(events) + 1):
        for subset in combinations(sorted(events), size):
            if kind == "anchored" or maxspan is None or subset[-1][0] - subset[0][0] <= maxspan:
                yield normalised(subset, kind), subset


def shown(events, kind, maxspan=None):
    return {pattern for pattern, _ in occurrences(events, kind, maxspan)}


def frequent(patients, min_count, kind, maxspan=None, max_length=None):
    each = [shown(events, kind, maxspan) for events in patients]
    counts = {pattern: sum(pattern in own for own in each) for pattern in set().union(*each)}
    return {p: n for p, n in counts.items() if n >= min_count and len(p) <= (max_length or len(p))}


def maximal(patterns, kind):
    contained = {part for p in patterns for part in shown(p, kind) if part != p}
    return {pattern: n for pattern, n in patterns.items() if pattern not in contained}


def _versions(pattern, milder):
    """The pattern with each event as it is or milder. `milder` lists each item's milder items."""
    choices = [[(at, one) for one in (item, *milder[item])] for at, item in pattern]
    return {tuple(sorted(events)) for events in product(*choices)}


def frequent_or_worse(patients, min_count, kind, milder, maxspan=None, max_length=None):
    """Patients hold exact bands, and show every milder version of what they show."""
    each = [
        {version for p in shown(events, kind, maxspan) for version in _versions(p, milder)}
        for events in patients
    ]
    counts = Counter(pattern for own in each for pattern in own)
    return {p: n for p, n in counts.items() if n >= min_count and len(p) <= (max_length or len(p))}


def maximal_or_worse(patterns, kind, milder):
    contained = {
        version
        for p in patterns
        for part in shown(p, kind)
        for version in _versions(part, milder)
        if version != p
    }
    return {pattern: n for pattern, n in patterns.items() if pattern not in contained}
