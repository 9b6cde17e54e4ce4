"""A base of patterns with all that it takes to read it: its states, patients and outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evaluation.outcomes import SIGNIFICANT, Risks, risks
from icu_patterns.study.banding import bands_of, held_out
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.groups import Groups
from icu_patterns.study.outcomes import Outcomes, outcomes_of
from icu_patterns.study.settings import Banding, Scope
from icu_patterns.study.slotting import SlotTable, slot_table
from icu_patterns.study.states import State
from mining.bands import Bands
from mining.crisp.matching import count_by_group, first_occurrence, patients_of
from mining.events import EventDatabase
from mining.patterns import PatternBase


@dataclass(frozen=True, eq=False)
class Context:
    """The patients that patterns are read against."""

    table: SlotTable
    bands: tuple[Bands, ...]
    outcomes: Outcomes | None
    in_sample: bool  # the cuts were learnt from these very outcomes, so nothing may be tested
    held_out: bool = False  # `outcomes` counts only those that the cuts were not learnt from


@step
def context_of(study: StudyData, scope: Scope, banding: Banding) -> Context:
    outcomes, bands = outcomes_of(study, scope), bands_of(study, scope, banding)
    halved = banding.needs_outcome and banding.hold_out
    if outcomes and halved:
        half = held_out(study, scope)
        outcomes = replace(
            outcomes,
            recorded=np.where(half, outcomes.recorded, -1),
            codes=np.where(half, outcomes.codes, -1),
        )
    in_sample = banding.needs_outcome and not halved
    return Context(slot_table(study, scope), bands, outcomes, in_sample, halved)


def _tested(context: Context, counts: Groups) -> Risks:
    """`counts` are int[pattern, (events, patients)]."""
    found = risks(*counts.shown.T, *counts.without.T)
    if not context.in_sample:
        return found
    nothing = np.full(len(found.p), np.nan)
    return replace(found, low=nothing, high=nothing, p=nothing, adjusted_p=nothing)


@dataclass(frozen=True, eq=False)
class Matches:
    """One pattern's patients. Rows are those of `context.table`."""

    context: Context
    states: tuple[State, ...]  # of each event
    slots: np.ndarray  # int[patient, event, (first slot, last slot)]; -1 without the pattern
    groups: Groups
    beyond_chance: bool  # its link to the outcome stands out, given all that were searched


@dataclass(frozen=True, eq=False)
class SequencePatterns:
    context: Context
    base: PatternBase
    states: tuple[State, ...]  # of each item
    database: EventDatabase
    or_worse: EventDatabase  # the same items, also in the bands further from normal
    # Only for a fuzzy base, whose weights are summed per cents: the items from half a degree.
    half_degree: EventDatabase | None = None

    @property
    def fuzzy(self) -> bool:
        return self.half_degree is not None

    @cached_property
    def patients(self) -> np.ndarray:
        """How many patients show each pattern."""
        if not self.fuzzy:
            return self.base.weights
        everyone = np.ones((1, self.database.patients), bool)
        return count_by_group(self.database, self.base, everyone)[:, 0]

    @cached_property
    def measured(self) -> EventDatabase:
        """Where each item could have occurred."""
        table = self.context.table
        known = {n: ~np.isnan(v) for n, v in zip(table.names, table.values, strict=True)}
        if table.grid.preslotted:  # an absent item is not an unmeasured one
            known = dict.fromkeys(known, np.ones((len(table), table.grid.slots), bool))
        flags = [np.any([known[name] for name in s.sources], axis=0) for s in self.states]
        return EventDatabase.from_flags(flags, len(table), table.grid.slots)

    @property
    def _nested(self) -> tuple[EventDatabase, ...]:
        return self.half_degree or self.database, self.or_worse, self.measured

    def groups(self, indices: np.ndarray) -> Groups:
        """bool[pattern, patient], for some patterns."""
        return Groups(*(patients_of(own, self.base.take(indices)) for own in self._nested))

    def counts(self, among: np.ndarray) -> Groups:
        """int[pattern, set], within each of some sets given as bool[set, patient]."""
        found = {own: count_by_group(own, self.base, among) for own in set(self._nested)}
        return Groups(*(found[own] for own in self._nested))

    @cached_property
    def outcome_counts(self) -> Groups | None:
        """int[pattern, (events, patients)]."""
        if (outcomes := self.context.outcomes) is None:
            return None
        return self.counts(np.array([outcomes.had_event, outcomes.counted]))

    @cached_property
    def risks(self) -> Risks | None:
        return _tested(self.context, self.outcome_counts) if self.outcome_counts else None

    def matches(self, index: int) -> Matches:
        base, pattern, own = self.base, self.base[index], self.groups(np.array([index]))
        slots = first_occurrence(self._nested[0], pattern, base.kind, base.maxspan)
        return Matches(
            self.context,
            tuple(self.states[item] for _, item in pattern),
            np.stack([slots, slots], axis=-1),
            Groups(own.shown[0], own.or_worse[0], own.assessable[0]),
            bool(self.risks and self.risks.adjusted_p[index] < SIGNIFICANT),
        )
