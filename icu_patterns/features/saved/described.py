"""What the report says of each kind of saved finding."""

from dataclasses import replace

import numpy as np

from icu_patterns.display.blocks import (
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    note,
)
from icu_patterns.display.incidence import pattern_groups
from icu_patterns.display.pattern_cards import pattern_cards
from icu_patterns.display.pattern_tables import adjusters_note, plain_name, risk_sentence
from icu_patterns.display.scope import scope_sentence
from icu_patterns.display.text import WITHHELD, rate, share
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.compare.report import describe as describe_ranking
from icu_patterns.features.key_findings.analysis.replication import own_estimate, replication
from icu_patterns.features.key_findings.presentation.forest import ForestRows
from icu_patterns.features.key_findings.presentation.rows import (
    disclosed,
    ratio_heading,
    replication_rows,
)
from icu_patterns.features.key_findings.presentation.text import VERDICTS, unadjusted_note
from icu_patterns.features.summaries import incidence_blocks, kind_of, saved_pattern, under_settings
from icu_patterns.features.what_if.summary import describe_runs
from icu_patterns.study.patterns.meaning import PatternMeaning
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.units import capitalised, listed
from icu_patterns.study.work.saved import SavedComparison, Subject

from .presentation import definitions_note, slots_note


def described(request: Request, subject: Subject) -> Description:
    """An InputError says why it has no figures."""
    key = described, request.study, request.settings, request.disclosure.min_group, subject
    own = replace(request, findings=(), thorough=False)
    return (request.second or request.study).remember(key, lambda: _describe(own, subject))


def _describe(request: Request, subject: Subject) -> Description:
    if isinstance(subject, PatternMeaning):
        return _pattern(request, subject)
    if not isinstance(subject, SavedComparison):
        own = under_settings(request, subject.settings)
        finding, blocks = kind_of(subject).describe(own, subject)
    elif subject.pinned:
        under_settings(request, subject.pinned)
        own = under_settings(request, subject.settings, subject.pinned)
        finding, blocks = describe_runs(own, subject.pinned)
    else:
        finding, blocks = describe_ranking(own := under_settings(request, subject.settings))
        blocks = [replace(b, caption="") if isinstance(b, Slide) else b for b in blocks]
    return Description(finding, [*blocks, note(_other_settings(request, own))])


def _other_settings(report: Request, own: Request) -> str:
    """Since the methods state only the report's."""
    if (report.settings.scope, report.settings.banding) == (
        own.settings.scope,
        own.settings.banding,
    ):
        return ""
    scope = scope_sentence(own.study, own.settings.scope, own.disclosure)
    bands = f" Discretization: {own.settings.banding.label}." * (not own.study.cohort.preslotted)
    defined = definitions_note(own.settings.scope)
    return f"It keeps the settings that it was saved with. {scope}{bands}{defined}"


def _pattern(request: Request, meaning: PatternMeaning) -> Description:
    patterns, disclosure = saved_pattern(request, meaning), request.disclosure
    card = pattern_cards(patterns, np.zeros(1, int), 1, disclosure)
    sentence = f"{capitalised(patterns.sentence(0))}."
    if not patterns.context.outcomes:
        return Description("", [card, note(slots_note(patterns)), Slide("", [card])])
    table, notes = _outcome_table(request, patterns)
    curves = incidence_blocks(request, patterns.context, pattern_groups(patterns.matches(0)))
    terms = note(slots_note(patterns), adjusters_note(patterns.context, disclosure), *notes)
    figures = [own for own in curves if isinstance(own, FigureBlock)]
    said = risk_sentence(patterns, 0, disclosure)
    adjusters = patterns.context.adjusters
    held = f" The ratio is adjusted for {listed(adjusters.labels)}." if adjusters else ""
    narrow = TableBlock(
        "", [{n: own.replace(" (", "\n(") for n, own in row.items()} for row in table.rows]
    )
    # Under the name that a star gives, the slide's title is the headline.
    caption = f"{sentence}{held} {patterns.caution()}".strip()
    slide = Slide(plain_name(patterns, 0), [narrow, *figures], caption)
    return Description(said and f"{said}.", [card, table, terms, *curves, slide])


def _outcome_table(request: Request, patterns: PatternSet) -> tuple[TableBlock, list[str]]:
    """A column for each cohort."""
    outcomes, disclosure, notes = patterns.context.outcomes, request.disclosure, []
    assert outcomes is not None
    rows = ForestRows([""], {"This cohort": [disclosed(own_estimate(patterns, 0), disclosure)]}, {})
    shares = [share(disclosure.share(patterns.patients[0], len(patterns.context.table)))]
    if request.second:
        try:
            result = replication(request.second, request.study, patterns)
        except InputError:
            notes.append("It could not be tested in the second cohort.")
        else:
            rows = replication_rows(patterns, result, disclosure)
            shares += rows.columns["Share there"]
            notes += [unadjusted_note(result), VERDICTS]
    estimates = [own[0] for own in rows.series.values()]
    event = capitalised(outcomes.event)
    lines = {
        "Have the pattern": shares,
        f"{event}, with it": [rate(*own.shown) if own else WITHHELD for own in estimates],
        f"{event}, without it": [rate(*own.other) if own else WITHHELD for own in estimates],
        f"{ratio_heading(patterns)} (95% interval)": [rows.cells[name][0] for name in rows.series],
    }
    lines |= {"Verdict": ["", *rows.columns["Verdict"]]} if rows.columns else {}
    table = [
        {"Measure": name, **dict(zip(rows.series, own, strict=True))} for name, own in lines.items()
    ]
    caption = "The outcome with and without the pattern"
    return TableBlock(caption, table), [*notes, rows.withheld_note(disclosure.min_group)]
