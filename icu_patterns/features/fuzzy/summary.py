"""The Fuzzy patterns page's views, saved for the report."""

from icu_patterns.display.blocks import (
    PAGE_PIXELS,
    Description,
    TableBlock,
    note,
)
from icu_patterns.display.sentences import MEASURES
from icu_patterns.features.chapters import Request
from icu_patterns.features.discretization.presentation.figures import thin_bars_note
from icu_patterns.features.summaries import (
    SummaryKind,
    disclosed_figure,
    risk_plot_blocks,
)
from icu_patterns.study.work.saved import SavedSummary

from .analysis.memberships import numeric_concepts
from .analysis.results import crisp_evidence, fuzzy_result
from .presentation import text
from .presentation.figures import hierarchy_picture, membership_curves

_MAX_CURVES = 8


def _support_and_risk(request: Request, saved: SavedSummary) -> Description:
    """`number` is the level."""
    levels = fuzzy_result(request.study, request.settings).levels
    level = levels[min(int(saved.number), len(levels)) - 1]
    return Description(text.level_finding(level), risk_plot_blocks(request, level.maximal))


def _memberships(request: Request, saved: SavedSummary) -> Description:
    graded, blocks = fuzzy_result(request.study, request.settings).graded, []
    concepts = numeric_concepts(request.study, graded, request.settings.banding)
    fewest = request.disclosure.min_group
    for name, one in list(concepts.items())[:_MAX_CURVES]:
        partition = graded.concepts[name].partition
        if partition is not None and not request.disclosure.is_small(one.measured.sum()):
            alt = f"The labels of {one.variable.label}, over its histogram"
            blocks.append(
                disclosed_figure(
                    request, "memberships", alt, membership_curves(one, partition, "", fewest)
                )
            )
    said = "Lines give the degree to which a value has each label. Bars count the slots."
    first = f"These are the first {_MAX_CURVES} of {len(concepts)}." * (len(concepts) > _MAX_CURVES)
    return Description(said, [*blocks, note(first, thin_bars_note(fewest))])


def _hierarchy(request: Request, saved: SavedSummary) -> Description:
    result = fuzzy_result(request.study, request.settings)
    figure = hierarchy_picture(result, request.disclosure)
    shown = "an abnormal state" if result.abnormal_only else "a measurement"
    return Description(
        f"Each figure is the share of patients with {shown} in some slot.",
        [
            disclosed_figure(
                request, "hierarchy", "The concepts that were mined or dropped", figure, PAGE_PIXELS
            )
        ],
    )


def _quality(request: Request, saved: SavedSummary) -> Description:
    study, settings = request.study, request.settings
    rows = text.quality_rows(fuzzy_result(study, settings), crisp_evidence(study, settings))
    return Description("", [TableBlock("E, J and Q of each level", rows), note(MEASURES)])


SUMMARIES = {
    "fuzzy support and risk": SummaryKind(_support_and_risk),
    "fuzzy memberships": SummaryKind(_memberships),
    "fuzzy hierarchy": SummaryKind(_hierarchy),
    "fuzzy quality": SummaryKind(_quality),
}
