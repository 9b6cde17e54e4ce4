"""Which outcome patterns beat each of their parts, and which of those stand for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evaluation.families import fold, packed, sizes
from mining.recent.patterns import RecentPattern, Step, matches_as_bits
from mining.recent.score import bayesian_score

from .search import OutcomePatterns


@dataclass(frozen=True, eq=False)
class PatternFamilies:
    """Only confirmed patterns have a family."""

    beats_parts: np.ndarray  # bool per pattern
    leader: np.ndarray  # per pattern: the one that stands for its family, or -1

    @property
    def leads(self) -> np.ndarray:
        return self.leader == np.arange(len(self.leader))

    def similar(self, index: int) -> np.ndarray:
        return np.flatnonzero((self.leader == index) & ~self.leads)


def families(found: OutcomePatterns, confirmed: np.ndarray) -> PatternFamilies:
    """The strongest pattern that beats its parts leads. A family goes with one outcome."""
    beats, leader = np.zeros(len(found), bool), np.full(len(found), -1)
    labels = np.array([finding.label for finding in found.findings], int)
    for label in np.unique(labels[confirmed]).tolist():
        own = np.flatnonzero(confirmed & (labels == label))
        patterns = [found.findings[index].pattern for index in own]
        sets = found.shown(own.tolist()) & packed(found.outcomes.counted)
        beats[own] = _beat_their_parts(found, patterns, sets, label)
        places = fold(sets, _may_lead(found, patterns, beats[own], label))
        leader[own] = np.where(places < 0, -1, own[places])
    return PatternFamilies(beats, leader)


def _may_lead(
    found: OutcomePatterns, patterns: Sequence[RecentPattern], beats: np.ndarray, label: int
) -> np.ndarray:
    """Once for each set of states, and never with a normal state if the pattern is harmful.

    "Sodium normal, joined by SaO2 normal" goes with death, but only through what it leaves unsaid:
    that somebody drew a blood gas, or that a value was abnormal before.
    """
    may_lead, seen = np.zeros(len(patterns), bool), set()
    for at in np.flatnonzero(beats).tolist():
        states = frozenset(step.state for step in patterns[at])
        plain = label != found.outcomes.bad or all(found.states[own].level for own in states)
        may_lead[at] = plain and states not in seen
        seen.add(states)
    return may_lead


def parts_of(pattern: RecentPattern) -> list[RecentPattern]:
    """What is left when any of its states are dropped. The others keep their relations."""
    return [
        tuple(
            Step(pattern[at].state, sum(at < later <= at + pattern[at].overlaps for later in kept))
            for at in kept
        )
        for length in range(1, len(pattern))
        for kept in combinations(range(len(pattern)), length)
    ]


def _beat_their_parts(
    found: OutcomePatterns, patterns: Sequence[RecentPattern], sets: np.ndarray, label: int
) -> np.ndarray:
    """By the search's own score, against those who have a part but not the whole.

    A part is tried both as recent and at any time. "Coma, joined by a normal glucose" beats coma
    at any time, but only because it says that the coma lasted.
    """
    own_parts = list(map(parts_of, patterns))
    distinct = list(dict.fromkeys(part for own in own_parts for part in own))
    place, inside = {part: at for at, part in enumerate(distinct)}, found.outcomes.codes == label
    gaps = found.rules.gap, max(found.rules.gap, found.clock.now + 1)
    rivals = np.stack([matches_as_bits(found.records, distinct, gap) for gap in gaps], axis=1)
    rivals &= packed(found.outcomes.counted)
    sides, beats = packed(np.array([inside, ~inside])), []
    for whole, own in zip(sets, own_parts, strict=True):
        others = rivals[[place[part] for part in own]].reshape(-1, len(whole)) & ~whole
        counts, rests = sizes(whole & sides).tolist(), sizes(others[:, None] & sides).tolist()
        beats.append(all(bayesian_score(*counts, *rest) >= found.rules.delta for rest in rests))
    return np.array(beats, bool)
