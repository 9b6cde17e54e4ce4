"""A fuzzy pattern, frozen with its ramps and its part of the hierarchy."""

import math
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.meaning import (
    FrozenContext,
    PatternMeaning,
    bare,
    meaning_of,
    no_such_state,
)
from icu_patterns.study.settings.section import Section
from icu_patterns.study.states import State
from mining.bands import Bands
from mining.fuzzy.concepts import grade
from mining.fuzzy.database import FuzzyDatabase
from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.partition import Partition, Scale, triangles
from mining.patterns import PatternBase

from .analysis.results import FuzzyItems, FuzzyPatterns
from .settings import Fraction


class FrozenRamps(Section):
    """A `Partition`, with None where that is infinite."""

    bands: Bands
    fuzziness: Fraction
    spread: float | None = Field(None, gt=0)
    low: float | None = None
    high: float | None = None
    whole: bool = False

    @classmethod
    def of(cls, own: Partition) -> Self:
        spread, low, high = (x if math.isfinite(x) else None for x in (own.spread, *own.scale.ends))
        ends = {"low": low, "high": high, "whole": own.scale.whole}
        return cls(bands=bare(own.bands), fuzziness=own.fuzziness, spread=spread, **ends)

    @property
    def partition(self) -> Partition:
        bands = self.bands
        if bands.method == "triangles" and bands.cuts:  # whose bands have names of their own
            bands = replace(triangles(1, len(bands)).bands, cuts=bands.cuts)
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        scale = Scale((low, high), self.whole)
        return Partition(bands, self.fuzziness, self.spread or math.inf, scale)


class FrozenConcept(Section):
    name: str
    parent: str | None = None
    ramps: FrozenRamps | None = None  # of a numeric variable or a sum


class FuzzyEvent(Section):
    step: int = Field(ge=0)
    state: int  # into `states`


class FuzzyMeaning(PatternMeaning):
    form: Literal["fuzzy"] = "fuzzy"
    concepts: tuple[FrozenConcept, ...]
    epsilon: Fraction
    states: tuple[State, ...]
    events: tuple[FuzzyEvent, ...] = Field(min_length=1)

    @property
    def hierarchy(self) -> Hierarchy:
        parents = {own.name: own.parent for own in self.concepts}
        sums = (own.name for own in self.concepts if own.ramps and own.name in parents.values())
        return Hierarchy(parents, frozenset(sums))

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        names, parents = {own.name for own in self.concepts}, {own.parent for own in self.concepts}
        used = {own.variable for own in self.states} | parents - {None}
        if used - names or names - parents != {own.variable for own in self.context.cuts}:
            raise ValueError("the pattern and its hierarchy name different concepts")
        if {event.state for event in self.events} != set(range(len(self.states))):
            raise ValueError("the pattern's events and states do not agree")
        if {name for own in self.states for name in own.sources} - (names - parents):
            raise ValueError("the pattern rests on a variable that it has no cuts for")
        _ = self.hierarchy  # which refuses a cycle
        return self

    def within(self, study: StudyData, context: Context) -> FuzzyPatterns:
        table, ramps = context.table, {own.name: own.ramps for own in self.concepts}
        bands = dict(zip(table.names, context.bands, strict=True))
        partitions = {
            name: own.partition if own else Partition(bands[name], 0)
            for name, own in ramps.items()
            if own or name in bands
        }
        values = dict(zip(table.names, table.values, strict=True))
        concepts = grade(self.hierarchy, values, lambda name, _: partitions[name])
        states = self.states
        for own in states:
            if own.name not in concepts[own.variable].labels:
                raise no_such_state(own.label, own.name)
        labels = tuple((s.variable, concepts[s.variable].labels.index(s.name)) for s in states)
        grades = np.array([concepts[name].grades[label] for name, label in labels])
        database = FuzzyDatabase.from_grades(grades, range(len(labels)), self.epsilon)
        steps = sorted({event.step for event in self.events})
        pattern = tuple((steps.index(e.step), e.state) for e in self.events)
        base = PatternBase.of([tuple(sorted(pattern))], "order")
        context = replace(context, bands=tuple(partitions[name].bands for name in table.names))
        items = FuzzyItems(
            context, self.hierarchy, concepts, labels, states, database, self.epsilon
        )
        return items.patterns(replace(base, weights=database.weigh(base)))


@meaning_of.register
def _meaning(patterns: FuzzyPatterns, index: int) -> FuzzyMeaning:
    pattern = patterns.base[index]
    items = sorted({item for _, item in pattern})
    states = tuple(patterns.states[item] for item in items)
    hierarchy, used = patterns.source.hierarchy, {own.variable for own in states}
    concepts = []
    for name in sorted(own for own in hierarchy.parents if used & set(hierarchy.path(own))):
        own = patterns.source.concepts[name].partition
        ramps = FrozenRamps.of(own) if own and not own.bands.categories else None
        parent = None if name in used else hierarchy.parents[name]
        concepts.append(FrozenConcept(name=name, parent=parent, ramps=ramps))
    return FuzzyMeaning(
        context=FrozenContext.of(patterns.context, (own.name for own in concepts)),
        concepts=tuple(concepts),
        epsilon=patterns.source.epsilon,
        states=states,
        events=tuple(FuzzyEvent(step=at, state=items.index(item)) for at, item in pattern),
    )
