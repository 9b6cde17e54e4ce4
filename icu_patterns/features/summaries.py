"""Summaries that the user saved from a page, made again for the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from icu_patterns.display.blocks import Block, Description, FigureBlock, note
from icu_patterns.display.charts import Figure, smallest_group
from icu_patterns.display.incidence import INCIDENCE_ALT, incidence_figure, incidence_notes
from icu_patterns.display.pattern_figures import RISK_ALT, plotted, support_against_risk
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.registry import parts
from icu_patterns.study.cache import Unavailable
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import check_size, disclosure_of
from icu_patterns.study.patterns.adjusted import with_adjusters
from icu_patterns.study.patterns.incidence import incidence, pooled
from icu_patterns.study.patterns.meaning import PatternMeaning
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import capitalised
from icu_patterns.study.validation.second_cohort import defined_alike
from icu_patterns.study.work.saved import SavedSummary

INCIDENCE = "incidence"  # the name of such a figure


class TooFewToName(Unavailable):
    """Even the name of what was saved could point to a patient. The cache would lose this type."""


class SummaryKind(NamedTuple):
    """`describe` gets a request with the saved settings. Its first figure or table is the slide."""

    describe: Callable[[Request, SavedSummary], Description]
    methods: str = ""  # sentences for the report's methods


def kind_of(saved: SavedSummary) -> SummaryKind:
    for module in parts("summary"):
        if saved.kind in module.SUMMARIES:
            return module.SUMMARIES[saved.kind]
    raise InputError("It was saved by a newer version of this program.")


def under_settings(request: Request, saved: Settings, *others: Settings) -> Request:
    """It refuses patients who differ by a small group from the report's, or from some others."""
    study, fewest = request.study.defining(saved.scope.definitions), request.disclosure.min_group
    settings = saved.but(min_group=fewest)
    check_size(study, settings)
    own = select(study, settings.scope.filters).patients
    for other in (request.settings, *others):
        apart = np.setxor1d(
            own, select(study.defining(other.scope.definitions), other.scope.filters).patients
        )
        if request.disclosure.is_small(len(apart)):
            raise InputError(
                f"Its filters differ from others in the report by fewer than {fewest} patients, "
                "who could be described by subtraction."
            )
    disclosure = disclosure_of(study, settings)
    if request.disclosure.rounded:
        disclosure = replace(disclosure, rounded=True)
    second = request.second and defined_alike(request.second, study)
    return replace(request, study=study, settings=settings, disclosure=disclosure, second=second)


def withheld(request: Request, what: str) -> Block:
    fewest = request.disclosure.min_group
    return note(f"{what}: withheld, since that would describe fewer than {fewest} people.")


def disclosed_figure(
    request: Request, name: str, alt: str, figure: Figure, min_width: int = 400
) -> Block:
    """The figure, or else why it is missing."""
    alt = capitalised(alt)
    if request.disclosure.is_small(smallest_group(figure) or 0):
        return withheld(request, alt)
    return FigureBlock(name, alt, lambda: figure, min_width)


def risk_plot_blocks(request: Request, patterns: SequencePatterns) -> Sequence[Block]:
    """Of the patterns whose outcome figures may be shown."""
    if patterns.risks is None:
        raise InputError("These data have no outcome.")
    shown = plotted(patterns, request.disclosure)
    figure = support_against_risk(patterns, shown)
    return [
        FigureBlock("support-and-risk", RISK_ALT, lambda: figure, lists_points=True),
        note(f"Each point is a pattern. It shows {len(shown):,} of {len(patterns):,}."),
    ]


def saved_pattern(request: Request, meaning: PatternMeaning) -> PatternSet:
    """Among the patients of the request, if enough of them show it and lack it."""
    study, settings = request.study, request.settings
    patterns = with_adjusters(study, settings, meaning.measured(study, settings.scope))
    if not patterns.patients[0]:
        raise InputError("No patient shows this pattern.")
    if not request.disclosure.listable(patterns)[0]:
        raise TooFewToName(f"Fewer than {request.disclosure.min_group} people show it, or lack it.")
    return patterns


def incidence_blocks(
    request: Request, context: Context, groups: Mapping[str, np.ndarray]
) -> Sequence[Block]:
    """Nothing where the data give no times."""
    if (exact := incidence(request.study.cohort, context, groups)) is None:
        return []
    if (found := pooled(exact, request.disclosure.min_group)) is None:
        return [withheld(request, "The curves of the outcome over time")]
    return [
        FigureBlock(INCIDENCE, INCIDENCE_ALT, lambda: incidence_figure(found, context), 480),
        note(*incidence_notes(found, context, request.disclosure)),
    ]
