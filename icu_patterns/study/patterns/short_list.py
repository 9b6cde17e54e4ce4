"""A few unlike patterns that stand for a large base."""

import numpy as np

from mining.crisp.matching import count_by_group, patients_of

from .sequences import SequencePatterns

SHORT_LIST = 8


def short_list(patterns: SequencePatterns, most: int = SHORT_LIST) -> tuple[list[int], float]:
    """A few unlike patterns that together cover most patients, and the share that they cover.

    Each is the one that adds most patients, among those that share at most half of their states
    with any before it. Patterns of normal states alone are taken only if there are no others.
    """
    base, database = patterns.base, patterns.database
    open_ = patterns.abnormal_share > 0
    open_ |= not open_.any()
    uncovered, chosen = np.ones(database.patients, bool), list[int]()
    while len(chosen) < most and open_.any():
        candidates = np.flatnonzero(open_)
        gains = count_by_group(database, base.take(candidates), uncovered[None])[:, 0]
        if not gains.max():
            break
        best = int(candidates[gains.argmax()])
        chosen.append(best)
        uncovered &= ~patients_of(database, base.take(np.array([best])))[0]
        own = np.isin(np.arange(database.items), [item for _, item in base[best]])
        open_ &= 2 * patterns.events_in(own) <= base.lengths
    return chosen, float(1 - uncovered.mean())
