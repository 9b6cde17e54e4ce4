"""Patterns under the study's adjusters: each by itself, or several in one model."""

import copy
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import NamedTuple, TypeVar

import numpy as np

from evaluation.adjusted import adjusted_risks, joint_risks
from icu_patterns.study.adjusters import Adjusters, adjusters_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context
from icu_patterns.study.settings import Settings

from .pattern_set import PatternSet, Rate

S = TypeVar("S", bound=PatternSet)
ChosenPattern = tuple[PatternSet, int]


class RiskEstimate(NamedTuple):
    """One pattern against one other group. The figures are those of `AdjustedRisks`."""

    shown: Rate
    other: Rate
    ratio: float
    low: float
    high: float
    error: float
    difference: float
    difference_low: float
    difference_high: float

    @property
    def raises(self) -> bool:
        """Whether the pattern goes with more risk. The plain rates decide if there is no ratio."""
        return self.shown.share > self.other.share if np.isnan(self.ratio) else self.ratio > 1


def with_adjusters(study: StudyData, settings: Settings, patterns: S) -> S:
    """The same patterns, with adjusted ratios on demand. No search is run again."""
    adjusters = adjusters_of(study, settings)
    if adjusters is patterns.context.adjusters:
        return patterns
    return study.remember((under, patterns, adjusters), lambda: under(patterns, adjusters))


def under(patterns: S, adjusters: Adjusters | None) -> S:
    """`adjusters` must be of the patterns' own rows."""
    twin = copy.copy(patterns)  # unlike `replace`, this keeps what is cached
    vars(twin)["context"] = replace(patterns.context, adjusters=adjusters)
    vars(twin).pop("_adjusted", None)
    return twin


def estimate(
    context: Context, shown: np.ndarray, other: np.ndarray, covariates: np.ndarray | None = None
) -> RiskEstimate:
    """Among those of two groups who count. Unless told, it holds the context's adjusters equal."""
    assert context.outcomes is not None
    rows = context.outcomes.counted & (shown | other)
    shown, event = shown[rows], context.outcomes.had_event[rows]
    held = (context.covariates if covariates is None else covariates)[rows]
    found = adjusted_risks(shown[None], ~shown[None], event, held)
    figures = astuple(found.without_intervals() if context.in_sample else found)
    with_, without = Rate.among(shown, event), Rate.among(~shown, event)
    return RiskEstimate(with_, without, *(float(own[0]) for own in figures))


def in_one_model(chosen: Sequence[ChosenPattern]) -> list[RiskEstimate]:
    """Each pattern with the adjusters and the others held equal, among those who count for all.

    For each pattern, those who are not assessable and those who have it only worse are groups of
    their own. So every ratio is still against "without", and no patient is lost.
    """
    contexts = [patterns.context for patterns, _ in chosen]
    outcomes = [own.outcomes for own in contexts if own.outcomes]
    rows = np.all([own.counted for own in outcomes], axis=0)
    groups = [patterns.groups(np.array([index])) for patterns, index in chosen]
    shown = np.concatenate([own.shown for own in groups])[:, rows]
    event = outcomes[0].had_event[rows]
    neither = np.concatenate([side for own in groups for side in (own.worse, ~own.assessable)])
    found = joint_risks(shown, event, np.c_[contexts[0].covariates, neither.T][rows])
    if any(own.in_sample for own in contexts):
        found = found.without_intervals()
    without = [own.without[0, rows] for own in groups]
    return [
        RiskEstimate(Rate.among(shown[at], event), Rate.among(without[at], event), *figures)
        for at, figures in enumerate(np.transpose(astuple(found)).tolist())
    ]
