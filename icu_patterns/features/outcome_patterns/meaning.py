"""An outcome pattern, frozen with its cuts and with what counted as recent."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.meaning import (
    FrozenContext,
    PatternMeaning,
    meaning_of,
    no_such_state,
)
from icu_patterns.study.settings.section import Section
from mining.recent.patterns import Finding, Step, matches
from mining.recent.rules import MAX_STATES, Rules
from mining.recent.search import Scores

from .analysis.confirmed import ConfirmedPatterns
from .analysis.contrast import Contrast
from .analysis.search import OutcomePatterns
from .analysis.spec import usable_outcomes
from .analysis.stays import Abstraction, stays_of


class RecentStep(Section):
    variable: str
    state: str
    overlaps: int = Field(0, ge=0, lt=MAX_STATES)  # it co-occurs with this many of the next states


class TrendScale(Section):
    variable: str
    deviation: float = Field(gt=0)


@dataclass(frozen=True, eq=False)
class ChosenOutcomePattern(ConfirmedPatterns):
    """No search lies behind it, so it has no status."""

    def caveat(self, index: int) -> str:
        return ""


class RecentMeaning(PatternMeaning):
    form: Literal["recent"] = "recent"
    steps: tuple[RecentStep, ...] = Field(min_length=1, max_length=MAX_STATES)
    gap_hours: float = Field(ge=0, le=1e6)
    raw_readings: bool = False
    trends: tuple[TrendScale, ...] = ()
    goes_with: str  # a value of the outcome

    def within(self, study: StudyData, context: Context) -> ConfirmedPatterns:
        table, scales = context.table, {own.variable: own.deviation for own in self.trends}
        outcomes = context.outcomes or usable_outcomes(
            study, table.scope
        )  # which then says why not
        stays = stays_of(table, self.raw_readings)
        deviations = {at: scales[name] for at, name in enumerate(table.names) if name in scales}
        abstraction = Abstraction(context.bands, deviations, abnormal_only=False)
        states, records = abstraction.states(table.variables), abstraction.records(stays)
        numbers = {(own.variable, own.name): number for number, own in enumerate(states)}
        labels = {own.name: own.label for own in table.variables}
        for step in self.steps:
            if (step.variable, step.state) not in numbers:
                raise no_such_state(labels.get(step.variable, step.variable), step.state)
        pattern = tuple(Step(numbers[s.variable, s.state], s.overlaps) for s in self.steps)
        rules, classes = Rules(gap=stays.clock.ticks(self.gap_hours)), outcomes.classes
        label = classes.index(self.goes_with) if self.goes_with in classes else outcomes.bad
        shown = matches(records, [pattern[n:] for n in range(len(pattern))], rules.gap)
        inside = outcomes.codes == label
        counts = tuple(
            (int((own & inside).sum()), int((own & ~inside).sum()))
            for own in (*(shown & outcomes.counted), outcomes.counted)
        )
        found = OutcomePatterns(
            context=context,
            outcomes=outcomes,
            clock=stays.clock,
            rules=rules,
            abstraction=abstraction,
            states=states,
            records=records,
            schedule=abstraction.schedule(stays),
            findings=(Finding(pattern, label, -math.inf, counts),),
            frequent=1,
            spurious=0,
            scores=Scores(np.array([len(pattern)]), np.array([-math.inf])),
            places=np.zeros(1, int),
        )
        return ChosenOutcomePattern(context, states, found, Contrast(found), None)


@meaning_of.register
def _meaning(patterns: ConfirmedPatterns, index: int) -> RecentMeaning:
    found, names = patterns.found, patterns.context.table.names
    finding = found.findings[index]
    steps = [
        RecentStep(variable=own.variable, state=own.name, overlaps=step.overlaps)
        for step in finding.pattern
        for own in [found.states[step.state]]
    ]
    used = {step.variable for step in steps}
    return RecentMeaning(
        context=FrozenContext.of(patterns.context, used),
        steps=tuple(steps),
        gap_hours=found.clock.length(found.rules.gap),
        raw_readings=found.clock.raw,
        trends=tuple(
            TrendScale(variable=names[at], deviation=deviation)
            for at, deviation in found.abstraction.deviations.items()
            if names[at] in used
        ),
        goes_with=found.outcomes.classes[finding.label],
    )
