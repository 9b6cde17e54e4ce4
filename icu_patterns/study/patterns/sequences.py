"""Crisp and fuzzy patterns: sequences of events in slots."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evaluation.outcomes import Risks, risks
from icu_patterns.study.groups import Groups
from icu_patterns.study.states import StateWords, with_range
from icu_patterns.study.units import gap_name, slot_name
from mining.crisp.matching import count_by_group, first_occurrence, patients_of
from mining.events import EventDatabase
from mining.patterns import PatternBase

from .pattern_set import HEAVIEST, Matches, PatternSet, SortKeys, StepTimeline
from .spelling import event_records, spelt_out
from .wording import Wording

SMALLEST_P = "Smallest corrected p"
HIGHEST_RATIO, LOWEST_RATIO = "Highest risk ratio", "Lowest risk ratio"
_RISK_COLUMNS = {
    **{f"{n}_{who}": f"{n}_{who}" for who in ("with", "without") for n in ("events", "patients")},
    "risk_ratio": "ratio",
    "risk_ratio_low": "low",
    "risk_ratio_high": "high",
    "adjusted_p": "adjusted_p",
}


@dataclass(frozen=True, eq=False)
class SequencePatterns(PatternSet):
    base: PatternBase
    database: EventDatabase
    or_worse: EventDatabase  # the same items, also in the bands further from normal
    # Only for a fuzzy base, whose weights are summed per cents: the items from half a degree.
    half_degree: EventDatabase | None = None

    @property
    def fuzzy(self) -> bool:
        return self.half_degree is not None

    @property
    def lengths(self) -> np.ndarray:
        return self.base.lengths

    @property
    def items(self) -> np.ndarray:
        return self.base.items

    def patients_among(self, rows: np.ndarray | None = None) -> np.ndarray:
        if rows is None and not self.fuzzy:
            return self.base.weights
        rows = np.ones(self.database.patients, bool) if rows is None else rows
        return count_by_group(self.database, self.base, rows[None])[:, 0]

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
        found = {own: patients_of(own, self.base.take(indices)) for own in set(self._nested)}
        return Groups(*(found[own] for own in self._nested))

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
        if (counts := self.outcome_counts) is None:
            return None
        found = risks(*counts.shown.T, *counts.without.T)
        if not self.context.in_sample:
            return found
        nothing = np.full(len(self), np.nan)
        return replace(found, low=nothing, high=nothing, p=nothing, adjusted_p=nothing)

    def rates(self) -> np.ndarray:
        assert self.risks is not None
        with np.errstate(invalid="ignore"):
            return self.risks.events_with / self.risks.patients_with

    def sort_keys(self) -> SortKeys:
        keys = super().sort_keys()
        if self.fuzzy:
            keys[HEAVIEST] = self.tie_breaks
        if found := self.risks:
            keys |= {HIGHEST_RATIO: lambda: -found.ratio, LOWEST_RATIO: lambda: found.ratio}
            keys |= {} if self.context.in_sample else {SMALLEST_P: lambda: found.p}
        return keys

    def tie_breaks(self) -> np.ndarray:
        return -self.base.weights

    def sentence(self, index: int, name: StateWords = with_range) -> str:
        wording = Wording(self.context.table, self.states, name)
        return wording.sentence(self.base[index], self.base.kind, self.base.maxspan)

    def spelt_out(self, indices: np.ndarray) -> list[str]:
        return spelt_out(self.base.take(indices), self.states, self.context.table.grid)

    def timeline(self, index: int) -> StepTimeline:
        events = self.base[index]
        positions = sorted({position for position, _ in events})
        placed = [(positions.index(position), self.states[item]) for position, item in events]
        return StepTimeline(list(map(self._heading, positions)), placed)

    def _heading(self, position: int) -> list[str]:
        kind, table = self.base.kind, self.context.table
        if kind == "order":
            return ["then" if position else "first"]
        if kind == "timed":
            gap = gap_name(table.grid, position).replace(" days", " d").replace(" day", " d")
            return [f"+{gap}" if position else "start"]
        phases = (
            phase.name
            for phase in table.phases
            if position in table.grid.slots_between(phase.start_hours, phase.end_hours)
        )
        return [*phases, slot_name(table.grid, position)]

    def columns(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        everyone, patients = self.database.patients, self.patients[indices]
        columns = {"patients": patients, "support": patients / everyone}
        if self.fuzzy:
            columns["fuzzy_support"] = self.base.weights[indices] / (100 * everyone)
        for name, field in _RISK_COLUMNS.items() if self.risks else ():
            columns[name] = getattr(self.risks, field)[indices]
        return columns | self.adjusted_columns(indices)

    def columns_by_slice(self, indices: np.ndarray) -> Callable[[slice], dict[str, np.ndarray]]:
        """There can be millions, so only what the set remembers is worked out at once."""
        self.columns(indices[:0])
        self.adjusted_columns(indices)
        return lambda own: self.columns(indices[own])

    def parts(self, indices: np.ndarray) -> dict[str, list[Any]]:
        parts: dict[str, list[Any]] = {}
        if not self.fuzzy and (counts := self.outcome_counts):
            worse = counts.or_worse[indices] - counts.shown[indices]
            parts["events_worse"], parts["patients_worse"] = worse.T.tolist()
        return parts | {"events": event_records(self.base.take(indices), self.states)}

    def matches(self, index: int) -> Matches:
        base, pattern, own = self.base, self.base[index], self.groups(np.array([index]))
        slots = first_occurrence(self._nested[0], pattern, base.kind, base.maxspan)
        return Matches(
            self.context,
            tuple(self.states[item] for _, item in pattern),
            np.stack([slots, slots], axis=-1),
            Groups(own.shown[0], own.or_worse[0], own.assessable[0]),
            bool(self.risks and self.risks.clear[index]),
        )
