"""The views of patterns that can be saved for the report."""

from collections.abc import Sequence

import numpy as np

from icu_patterns.display.blocks import (
    Block,
    Description,
    TableBlock,
    note,
)
from icu_patterns.display.pattern_cards import pattern_cards
from icu_patterns.display.pattern_figures import CURVES_KEY, group_curves, onset_bars
from icu_patterns.display.pattern_tables import (
    adjusters_note,
    comparison_sentence,
    group_rows,
    has_small_outcome,
    hides_counts,
)
from icu_patterns.display.sentences import patterns_finding, risk_terms
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import share
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import (
    SummaryKind,
    disclosed_figure,
    risk_plot_blocks,
    saved_pattern,
    withheld,
)
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.patterns.adjusted import estimate
from icu_patterns.study.patterns.comparison import WITHOUT, comparison_groups
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.drill_down import variables_in
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.patterns.short_list import short_list
from icu_patterns.study.work.saved import SavedSummary

from .analysis.sensitivity import Sensitivity, sensitivities
from .presentation import SENSITIVITY_TERMS, sensitivity_finding, sensitivity_row


def _curves(request: Request, saved: SavedSummary) -> Description:
    matches = saved_pattern(request, saved.patterns[0]).matches(0)
    variables, fewest = matches.context.table.variables, request.disclosure.min_group
    figures = {
        f"{variables[at].label} with and without the pattern": group_curves(
            matches, at, min_group=fewest
        )
        for at in variables_in(matches)
        if not variables[at].categories
    } | {"When the pattern first starts": onset_bars(matches)}
    blocks = [disclosed_figure(request, "pattern-curve", *own) for own in figures.items()]
    return Description("", [*blocks, note(CURVES_KEY)])


def _outcome(request: Request, saved: SavedSummary) -> Description:
    """`names` holds the group to compare with."""
    patterns, disclosure = saved_pattern(request, saved.patterns[0]), request.disclosure
    matches, context = patterns.matches(0), patterns.context
    if (outcomes := context.outcomes) is None:
        raise InputError("These data have no outcome.")
    others, shown = comparison_groups(matches), matches.groups.shown
    name = saved.names[0] if saved.names[0] in others else WITHOUT
    blocks: list[Block] = [withheld(request, "The outcome by group")]
    if hides_counts(outcomes, disclosure, shown):
        return Description("", blocks)
    if counts := group_rows(matches, disclosure):
        rows = [
            {name: f"{own:,}" if isinstance(own, int) else own for name, own in row.items()}
            for row in counts
        ]
        blocks = [TableBlock("The outcome by group", rows)]
    groups = shown, others[name], others[name] ^ others[WITHOUT], ~shown & ~others[name]
    if has_small_outcome(outcomes, disclosure, *groups):
        return Description("", [*blocks, withheld(request, f"The comparison with “{name}”")])
    sides = context, shown, others[name]
    crude, adjusted = estimate(*sides, context.covariates[:, :0]), estimate(*sides)
    said = f"Compared with the group “{name}”. {comparison_sentence(matches, crude, adjusted)}"
    return Description(said, [*blocks, note(adjusters_note(context, disclosure))])


def sensitivity_rows(results: Sequence[Sensitivity], patients: int, disclosure: Disclosure) -> Rows:
    if disclosure.is_small(patients):
        raise disclosure.refusal()
    rows = []
    for result in results:
        rows.append(row := sensitivity_row(result, patients))
        if (there := result.patterns) is not None:
            row["Same patients"] = share(disclosure.share(result.shared, patients))
            if disclosure.splits(there.patients[0], there.database.patients):
                row["Patients"] = share(
                    disclosure.share(there.patients[0], there.database.patients)
                )
    return rows


def _other_discretizations(request: Request, saved: SavedSummary) -> Description:
    """`number` is the support."""
    patterns, disclosure = saved_pattern(request, saved.patterns[0]), request.disclosure
    if not isinstance(patterns, SequencePatterns):
        raise InputError("Only a maximal pattern can be tried under other discretizations.")
    scope = saved.patterns[0].context.scope_among(request.settings.scope)
    results = sensitivities(
        request.study, request.settings.but(scope=scope), patterns, 0, saved.number
    )
    patients = int(patterns.patients[0])
    rows = sensitivity_rows(results, patients, disclosure)
    table = TableBlock("This pattern under each other discretization", rows)
    return Description(
        sensitivity_finding(results, saved.number, patients), [table, note(SENSITIVITY_TERMS)]
    )


def _short_list(request: Request, saved: SavedSummary) -> Description:
    patterns, disclosure = mined(request.study, request.settings).patterns, request.disclosure
    chosen = np.array(short_list(patterns)[0], int)
    chosen = chosen[disclosure.listable(patterns)[chosen]]
    return Description(
        "These patterns differ from each other, and each adds as many new patients as it can.",
        [pattern_cards(patterns, chosen, len(chosen), disclosure), note(risk_terms(patterns))],
    )


def _support_and_risk(request: Request, saved: SavedSummary) -> Description:
    result = mined(request.study, request.settings)
    return Description(patterns_finding(result), risk_plot_blocks(request, result.patterns))


SUMMARIES = {
    "pattern curves": SummaryKind(_curves),
    "pattern outcome": SummaryKind(_outcome),
    "other discretizations": SummaryKind(
        _other_discretizations,
        "As a sensitivity analysis, a pattern was matched again under each other discretization.",
    ),
    "short list": SummaryKind(_short_list),
    "support and risk": SummaryKind(_support_and_risk),
}
