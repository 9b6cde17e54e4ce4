"""Fuzzy patterns and rules, for the report and the command."""

from icu_patterns.display.blocks import Block, Description, Text, note
from icu_patterns.display.headlines import headline_of
from icu_patterns.display.pattern_cards import pattern_cards
from icu_patterns.display.pattern_tables import summary_records
from icu_patterns.display.sentences import states_phrase
from icu_patterns.display.spreadsheets import MAX_ROWS, Rows
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.patterns.pattern_set import HEAVIEST
from icu_patterns.study.units import counted, percent

from .analysis.results import fuzzy_result
from .presentation import text
from .settings import Fuzzy

_CHEN = (
    "Chen A, Ye H. Fuzzy multiple-level sequential patterns discovery from customer transaction "
    "databases. Proc ICEIS 2004:434-440."
)


def describe(
    request: Request, patterns: int = 3, rules: int = 1, large: bool = False
) -> Description:
    """So many of each level's maximal (or large) patterns, and of its rules."""
    result, disclosure = fuzzy_result(request.study, request.settings), request.disclosure
    degree = "Outcome figures count a patient from a degree of 50%." * bool(
        has_outcome(request.study.cohort, request.settings.scope)
    )
    notices = *result.graded.outline.notices, *text.filter_notices(result)
    blocks: list[Block] = [note(text.FUZZY_TERMS, degree, *notices, aside=True)]
    listable = [text.listable_rules(level, disclosure) for level in result.levels]
    for level, own in zip(result.levels, listable, strict=True):
        found = level.large if large else level.maximal
        blocks += [
            Text(text.level_finding(level), "heading"),
            pattern_cards(found, disclosure.listed(found, HEAVIEST), patterns, disclosure),
            text.rule_cards(level, own, rules),
        ]
    blocks.append(note(text.RULE_TERMS * any(map(len, listable))))
    tops = (headline_of(level.maximal, disclosure) for level in result.levels)
    if (top := next(filter(None, tops), None)) is None:
        return Description(text.fuzzy_finding(result), blocks)
    counts = Text(f"{top.basis} {text.fuzzy_finding(result)}".strip())
    return Description(top.text, [counts, *blocks])


def _patterns(request: Request) -> Rows:
    disclosure = request.disclosure
    return [
        {"level": own.level.number} | record
        for own in fuzzy_result(request.study, request.settings).levels
        for shown in [disclosure.listed(own.maximal, HEAVIEST)[: MAX_ROWS + 1]]
        for record in summary_records(own.maximal, shown, disclosure)
    ]


def _rules(request: Request) -> Rows:
    return [
        {"level": own.level.number} | record
        for own in fuzzy_result(request.study, request.settings).levels
        for shown in [text.listable_rules(own, request.disclosure)[: MAX_ROWS + 1]]
        for record in text.rule_records(own, shown)
    ]


def _methods(request: Request, cite: Cite) -> str:
    study, settings = request.study, request.settings
    fuzzy, levels = Fuzzy.of(settings), fuzzy_result(study, settings).levels
    shape = f"ramps around the cuts (fuzziness {fuzzy.fuzziness:g})"
    if fuzzy.partition == "triangles":
        shape = f"{fuzzy.triangles} even {'triangles' if fuzzy.fuzziness else 'crisp bands'}"
    thresholds = "; ".join(
        f"{own.name}: {percent(least.support)}, {percent(least.fuzzy_support)}, "
        f"{percent(least.confidence)}"
        for own in levels
        for least in [own.level.thresholds]
    )
    cap = f" of up to {counted(fuzzy.max_length, 'event')}" if fuzzy.max_length else ""
    return (
        f"Fuzzy sequential patterns{cap} were mined at {counted(len(levels), 'level')}"
        f"{cite(_CHEN)}, {states_phrase(fuzzy.abnormal_only)}. Memberships were {shape}, and "
        f"counted as 0 below {fuzzy.epsilon:g}. The least support, fuzzy support and rule "
        f"confidence were set by level ({thresholds})."
    )


_TABLES = {"Fuzzy patterns": _patterns, "Fuzzy rules": _rules}
CHAPTERS = (
    Chapter("Fuzzy patterns", 10, describe, _methods, _TABLES, needs_bands=True, on_slides=False),
)
