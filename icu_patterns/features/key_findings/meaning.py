"""A key finding, or one of its family, frozen with its cuts."""

from typing import Literal, Self

from pydantic import model_validator

from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.meaning import (
    FrozenContext,
    PatternMeaning,
    meaning_of,
    no_such_state,
)
from icu_patterns.study.settings.section import Section

from .analysis.patterns import ShortPatterns, abnormal_thresholds
from .analysis.timings import PAIRED, Timing, TimingName


class NamedBand(Section):
    variable: str
    band: str  # such as "low", which stands for low or worse


class ShortMeaning(PatternMeaning):
    form: Literal["short"] = "short"
    timing: TimingName  # in the frozen window and slots
    states: tuple[NamedBand, ...]

    @model_validator(mode="after")
    def _has_its_states(self) -> Self:
        if len(self.states) != 1 + (self.timing in PAIRED):
            raise ValueError("the pattern's timing and states do not agree")
        return self

    def within(self, study: StudyData, context: Context) -> ShortPatterns:
        if not Timing(self.timing, context.table.grid).is_possible:
            raise InputError("The window has too few slots for this pattern.")
        named = {
            (context.table.names[number], context.bands[number].name(band)): (number, band)
            for number, band in abnormal_thresholds(context)
        }
        labels = {own.variable: own.label for own in self.context.cuts}
        for own in self.states:
            if (own.variable, own.band) not in named:
                raise no_such_state(labels.get(own.variable, own.variable), own.band)
        thresholds = [named[own.variable, own.band] for own in self.states]
        return ShortPatterns.one(context, self.timing, thresholds)


@meaning_of.register
def _meaning(patterns: ShortPatterns, index: int) -> ShortMeaning:
    context, items = patterns.context, dict.fromkeys(patterns.events(index))
    return ShortMeaning(
        context=FrozenContext.of(context, patterns.variables(index)),
        timing=patterns.patterns[index].timing,
        states=tuple(
            NamedBand(variable=context.table.names[number], band=context.bands[number].name(band))
            for number, band in (patterns.bits.thresholds[item] for item in items)
        ),
    )
