"""Maximal patterns, for the report and the command."""

from collections.abc import Mapping
from dataclasses import replace

from icu_patterns.cohort.grid import Grid
from icu_patterns.display.blocks import Block, Cards, Description, Slide, Text, note
from icu_patterns.display.headlines import headline_of
from icu_patterns.display.pattern_cards import pattern_cards
from icu_patterns.display.pattern_tables import adjusters_note, summary_records
from icu_patterns.display.sentences import (
    KINDS,
    limits_sentence,
    patterns_finding,
    risk_terms,
    states_phrase,
    support_notice,
    who_counts,
)
from icu_patterns.display.spreadsheets import MAX_ROWS, Rows
from icu_patterns.display.text import number
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.patterns.crisp import PREVIEW_LIMIT, as_reported, evidence_of, mined, within
from icu_patterns.study.patterns.pattern_set import ABNORMAL_FIRST, PatternSet
from icu_patterns.study.patterns.sequences import SMALLEST_P
from icu_patterns.study.settings import Search
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import counted, gap_name, listed, percent

_MANY, _FEW = 6, 3  # patterns in a list
_TSET = (
    "Guil F, Bosch A, Marín R. TSET: an algorithm for mining frequent temporal patterns. "
    "Proc 1st Int Workshop on Knowledge Discovery in Data Streams 2004:65-74."
)
_SRIKANT = (
    "Srikant R, Agrawal R. Mining sequential patterns: generalizations and performance "
    "improvements. Proc EDBT 1996:3-17."
)
_BENJAMINI = (
    "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. J R Stat Soc B 1995;57:289-300."
)
_TIMINGS = {
    "timed": ("at exact gaps from each other, starting in any slot", (_TSET,)),
    "order": ("in a given order, with any gaps", (_SRIKANT,)),
    "anchored": ("in fixed slots of the stay", ()),
}


def describe(request: Request, lists: Mapping[str, tuple[str, int]]) -> Description:
    """`lists` gives the order and the length of the list under each heading."""
    study, settings, disclosure = request.study, request.settings, request.disclosure
    result, search = mined(study, settings), settings.search
    if not len(patterns := result.patterns):
        return Description(patterns_finding(result))
    scored = evidence_of(study, settings.scope, settings.banding, search)
    blocks: list[Block] = [
        note(
            "Support is the share of patients who show a pattern, and a maximal pattern is part of "
            f"no longer one that reaches it. Timing: {KINDS[search.kind].lower()}. Normal states "
            f"are {'left out' if search.abnormal_only else 'included'}.",
            "“Low or worse” holds for very low too, and likewise for high." * search.or_worse,
            f"This base has E {number(scored.E)}, J {number(scored.J)} and Q {number(scored.Q)}.",
            support_notice(result),
        )
    ]
    for heading, (by, limit) in lists.items():
        blocks += [Text(heading, "heading"), _cards(patterns, by, limit, disclosure)]
        blocks += [note(words) for words in _unranked(by, disclosure)]
    terms = (words(patterns.context, disclosure) for words in (adjusters_note, who_counts))
    blocks.append(note(risk_terms(patterns), *terms, aside=True))
    if (top := headline_of(patterns, disclosure)) is None:
        return Description(patterns_finding(result), blocks)
    grid = patterns.context.table.grid
    limits = limits_sentence(search.kind, patterns.base.maxspan, search.max_length, grid)
    counts = " ".join(filter(None, [top.basis, patterns_finding(result), limits]))
    return Description(top.text, [Text(counts), *blocks])


def _cards(patterns: PatternSet, by: str | None, limit: int, disclosure: Disclosure) -> Cards:
    return pattern_cards(patterns, disclosure.listed(patterns, by), limit, disclosure)


def _unranked(by: str, disclosure: Disclosure) -> list[str]:
    words = "Patterns whose rates rest on too few patients are not ranked."
    return [words] * (by == SMALLEST_P and disclosure.min_group > 1)


def _chosen_kind(request: Request) -> Description:
    request = replace(request, settings=as_reported(request.settings))
    patterns = (result := mined(request.study, request.settings)).patterns
    first = "With the greatest share of abnormal states"
    lists = {
        "At the top of the list" if request.study.cohort.preslotted else first: (
            ABNORMAL_FIRST,
            _MANY,
        )
    }
    if len(patterns) > _MANY and SMALLEST_P in patterns.sort_keys():
        lists["With the smallest corrected p"] = SMALLEST_P, _FEW
    finding, blocks = describe(request, lists)
    heading, (by, _) = list(lists.items())[-1]
    few = _cards(patterns, by, _FEW, request.disclosure)
    which = f"These are the ones {heading.lower()}."
    caption = " ".join([patterns_finding(result), which, *_unranked(by, request.disclosure)])
    slides = [Slide("What keeps happening to these patients", [few], caption)] * bool(few.total)
    return Description(finding, [*blocks, *slides])


def _other_kinds(request: Request) -> Description:
    settings, disclosure = within(request.settings, PREVIEW_LIMIT), request.disclosure
    blocks: list[Block] = []
    for kind in (kind for kind in KINDS if kind != settings.search.kind):
        blocks.append(Text(KINDS[kind], "heading"))
        try:
            result = mined(request.study, settings.changed("search", kind=kind))
        except InputError as refusal:
            blocks.append(note(refusal.notice.words()))
        else:
            cards = _cards(result.patterns, None, _FEW, disclosure)
            blocks += [note(patterns_finding(result)), cards]
    return Description("", blocks)


def _records(request: Request) -> Rows:
    patterns = mined(request.study, as_reported(request.settings)).patterns
    disclosure = request.disclosure
    records = summary_records(patterns, disclosure.listed(patterns)[: MAX_ROWS + 1], disclosure)
    return [{"number": at} | record for at, record in enumerate(records, 1)]


def _methods(request: Request, cite: Cite) -> str:
    study, settings = request.study, as_reported(request.settings)
    table = slot_table(study, settings.scope)
    result, search = mined(study, settings), settings.search
    context, (timing, works) = result.patterns.context, _TIMINGS[search.kind]
    text = (
        f"We mined all maximal sets of events {timing}{cite(*works)}, that at least "
        f"{percent(result.support)} of the patients showed{_limits(search, table.grid)}"
        + f", {states_phrase(search.abnormal_only, search.or_worse)}" * (not table.grid.preslotted)
        + "."
    )
    if context.outcomes is None:
        return text
    text += " For each pattern we estimated the risk ratio of the outcome"
    if context.held_out:
        text += ", among the patients in the half that the cuts were not learnt from"
    if context.in_sample:
        return f"{text}. As the cuts were learnt from these outcomes, no tests were made."
    return (
        f"{text}. Its 95% interval is by the log method, and Fisher's exact p was corrected "
        f"for the false discovery rate over all maximal patterns{cite(_BENJAMINI)}."
    )


def _limits(search: Search, grid: Grid) -> str:
    limits = []
    if (span := search.span_in(grid)) is not None and search.kind != "anchored":
        limits.append(f"{gap_name(grid, span)} from first to last event")
    if search.max_length:
        limits.append(counted(search.max_length, "event"))
    return f" (at most {listed(limits)})" if limits else ""


PATTERNS = Chapter("Patterns", 8, _chosen_kind, _methods, {"Patterns": _records})
CHAPTERS = (PATTERNS, Chapter("Other timings", 9, _other_kinds, on_slides=False))
