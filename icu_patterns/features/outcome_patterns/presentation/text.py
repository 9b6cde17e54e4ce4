"""Outcome patterns, and how well they predict, in words and rows."""

from typing import Any

import numpy as np

from evaluation.confirmation import SHUFFLES
from evaluation.prediction import MIN_EVENTS, Performance
from icu_patterns.display.pattern_tables import adjusters_note, risk_sentence
from icu_patterns.display.sentences import PICKED, who_counts
from icu_patterns.display.text import rate
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import event_noun
from icu_patterns.study.patterns.pattern_set import counts
from icu_patterns.study.units import counted, duration, end_name, listed, percent

from ..analysis.confirmed import ConfirmationStatus, ConfirmedPatterns
from ..analysis.search import OutcomePatterns
from ..analysis.validation import LAST_VALUES, PATTERNS, Validation

_HEADLINE = 20  # patients; with fewer, a robust interval is too narrow to choose a headline by
BARS_NOTE = (
    "Bars show when a typical patient had each state. “Alone” is the outcome rate among all who "
    "had that one state: the last one recently, the others at any time."
)
FAMILIES = (
    "Each of these is confirmed, does better than every part of it, and stands for the similar "
    "patterns that match largely the same patients. A harmful pattern with a normal state leads no "
    "family, since it mostly tells who was tested, or what was abnormal before."
)
MEANINGS = {
    ConfirmationStatus.CONFIRMED: "Confirmed patterns stand out from what the same search finds in "
    f"{SHUFFLES} shuffles of the outcomes. A few may still be chance.",
    ConfirmationStatus.MEASUREMENT: "These stand out from chance, but not from patients who were "
    "measured alike and had nothing worse. They may say only that someone ordered the test, or "
    "that low is better than very low.",
    ConfirmationStatus.UNCONFIRMED: "These are not findings: shuffled outcomes give patterns as "
    "strong.",
    ConfirmationStatus.UNCHECKED: "These are not findings yet: they have not been checked against "
    "chance.",
}


def outcome_finding(result: ConfirmedPatterns, disclosure: Disclosure = EXACT) -> str:
    found, confirmed = result.found, result.count(ConfirmationStatus.CONFIRMED)
    patients = disclosure.total(int(found.outcomes.counted.sum()), "patient")
    if not len(found):
        return f"No pattern goes with the outcome in {patients}."
    if result.confirmation is None:
        candidates = counted(len(found), "candidate pattern")
        return f"{candidates} in {patients}, not checked against chance."
    if not confirmed:
        return f"Nothing could be confirmed in {patients}."
    if sentence := _leading_sentence(result, disclosure):
        return sentence
    patterns, verb = counted(confirmed, "confirmed pattern"), "is" if confirmed == 1 else "are"
    return f"{patterns} {verb} associated with the outcome in {patients}."


def _leading_sentence(result: ConfirmedPatterns, disclosure: Disclosure) -> str:
    """Of the leader whose adjusted ratio is most clearly above 1, or else the first one's rates."""
    leaders, grid = result.leaders(disclosure.listed(result)), result.found.clock.grid
    when = f", leading up to {end_name(grid)}"
    lows = np.nan_to_num(result.adjusted(leaders).low) * (result.patients[leaders] >= _HEADLINE)
    for index in leaders[np.argsort(-lows, kind="stable")][: (lows > 1).sum()].tolist():
        if sentence := risk_sentence(result, index, disclosure, when):
            return f"{sentence}."
    for index, record in zip(leaders[:1].tolist(), result.records(leaders[:1]), strict=True):
        if not disclosure.has_small_cell(record):
            words = result.sentence(index, lambda state, _: state.text)
            with_, without = (rate(*counts(record, group)) for group in ("with", "without"))
            noun = event_noun(record["event"])
            return f"With {words}{when}, the risk of {noun} is {with_}, against {without}."
    return ""


def families_note(result: ConfirmedPatterns, disclosure: Disclosure = EXACT) -> str:
    if not (leaders := int(result.families.leads.sum())):
        return ""
    confirmed = counted(result.count(ConfirmationStatus.CONFIRMED), "confirmed pattern")
    patients = disclosure.total(int(result.found.outcomes.counted.sum()), "patient")
    lead = "one leads a family" if leaders == 1 else f"{leaders:,} lead a family"
    return f"Of {confirmed} in {patients}, {lead}."


def chance_note(result: ConfirmedPatterns, disclosure: Disclosure = EXACT) -> str:
    found, shuffles = result.found, result.confirmation
    events = int(found.outcomes.had_event.sum())
    parts = []
    if shuffles is not None and len(found):
        parts.append(
            f"The search finds {counted(len(found.scores.lengths), 'candidate')}, against about "
            f"{shuffles.by_chance:,.0f} when the outcomes are shuffled."
        )
    if not len(found) or (shuffles is not None and not result.count(ConfirmationStatus.CONFIRMED)):
        parts.append(
            "That is a result: these patients show no link that is clear enough to report."
        )
    if events < MIN_EVENTS:
        parts.append(
            f"Only {disclosure.total(events)} had the outcome “{found.outcomes.event}”, so only a "
            "very strong link could show. Add patients, or choose a commoner outcome."
        )
    return " ".join(parts)


def search_note(found: OutcomePatterns) -> str:
    grid, variables = found.clock.grid, counted(len(found.context.table.variables), "variable")
    steps = "as raw readings" if found.clock.raw else f"in slots of {duration(grid.slot_hours)}"
    now = end_name(grid) if grid.counts_back else f"{duration(grid.window_hours)} into the stay"
    return (
        f"An outcome pattern leads up to “now”, {now}, and "
        f"predicts better than its shorter endings. Searched: {variables} {steps}, with gaps of "
        f"at most {duration(found.clock.length(found.rules.gap))}, for patterns of at most "
        f"{counted(found.rules.max_states, 'state')}."
    )


def minimality_note(found: OutcomePatterns) -> str:
    minimal = len(found.scores.lengths)
    text = (
        f"Of {counted(found.frequent, 'pattern')} that at least {percent(found.rules.support)} of "
        f"an outcome group show, {minimal + found.spurious:,} go with that outcome. Minimality "
        f"removed {found.spurious:,} of these as spurious: they do no better than a shorter "
        "pattern that they end with."
    )
    if twins := minimal - len(found):
        text += f" Those that only reorder simultaneous states are shown as one ({twins:,} fewer)."
    return text


def reading_notes(result: ConfirmedPatterns, disclosure: Disclosure = EXACT) -> list[str]:
    return [
        minimality_note(result.found),
        PICKED,
        adjusters_note(result.context, disclosure),
        who_counts(result.context, disclosure),
    ]


def auroc_text(model: Performance) -> str:
    return f"{model.auroc:.3f} ({model.low:.3f} to {model.high:.3f})"


def prediction_finding(result: Validation) -> str:
    if not result.models:
        return "There are too few outcomes to measure prediction."
    how = f"Tested on {result.tested_on}" if result.tested_on else "Cross-validated"
    patterns, last = result.models[PATTERNS], result.models[LAST_VALUES]
    scores = [
        f"{name} {model.auroc:.2f}"
        for name, model in result.models.items()
        if name not in (PATTERNS, LAST_VALUES)
    ]
    baselines = listed([f"each variable's last state alone {last.auroc:.2f}", *scores])
    chance = " The patterns do not clearly beat chance." * (patterns.low <= 0.5)
    return f"{how}, the patterns reach an AUROC of {patterns.auroc:.2f}; {baselines}.{chance}"


def model_rows(result: Validation) -> list[dict[str, Any]]:
    return [
        {"Predictor": name, "AUROC (95% interval)": auroc_text(model)}
        | {"Patients": model.patients, "With the outcome": model.events}
        for name, model in result.models.items()
    ]
