"""The report's results. None names a patient or a file, since files can be named after patients."""

from collections.abc import Callable
from dataclasses import replace

from icu_patterns.display.blocks import (
    Block,
    Cards,
    FigureBlock,
    ResultSection,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.pattern_cards import card
from icu_patterns.display.sentences import (
    KINDS,
    giveaway_notice,
    patterns_finding,
    risk_terms,
    support_notice,
    who_counts,
)
from icu_patterns.display.text import number
from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import (
    compare,
    comparison_notices,
    comparison_spec,
)
from icu_patterns.features.compare.analysis.robustness import Bootstrap, bootstrap
from icu_patterns.features.compare.presentation import ranking
from icu_patterns.features.compare.presentation.evidence_plane import evidence_plane, plane_key
from icu_patterns.features.data.analysis.inventory import inventory
from icu_patterns.features.data.analysis.table_one import table_one
from icu_patterns.features.data.presentation import inventory as inventory_words
from icu_patterns.features.data.presentation.cohort_tables import (
    TABLE_ONE_TERMS,
    flow_chart,
    flow_of,
    table_one_rows,
)
from icu_patterns.features.data.presentation.measured_map import (
    MAP_ALT,
    MAX_ROWS,
    map_terms,
    measured_map,
)
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.fuzzy.presentation import text as fuzzy_text
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.features.outcome_patterns.presentation.cards import top_outcome_patterns
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.disclosure import Disclosure, check_size, disclosure_of
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.patterns.browsing import ABNORMAL_FIRST, HEAVIEST, SMALLEST_P, orders_for
from icu_patterns.study.patterns.crisp import PREVIEW_LIMIT, band_notices, evidence_of, mined
from icu_patterns.study.patterns.sequences import SequencePatterns, context_of
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.slotting import grid_of, variables_of
from mining.discretization import METHODS

from .selection import (
    check_outcome_groups,
    cuts_of,
    described_variables,
    listed_patterns,
    listed_rules,
    ranked,
)

COHORT, BANDS, RANKING = "Cohort", "Bands", "Which discretization gives the highest Q"
PATTERNS, OTHER_KINDS = "Patterns", "Other timings"
FUZZY, OUTCOME = "Fuzzy patterns", "Outcome patterns"
_MANY, _FEW = 6, 3  # patterns in a list

Content = tuple[str, list[Block]]  # the finding, and what follows it
Writer = Callable[[StudyData, Settings], Content]


def sections_of(study: StudyData, settings: Settings, thorough: bool) -> list[ResultSection]:
    """Only a thorough report has the slow parts: the resamples and the outcome patterns."""
    writers: dict[str, Writer] = {COHORT: _cohort, BANDS: _bands}
    writers[RANKING] = _resampled_ranking if thorough else _ranking
    writers |= {PATTERNS: _patterns, OTHER_KINDS: _other_kinds, FUZZY: _fuzzy}
    writers |= {OUTCOME: _outcome} if thorough else {}
    if study.cohort.preslotted:
        del writers[BANDS], writers[FUZZY]
    return [_section(study, settings, title, writer) for title, writer in writers.items()]


def cohort_section(study: StudyData, settings: Settings) -> ResultSection:
    """The first section, which needs no mining."""
    return _section(study, settings, COHORT, _cohort)


def unnamed(study: StudyData, error: InputError) -> str:
    return str(error).replace(study.cohort.name, "This cohort")


def resampled(study: StudyData, settings: Settings) -> Bootstrap | None:
    """The bootstrap, if there is a contest to settle."""
    spec = comparison_spec(study, settings)
    if sum(base.rank is not None for base in compare(study, spec)) < 2:
        return None
    return bootstrap(study, spec, settings.comparison.resamples)


@step
def _section(study: StudyData, settings: Settings, title: str, writer: Writer) -> ResultSection:
    try:
        check_size(study, settings)
        return ResultSection(title, *writer(study, settings))
    except InputError as refusal:
        return ResultSection(title, "No result.", [note(unnamed(study, refusal))], complete=False)


def _cohort(study: StudyData, settings: Settings) -> Content:
    cohort, scope, disclosure = study.cohort, settings.scope, disclosure_of(study, settings)
    grid, names = grid_of(study, scope), variables_of(study, scope)
    found, described = inventory(study, grid), described_variables(study, settings)
    chosen = tuple(own for own in described.variables if own.variable.name in names[:MAX_ROWS])
    variables = inventory_words.variable_rows(
        replace(found, variables=chosen), len(cohort), names, disclosure
    )
    traits = table_one_rows(table_one(study, scope, settings.min_group), grid, disclosure)
    return inventory_words.cohort_finding(study, scope, found, disclosure), [
        *_warnings(study, scope),
        Text(inventory_words.scope_sentence(study, scope, disclosure)),
        Cards([flow_chart(flow_of(study, scope, disclosure), disclosure)]),
        note(_small_groups(disclosure)),
        TableBlock("Table 1. The patients searched for patterns", traits),
        note(TABLE_ONE_TERMS if traits else ""),
        TableBlock("The mined variables", _without(variables, "Mined")),
        note(inventory_words.VARIABLE_TERMS),
        FigureBlock("measured", MAP_ALT, measured_map(study, scope, names, disclosure)),
        note(map_terms(len(names))),
        Text(inventory_words.left_out_finding(found)),
        TableBlock("Readings left out", inventory_words.left_out_rows(found, described.names)),
    ]


def _small_groups(disclosure: Disclosure) -> str:
    rounded = " Totals that would reveal such a group are rounded." * disclosure.rounded
    return (disclosure.min_group > 1) * (
        f"No group of fewer than {disclosure.min_group} people is described. Such figures are "
        f"pooled or withheld, and patterns that so few show or lack are not listed.{rounded}"
    )


def _warnings(study: StudyData, scope: Scope) -> list[Block]:
    return [Text(giveaway_notice(found)) for found in giveaways(study, scope)]


def _bands(study: StudyData, settings: Settings) -> Content:
    banding = settings.banding
    return f"Discretization: {banding.label}.", [
        note(
            "Each slot's value falls in a band, and patterns are made of bands.",
            METHODS[banding.learnt_by].description,
            *band_notices(context_of(study, settings.scope, banding)),
        ),
        TableBlock("The cuts between the bands", _without(cuts_of(study, settings), "Note")),
    ]


def _resampled_ranking(study: StudyData, settings: Settings) -> Content:
    return _ranking(study, settings, resampled(study, settings))


def _ranking(study: StudyData, settings: Settings, sure: Bootstrap | None = None) -> Content:
    bases = compare(study, comparison_spec(study, settings))
    rows = [ranking.ranking_row(base, sure) for base in ranked(study, settings)]
    states = "leave out" if settings.comparison.abnormal_only else "include"
    bands = "“or worse” states" if settings.comparison.or_worse else "exact bands"
    return ranking.ranking_finding(bases, sure), [
        note(
            ranking.BASE, ranking.MEASURES, f"These bases use {bands}, and {states} normal states."
        ),
        FigureBlock(
            "evidence-plane", "E against J for each base", evidence_plane(bases, sure=sure)
        ),
        note(*plane_key(intervals=bool(sure))),
        TableBlock("The bases by Q", _without(rows, *ranking.COLUMNS)),
        note(*comparison_notices(study, settings), *ranking.unranked_notes(bases)),
        note(*ranking.resampling_notes(bases, sure) if sure else ()),
        Text(ranking.shuffle_note(bases)),
        TableBlock("What each Q rests on", _without(rows, "E", "J", "95% interval", "Wins")),
        note(*(f"{name}: {text}." for name, text in ranking.COLUMNS.items())),
    ]


def _patterns(study: StudyData, settings: Settings) -> Content:
    result, search = mined(study, settings), settings.search
    findings, disclosure = result.findings, disclosure_of(study, settings)
    if not len(findings.base):
        return patterns_finding(result), []
    scored = evidence_of(study, settings.scope, settings.banding, search)
    blocks: list[Block] = [
        note(
            "Support is the share of patients who show a pattern, and a maximal pattern is part of "
            f"no longer one that reaches it. Timing: {KINDS[search.kind].lower()}. Normal states "
            f"are {'left out' if search.abnormal_only else 'included'}.",
            "“Low or worse” holds for very low too, and likewise for high." * search.or_worse,
            f"This base has E {number(scored.E)}, J {number(scored.J)} and Q {number(scored.Q)}.",
            support_notice(result),
        ),
        Text("With the greatest share of abnormal states", "heading"),
        _first(findings, ABNORMAL_FIRST, disclosure, _MANY),
    ]
    if SMALLEST_P in orders_for(findings) and len(findings.base) > _MANY:
        blocks += [Text("With the smallest corrected p", "heading")]
        blocks += [_first(findings, SMALLEST_P, disclosure, _FEW)]
    return patterns_finding(result), [
        *blocks,
        note(risk_terms(findings), who_counts(findings.context, disclosure)),
    ]


def _other_kinds(study: StudyData, settings: Settings) -> Content:
    blocks: list[Block] = []
    limit, disclosure = (
        min(settings.search.max_patterns, PREVIEW_LIMIT),
        disclosure_of(study, settings),
    )
    for kind in (kind for kind in KINDS if kind != settings.search.kind):
        blocks.append(Text(KINDS[kind], "heading"))
        try:
            result = mined(study, settings.changed("search", kind=kind, max_patterns=limit))
        except InputError as refusal:
            blocks.append(note(unnamed(study, refusal)))
        else:
            blocks += [
                note(patterns_finding(result)),
                _first(result.findings, ABNORMAL_FIRST, disclosure, _FEW),
            ]
    return "", blocks


def _fuzzy(study: StudyData, settings: Settings) -> Content:
    result, disclosure = fuzzy_result(study, settings), disclosure_of(study, settings)
    blocks: list[Block] = [
        note(
            fuzzy_text.FUZZY_TERMS,
            "Outcome figures count a patient from a degree of 50%." * bool(study.cohort.outcomes),
            *result.graded.outline.notices,
            *fuzzy_text.filter_notices(result),
        )
    ]
    rules = [listed_rules(level, disclosure, 1) for level in result.levels]
    for level, own in zip(result.levels, rules, strict=True):
        cards = _first(level.maximal, HEAVIEST, disclosure, _FEW).html
        blocks.append(Text(fuzzy_text.level_finding(level), "heading"))
        blocks.append(Cards([*cards, *(fuzzy_text.rule_card(level, rule) for rule in own)]))
    blocks.append(note(fuzzy_text.RULE_TERMS * any(rules)))
    return fuzzy_text.fuzzy_finding(result), blocks


def _outcome(study: StudyData, settings: Settings) -> Content:
    check_outcome_groups(study, settings)
    top = top_outcome_patterns(study, settings, _MANY, disclosure_of(study, settings))
    warnings = _warnings(study, prediction_spec(study, settings).scope)
    return top.finding, [*warnings, note(top.notes[0]), Cards(top.cards), note(*top.notes[1:])]


def _first(findings: SequencePatterns, by: str, disclosure: Disclosure, limit: int) -> Cards:
    listed = listed_patterns(findings, by, disclosure, limit)
    return Cards([card(findings, index, disclosure) for index in listed])


def _without(rows: list[dict[str, str]], *columns: str) -> list[dict[str, str]]:
    return [{name: text for name, text in row.items() if name not in columns} for row in rows]
