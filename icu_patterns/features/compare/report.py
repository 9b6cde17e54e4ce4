"""The ranking of bases, for the report and the command."""

from evaluation.evidence import MIN_RANKED
from icu_patterns.display.blocks import (
    Block,
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    Text,
    note,
    without_columns,
)
from icu_patterns.display.sentences import MEASURES, states_phrase
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import listed, percent
from mining.discretization import METHODS

from .analysis.comparison import RankedBase, compare
from .analysis.robustness import Bootstrap, bootstrap
from .analysis.spec import comparison_notices, comparison_spec
from .presentation import ranking
from .presentation.evidence_plane import evidence_plane, plane_key
from .settings import Comparison

_GUIL = METHODS["clinical"].citation
_YAGER = (
    "Yager RR. Entropy and specificity in a mathematical theory of evidence. "
    "Int J Gen Syst 1983;9:249-260."
)


def describe(request: Request) -> Description:
    study, settings = request.study, request.settings
    bases, sure = _bases(request), resampled(request)
    rows = ranking.ranking_rows(bases, sure, request.disclosure)
    spec, table = comparison_spec(study, settings), slot_table(study, settings.scope)
    finding = ranking.ranking_finding(bases, sure)
    plane = FigureBlock(
        "evidence-plane", "E against J for each base", lambda: evidence_plane(bases, sure=sure), 520
    )
    brief = TableBlock("", without_columns(rows, *ranking.COLUMNS, "E", "J", "95% interval"))
    blocks: list[Block] = [
        Slide(finding, [plane, brief], f"{ranking.BASE} {MEASURES}"),
        note(ranking.compared_sentence(spec, table), ranking.BASE, MEASURES, ranking.COHERENT),
        plane,
        note(*plane_key(intervals=bool(sure)), aside=True),
        TableBlock("The bases by Q", without_columns(rows, *ranking.COLUMNS)),
        *(note(*own, aside=True) for own in notices(request)),
        Text(ranking.shuffle_note(bases)),
        TableBlock("What each Q rests on", without_columns(rows, "E", "J", "95% interval", "Wins")),
        note(*(f"{name}: {text}." for name, text in ranking.COLUMNS.items())),
    ]
    return Description(finding, blocks)


def notices(request: Request) -> tuple[list[str], list[str]]:
    """On the bases, and on the resamples."""
    bases, sure = _bases(request), resampled(request)
    own = comparison_notices(request.study, request.settings) + ranking.unranked_notes(bases)
    return own, ranking.resampling_notes(bases, sure) if sure else []


def records(request: Request) -> Rows:
    sure = resampled(request)
    return [ranking.base_record(base, sure) for base in _ranked(request)]


def resampled(request: Request) -> Bootstrap | None:
    """The bootstrap, if it is wanted. A report has one only where two bases are ranked."""
    study, settings = request.study, request.settings
    ranks = sum(base.rank is not None for base in _bases(request))
    if not request.thorough or (ranks < 2 and request.for_report):
        return None
    return bootstrap(study, comparison_spec(study, settings), Comparison.of(settings).resamples)


def _bases(request: Request) -> tuple[RankedBase, ...]:
    return compare(request.study, comparison_spec(request.study, request.settings))


def _ranked(request: Request) -> list[RankedBase]:
    return ranking.disclosed_ranking(_bases(request), request.disclosure)


def _methods(request: Request, cite: Cite) -> str:
    study, settings = request.study, request.settings
    table = slot_table(study, settings.scope)
    spec = comparison_spec(study, settings)
    methods = states = ""
    if not table.grid.preslotted:
        named = [f"“{own.label}”{cite(METHODS[own.learnt_by].citation)}" for own in spec.bandings]
        methods = f" under {listed(named)}"
        states = f", {states_phrase(spec.abnormal_only, spec.or_worse)}"
    text = (
        f"We compared the bases of maximal patterns{methods} at "
        f"{listed([percent(support) for support in spec.supports])} support{states}. "
        "Each base was taken as a body of "
        f"evidence and scored by its entropy E, its non-specificity J and "
        f"Q = 1/√(E² + J²){cite(_GUIL, _YAGER)}; bases of fewer than {MIN_RANKED} "
        "patterns were not ranked."
    )
    if sure := resampled(request):
        text += (
            f" Percentile intervals and shares of wins come from {sure.resamples:,} bootstrap "
            "resamples of the patients, in each of which the cuts were learnt again."
        )
    return text


_TITLE = "Which discretization gives the highest Q"
CHAPTERS = (Chapter(_TITLE, 6, describe, _methods, {"Ranking": records}, methods_place=8.5),)
