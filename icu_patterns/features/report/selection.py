"""Which rows a report and its tables list: those that describe enough people."""

import math
from dataclasses import replace

import numpy as np

from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import (
    RankedBase,
    by_rank,
    compare,
    comparison_spec,
)
from icu_patterns.features.data.analysis.inventory import Inventory, inventory
from icu_patterns.features.discretization.analysis.summaries import banded
from icu_patterns.features.discretization.presentation.text import cut_rows
from icu_patterns.features.fuzzy.analysis.results import LevelResult
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import Disclosure, disclosure_of
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.patterns.browsing import ordered
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import grid_of, variables_of
from mining.fuzzy.rules import Rule


def described_variables(study: StudyData, settings: Settings) -> Inventory:
    """The inventory, less the variables that too few people have."""
    found = inventory(study, grid_of(study, settings.scope))
    kept = (
        own
        for own in found.variables
        if own.people >= settings.min_group or settings.min_group == 1
    )
    return replace(found, variables=tuple(kept))


def cuts_of(study: StudyData, settings: Settings) -> list[dict[str, str]]:
    scope, names = settings.scope, variables_of(study, settings.scope)
    variables = [banded(study, scope, settings.banding, name) for name in names]
    is_small = disclosure_of(study, settings).is_small
    # Learnt cuts are the patients' own values, and a category's name is a cell of the file.
    return cut_rows(
        [
            one
            for one in variables
            if not is_small(one.measured.sum())
            and not (one.variable.categories and is_small(*one.ever().sum(axis=1)))
        ]
    )


def ranked(study: StudyData, settings: Settings) -> list[RankedBase]:
    """The bases by rank, without a coverage that all but a few patients make up."""
    disclosure, bases = (
        disclosure_of(study, settings),
        compare(study, comparison_spec(study, settings)),
    )
    everyone = disclosure.searched
    return [
        replace(base, profile=replace(base.profile, coverage=math.nan))
        if disclosure.splits(np.rint(base.profile.coverage * everyone), everyone)
        else base
        for base in by_rank(bases)
    ]


def listed_rules(level: LevelResult, disclosure: Disclosure, limit: int) -> list[Rule]:
    rules = level.level.rules
    return rules.listed(np.flatnonzero(disclosure.listable(level.large)[rules.sequence])[:limit])


def listed_patterns(
    findings: SequencePatterns, by: str, disclosure: Disclosure, limit: int
) -> list[int]:
    order = ordered(findings, by) if len(findings.base) else np.empty(0, int)
    return order[disclosure.listable(findings)[order]][:limit].tolist()


def check_outcome_groups(study: StudyData, settings: Settings) -> None:
    """Refuse before any other message can give the counts."""
    outcomes, disclosure = outcomes_of(study, settings.scope), disclosure_of(study, settings)
    if outcomes and disclosure.rounded:
        events, patients = outcomes.had_event.sum(), outcomes.counted.sum()
        if min(events, patients - events) < settings.min_group:
            raise InputError(
                f"One outcome has fewer than {settings.min_group} of the patients who count, so "
                "no outcome patterns are reported."
            )
