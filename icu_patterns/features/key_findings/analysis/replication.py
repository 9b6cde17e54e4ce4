"""Findings, frozen with their cuts, in a second cohort or in two groups of the first."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.features.registry import parts
from icu_patterns.study.adjusters import Adjusters, Adjustment, adjuster_names
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.giveaways import leaving_out
from icu_patterns.study.patterns.adjusted import RiskEstimate, estimate, under
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.settings import Settings
from icu_patterns.study.validation.second_cohort import SecondCohort, second_cohort
from mining.false_discovery import benjamini_hochberg

# With fewer, a robust interval is far too narrow: one patient who died would replicate anything.
MIN_PATIENTS, MIN_EVENTS = 10, 10


class Verdict(StrEnum):
    REPLICATED = "replicated"
    NOT_REPLICATED = "not replicated"
    TOO_FEW = "too few to tell"
    NOT_MEASURABLE = "not measurable"

    @property
    def replicated(self) -> bool | None:
        return {Verdict.REPLICATED: True, Verdict.NOT_REPLICATED: False}.get(self)


class Retest(NamedTuple):
    verdict: Verdict
    estimate: RiskEstimate | None
    there: PatternSet | None = None  # the one pattern in the second cohort


@dataclass(frozen=True, eq=False)
class Replication:
    second: SecondCohort
    retests: tuple[Retest, ...]  # of each finding
    unadjusted: tuple[Trait, ...]  # the adjusters that the second cohort lacks

    def count(self, verdict: Verdict) -> int:
        return sum(own.verdict == verdict for own in self.retests)

    @property
    def is_incomplete(self) -> bool:
        """Whether learning again on what both cohorts have would give a fuller test."""
        return bool(self.unadjusted or (self.second.missing and self.count(Verdict.NOT_MEASURABLE)))

    def on_shared_only(self, study: StudyData, settings: Settings) -> Settings:
        """The settings that leave out what the second cohort lacks."""
        traits = [trait.name for trait in self.unadjusted]
        if Adjustment.of(settings).traits is not None:
            kept = [name for name in adjuster_names(study.cohort, settings) if name not in traits]
            settings = settings.changed(Adjustment.section, traits=kept)
        for name in (*(variable.name for variable in self.second.missing), *traits):
            settings = leaving_out(study, settings, name)
        return settings


class RatiosByGroup(NamedTuple):
    estimates: tuple[list[RiskEstimate], list[RiskEstimate]]  # in each group, of each finding
    patients: tuple[int, int]
    p: np.ndarray  # that the ratio is the same in both; NaN if either has none
    corrected_p: np.ndarray  # for the number of findings


def own_estimate(patterns: PatternSet, index: int, among: np.ndarray | bool = True) -> RiskEstimate:
    groups = patterns.groups(np.array([index]))
    return estimate(patterns.context, groups.shown[0] & among, groups.without[0] & among)


def own_estimates(patterns: PatternSet, among: np.ndarray | bool = True) -> list[RiskEstimate]:
    return [own_estimate(patterns, index, among) for index in range(len(patterns))]


@step
def replication(test: StudyData, study: StudyData, findings: PatternSet) -> Replication:
    """Kept with the second cohort, so that it goes when that does."""
    parts("meaning")
    first = findings.context
    second = second_cohort(test, study, first.table.scope)
    traits = first.adjusters.traits if first.adjusters else ()
    values = {trait: second.trait(trait) for trait in traits}
    known = {t: own for t, own in values.items() if own is not None and not np.isnan(own).all()}
    adjusters = Adjusters.of(list(known), list(known.values()), len(second.table))
    retests = []
    for index, before in enumerate(own_estimates(findings)):
        try:
            again = meaning_of(findings, index).in_second_cohort(test, study, first.table.scope)
        except InputError:
            retests.append(Retest(Verdict.NOT_MEASURABLE, None))
            continue
        there = under(again, adjusters if known else None)
        retests.append(judged(before, *own_estimates(there))._replace(there=there))
    return Replication(second, tuple(retests), tuple(t for t in traits if t not in known))


def judged(first: RiskEstimate, second: RiskEstimate) -> Retest:
    """An interval that holds 1 refutes a finding only if it also rules out the first ratio."""
    if not second.shown.patients + second.other.patients:
        return Retest(Verdict.NOT_MEASURABLE, None)
    second = _unless_few(second)
    if not _is_few(second) and not (second.shown.events and second.other.events):
        return Retest(_without_ratio(first, second), second)
    if second.low > 1 if first.raises else second.high < 1:
        return Retest(Verdict.REPLICATED, second)
    ratio = np.nan_to_num(first.ratio, nan=math.inf if first.raises else 0)
    refuted = second.high < ratio if first.raises else second.low > ratio
    return Retest(Verdict.NOT_REPLICATED if refuted else Verdict.TOO_FEW, second)


def _without_ratio(first: RiskEstimate, second: RiskEstimate) -> Verdict:
    """One group has all the events, so there is no interval. How likely is that by chance?"""
    own = second.shown if second.raises else second.other
    if (own.patients / (second.shown.patients + second.other.patients)) ** own.events >= 0.025:
        return Verdict.TOO_FEW
    return Verdict.REPLICATED if second.raises == first.raises else Verdict.NOT_REPLICATED


def _is_few(own: RiskEstimate) -> bool:
    patients = min(own.shown.patients, own.other.patients)
    return patients < MIN_PATIENTS or own.shown.events + own.other.events < MIN_EVENTS


def _unless_few(own: RiskEstimate) -> RiskEstimate:
    if _is_few(own):
        return RiskEstimate(own.shown, own.other, *[math.nan] * (len(own) - 2))
    return own


def ratios_by_group(findings: PatternSet, first: np.ndarray, second: np.ndarray) -> RatiosByGroup:
    """The groups are bool per row and share nobody, so their log ratios are independent."""
    outcomes = findings.context.outcomes
    assert outcomes is not None
    one, other = (list(map(_unless_few, own_estimates(findings, who))) for who in (first, second))
    z = [
        math.log(a.ratio / b.ratio) / (math.hypot(a.error, b.error) or math.nan)
        for a, b in zip(one, other, strict=True)
    ]
    p = np.array([math.erfc(abs(own) / math.sqrt(2)) for own in z])
    corrected, tested = p.copy(), ~np.isnan(p)
    corrected[tested] = benjamini_hochberg(p[tested])
    patients = int((first & outcomes.counted).sum()), int((second & outcomes.counted).sum())
    return RatiosByGroup((one, other), patients, p, corrected)
