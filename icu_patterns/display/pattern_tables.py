"""Patterns and their patients as rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.display.sentences import sentence, slot_name
from icu_patterns.display.text import WITHHELD, rate
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.patterns.sequences import Matches, SequencePatterns
from icu_patterns.study.units import listed

_RISK_COLUMNS = {
    "events_with": "events_with",
    "patients_with": "patients_with",
    "events_without": "events_without",
    "patients_without": "patients_without",
    "risk_ratio": "ratio",
    "risk_ratio_low": "low",
    "risk_ratio_high": "high",
    "adjusted_p": "adjusted_p",
}


def pattern_records(findings: SequencePatterns, indices: Sequence[int]) -> list[dict[str, Any]]:
    """A flat, unrounded record for each pattern."""
    everyone = findings.database.patients
    columns = {"patients": findings.patients, "support": findings.patients / everyone}
    if findings.fuzzy:
        columns["fuzzy_support"] = findings.base.weights / (100 * everyone)
    if findings.risks:
        columns |= {name: getattr(findings.risks, field) for name, field in _RISK_COLUMNS.items()}
    return [
        {name: column[index].item() for name, column in columns.items()}
        | {"pattern": sentence(findings, index)}
        for index in indices
    ]


def summary_records(
    findings: SequencePatterns, indices: Sequence[int], disclosure: Disclosure
) -> list[dict[str, Any]]:
    """As `pattern_records`, less the figures that rest on a small group or would reveal one."""
    records, risks, outcomes = (
        pattern_records(findings, indices),
        findings.risks,
        findings.context.outcomes,
    )
    if risks is None or outcomes is None:
        return records
    with_, without = (
        (risks.events_with, risks.patients_with),
        (risks.events_without, risks.patients_without),
    )
    small = disclosure.splits(*with_) | disclosure.splits(*without)
    revealing = disclosure.is_small(findings.patients - with_[1])
    revealing |= disclosure.reveals(outcomes, with_[0] + without[0], with_[1] + without[1])
    for record, index in zip(records, indices, strict=True):
        for name in _RISK_COLUMNS if small[index] or revealing[index] else ():
            hidden = small[index] or name.endswith(("_with", "_without"))
            record[name] = WITHHELD if hidden else float(f"{record[name]:.2g}")
    return records


def worse_counts(findings: SequencePatterns, index: int) -> dict[str, int]:
    """Those who show a pattern only in more severe bands, and so are in neither group."""
    if (counts := findings.outcome_counts) is None:
        return {}
    events, patients = (counts.or_worse[index] - counts.shown[index]).tolist()
    return {"events_worse": events, "patients_worse": patients}


def event_records(findings: SequencePatterns, index: int) -> list[dict[str, Any]]:
    states = findings.states
    return [
        {"position": at, "variable": states[item].variable, "state": states[item].name or None}
        for at, item in findings.base[index]
    ]


def group_rows(matches: Matches) -> list[dict[str, Any]]:
    """Between them, the groups hold every patient whose outcome counts."""
    groups, outcomes, rows = matches.groups, matches.context.outcomes, []
    assert outcomes is not None
    named = {"With the pattern": groups.shown, "Without it": groups.without}
    named |= {"Only a more severe version": groups.worse} if groups.worse.any() else {}
    for name, who in (named | {"Not assessable": ~groups.assessable}).items():
        events, patients = (
            int((who & own).sum()) for own in (outcomes.had_event, outcomes.counted)
        )
        rows.append(
            {"Group": name, "Patients": patients, f"Outcome: {outcomes.event}": events}
            | {"Rate": rate(events, patients)}
        )
    return rows


def patient_columns(cohort: Cohort, matches: Matches, rows: np.ndarray) -> dict[str, list[Any]]:
    table, outcomes = matches.context.table, matches.context.outcomes
    patients = table.patients[rows]
    slots = [slot_name(table.grid, slot) for slot in range(table.grid.slots)]
    columns: dict[str, list[Any]] = {
        "Patient": [cohort.ids[patient] for patient in patients],
        "Pattern starts": [slots[slot] for slot in matches.slots[rows, :, 0].min(axis=1)],
    }
    if outcomes:
        columns["Outcome"] = [(*outcomes.classes, "–")[code] for code in outcomes.recorded[rows]]
    for trait in cohort.traits.values():
        values = trait.values[patients].round(2).tolist()
        columns[trait.label] = [_trait(trait, v) for v in values] if trait.categories else values
    return columns


def patient_story(cohort: Cohort, matches: Matches, row: int) -> str:
    """Where one patient shows the pattern."""
    grid, outcomes = matches.context.table.grid, matches.context.outcomes
    events = [
        f"{state.text} ({' to '.join(dict.fromkeys(slot_name(grid, slot) for slot in span))})"
        for state, span in zip(matches.states, matches.slots[row].tolist(), strict=True)
    ]
    text = f"Patient {cohort.ids[matches.context.table.patients[row]]}: {listed(events)}."
    if outcomes and outcomes.recorded[row] >= 0:
        text += f" Outcome: {outcomes.classes[outcomes.recorded[row]]}."
    return text


def _trait(trait: Trait, value: float) -> str:
    return "–" if math.isnan(value) else trait.categories[int(value)]
