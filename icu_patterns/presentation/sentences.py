"""Patterns and findings in words."""

from collections.abc import Callable
from itertools import groupby

from icu_patterns.analysis.crisp import Mined
from icu_patterns.analysis.findings import Context, Findings
from icu_patterns.analysis.states import State
from icu_patterns.analysis.units import counted, duration, listed, percent
from icu_patterns.cohort.grid import Grid
from mining.patterns import Kind

KINDS: dict[Kind, str] = {
    "timed": "Exact gaps",
    "order": "In order, any gaps",
    "anchored": "Fixed times in the stay",
}


def slot_name(grid: Grid, slot: int) -> str:
    if grid.preslotted:
        return f"slot {slot}"
    start, end = grid.edges[slot : slot + 2]
    if start % 24 or end % 24:
        return f"{start:g}–{end:g} h"
    return f"day {end / 24:g}" if end - start == 24 else f"days {start / 24 + 1:g}–{end / 24:g}"


def gap_name(grid: Grid, slots: int) -> str:
    return counted(slots, "slot") if grid.preslotted else duration(slots * grid.slot_hours)


def with_range(state: State, first_mention: bool) -> str:
    return f"{state.text} ({state.range})" if state.range and first_mention else state.text


def sentence(
    findings: Findings,
    index: int,
    name: Callable[[State, bool], str] = with_range,
) -> str:
    """A pattern in words; `name(state, first mention)` words each state."""
    kind, grid = findings.base.kind, findings.context.table.grid
    text, before, seen = "", None, set()
    for position, events in groupby(findings.base[index], key=lambda event: event[0]):
        items = [item for _, item in events]
        states = listed([name(findings.states[item], item not in seen) for item in items])
        if kind == "anchored":
            when = slot_name(grid, position)
            text += f"{'; ' if text else ''}{states} {'on' if 'day' in when else 'in'} {when}"
        elif before is None:
            text = states
        else:
            gap = f"{gap_name(grid, position - before)} " if kind == "timed" else ""
            text += f", then {gap}later {states}"
        before = position
        seen.update(items)
    return text


def capitalised(text: str) -> str:
    """Text that can start a sentence; "pH" stays as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def patterns_finding(result: Mined) -> str:
    found, patients = len(result.findings.base), result.findings.database.patients
    among = f"at least {percent(result.support)} of {counted(patients, 'patient')}"
    if not found:
        all_states = any(state.level == 0 for state in result.findings.states)
        cure = "choose other variables" if all_states else "show normal states"
        return f"No pattern occurs in {among}. Lower the support, or {cure}."
    return f"{counted(found, 'maximal pattern')} {'occurs' if found == 1 else 'occur'} in {among}."


def opened_finding(findings: Findings, index: int) -> str:
    patients, risks = int(findings.patients[index]), findings.risks
    text = f"{counted(patients, 'patient')} {'shows' if patients == 1 else 'show'} this pattern"
    outcomes = findings.context.outcomes
    if not (risks and outcomes and risks.adjusted_p[index] >= 0 and risks.ratio[index] >= 0):
        return f"{text}."
    if risks.adjusted_p[index] >= 0.05:
        return f"{text}. Any difference in their outcome could be chance."
    side = "higher" if risks.ratio[index] > 1 else "lower"
    return f"{text}. It is associated with a {side} risk of the outcome ({outcomes.event})."


def who_counts(context: Context) -> str:
    """Whose outcome the statistics rest on, and whose they leave out."""
    outcomes = context.outcomes
    if outcomes is None:
        return "These data have no outcome, so no outcome figures are shown."
    patients, events = int(outcomes.counted.sum()), int(outcomes.had_event.sum())
    text = f"Outcome figures rest on {counted(patients, 'patient')} ({outcomes.event}: {events:,})"
    if context.held_out:
        text += ", from the half whose outcome the cuts were not learnt from"
    text += "."
    left, left_events = outcomes.left_early
    if left:
        text += (
            f" They leave out {left:,} ({outcomes.event}: {left_events:,}) who had left the unit "
            "or had the outcome by the last slot, and so could not show a late pattern."
        )
    if outcomes.unknown and not context.held_out:
        text += f" The outcome of {counted(outcomes.unknown, 'patient')} is not known."
    if context.in_sample:
        text += (
            " The cuts were learnt from these same outcomes, so the risk ratios look too good, "
            "and no intervals or p-values are given."
        )
    return text
