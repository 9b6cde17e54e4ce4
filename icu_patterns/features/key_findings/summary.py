"""Findings in one model, saved for the report."""

from collections.abc import Sequence

from icu_patterns.display.blocks import (
    Block,
    Description,
    Slide,
    TableBlock,
    note,
)
from icu_patterns.display.pattern_tables import adjusters_note
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import (
    SummaryKind,
    saved_pattern,
    withheld,
)
from icu_patterns.study.work.saved import SavedSummary

from .presentation import text
from .presentation.forest import ForestRows, forest_blocks
from .presentation.rows import joint_rows, sentences

JOINT_ALT = "Each finding's risk ratio by itself and in one model"


def forest_summary(
    request: Request, rows: ForestRows, name: str, alt: str, *notes: str
) -> Sequence[Block]:
    if not rows.sentences:
        return [withheld(request, alt)]
    plot, wide = forest_blocks(rows, name, alt, *rows.columns)
    said = note(*notes, rows.withheld_note(request.disclosure.min_group))
    return [plot, TableBlock(alt, rows.table()), said, Slide("", [wide])]


def _one_model(request: Request, saved: SavedSummary) -> Description:
    sets, disclosure = [saved_pattern(request, own) for own in saved.patterns], request.disclosure
    if not sets[0].context.outcomes:
        raise InputError("These data have no outcome.")
    rows = joint_rows([(own, 0) for own in sets], [sentences(own)[0] for own in sets], disclosure)
    cautions = dict.fromkeys(own.caution(0) for own in sets)
    notes = text.JOINT, adjusters_note(sets[0].context, disclosure), *cautions
    return Description("", forest_summary(request, rows, "one-model", JOINT_ALT, *notes))


SUMMARIES = {
    "one model": SummaryKind(
        _one_model,
        "To see what each adds, several patterns were entered together in one Poisson regression "
        "with robust errors.",
    )
}
