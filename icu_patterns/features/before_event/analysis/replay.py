"""A finding or the score as an alarm, over every hour of stays that it was not learnt from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evaluation.alarms import AlarmRecord, replay
from icu_patterns.cohort.grid import SLACK
from icu_patterns.features.key_findings.meaning import ShortMeaning
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.patterns.meaning import PatternMeaning
from mining.control import current

from .findings import Method, applied, not_needed_for, variables_in
from .looking_back import looked_back
from .samples import CaseControl
from .scoring import (
    SIRS,
    SIRS_CRITERIA,
    EventScore,
    can_test,
    event_score,
    fold_scores,
    has_sirs,
    sirs_in,
    unseen_sample,
)
from .spec import EventSpec, check_step

_BATCH_HOURS = 400_000  # checks × hours of look-back that are cut out at once


@dataclass(frozen=True, eq=False)
class Checks:
    """Every time at which an alarm could ring in some stays, and what the rules said then."""

    person: np.ndarray
    now: np.ndarray
    onset: np.ndarray  # per person
    step: float
    holds: np.ndarray  # bool[rule, check]
    sirs: np.ndarray | None

    @property
    def stays(self) -> int:
        return len(np.unique(self.person))

    def records(self, horizon: float) -> list[AlarmRecord]:
        """Of each rule, and then of SIRS if the data give it."""
        rules = [*self.holds, *([] if self.sirs is None else [self.sirs])]
        times = {"step": self.step, "horizon": horizon}
        return [replay(self.person, self.now, own, self.onset, **times) for own in rules]


def score_checks(study: StudyData, spec: EventSpec, test: StudyData | None = None) -> Checks:
    """Its rules are the score at each of its alarm totals. Each fold has its own card."""
    return _score_checks(test or study, study, spec, test is not None)


@step
def _score_checks(unseen: StudyData, study: StudyData, spec: EventSpec, is_second: bool) -> Checks:
    sample = unseen_sample(study, spec, unseen if is_second else None)
    checks = _all_checks(unseen, sample)
    if not (is_second or can_test(sample)):  # a fold might have no case to learn from
        return _where(checks, np.zeros(len(checks.now), bool))
    cards = [event_score(study, spec)] if is_second else fold_scores(study, spec, 1)[0]
    card_of = np.zeros_like(checks.person) if is_second else sample.fold[checks.person]
    holds = np.zeros((len(cards[0].alarm_totals), len(card_of)), bool)
    for number, card in enumerate(cards):
        own, rule = card_of == number, partial(_reaches, card, spec)
        if own.any() and card.items:
            holds[:, own] = _over(sample, _where(checks, own), card.variables(spec), rule)
    return replace(checks, holds=holds)


def _reaches(card: EventScore, spec: EventSpec, data: StudyData) -> np.ndarray:
    return card.totals_in(data, spec) >= np.array(card.alarm_totals)[:, None]


def at_once(meaning: PatternMeaning) -> list[PatternMeaning]:
    """A state that must last rings late, so it is also replayed as soon as it appears."""
    must_last = isinstance(meaning, ShortMeaning) and meaning.timing in ("sustained", "both_halves")
    return [meaning.but(timing="end")] if must_last else []


def finding_checks(
    study: StudyData,
    spec: EventSpec,
    method: Method,
    meaning: PatternMeaning,
    test: StudyData | None = None,
) -> Checks:
    """In the second cohort, or else in the folds that it did not take to find the pattern."""
    return _finding_checks(test or study, study, spec, method, meaning, test is not None)


@step
def _finding_checks(
    unseen: StudyData,
    study: StudyData,
    spec: EventSpec,
    method: Method,
    meaning: PatternMeaning,
    is_second: bool,
) -> Checks:
    sample = unseen_sample(study, spec, unseen if is_second else None)
    checks = _all_checks(unseen, sample)
    if not is_second:
        checks = _where(checks, not_needed_for(study, spec, method, meaning)[checks.person])

    def shown(data: StudyData) -> np.ndarray:
        rules = (applied(own, data) for own in (meaning, *at_once(meaning)))
        return np.vstack([own.groups(np.array([0])).or_worse for own in rules])

    return replace(checks, holds=_over(sample, checks, variables_in(meaning), shown))


@step
def _all_checks(unseen: StudyData, sample: CaseControl) -> Checks:
    """From when a person is known to be free of the event, up to its onset or the stay's end."""
    people, every = sample.people, check_step(unseen)
    first = np.ceil(people.since / every)
    end = np.where(np.isnan(people.onset), people.until - SLACK / 2, people.onset + SLACK)
    counts = np.maximum(np.floor(end / every) - first + 1, 0).astype(int)
    person = np.repeat(np.arange(len(counts)), counts)
    now = every * (np.arange(len(person)) + np.repeat(first + counts - counts.cumsum(), counts))
    checks = Checks(person, now, people.onset, every, np.empty((0, len(now)), bool), None)
    if not has_sirs(sample):
        return checks

    def meets_sirs(data: StudyData) -> np.ndarray:
        return sirs_in(data, sample.spec)[None] >= SIRS_CRITERIA

    own = replace(sample, like=sample.cohort)
    return replace(checks, sirs=_over(own, checks, [SIRS], meets_sirs)[0])


def _where(checks: Checks, kept: np.ndarray) -> Checks:
    sirs = None if checks.sirs is None else checks.sirs[kept]
    return replace(checks, person=checks.person[kept], now=checks.now[kept], sirs=sirs)


def _over(
    sample: CaseControl,
    checks: Checks,
    variables: Sequence[str],
    rule: Callable[[StudyData], np.ndarray],
) -> np.ndarray:
    """bool[rule, check]. Each check gets the very look-back that a case or control would."""
    spec, control = sample.spec.with_variables(variables), current()
    size = max(1, int(_BATCH_HOURS * checks.step / spec.look_back_hours))
    starts, found = range(0, len(checks.now), size), []
    control.begin("Replaying the stays", len(starts))
    for start in starts:
        control.check()
        person, now = (own[start : start + size] for own in (checks.person, checks.now))
        stays, case = sample.people.stay[person], np.zeros(len(now), bool)
        found.append(rule(looked_back(sample.cohort, spec, stays, now, case, sample.like)))
        control.advance()
    return np.hstack(found) if found else np.zeros((1, 0), bool)
