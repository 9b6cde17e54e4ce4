"""Saved findings in words and rows."""

from typing import Any

from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import kind_of, under_settings
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.units import duration, window_name
from icu_patterns.study.work.saved import SavedComparison, SavedFinding, SavedSummary

from .analysis import measured, verdict

CHOSEN_NOTE = (
    "A saved pattern keeps the cuts, slots and window that it was saved with, and is measured in "
    "the patients who are studied now. These were chosen after they were seen, so their "
    "intervals and p-values flatter them. A second cohort is the fair test."
)
_COUNTS = [f"{count}_{who}" for who in ("with", "without") for count in ("events", "patients")]
COLUMNS = ("name", "note", "finding", "patients", *_COUNTS, "problem")


def slots_note(patterns: PatternSet) -> str:
    grid = patterns.context.table.grid
    if grid.preslotted:
        return ""
    slots = f"In slots of {duration(grid.slot_hours)}, over {window_name(grid)}."
    return slots + definitions_note(patterns.context.table.scope)


def definitions_note(scope: Scope) -> str:
    formulas = "; ".join(f"{own.name} = {own.formula}" for own in scope.definitions)
    return f" Its definitions stay as they were saved: {formulas}." * bool(formulas)


def not_measurable(error: InputError) -> str:
    return f"It cannot be measured here. {error.notice.cause}"


def finding_record(study: StudyData, settings: Settings, saved: SavedFinding) -> dict[str, Any]:
    record: dict[str, Any] = {"name": saved.name, "note": saved.note}
    try:
        if isinstance(saved.subject, SavedComparison):
            record["finding"] = verdict(study, saved.subject)
        elif isinstance(own := saved.subject, SavedSummary):
            said = (
                kind_of(own)
                .describe(under_settings(Request(study, settings), own.settings), own)
                .finding
            )
            record["finding"] = said or "The report shows its figures."
        else:
            patterns = measured(study, settings, own)
            record |= patterns.records([0])[0]
            record["caution"] = patterns.caution()
            record |= {"finding": patterns.sentence(0), "patients": int(patterns.patients[0])}
    except InputError as error:
        record["problem"] = not_measurable(error)
    return {name: record.get(name) for name in (*COLUMNS, "caution")}
