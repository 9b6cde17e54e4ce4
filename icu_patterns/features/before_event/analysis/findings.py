"""Key findings and outcome patterns within the matched sets, with their odds ratios."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from evaluation.families import SIMILAR, jaccard, packed
from evaluation.matching import odds_ratio
from evaluation.prediction import FOLDS
from icu_patterns.cohort.model import Variable
from icu_patterns.features.key_findings.analysis.replication import Retest, judged
from icu_patterns.features.key_findings.analysis.search import (
    events_needed,
    findings_context,
    search,
)
from icu_patterns.features.outcome_patterns.analysis.confirmation import against_shuffles
from icu_patterns.features.outcome_patterns.analysis.confirmed import candidates
from icu_patterns.features.outcome_patterns.analysis.spec import (
    PredictionSpec,
    max_states,
    prediction_spec,
)
from icu_patterns.features.outcome_patterns.settings import Prediction
from icu_patterns.features.registry import parts
from icu_patterns.study.adjusters import adjusters_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.giveaways import Giveaway, giveaways
from icu_patterns.study.patterns.adjusted import RiskEstimate, with_adjusters
from icu_patterns.study.patterns.meaning import PatternMeaning, meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet, Rate
from icu_patterns.study.settings import Scope
from mining.control import current

from .samples import SPLITS, CaseControl, sample_of, second_sample
from .spec import EventSpec

Method = Literal["findings", "patterns"]
MAX_PATTERNS = 10


class Precursor(NamedTuple):
    """A pattern in a sample, frozen with its cuts."""

    meaning: PatternMeaning
    sentence: str
    name: str  # the sentence without its ranges
    variables: tuple[Variable, ...]
    # Its ratio is an odds ratio, its events are cases, and it has no difference.
    odds: RiskEstimate
    cases: Rate  # those who have it, of those who were measured for it
    controls: Rate
    people: tuple[int, ...]  # with it and without: the cases, and the distinct controls


@dataclass(frozen=True, eq=False)
class Precursors:
    found: tuple[Precursor, ...]
    searched: int
    max_states: int | None  # that an outcome pattern could have


def cases_needed(study: StudyData, spec: EventSpec) -> int:
    return events_needed(adjusters_of(study, spec.settings))


def has_enough(study: StudyData, spec: EventSpec) -> bool:
    sample = sample_of(study, spec)
    return min(sample.cases, sample.controls) >= cases_needed(study, spec)


@step
def precursors(study: StudyData, spec: EventSpec, method: Method) -> Precursors:
    sample = sample_of(study, spec)
    data = sample.data()
    patterns, indices, searched = _search(data, sample, method)
    found = []
    for index in indices:
        own = _precursor(sample, with_adjusters(data, spec.settings, patterns), index)
        # The search for outcome patterns knows of the sets only through its shuffles.
        if method == "findings" or own.odds.low > 1:
            found.append(own)
        if len(found) == MAX_PATTERNS:
            break
    most = max_states(data, _prediction_spec(data, sample.spec)) if method == "patterns" else None
    return Precursors(tuple(found), searched, most)


def leading_method(study: StudyData, spec: EventSpec) -> Method:
    """The search whose findings come first. Key findings try more, so they can miss more."""
    key = precursors(study, spec, "findings").found
    return "patterns" if not key and precursors(study, spec, "patterns").found else "findings"


@step
def suspects(study: StudyData, spec: EventSpec) -> tuple[Giveaway, ...]:
    return giveaways(sample_of(study, spec).data(), spec.settings.scope)


def _search(
    data: StudyData, sample: CaseControl, method: Method
) -> tuple[PatternSet, list[int], int]:
    """The patterns, those that are findings, and how many were tried."""
    if method == "findings":
        key = search(findings_context(data, sample.spec.settings), sample.spec.seed, sample.sets)
        return key, list(range(len(key))), key.searched
    spec = _prediction_spec(data, sample.spec)
    own = candidates(data, spec, against_shuffles(data, spec, sample.sets))
    return own, np.flatnonzero(own.families.leads & (own.labels == 1)).tolist(), own.found.frequent


def _prediction_spec(data: StudyData, spec: EventSpec) -> PredictionSpec:
    return prediction_spec(data, spec.settings.changed(Prediction.section, abnormal_only=True))


def _precursor(sample: CaseControl, patterns: PatternSet, index: int) -> Precursor:
    parts("meaning")
    groups, case, meaning = (
        patterns.groups(np.array([index])),
        sample.case,
        meaning_of(patterns, index),
    )
    sides = groups.shown[0], groups.without[0]
    odds = odds_ratio(*sides, case, patterns.context.covariates, sample.sets)
    shown, other = (Rate.among(side, case) for side in sides)
    names = [own.variable for own in meaning.context.cuts]
    return Precursor(
        meaning,
        patterns.sentence(index),
        patterns.sentence(index, lambda state, _: state.text),
        tuple(sample.like.series[name].variable for name in names),
        RiskEstimate(shown, other, *odds, *[math.nan] * 4),
        Rate(shown.events, int((groups.assessable[0] & case).sum())),
        Rate(shown.patients - shown.events, int((groups.assessable[0] & ~case).sum())),
        tuple(sample.distinct(side & who) for side in sides for who in (case, ~case)),
    )


def variables_in(meaning: PatternMeaning) -> list[str]:
    return [own.variable for own in meaning.context.cuts]


def applied(meaning: PatternMeaning, data: StudyData) -> PatternSet:
    return meaning.measured(data, Scope(phases=()))


def measured_in(sample: CaseControl, meaning: PatternMeaning) -> Precursor:
    data = sample.data(*variables_in(meaning))
    return _precursor(sample, with_adjusters(data, sample.spec.settings, applied(meaning, data)), 0)


@step
def retests(
    test: StudyData, study: StudyData, spec: EventSpec, method: Method
) -> list[tuple[Retest, Precursor]]:
    """Each finding in the second cohort's own matched sets."""
    return retested(second_sample(test, study, spec), precursors(study, spec, method).found)


def retested(sample: CaseControl, found: Sequence[Precursor]) -> list[tuple[Retest, Precursor]]:
    there = [measured_in(sample, own.meaning) for own in found]
    return [(judged(own.odds, again.odds), again) for own, again in zip(found, there, strict=True)]


def not_needed_for(
    study: StudyData, spec: EventSpec, method: Method, meaning: PatternMeaning
) -> np.ndarray:
    """bool per person: without their fold, the search still picks this pattern or a similar one.

    It did not take those people to find it, so they can test it.
    """
    unseen = np.zeros(len(spec.at_risk(study).stay), bool)
    for split in range(1, SPLITS + 1):
        sample = sample_of(study, spec, split)
        if unseen.all() or not sample.cases:
            break
        shown = applied(meaning, sample.data(*variables_in(meaning))).groups(np.array([0])).shown[0]
        for fold, picks in enumerate(_picks_by_fold(study, spec, method, split)):
            own = packed(shown[sample.fold[sample.person] != fold])
            unseen |= (sample.fold == fold) & (jaccard(picks, own) >= SIMILAR).any()
    return unseen


@step
def _picks_by_fold(
    study: StudyData, spec: EventSpec, method: Method, split: int
) -> list[np.ndarray]:
    """uint64[pattern, word] for each fold: who shows the findings, of the other folds' rows."""
    sample, control, picks = sample_of(study, spec, split), current(), []
    control.begin("Searching again without each fold", FOLDS)
    for fold in range(FOLDS):
        training = sample.where(sample.fold[sample.person] != fold)
        shown = np.zeros((0, len(training.case)), bool)
        if training.cases and training.controls:
            with control.for_one_of_many().active():
                patterns, indices, _ = _search(training.data(), training, method)
                shown = patterns.groups(np.array(indices)).shown if indices else shown
        picks.append(packed(shown))
        control.advance()
    return picks
