"""Patterns built by hand, frequent or not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from icu_patterns.study.context import Context
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings.section import Section
from icu_patterns.study.states import State, state_of
from mining.crisp.matching import patients_of
from mining.events import EventDatabase
from mining.patterns import Kind, PatternBase

Choice = tuple[int, int, bool]  # variable, band, and whether worse bands count too


class PickedState(Section):
    """A state as the user chose it, which another discretization may number and name otherwise."""

    variable: str
    level: int | str  # a category goes by its name
    or_worse: bool
    text: str

    @classmethod
    def of(cls, state: State) -> Self:
        level = state.level if state.graded else state.name
        return cls(variable=state.variable, level=level, or_worse=state.or_worse, text=state.text)

    @property
    def identity(self) -> tuple[str, int | str, bool]:
        return self.variable, self.level, self.or_worse


def choices(context: Context) -> dict[Choice, State]:
    """Every state of every variable, and "… or worse" where there is a worse band."""
    found = {}
    for number, (variable, bands) in enumerate(
        zip(context.table.variables, context.bands, strict=True)
    ):
        for band in range(bands.states):
            found[number, band, False] = state_of(variable, bands, band)
            if len(bands.or_worse(band)) > 1:
                found[number, band, True] = state_of(variable, bands, band, or_worse=True)
    return found


def build(
    context: Context, events: Sequence[tuple[int, Choice]], kind: Kind, maxspan: int | None = None
) -> SequencePatterns:
    """A set of one pattern, given as (position, choice).

    Only the order of the positions matters for `order`, and only their differences for `timed`.
    """
    table, states = context.table, choices(context)
    used = sorted({choice for _, choice in events})
    exact, wider = [], []
    for variable, band, or_worse in used:
        bands = context.bands[variable]
        banded = bands.apply(table.values[variable])
        wider.append(np.isin(banded, bands.or_worse(band)))
        exact.append(wider[-1] if or_worse else banded == band)
    databases = [
        EventDatabase.from_flags(own, len(table), table.grid.slots) for own in (exact, wider)
    ]

    steps = sorted({position for position, _ in events})
    first = steps[0] if kind == "timed" else 0
    place = {step: n if kind == "order" else step - first for n, step in enumerate(steps)}
    pattern = tuple(sorted({(place[position], used.index(choice)) for position, choice in events}))
    base = PatternBase.of([pattern], kind, maxspan)
    base = replace(base, weights=patients_of(databases[0], base).sum(axis=1, dtype=np.int32))
    return SequencePatterns(context, tuple(states[choice] for choice in used), base, *databases)
