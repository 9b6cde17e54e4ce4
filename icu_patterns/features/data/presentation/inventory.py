"""What was read, as a sentence and as rows."""

import math
from collections.abc import Collection

from icu_patterns.cohort.catalogue import label_of
from icu_patterns.display.text import rate, share
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.units import counted, figures

from ..analysis.inventory import Inventory
from .ledger import shown

VARIABLE_TERMS = (
    "All loaded patients, inside the window. A median is of single readings, so for a volume it "
    "is the amount per entry, not per hour."
)
_NAMED = 3


def cohort_finding(
    study: StudyData, scope: Scope, found: Inventory, disclosure: Disclosure = EXACT
) -> str:
    cohort, outcomes = study.cohort, outcomes_of(study, scope)
    studied = len(select(study, scope.filters).patients)
    text = counted(studied, "synthetic patient" if cohort.synthetic else "patient")
    if studied < len(cohort):
        text += " within the filters"
    else:
        variables = counted(len(found.variables), "variable")
        text += f", with {counted(found.kept, 'reading')} of {variables}"
    if outcomes is None:
        return f"{text}, and no outcome."
    events, known = int((outcomes.recorded == outcomes.bad).sum()), studied - outcomes.unknown
    text += f"; {outcomes.event}: {disclosure.total(events)}"
    text += "" if disclosure.rounded else f" ({rate(events, known)})"
    return text + (f", unknown: {disclosure.total(outcomes.unknown)}." if outcomes.unknown else ".")


def variable_rows(
    found: Inventory, patients: int, chosen: Collection[str], disclosure: Disclosure = EXACT
) -> list[dict[str, str]]:
    return [
        {
            "Variable": summary.variable.label,
            "Mined": "yes" if summary.variable.name in chosen else "",
            "Readings": f"{summary.readings:,}",
            "Patients": share(disclosure.share(summary.patients, patients)),
            "Median": "–" if math.isnan(summary.median) else figures([summary.median])[0],
            "Unit": summary.unit,
            "In the file": ", ".join(summary.variable.source_names),
        }
        for summary in found.variables
    ]


def left_out_rows(
    found: Inventory, nameable: Collection[str] | None = None
) -> list[dict[str, str]]:
    """`nameable` is for a report, which names only these variables and gives no example."""
    labels = {summary.variable.name: summary.variable.label for summary in found.variables}
    rows = []
    for reason, readings in found.by_reason.items():
        entries = [entry for entry in found.left_out if entry.reason == reason and entry.variable]
        entries = [own for own in entries if nameable is None or own.variable in nameable]
        entries.sort(key=lambda entry: -entry.readings)
        most = [
            f"{labels.get(e.variable) or label_of(e.variable)} {e.readings:,}"
            for e in entries[:_NAMED]
        ]
        rows.append({"Reason": reason, "Readings": f"{readings:,}", "Most from": ", ".join(most)})
        if nameable is None and any(entry.examples for entry in found.left_out):
            rows[-1]["For example"] = shown(found.examples(reason))
    return rows


def left_out_finding(found: Inventory) -> str:
    left_out = sum(found.by_reason.values())
    if not left_out:
        return f"All {counted(found.kept, 'reading')} were kept."
    read = left_out + found.kept
    return f"Of {read:,} readings, {found.kept:,} were kept and {left_out:,} left out."
