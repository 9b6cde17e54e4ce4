"""Finding one's way in a large base: searching, sorting and a short list."""

from collections.abc import Collection, Sequence

import numpy as np

from icu_patterns.study.patterns.sequences import SequencePatterns
from mining.crisp.matching import count_by_group, patients_of

ABNORMAL_FIRST = "Abnormal states first"
MOST_PATIENTS = "Most patients"
HEAVIEST = "Highest fuzzy support"
LONGEST = "Longest"
HIGHEST_RATIO = "Highest risk ratio"
LOWEST_RATIO = "Lowest risk ratio"
HIGHEST_RATE = "Highest outcome rate"
SMALLEST_P = "Smallest corrected p"
SHORT_LIST = 8


def orders_for(findings: SequencePatterns) -> tuple[str, ...]:
    orders: tuple[str, ...] = (ABNORMAL_FIRST, MOST_PATIENTS, LONGEST)
    if findings.context.outcomes is not None:
        orders += (HIGHEST_RATIO, LOWEST_RATIO, HIGHEST_RATE)
        orders += () if findings.context.in_sample else (SMALLEST_P,)
    return orders


def search_terms(findings: SequencePatterns) -> dict[str, tuple[int, ...]]:
    """The items behind each variable, and each state, that occurs in the base."""
    terms: dict[str, tuple[int, ...]] = {}
    for item in np.flatnonzero(np.bincount(findings.base.items)).tolist():
        state = findings.states[item]
        for term in dict.fromkeys((state.label, state.text)):
            terms[term] = (*terms.get(term, ()), item)
    return terms


def containing(findings: SequencePatterns, wanted: Sequence[Collection[int]]) -> np.ndarray:
    """Which patterns hold at least one item of each of the wanted sets."""
    kept = np.ones(len(findings.base), bool)
    for items in wanted:
        flags = np.array([item in items for item in range(len(findings.states))])
        kept &= _events_with(findings, flags) > 0
    return kept


def ordered(findings: SequencePatterns, by: str = ABNORMAL_FIRST) -> np.ndarray:
    """All patterns; ties go to the one with more patients. Undefined figures come last."""
    base = findings.base
    keys: dict[str, np.ndarray] = {LONGEST: -base.lengths, MOST_PATIENTS: -findings.patients}
    keys[HEAVIEST] = -base.weights
    if by == ABNORMAL_FIRST:
        keys[by] = -_abnormal_share(findings)
    elif by not in keys and (risks := findings.risks):
        with np.errstate(invalid="ignore"):
            keys[HIGHEST_RATE] = -risks.events_with / risks.patients_with
        keys |= {HIGHEST_RATIO: -risks.ratio, LOWEST_RATIO: risks.ratio, SMALLEST_P: risks.p}
    return np.lexsort((-base.weights, keys[by]))


def short_list(findings: SequencePatterns, most: int = SHORT_LIST) -> tuple[list[int], float]:
    """A few unlike patterns that together cover most patients, and the share that they cover.

    Each is the one that adds most patients, among those that share at most half of their states
    with any before it. Patterns of normal states alone are taken only if there are no others.
    """
    base, database = findings.base, findings.database
    open_ = _abnormal_share(findings) > 0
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
        open_ &= 2 * _events_with(findings, own) <= base.lengths
    return chosen, float(1 - uncovered.mean())


def _events_with(findings: SequencePatterns, flags: np.ndarray) -> np.ndarray:
    return findings.base.sum_over_events(flags[findings.base.items])


def _abnormal_share(findings: SequencePatterns) -> np.ndarray:
    abnormal = np.array([state.level != 0 for state in findings.states], bool)
    return _events_with(findings, abnormal) / findings.base.lengths
