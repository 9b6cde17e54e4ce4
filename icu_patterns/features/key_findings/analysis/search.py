"""Picking the key findings of a study."""

import math
from dataclasses import replace

import numpy as np

from evaluation.adjusted import adjusted_risks
from evaluation.families import SIMILAR, jaccard, packed, unpacked
from evaluation.matching import odds_ratio
from evaluation.selection import pick_forward
from icu_patterns.errors import InputError
from icu_patterns.study.adjusters import Adjusters, adjusters_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context, context_of
from icu_patterns.study.defaults import with_definitions
from icu_patterns.study.definitions.events import kindred
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import has_outcome, how_to_add_outcome
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.units import counted

from .candidates import Candidates, candidates
from .patterns import KeyFindings, ShortPatterns, StateBits, abnormal_thresholds
from .timings import PAIRED

MAX_FINDINGS = 10
HANDICAP = (
    1.5  # the chi-square of a pair, or of a definition, must be this many times a plain one's
)
MIN_EVENTS, EVENTS_PER_TERM = 20, 5


def findings_scope(study: StudyData, settings: Settings) -> Scope:
    """All variables and definitions, unless the user chose some."""
    scope = settings.scope
    return scope if scope.variables else scope.but(variables=with_definitions(study, scope))


def findings_context(study: StudyData, settings: Settings) -> Context:
    return _context(study, *_inputs(study, settings))


def key_findings(study: StudyData, settings: Settings) -> KeyFindings:
    """An InputError says why there can be none."""
    if reason := obstacle(study, settings):
        raise InputError(reason)
    return _key_findings(study, *_inputs(study, settings), settings.seed)


def _inputs(study: StudyData, settings: Settings) -> tuple[Scope, Banding, Adjusters | None]:
    # Cuts that were learnt from the outcome can be tested only on the other half of the patients.
    banding = settings.banding.but(hold_out=settings.banding.needs_outcome)
    return findings_scope(study, settings), banding, adjusters_of(study, settings)


@step
def _context(
    study: StudyData, scope: Scope, banding: Banding, adjusters: Adjusters | None
) -> Context:
    return replace(context_of(study, scope, banding), adjusters=adjusters)


@step
def _key_findings(
    study: StudyData, scope: Scope, banding: Banding, adjusters: Adjusters | None, seed: int
) -> KeyFindings:
    return search(_context(study, scope, banding, adjusters), seed)


def events_needed(adjusters: Adjusters | None) -> int:
    """Enough for a model of the adjusters and one finding."""
    traits = adjusters.traits if adjusters else ()
    terms = 1 + sum(max(1, len(trait.categories) - 1) for trait in traits)
    return max(MIN_EVENTS, EVENTS_PER_TERM * terms)


def obstacle(study: StudyData, settings: Settings, disclosure: Disclosure = EXACT) -> str:
    """Why no search can be made, and what it would take. Empty if one can."""
    if not has_outcome(study.cohort, settings.scope):
        cure = how_to_add_outcome(study.cohort)
        return f"These data have no outcome, so there are no key findings. {cure}"
    context = findings_context(study, settings)
    outcomes, needed = context.outcomes, events_needed(context.adjusters)
    assert outcomes is not None
    patients, events = int(outcomes.counted.sum()), int(outcomes.had_event.sum())
    if (fewer := min(events, patients - events)) >= needed:
        return ""
    side = "with" if fewer == events else "without"
    text = (
        f"There are too few events for key findings. It would take at least {needed} patients "
        f"{side} the outcome “{outcomes.event}”, and there are {disclosure.total(fewer)} among the "
        f"{disclosure.total(patients)} who count."
    )
    if fewer and not disclosure.is_small(fewer):
        about = 10 * math.ceil(needed * patients / fewer / 10)
        text += f" At this rate, that is about {counted(about, 'patient')}."
    text += " Fewer adjusters would need fewer." * (needed > MIN_EVENTS)
    return text + " A shorter window would count more patients." * bool(outcomes.left_early[0])


def search(context: Context, seed: int, matched: np.ndarray | None = None) -> KeyFindings:
    """`matched` is the set of each row that counts, where they are cases and their controls."""
    bits = StateBits.of(context, abnormal_thresholds(context))
    pool = candidates(bits, context)
    states, searched = bits.states(context), len(pool.patterns)
    everything, families = ShortPatterns(context, states, bits, pool.patterns, searched), []
    for pick in (picks := _picks(everything, pool, seed, matched)):
        overlap = jaccard(pool.sets, pool.sets[pick])
        alike = np.argsort(-overlap, kind="stable")[1 : (overlap >= SIMILAR).sum()]
        families.append(replace(everything, patterns=[pool.patterns[at] for at in alike]))
    chosen = [pool.patterns[pick] for pick in picks]
    return KeyFindings(context, states, bits, chosen, searched, tuple(families), pool.unpaired)


def _picks(
    everything: ShortPatterns, pool: Candidates, seed: int, matched: np.ndarray | None
) -> list[int]:
    context, rows = everything.context, everything.counted
    assert context.outcomes is not None
    event, covariates = context.outcomes.had_event[rows], context.covariates[rows]
    is_pair = np.array([own.timing in PAIRED for own in pool.patterns], bool)
    sides = [(own.variable, own.level > 0 if own.graded else own.name) for own in everything.states]
    side = np.array([sides.index(sides[own.first]) for own in pool.patterns], int)
    akin = kindred(context.table.variables)
    defined = [bool(context.table.variables[at].formula) for at, _ in everything.bits.thresholds]
    is_defined = np.array(
        [defined[own.first] or defined[own.second] for own in pool.patterns], bool
    )
    variable = np.array([everything.bits.thresholds[own.first][0] for own in pool.patterns], int)

    def admits(index: int, raises: bool) -> bool:
        """The ratio that is shown must itself be clear of 1, and on the same side."""
        groups = everything.groups(np.array([index]))
        shown, without = groups.shown[:, rows], groups.without[:, rows]
        if matched is not None:
            odds = odds_ratio(shown[0], without[0], event, covariates, matched)
            return odds.low > 1 if raises else odds.high < 1
        if not (without if raises else shown)[:, event].any():
            return True  # the ratio is infinite, or 0
        own = adjusted_risks(shown, without, event, covariates)
        return bool(own.low[0] > 1 if raises else own.high[0] < 1)

    def restating(index: int) -> np.ndarray:
        """Its family, and the same derangement at another time or threshold, or by a definition."""
        again = (side == side[index]) | akin[variable[index], variable]
        again &= ~is_pair & ~is_pair[index]
        return again | (jaccard(pool.sets, pool.sets[index]) >= SIMILAR)

    return pick_forward(
        _only(pool.sets, rows),
        event,
        covariates,
        handicaps=HANDICAP ** np.add(is_pair, is_defined, dtype=int),
        assessable=lambda index: everything.groups(np.array([index])).assessable[0, rows],
        admits=admits,
        restating=restating,
        most=MAX_FINDINGS,
        seed=seed,
        matched=matched,
    )


def _only(sets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The same sets over some of the rows."""
    if rows.all():
        return sets
    parts = np.array_split(sets, 1 + len(sets) // 256)
    return np.concatenate([packed(unpacked(part, len(rows)).compress(rows, 1)) for part in parts])
