"""Key findings, and whether they hold elsewhere, in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evaluation.outcomes import SIGNIFICANT
from icu_patterns.display.pattern_tables import adjusters_note, beyond, risk_sentence
from icu_patterns.display.sentences import capitalised, who_counts
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.states import State
from icu_patterns.study.units import counted, duration, listed

from ..analysis.candidates import MAX_PAIRED
from ..analysis.patterns import KeyFindings
from ..analysis.replication import RatiosByGroup, Replication, Verdict, own_estimate

_MODEST = 100  # events; with fewer, only a strong link stands out from a search this wide

OPTIMISM = (
    "These patterns were picked in these patients, so their ratios are too large on average. They "
    "are associated with the outcome, and need not cause it."
)
REPLICATED = (
    "Each finding keeps its cuts. “Replicated” means that its 95% interval in the second cohort "
    "excludes 1, in the same direction."
)
VERDICTS = (
    f"{REPLICATED} “Too few to tell” means that the interval holds both 1 and the first ratio, or "
    "that too few patients give one."
)
NO_SECOND = (
    "Add other patients, such as another year or another unit. Each finding is then measured in "
    "them with the same cuts, and they change nothing else in the study."
)
GROUPS_ALT = "Each key finding's risk ratio in the two groups"
JOINT = (
    "One model holds all of these and the adjusters. A ratio that falls to 1 there adds nothing to "
    "the others. Patients who were not measured for a pattern are a group of their own."
)


def in_report_order(findings: PatternSet, disclosure: Disclosure) -> np.ndarray:
    return disclosure.withheld_last(findings, np.flatnonzero(disclosure.listable(findings)))


def headline(findings: KeyFindings, disclosure: Disclosure = EXACT) -> str:
    outcomes, held = findings.context.outcomes, beyond(findings.context)
    assert outcomes is not None
    if not len(findings):
        return f"No pattern clearly goes with {outcomes.risk_of}{held}."
    for index in in_report_order(findings, disclosure)[:1].tolist():
        if sentence := risk_sentence(findings, index, disclosure):
            return f"{sentence}."
        own, words = own_estimate(findings, index), findings.sentence(index, _without_range)
        side = "higher" if own.raises else "lower"
        return f"{capitalised(words)} goes with a {side} risk of {outcomes.risk_of}{held}."
    return f"{counted(len(findings), 'pattern')} stood out from chance{held}."


def _without_range(state: State, first_mention: bool) -> str:
    return state.text


def slot_values(findings: PatternSet) -> str:
    """It stands over the sentences, which would else be read as true of any one reading."""
    table = findings.context.table
    slot = "day" if table.grid.slot_hours == 24 else duration(table.grid.slot_hours)
    named = {findings.states[item].variable for item in findings.items}
    readings = any(own.kind == "level" and own.name in named for own in table.variables)
    return f"Readings count by their {table.scope.summary} value in each {slot}" * readings


def opened_notes(findings: PatternSet) -> list[str]:
    values = slot_values(findings)
    return [values and f"{values}.", OPTIMISM]


def terms(findings: KeyFindings) -> list[str]:
    """What the figures mean."""
    if not len(findings):
        return []
    grid = findings.context.table.grid
    slot = "day" if grid.slot_hours == 24 else duration(grid.slot_hours)
    values = (
        f"A variable has one value per {slot}, the "
        f"{findings.context.table.scope.summary} of its readings."
    )
    return [
        "The risk ratio, with its 95% interval, compares patients who have the pattern with those "
        "who were measured and do not. The risk difference is how many more of 100 such patients "
        "had the outcome than expected without the pattern. Similar patterns match largely the "
        "same patients.",
        values * (not grid.preslotted),
        OPTIMISM,
        findings.caution(),
    ]


def search_notes(findings: KeyFindings, disclosure: Disclosure = EXACT) -> list[str]:
    context, outcomes = findings.context, findings.context.outcomes
    assert outcomes is not None
    variables, events = counted(len(context.table.variables), "variable"), outcomes.had_event.sum()
    notes = [f"{counted(findings.searched, 'short pattern')} of {variables} were tried."]
    if len(findings):
        notes.append(
            "The findings were picked one by one, and each adds more to the earlier ones than "
            "chance would in so wide a search."
        )
    else:
        notes.append("None stood out from what chance gives in so wide a search.")
    if events < _MODEST and not len(findings):
        notes.append(
            f"With {disclosure.total(int(events), 'event')}, only a strong link could show. A "
            f"doubled risk usually takes {_MODEST} events or more."
        )
    if findings.unpaired:
        notes.append(f"Only the {MAX_PAIRED} commonest states were tried in pairs.")
    return [*notes, adjusters_note(context, disclosure), who_counts(context, disclosure)]


def replication_headline(result: Replication) -> str:
    total, held = len(result.retests), result.count(Verdict.REPLICATED)
    rest = [
        f"{result.count(own)} {'is' if result.count(own) == 1 else 'are'} {own}"
        for own in list(Verdict)[1:]
        if result.count(own)
    ]
    if total == 1:
        return f"In the second cohort: {result.retests[0].verdict}."
    lead = f"{held} of {total}" if held < total else "Both" if total == 2 else f"All {total}"
    text = f"{lead} findings {'replicates' if held == 1 else 'replicate'} in the second cohort"
    return f"{text}; {listed(rest)}." if rest else f"{text}."


def unadjusted_note(result: Replication) -> str:
    labels = [trait.label for trait in result.unadjusted]
    them = "it" if len(labels) == 1 else "them"
    text = f"The second cohort lacks {listed(labels)}, so its ratios are not adjusted for {them}."
    return text * bool(labels)


def replication_notes(result: Replication, disclosure: Disclosure = EXACT) -> list[str]:
    outcomes, total = result.second.outcomes, disclosure.total
    patients, events = int(outcomes.counted.sum()), int(outcomes.had_event.sum())
    notes = [
        f"In the second cohort, {total(patients, 'patient')} count ({outcomes.event}: "
        f"{total(events)})."
    ]
    notes.append(unadjusted_note(result))
    if result.count(Verdict.NOT_MEASURABLE):
        notes.append("“Not measurable” means that nobody there has the readings that it needs.")
    return [*notes, VERDICTS]


def groups_headline(findings: PatternSet, result: RatiosByGroup, names: Sequence[str]) -> str:
    differing = np.flatnonzero(result.corrected_p < SIGNIFICANT)
    if np.isnan(result.p).all():
        return "One group has too few patients or events to compare the key findings' ratios."
    if not len(differing):
        return f"No key finding's ratio clearly differs between {names[0]} and {names[1]}."
    index = int(differing[result.p[differing].argmin()])
    one, other = (f"{own[index].ratio:.1f}" for own in result.estimates)
    words = findings.sentence(index, _without_range)
    more = f" In all, {len(differing)} ratios differ." * (len(differing) > 1)
    return f"The risk ratio of {words} is {one} with {names[0]}, and {other} with {names[1]}.{more}"


def groups_note(result: RatiosByGroup, disclosure: Disclosure = EXACT) -> str:
    if disclosure.is_small(disclosure.searched - sum(result.patients)):
        disclosure = replace(disclosure, rounded=True)
    one, other = map(disclosure.total, result.patients)
    return (
        "The findings were picked in all patients, and are measured here in "
        f"{one} and {other} of them. “Shares” are how many of each "
        "group have the pattern. The p-value tests whether the two ratios differ, and is corrected "
        "for the number of findings. A group at lower risk often has the higher ratio."
    )
