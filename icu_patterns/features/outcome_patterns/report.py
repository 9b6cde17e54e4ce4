"""The confirmed outcome patterns, as a section of the report."""

import numpy as np

from evaluation.confirmation import SHUFFLES
from evaluation.families import SIMILAR
from icu_patterns.display.blocks import Block, Description, Text, note
from icu_patterns.display.pattern_cards import pattern_cards
from icu_patterns.display.pattern_tables import summary_records
from icu_patterns.display.sentences import giveaway_notice, states_phrase
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.units import counted, duration, percent
from mining.discretization import METHODS

from .analysis.confirmed import ConfirmationStatus, ConfirmedPatterns, confirmed_patterns
from .analysis.search import outcome_patterns
from .analysis.spec import gap_hours, max_states, prediction_spec
from .presentation import text

_BATAL = METHODS["percentiles"].citation
_LISTED = 6


def _confirmed(request: Request) -> tuple[ConfirmedPatterns, np.ndarray]:
    """The patterns, and those that a report may list."""
    study, settings, disclosure = request.study, request.settings, request.disclosure
    # Refused before any other message can give the counts.
    if (outcomes := outcomes_of(study, settings.scope)) and disclosure.rounded:
        events, patients = outcomes.had_event.sum(), outcomes.counted.sum()
        if min(events, patients - events) < settings.min_group:
            raise InputError(
                f"One outcome has fewer than {settings.min_group} of the patients who count, so "
                "no outcome patterns are reported."
            )
    result = confirmed_patterns(study, settings.changed("prediction", confirm=True))
    order = disclosure.listed(result)
    order = order[result.statuses[order] == ConfirmationStatus.CONFIRMED]
    # A card tells which outcome it goes with anyway, so the harmful ones can stay first.
    is_harmless = result.labels[order] != result.found.outcomes.bad
    return result, order[np.argsort(is_harmless, kind="stable")]


def _describe(request: Request) -> Description:
    (result, order), disclosure = _confirmed(request), request.disclosure
    scope = prediction_spec(request.study, request.settings).scope
    terms = [text.MEANINGS[ConfirmationStatus.CONFIRMED]] if len(order) else []
    if len(leaders := result.leaders(order)):
        order, terms = leaders, [text.FAMILIES, *terms]
    blocks: list[Block] = [
        *(Text(giveaway_notice(found)) for found in giveaways(request.study, scope)),
        note(text.families_note(result, disclosure), text.search_note(result.found)),
        pattern_cards(result, order, _LISTED, disclosure),
        Text(text.BARS_NOTE * bool(len(order)), "note", of_cards=True),
        note(
            text.chance_note(result, disclosure),
            *terms,
            *text.reading_notes(result, disclosure),
        ),
    ]
    return Description(text.outcome_finding(result, disclosure), blocks)


def _records(request: Request) -> Rows:
    (result, order), disclosure = _confirmed(request), request.disclosure
    return summary_records(result, order, disclosure)


def _methods(request: Request, cite: Cite) -> str:
    study, settings = request.study, request.settings
    spec = prediction_spec(study, settings)
    table, chosen = outcome_patterns(study, spec).context.table, spec.prediction
    slot, gap = table.grid.slot_hours, gap_hours(study, spec)
    source = "as raw readings" if chosen.raw_readings else f"in slots of {duration(slot)}"
    return (
        f"Minimal predictive recent temporal patterns{cite(_BATAL)} of up to "
        f"{counted(max_states(study, spec), 'state')} were mined from "
        f"{counted(len(table.variables), 'variable')}{' and their trends' * chosen.trends} "
        f"{source}, {states_phrase(chosen.abnormal_only)}, with a gap of at most {duration(gap)}, "
        f"{percent(chosen.support)} support within an outcome group and a Bayesian score of at "
        f"least {chosen.delta:g}{', with lossy pruning' * chosen.lossy}. We report only those "
        f"that stood out from the same search on {SHUFFLES} shuffles of the outcome, and that "
        "held against patients who were measured alike and showed no more severe version. Those "
        "that reached the same score against each of their parts were folded into families, of "
        f"patterns whose patients overlap with a Jaccard index of {SIMILAR:g} or more."
    )


_TABLES = {"Confirmed outcome patterns": _records}
CHAPTERS = (
    Chapter("Outcome patterns", 11, _describe, _methods, _TABLES, slow=True, on_slides=False),
)
