"""Mining a cohort's maximal patterns under the chosen settings."""

import time
from dataclasses import dataclass, replace

from evaluation.evidence import Evidence, evaluate
from icu_patterns.cohort.grid import Grid
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context, context_of
from icu_patterns.study.patterns.adjusted import with_adjusters
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings import Banding, Scope, Search, Settings
from icu_patterns.study.slotting import grid_of
from icu_patterns.study.states import State, state_of
from icu_patterns.study.units import listed, percent
from mining.crisp.search import Rules, frequent_counts, mine
from mining.events import EventDatabase, encode
from mining.tree import SearchTooLarge

DEFAULT_SUPPORT = 0.2
AUTO_SUPPORTS = (0.1, 0.05)
AUTO_PATTERNS = 50
PREVIEW_LIMIT = 200_000


@dataclass(frozen=True, eq=False)
class Coded:
    context: Context
    states: tuple[State, ...]
    database: EventDatabase
    or_worse: EventDatabase


@dataclass(frozen=True, eq=False)
class CrispResult:
    patterns: SequencePatterns
    support: float
    seconds: float  # from the discretized database to the maximal base
    raised: bool = False  # the default support was too low to search


def rules_of(search: Search, grid: Grid) -> Rules:
    return Rules(
        kind=search.kind,
        maxspan=search.span_in(grid),
        max_length=search.max_length,
        limit=search.max_patterns,
    )


def coded(study: StudyData, scope: Scope, banding: Banding, search: Search) -> Coded:
    return _coded(study, scope, banding, search.abnormal_only, search.or_worse)


@step
def _coded(
    study: StudyData, scope: Scope, banding: Banding, abnormal_only: bool, or_worse: bool
) -> Coded:
    context = context_of(study, scope, banding)
    variables, bands = context.table.variables, context.bands
    database, items = encode(
        context.table.item_values, bands, abnormal_only=abnormal_only, or_worse=or_worse
    )
    states = tuple(state_of(variables[v], bands[v], band, or_worse=or_worse) for v, band in items)
    wider = database if or_worse else _coded(study, scope, banding, abnormal_only, True).database
    return Coded(context, states, database, wider)


def within(settings: Settings, limit: int) -> Settings:
    """The default support then rises until there are no more patterns than that."""
    return settings.changed("search", max_patterns=min(settings.search.max_patterns, limit))


def as_reported(settings: Settings) -> Settings:
    """A report shows a handful of patterns, so it searches millions only if it is asked to."""
    search = settings.search
    return within(settings, search.limit_or(PREVIEW_LIMIT)) if search.support is None else settings


def mined(study: StudyData, settings: Settings) -> CrispResult:
    result = _mined(study, settings.scope, settings.banding, settings.search)
    return replace(result, patterns=with_adjusters(study, settings, result.patterns))


def _mined(study: StudyData, scope: Scope, banding: Banding, search: Search) -> CrispResult:
    if search.support == "auto":  # a page would take seconds over a list that nobody asked for
        search = search.but(max_patterns=min(search.max_patterns, search.limit_or(PREVIEW_LIMIT)))

    def at(support: float) -> CrispResult | SearchTooLarge:
        return _attempt(study, scope, banding, search.but(support=support))

    support = search.support if isinstance(search.support, float) else DEFAULT_SUPPORT
    result = at(support)
    if isinstance(result, SearchTooLarge):
        if support == search.support or not result.fits:
            raise InputError(too_large(result, support))
        return replace(_mined(study, scope, banding, search.but(support=result.fits)), raised=True)
    for support in AUTO_SUPPORTS if search.support == "auto" else ():
        if len(result.patterns) < AUTO_PATTERNS and isinstance(lower := at(support), CrispResult):
            result = lower
        else:
            break
    return result


@step
def _attempt(
    study: StudyData, scope: Scope, banding: Banding, search: Search
) -> CrispResult | SearchTooLarge:
    assert isinstance(search.support, float)
    events, start = coded(study, scope, banding, search), time.perf_counter()
    try:
        base = mine(events.database, search.support, rules_of(search, grid_of(study, scope)))
    except SearchTooLarge as refusal:
        return SearchTooLarge(*refusal.args)  # without the frames, which hold large arrays
    patterns = SequencePatterns(
        events.context, events.states, base, events.database, events.or_worse
    )
    return CrispResult(patterns, search.support, time.perf_counter() - start)


@step
def evidence_of(study: StudyData, scope: Scope, banding: Banding, search: Search) -> Evidence:
    return evaluate(_mined(study, scope, banding, search).patterns.base)


def patterns_by_support(study: StudyData, settings: Settings) -> dict[float, int]:
    """Frequent patterns at round supports, down to where they pass PREVIEW_LIMIT."""
    search = settings.search.but(support=1, max_patterns=PREVIEW_LIMIT)
    return _patterns_by_support(study, settings.scope, settings.banding, search)


@step
def _patterns_by_support(
    study: StudyData, scope: Scope, banding: Banding, search: Search
) -> dict[float, int]:
    database = coded(study, scope, banding, search).database
    return dict(frequent_counts(database, rules_of(search, grid_of(study, scope))))


def too_large(
    refusal: SearchTooLarge,
    support: float,
    measure: str = "support",
    patterns: str = "frequent patterns",
) -> str:
    cause = f"there are more than {refusal.limit:,} {patterns}"
    if refusal.out_of_budget:
        cause = f"finding all the {patterns} would take too much time or memory"
    cure = "Choose"
    if refusal.fits:
        cure = f"A {measure} of {percent(refusal.fits)} fits. Or choose"
    return (
        f"At {percent(support)} {measure} {cause}, so the search was stopped. {cure} wider slots "
        "or fewer variables, hide normal states, or cap the length."
    )


def band_notices(context: Context) -> list[str]:
    """What a reader should know about the slot values and bands before reading patterns."""
    labels: dict[str, list[str]] = {}
    for variable, bands in zip(context.table.variables, context.bands, strict=True):
        if not bands.states:
            note = "left out, as all values fall in one; choose another variable or method"
            labels.setdefault(note, []).append(variable.label)
        elif bands.note:
            labels.setdefault(bands.note, []).append(variable.label)
    notes = (f"Bands of {listed(names)}: {note.rstrip('.')}." for note, names in labels.items())
    return [*context.table.notices, *notes]
