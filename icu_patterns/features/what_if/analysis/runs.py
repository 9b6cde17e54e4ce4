"""Two runs side by side: what became of each one's patterns in the other."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from evaluation.evidence import Evidence
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.patterns.crisp import evidence_of, mined
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings import Settings
from icu_patterns.study.states import State
from mining.crisp.matching import count_by_group
from mining.patterns import PatternBase, support_count


class Fate(IntEnum):
    """What a maximal pattern of one run is in another."""

    MAXIMAL = 0
    ABSORBED = 1  # frequent, but part of a longer frequent pattern
    RARE = 2
    IMPOSSIBLE = 3  # the other run lacks one of its states, or does not allow its timing or length


@dataclass(frozen=True, eq=False)
class Run:
    settings: Settings  # with a support that is a number
    support: float
    patterns: SequencePatterns
    evidence: Evidence


@dataclass(frozen=True, eq=False)
class Fates:
    """One entry per pattern of `run`."""

    run: Run
    fate: np.ndarray
    share_there: np.ndarray  # of the other run's patients; NaN where impossible

    @cached_property
    def share(self) -> np.ndarray:
        return self.run.patterns.patients / self.run.patterns.database.patients

    def count(self, *fates: Fate) -> int:
        return int(np.isin(self.fate, fates).sum())

    def most_changed(self, *fates: Fate) -> np.ndarray:
        """The patterns with these fates, those whose support moved most first."""
        order = np.lexsort((-self.share, -np.abs(self.share - np.nan_to_num(self.share_there))))
        return order[np.isin(self.fate, fates)[order]]


CHANGED = (Fate.RARE, Fate.ABSORBED, Fate.IMPOSSIBLE)


@dataclass(frozen=True, eq=False)
class Difference:
    pinned: Fates
    now: Fates

    @property
    def kept(self) -> int:
        return self.now.count(Fate.MAXIMAL)

    @property
    def lost(self) -> int:
        return self.pinned.count(*CHANGED)

    @property
    def gained(self) -> int:
        return self.now.count(*CHANGED)


def run_of(study: StudyData, settings: Settings) -> Run:
    study = study.defining(settings.scope.definitions)
    result = mined(study, settings)
    settings = settings.changed("search", support=result.support)
    evidence = evidence_of(study, settings.scope, settings.banding, settings.search)
    return Run(settings, result.support, result.patterns, evidence)


@step
def difference(study: StudyData, pinned: Settings, now: Settings) -> Difference:
    before, after = run_of(study, pinned), run_of(study, now)
    return Difference(fates_in(before, after), fates_in(after, before))


def fates_in(run: Run, other: Run) -> Fates:
    """Patterns match by meaning: the same variables and band names, the same hours apart."""
    there = other.patterns
    possible, translated = _translated(run.patterns, other)
    everyone = np.ones((1, there.database.patients), bool)
    patients = count_by_group(there.database, translated, everyone)[:, 0]
    frequent = patients >= support_count(other.support, there.database.patients)
    maximal = set(_identities(there.base))
    kept = np.array([identity in maximal for identity in _identities(translated)], bool)
    fate, share = np.full(len(possible), Fate.IMPOSSIBLE), np.full(len(possible), np.nan)
    fate[possible] = np.select([kept, frequent], [Fate.MAXIMAL, Fate.ABSORBED], Fate.RARE)
    share[possible] = patients / there.database.patients
    return Fates(run, fate, share)


def _translated(patterns: SequencePatterns, other: Run) -> tuple[np.ndarray, PatternBase]:
    """Which patterns the other run could have found, and those in its items and slots."""
    base, there = patterns.base, other.patterns
    known = {_meaning(state): item for item, state in enumerate(there.states)}
    items = np.array([known.get(_meaning(s), -1) for s in patterns.states], np.int32)[base.items]
    grid = there.context.table.grid
    stretch = (
        1 if base.kind == "order" else patterns.context.table.grid.slot_hours / grid.slot_hours
    )
    exact = base.positions * stretch
    positions = np.rint(exact).astype(np.int32)
    last = grid.slots - 1 if there.base.maxspan is None else min(grid.slots - 1, there.base.maxspan)
    fits = (items >= 0) & (np.abs(exact - positions) < 1e-6) & (positions <= last)
    if base.kind != there.base.kind:  # only states that coincide mean the same in timed and order
        fits &= (positions == 0) & ("anchored" not in (base.kind, there.base.kind))
    possible = base.sum_over_events(~fits) == 0
    possible &= base.lengths <= (other.settings.search.max_length or np.inf)
    moved = replace(there.base, offsets=base.offsets, weights=base.weights)
    return possible, replace(moved, positions=positions, items=items).take(np.flatnonzero(possible))


def _meaning(state: State) -> tuple[str, int | str]:
    """By level, so that one method's "normal" is another's "typical"."""
    return state.variable, state.level if state.graded else state.name


def _identities(base: PatternBase) -> list[bytes]:
    """Equal for equal patterns, in whatever order a step lists its items."""
    codes = base.positions.astype(np.int64) << 32 | base.items
    owner = np.repeat(np.arange(len(base)), base.lengths)
    packed = codes[np.lexsort((codes, owner))].tobytes()
    return [packed[start:end] for start, end in pairwise((base.offsets * codes.itemsize).tolist())]
