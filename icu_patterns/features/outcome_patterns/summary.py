"""An outcome pattern beside its parts, saved for the report."""

from icu_patterns.display.blocks import (
    PAGE_PIXELS,
    Description,
)
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import (
    SummaryKind,
    disclosed_figure,
    saved_pattern,
)
from icu_patterns.study.work.saved import SavedSummary

from .analysis.confirmed import ConfirmedPatterns
from .presentation.figures import PARTS_ALT, parts_chart


def _parts(request: Request, saved: SavedSummary) -> Description:
    patterns = saved_pattern(request, saved.patterns[0])
    if not isinstance(patterns, ConfirmedPatterns):
        raise InputError("Only an outcome pattern has parts.")
    figure = parts_chart(patterns.found, 0)
    return Description("", [disclosed_figure(request, "parts", PARTS_ALT, figure, PAGE_PIXELS)])


SUMMARIES = {"parts": SummaryKind(_parts)}
