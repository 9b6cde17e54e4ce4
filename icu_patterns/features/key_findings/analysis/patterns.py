"""Short patterns: one or two "or worse" states with a timing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evaluation.families import packed, sizes, unpacked
from evaluation.outcomes import SIGNIFICANT, risks
from icu_patterns.study.context import Context
from icu_patterns.study.groups import Groups
from icu_patterns.study.patterns.pattern_set import Matches, PatternSet, StepTimeline
from icu_patterns.study.patterns.spoken import spoken
from icu_patterns.study.states import State, StateWords, state_of, with_range
from mining.bands import UNMEASURED, Bands

from .timings import Timing, TimingName

Threshold = tuple[int, int]  # a variable of the slot table, and a band with those beyond it


class ShortPattern(NamedTuple):
    timing: TimingName
    first: int  # a state's number
    second: int  # the same again, unless it is a pair


@dataclass(frozen=True, eq=False)
class StateBits:
    """Where each state holds, and where it could have: uint64[state, slot, word] over the rows."""

    thresholds: tuple[Threshold, ...]
    shown: np.ndarray
    measured: np.ndarray

    @classmethod
    def of(cls, context: Context, thresholds: Sequence[Threshold]) -> "StateBits":
        table, banded = context.table, dict[int, np.ndarray]()
        bits = np.zeros((2, len(thresholds), table.grid.slots, -(-len(table) // 64)), np.uint64)
        for at, (variable, band) in enumerate(thresholds):
            bands = context.bands[variable]
            if variable not in banded:
                banded = {variable: np.ascontiguousarray(bands.apply(table.values[variable]).T)}
            own, span = banded[variable], bands.or_worse(band)
            # In a file of sequences, an absent item is not an unmeasured one.
            known = (own != UNMEASURED) | table.grid.preslotted
            bits[:, at] = packed(np.array([(own >= span.start) & (own < span.stop), known]))
        return cls(tuple(thresholds), *bits)

    def states(self, context: Context) -> tuple[State, ...]:
        variables = context.table.variables
        return tuple(
            state_of(variables[number], context.bands[number], band, or_worse=True)
            for number, band in self.thresholds
        )


def abnormal_thresholds(context: Context) -> list[Threshold]:
    return [
        (number, band)
        for number, bands in enumerate(context.bands)
        for band in range(bands.states)
        if bands.level(band)
    ]


def _in_force(bands: Bands, slots: range) -> Bands:
    """Without the cuts of phases that some slots do not reach."""
    cuts = bands.cuts_by_slot(slots.stop)[slots.start :]
    if (cuts == cuts[0]).all():
        return replace(bands, cuts=tuple(cuts[0].tolist()), stretches=())
    reached = (
        s for s in bands.stretches if s.first_slot < slots.stop and s.stop_slot > slots.start
    )
    return replace(bands, stretches=tuple(reached))


@dataclass(frozen=True, eq=False)
class ShortPatterns(PatternSet):
    """Only those whose outcome counts are among a pattern's patients, if there is an outcome."""

    bits: StateBits
    patterns: Sequence[ShortPattern]
    searched: int  # the candidates that they are among

    @classmethod
    def one(
        cls, context: Context, timing: TimingName, thresholds: Sequence[Threshold]
    ) -> "ShortPatterns":
        bits, pattern = (
            StateBits.of(context, thresholds),
            ShortPattern(timing, 0, len(thresholds) - 1),
        )
        return ShortPatterns(context, bits.states(context), bits, [pattern], searched=1)

    def timing(self, index: int) -> Timing:
        return Timing(self.patterns[index].timing, self.context.table.grid)

    def events(self, index: int) -> tuple[int, ...]:
        _, *items = self.patterns[index]
        return tuple(items[: len(self.timing(index).stretches)])

    def variables(self, index: int) -> list[str]:
        return list(dict.fromkeys(self.states[item].variable for item in self.events(index)))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(self.events(index)) for index in range(len(self.patterns))], int)

    @cached_property
    def items(self) -> np.ndarray:
        return np.array([item for index in range(len(self)) for item in self.events(index)], int)

    @cached_property
    def counted(self) -> np.ndarray:
        outcomes = self.context.outcomes
        return outcomes.counted if outcomes else np.ones(len(self.context.table), bool)

    def _sets(self, source: np.ndarray, indices: Sequence[int]) -> np.ndarray:
        sets = np.empty((len(indices), source.shape[-1]), np.uint64)
        for row, index in enumerate(indices):
            _, first, second = self.patterns[index]
            sets[row] = self.timing(index).holds(source[first], source[second])
        return sets

    def groups(self, indices: np.ndarray) -> Groups:
        shown, assessable = (
            unpacked(self._sets(source, indices.tolist()), len(self.counted))
            for source in (self.bits.shown, self.bits.measured)
        )
        return Groups(shown, shown, assessable)

    def patients_among(self, rows: np.ndarray | None = None) -> np.ndarray:
        among = self.counted if rows is None else self.counted & rows
        return sizes(self._sets(self.bits.shown, range(len(self))) & packed(among))

    def rates(self) -> np.ndarray:
        assert self.context.outcomes is not None
        with np.errstate(invalid="ignore"):
            return self.patients_among(self.context.outcomes.had_event) / self.patients

    def sentence(self, index: int, name: StateWords = with_range) -> str:
        (_, *items), timing = self.patterns[index], self.timing(index)
        slots = range(timing.stretches[0].start, timing.stretches[-1].stop)
        first, second = (
            name(spoken(self.context.table.variables[number], bands, band), True)
            for number, band in (self.bits.thresholds[item] for item in items)
            for bands in [_in_force(self.context.bands[number], slots)]
        )
        return timing.sentence(first, second)

    def timeline(self, index: int) -> StepTimeline:
        headings = self.timing(index).headings()
        events = [
            (min(at, len(headings) - 1), self.states[item])
            for at, item in enumerate(self.events(index))
        ]
        return StepTimeline([[heading] for heading in headings], events)

    def columns(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        patients, outcomes = self.patients[indices], self.context.outcomes
        columns = {"patients": patients, "support": patients / max(self.counted.sum(), 1)}
        if outcomes is None:
            return columns
        counts = self._counts(indices)
        crude = risks(**counts)
        hidden = np.nan if self.context.in_sample else 0
        columns |= counts | {"risk_ratio": crude.ratio}
        columns |= {"risk_ratio_low": crude.low + hidden, "risk_ratio_high": crude.high + hidden}
        return columns | self.adjusted_columns(indices)

    def _counts(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        outcomes = self.context.outcomes
        assert outcomes is not None
        groups = self.groups(indices)
        return {
            f"{name}_{side}": (who & among).sum(axis=1)
            for side, who in (("with", groups.shown), ("without", groups.without))
            for name, among in (("events", outcomes.had_event), ("patients", outcomes.counted))
        }

    def parts(self, indices: np.ndarray) -> dict[str, list[Any]]:
        timings = [self.patterns[index].timing for index in indices.tolist()]
        return {"variables": list(map(self.variables, indices.tolist())), "timing": timings}

    def matches(self, index: int) -> Matches:
        own, (_, first, second) = self.groups(np.array([index])), self.patterns[index]
        flags = unpacked(self.bits.shown[[first, second]], len(self.counted))
        return Matches(
            self.context,
            tuple(self.states[item] for item in self.events(index)),
            self.timing(index).slots_in(*flags),
            Groups(own.shown[0], own.or_worse[0], own.assessable[0]),
            self.is_beyond_chance(index),
        )

    def is_beyond_chance(self, index: int) -> bool:
        if self.context.outcomes is None or self.context.in_sample:
            return False
        return bool(risks(**self._counts(np.array([index]))).p[0] * self.searched < SIGNIFICANT)


@dataclass(frozen=True, eq=False)
class KeyFindings(ShortPatterns):
    """In the order in which they were picked."""

    families: tuple[ShortPatterns, ...]  # of each; the most alike first, and without itself
    unpaired: int  # states that were too rare to be tried in pairs, as there were so many

    def is_beyond_chance(self, index: int) -> bool:
        return True

    def family(self, index: int) -> tuple[PatternSet, np.ndarray]:
        return self.families[index], np.arange(len(self.families[index].patterns))
