"""A crisp pattern, mined or built, frozen with its cuts."""

from typing import Literal

from pydantic import Field

from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.meaning import (
    FrozenContext,
    PatternMeaning,
    meaning_of,
    no_such_state,
)
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings.section import Section
from mining.events import MAX_SLOTS
from mining.patterns import Kind

from .analysis.builder import build, choices


class CrispEvent(Section):
    position: int = Field(ge=0, lt=MAX_SLOTS)
    variable: str
    state: str  # as shown, such as "low or worse"


class CrispMeaning(PatternMeaning):
    form: Literal["crisp"] = "crisp"
    kind: Kind
    maxspan: int | None = Field(None, ge=0, le=MAX_SLOTS)  # in the frozen slots
    events: tuple[CrispEvent, ...] = Field(min_length=1)

    def within(self, study: StudyData, context: Context) -> SequencePatterns:
        named = {(own.variable, own.name): choice for choice, own in choices(context).items()}
        labels, events = {own.variable: own.label for own in self.context.cuts}, []
        for event in self.events:
            if (choice := named.get((event.variable, event.state))) is None:
                raise no_such_state(labels.get(event.variable, event.variable), event.state)
            events.append((event.position, choice))
        return build(context, events, self.kind, self.maxspan)


@meaning_of.register
def _meaning(patterns: SequencePatterns, index: int) -> CrispMeaning:
    base = patterns.base
    states = [(position, patterns.states[item]) for position, item in base[index]]
    events = sorted((position, own.variable, own.name) for position, own in states)
    return CrispMeaning(
        context=FrozenContext.of(patterns.context, (own.variable for _, own in states)),
        kind=base.kind,
        # Other kinds say when each event is, and one step has no span.
        maxspan=base.maxspan if base.kind == "order" and events[-1][0] else None,
        events=tuple(CrispEvent(position=at, variable=v, state=name) for at, v, name in events),
    )
