"""A cohort's outcome patterns, with the outcome rates that it takes to read them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product

import numpy as np

from evaluation.families import packed, unpacked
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
from mining.recent.patterns import (
    Finding,
    RecentPattern,
    Step,
    distinct_findings,
    matches_as_bits,
    occurrences,
)
from mining.recent.rules import Rules
from mining.recent.search import Scores, mine

from .spec import PredictionSpec, all_stays, training_data, within_limits
from .stays import Abstraction, TickClock

_BATCH_CELLS = 40_000_000  # patterns × patients that are matched at once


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
    _sets: dict[int, np.ndarray] = field(default_factory=dict)  # (shown, or worse), as bits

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
        self._match(indices)
        for index in indices:
            pattern = self.findings[index].pattern
            if (needs := self.schedule.needs(pattern)) not in self._assessable:
                self._assessable[needs] = packed(self.schedule.assessable(pattern, self.rules.gap))
            shown, or_worse = unpacked(self._sets[index], self.records.count)
            assessable = unpacked(self._assessable[needs], self.records.count)
            yield Groups(shown, or_worse & assessable, assessable)

    def shown(self, indices: Sequence[int]) -> np.ndarray:
        """uint64[pattern, word]: who shows each pattern."""
        self._match(indices)
        return np.array([self._sets[index][0] for index in indices])

    def _match(self, wanted: Sequence[int]) -> None:
        """Each pattern is matched once, for the contrast, the families and the adjusted ratios."""
        indices = [index for index in wanted if index not in self._sets]
        worse, size = self.abstraction.worse_states, max(1, _BATCH_CELLS // self.records.count)
        for start in range(0, len(indices), size):
            batch = indices[start : start + size]
            versions = [_or_worse(self.findings[index].pattern, worse) for index in batch]
            bits = matches_as_bits(self.records, list(chain(*versions)), self.rules.gap)
            firsts = np.cumsum([0, *map(len, versions[:-1])])
            sets = np.stack([bits[firsts], np.bitwise_or.reduceat(bits, firsts)], axis=1)
            self._sets.update(zip(batch, sets, strict=True))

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


def _or_worse(pattern: RecentPattern, worse: list[list[int]]) -> list[RecentPattern]:
    """The pattern itself, and then its versions in more severe bands."""
    return list(product(*([Step(s, n) for s in (state, *worse[state])] for state, n in pattern)))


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
