"""Outcome patterns, and how well they predict, in words and rows."""

from collections.abc import Callable, Sequence
from typing import Any

from evaluation.confirmation import SHUFFLES
from evaluation.prediction import FOLDS, MIN_EVENTS, Performance
from icu_patterns.display.sentences import who_counts, with_range
from icu_patterns.display.text import WITHHELD
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.states import State
from icu_patterns.study.units import counted, duration, listed, percent
from mining.recent.patterns import CO_OCCURS, RecentPattern, relations
from mining.recent.score import probability

from ..analysis.confirmed import ConfirmationStatus, ConfirmedPatterns
from ..analysis.search import OutcomePatterns, Rate
from ..analysis.validation import LAST_VALUES, PATTERNS, Validation

STATUS_NAMES = {
    ConfirmationStatus.CONFIRMED: "Confirmed",
    ConfirmationStatus.MEASUREMENT: "Not borne out in like patients",
    ConfirmationStatus.UNCONFIRMED: "Unconfirmed",
    ConfirmationStatus.UNCHECKED: "Not checked",
}
MEANINGS = {
    ConfirmationStatus.CONFIRMED: "Confirmed patterns stand out from what the same search finds in "
    f"{SHUFFLES} shuffles of the outcomes. A few may still be chance.",
    ConfirmationStatus.MEASUREMENT: "These stand out from chance, but not from patients who were measured "
    "alike and had nothing worse. They may say only that someone ordered the test, or that low is "
    "better than very low.",
    ConfirmationStatus.UNCONFIRMED: "These are not findings: shuffled outcomes give patterns as strong.",
    ConfirmationStatus.UNCHECKED: "These are not findings yet: they have not been checked against chance.",
}


def sentence(
    states: Sequence[State], pattern: RecentPattern, name: Callable[[State, bool], str] = with_range
) -> str:
    """Each state in order of its start, with the earlier ones that still hold then."""
    pairs, text = relations(pattern), ""
    for at, step in enumerate(pattern):
        own = name(states[step.state], step.state not in (one.state for one in pattern[:at]))
        lasting = [pattern[n].state for n in range(at) if pairs[n, at] == CO_OCCURS]
        if at == 0:
            text = own
        elif len(lasting) == at:
            text += f", joined by {own}"
        else:
            text += f", then {own}"
            if lasting:
                names = listed([name(states[state], False) for state in lasting])
                text += f" while {names} {'lasts' if len(lasting) == 1 else 'last'}"
    return text


def outcome_finding(verdicts: ConfirmedPatterns, disclosure: Disclosure = EXACT) -> str:
    found, confirmed = verdicts.found, verdicts.count(ConfirmationStatus.CONFIRMED)
    patients = disclosure.total(int(found.outcomes.counted.sum()), "patient")
    if not len(found):
        return f"No pattern goes with the outcome in {patients}."
    if verdicts.confirmation is None:
        candidates = counted(len(found), "candidate pattern")
        return f"{candidates} in {patients}, not checked against chance."
    if not confirmed:
        return f"Nothing could be confirmed in {patients}."
    patterns, verb = counted(confirmed, "confirmed pattern"), "is" if confirmed == 1 else "are"
    return f"{patterns} {verb} associated with the outcome in {patients}."


def chance_note(verdicts: ConfirmedPatterns, disclosure: Disclosure = EXACT) -> str:
    found, shuffles = verdicts.found, verdicts.confirmation
    events = int(found.outcomes.had_event.sum())
    parts = []
    if shuffles is not None and len(found):
        parts.append(
            f"The search finds {counted(len(found.scores.lengths), 'candidate')}, against about "
            f"{shuffles.by_chance:,.0f} when the outcomes are shuffled."
        )
    if not len(found) or (
        shuffles is not None and not verdicts.count(ConfirmationStatus.CONFIRMED)
    ):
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
    return (
        f"An outcome pattern leads up to “now”, {duration(grid.window_hours)} into the stay, and "
        f"predicts better than its shorter endings. Searched: {variables} {steps}, with gaps of "
        f"at most {duration(found.clock.length(found.rules.gap))}."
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


def reading_notes(found: OutcomePatterns, disclosure: Disclosure = EXACT) -> list[str]:
    return [
        minimality_note(found),
        "“Without” means measured at times that could have shown the pattern, and showing neither "
        "it nor a more severe version. The patterns were picked from these patients, so expect "
        "smaller differences in others. Even a confirmed one need not cause the outcome.",
        who_counts(found.context, disclosure),
    ]


def pattern_records(verdicts: ConfirmedPatterns, indices: Sequence[int]) -> list[dict[str, Any]]:
    """A flat, unrounded record for each pattern."""
    found, records = verdicts.found, []
    verdicts.contrast.prepare(indices)
    for index in indices:
        finding, shown = found.findings[index], found.rate(index)
        without, suffix = verdicts.contrast.without(index), found.rate(index, dropped=1)
        standing = ConfirmationStatus(verdicts.statuses[index])
        records.append(
            {
                "class": found.outcomes.classes[finding.label],
                "score": probability(finding.log_odds),
                "log_odds": finding.log_odds,
                "confirmed": standing == ConfirmationStatus.CONFIRMED,
                "standing": standing.name.lower(),
                "event": found.outcomes.classes[found.rated_class(index)],
                "events_with": shown.events,
                "patients_with": shown.patients,
                "events_without": without.events,
                "patients_without": without.patients,
                "events_with_suffix": suffix.events,
                "patients_with_suffix": suffix.patients,
                "pattern": sentence(found.states, finding.pattern),
            }
        )
    return records


def listable(verdicts: ConfirmedPatterns, disclosure: Disclosure) -> list[int]:
    """Those that a report may list, the strongest first."""
    confirmed = verdicts.ordered()[: verdicts.count(ConfirmationStatus.CONFIRMED)]
    return [at for at in confirmed if verdicts.found.rate(at).patients >= disclosure.min_group]


def is_withheld(verdicts: ConfirmedPatterns, index: int, disclosure: Disclosure) -> bool:
    """Whether a pattern's rates rest on a small group, or differ from each other by one."""
    shown, suffix = verdicts.found.rate(index), verdicts.found.rate(index, dropped=1)
    others = Rate(suffix.events - shown.events, suffix.patients - shown.patients)
    rates = shown, others, verdicts.contrast.without(index)
    return any(disclosure.splits(rate.events, rate.patients) for rate in rates)


def summary_records(verdicts: ConfirmedPatterns, disclosure: Disclosure) -> list[dict[str, Any]]:
    """The confirmed patterns, less the figures that rest on a small group or would reveal one."""
    indices = listable(verdicts, disclosure)
    records = pattern_records(verdicts, indices)
    for record, index in zip(records, indices, strict=True):
        compared = (record[f"{n}_with"] + record[f"{n}_without"] for n in ("events", "patients"))
        suffix = record["events_with_suffix"], record["patients_with_suffix"]
        if is_withheld(verdicts, index, disclosure) or any(
            disclosure.reveals(verdicts.found.outcomes, *own) for own in (compared, suffix)
        ):
            hidden = [name for name in record if name.startswith(("events", "patients", "log"))]
            record |= dict.fromkeys(hidden, WITHHELD) | {"score": round(record["score"], 2)}
    return records


def pattern_parts(found: OutcomePatterns, index: int) -> dict[str, list[dict[str, Any]]]:
    pattern = found.findings[index].pattern
    states = [found.states[step.state] for step in pattern]
    return {
        "states": [{"variable": s.variable, "state": s.name, "range": s.range} for s in states],
        "relations": [
            {
                "first": first,
                "second": second,
                "relation": "co-occurs" if r == CO_OCCURS else "before",
            }
            for (first, second), r in relations(pattern).items()
        ],
    }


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


def validation_note(result: Validation) -> str:
    how = "Cuts, patterns and weights were learnt from the first cohort only."
    if result.tested_on is None:
        how = (
            f"The patients were split into {FOLDS} parts, and each part was predicted with cuts, "
            "patterns and weights learnt from the others."
        )
    return (
        "AUROC is the chance that a patient with the outcome is ranked above one without: 0.5 is "
        f"a coin toss, 1 is perfect. {how} The model is a logistic regression on the patterns, "
        "confirmed or not. A severity score is used as it stands, on those who have it."
    )


def model_rows(result: Validation) -> list[dict[str, Any]]:
    return [
        {"Predictor": name, "AUROC (95% interval)": auroc_text(model)}
        | {"Patients": model.patients, "With the outcome": model.events}
        for name, model in result.models.items()
    ]
