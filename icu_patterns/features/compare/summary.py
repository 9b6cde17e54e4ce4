"""The checks on a ranking, saved for the report."""

from icu_patterns.display.blocks import (
    Description,
    FigureBlock,
    TableBlock,
    note,
)
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import (
    SummaryKind,
)
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.work.saved import SavedSummary

from .analysis import robustness
from .analysis.comparison import RankedBase, by_rank, compare, leaders
from .analysis.spec import ComparisonSpec, comparison_spec
from .presentation import ranking, ranking_checks
from .presentation.evidence_plane import q_against_support


def _ranked(request: Request) -> tuple[ComparisonSpec, tuple[RankedBase, ...]]:
    spec = comparison_spec(request.study, request.settings)
    if not leaders(bases := compare(request.study, spec)):
        raise InputError("This check needs a ranked base.")
    return spec, bases


def _support_curves(request: Request, saved: SavedSummary) -> Description:
    curves = robustness.across_supports(
        request.study, comparison_spec(request.study, request.settings)
    )
    alt = "Q against support, as a curve for each discretization"
    said = "Where curves cross, the support decides which discretization has the higher Q."
    return Description(
        said, [FigureBlock("q-against-support", alt, lambda: q_against_support(curves))]
    )


def _omissions(request: Request, saved: SavedSummary) -> Description:
    spec, bases = _ranked(request)
    found = robustness.omissions(request.study, spec)
    rows = [ranking_checks.omission_row(bases, omission) for omission in found]
    table = TableBlock("The highest Q without each variable", rows)
    return Description(ranking_checks.omissions_finding(bases, found), [table])


def _aurocs(request: Request, saved: SavedSummary) -> Description:
    spec, bases = _ranked(request)
    try:
        usable_outcomes(request.study, spec.scope)
        found = robustness.aurocs(request.study, spec)
    except InputError:  # its own words count the few, and name the file
        raise InputError("Too few patients have each outcome to measure prediction.") from None
    table = TableBlock("Each base's Q and held-out AUROC", ranking_checks.auroc_rows(bases, found))
    return Description(
        ranking_checks.aurocs_finding(bases, found), [table, note(ranking_checks.AUROC)]
    )


def _further_measures(request: Request, saved: SavedSummary) -> Description:
    bases = compare(request.study, comparison_spec(request.study, request.settings))
    table = TableBlock(
        "Further measures", [ranking.further_measures_row(own) for own in by_rank(bases)]
    )
    terms = (f"{name}: {text}." for name, text in ranking.FURTHER_MEASURES.items())
    return Description(
        "Lower is better for each, and none affects the rank.", [table, note(*terms)]
    )


SUMMARIES = {
    "Q against support": SummaryKind(_support_curves),
    "Without each variable": SummaryKind(
        _omissions, "As a sensitivity analysis, the bases were ranked again without each variable."
    ),
    "Q and the outcome": SummaryKind(
        _aurocs,
        "Each base's AUROC was cross-validated, with its cuts, patterns and model learnt again in "
        "each fold.",
    ),
    "Further measures": SummaryKind(_further_measures),
}
