"""A cohort's outcome patterns, with the outcome rates that it takes to read them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product

import numpy as np

from icu_patterns.study.banding import bands_of, for_reading
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context
from icu_patterns.study.groups import Groups
from icu_patterns.study.outcomes import Outcomes, usable_outcomes
from icu_patterns.study.patterns.pattern_set import Matches, Rate
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.states import State
from mining.recent.assessable import Schedule
from mining.recent.intervals import Records
from mining.recent.patterns import Finding, Step, distinct_findings, matches, occurrences
from mining.recent.rules import Rules
from mining.recent.search import Scores, mine

from .spec import PredictionSpec, all_stays, training_data, within_limits
from .stays import Abstraction, TickClock


@dataclass(frozen=True, eq=False)
class OutcomePatterns:
    """The MPRTPs, the strongest first and twins as one. Rows are those of `context.table`."""

    context: Context
    outcomes: Outcomes
    clock: TickClock
    rules: Rules
    abstraction: Abstraction
    states: tuple[State, ...]
    records: Records
    schedule: Schedule
    findings: tuple[Finding, ...]
    frequent: int
    spurious: int
    scores: Scores  # of all MPRTPs, twins included, as the shuffles count them
    places: np.ndarray  # of each finding in `scores`
    _assessable: dict[Hashable, np.ndarray] = field(default_factory=dict)  # as bits

    def __len__(self) -> int:
        return len(self.findings)

    def rated_class(self, index: int) -> int:
        """Rates are of the event, such as death; with more than two classes, of the predicted."""
        return self.outcomes.bad if len(self.outcomes.classes) == 2 else self.findings[index].label

    def rate(self, index: int, dropped: int = 0) -> Rate:
        """Among those who show a pattern less its first `dropped` states."""
        finding = self.findings[index]
        inside, outside = finding.counts[dropped]
        events = inside if finding.label == self.rated_class(index) else outside
        return Rate(events, inside + outside)

    def single_rates(self, index: int) -> list[Rate]:
        """Among those with each state alone: the last one recently, the others at any time."""
        pattern, records, rates = self.findings[index].pattern, self.records, []
        for state, _ in pattern[:-1]:
            who = np.bincount(records.record[records.state == state], minlength=records.count) > 0
            rates.append(self.rate_among(who, self.rated_class(index)))
        return [*rates, self.rate(index, dropped=len(pattern) - 1)]

    def rate_among(self, who: np.ndarray, label: int) -> Rate:
        groups = self.outcomes.codes == label, self.outcomes.counted
        return Rate(*(int(np.count_nonzero(who & group)) for group in groups))

    def groups(self, indices: Sequence[int]) -> Iterator[Groups]:
        """For each pattern, who shows it, who only in more severe bands, and who could have."""
        gap, worse = self.rules.gap, self.abstraction.worse_states
        patterns = [self.findings[index].pattern for index in indices]
        versions = [
            list(product(*([Step(s, n) for s in (state, *worse[state])] for state, n in pattern)))
            for pattern in patterns
        ]
        flags = matches(self.records, list(chain(*versions)), gap)
        for pattern, own in zip(
            patterns, np.split(flags, np.cumsum(list(map(len, versions)))), strict=False
        ):
            needs = self.schedule.needs(pattern)
            if needs not in self._assessable:
                self._assessable[needs] = np.packbits(self.schedule.assessable(pattern, gap))
            assessable = np.unpackbits(self._assessable[needs], count=self.records.count).view(bool)
            yield Groups(own[0], own.any(axis=0) & assessable, assessable)

    def matches(self, index: int, confirmed: bool) -> Matches:
        pattern = self.findings[index].pattern
        times = occurrences(self.records, pattern, self.rules.gap)
        slots = np.where(times < 0, -1, self.clock.slot_of(times))
        states = tuple(self.states[step.state] for step in pattern)
        return Matches(self.context, states, slots, next(self.groups([index])), confirmed)

    def typical_hours(self, index: int) -> np.ndarray:
        """float[state, (start, end)]: the occurrence nearest to the median of all."""
        times = occurrences(self.records, self.findings[index].pattern, self.rules.gap)
        times = times[times[:, 0, 0] >= 0]
        typical = times[np.abs(times - np.median(times, axis=0)).sum(axis=(1, 2)).argmin()]
        return self.clock.hours(typical)


@step
def outcome_patterns(study: StudyData, spec: PredictionSpec) -> OutcomePatterns:
    problem, scope = training_data(study, spec), spec.scope
    outcomes, table = usable_outcomes(study, scope), slot_table(study, scope)
    abstraction = problem.abstractor.learn(problem.stays, problem.labels)
    if spec.banding.needs_outcome:
        abstraction = replace(abstraction, bands=for_reading(abstraction.bands, table))
    else:  # the very bands of the other pages
        abstraction = replace(abstraction, bands=bands_of(study, scope, spec.banding))
    records, rules = abstraction.records(problem.stays), problem.rules
    with within_limits():
        # Pruning would hide spurious patterns from the count.
        mined = mine(records, problem.labels, replace(rules, lossless=False))
        places = distinct_findings(records, mined.findings, rules.gap)
    stays = all_stays(study, scope, spec.prediction.raw_readings)
    return OutcomePatterns(
        context=Context(table, abstraction.bands, outcomes, spec.banding.needs_outcome),
        outcomes=outcomes,
        clock=stays.clock,
        rules=rules,
        abstraction=abstraction,
        states=abstraction.states(table.variables),
        records=records if outcomes.counted.all() else abstraction.records(stays),
        schedule=abstraction.schedule(stays),
        findings=tuple(mined.findings[place] for place in places),
        frequent=mined.frequent,
        spurious=mined.spurious,
        scores=mined.scores,
        places=np.array(places, int),
    )
