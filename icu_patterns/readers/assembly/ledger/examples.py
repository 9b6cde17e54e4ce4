"""Examples of the readings that cleaning leaves out."""

import numpy as np

from icu_patterns.cohort.ledger import Example
from icu_patterns.cohort.model import Variable

from ...parsing.cells import as_text
from ..scanning.raw_readings import RawVariable
from ..timeline import Timeline


def note_words(raw: RawVariable, reason: str, timeline: Timeline) -> None:
    words = np.array(list(raw.words), object)
    for clock, own in raw.worded.items():
        place = timeline.patient_of[own.stay], timeline.hours(own.stay, own.seconds, clock)
        raw.left_out.note(reason, np.ones(len(own), bool), *place, words[own.value.astype(int)])


def note_conversion(raw: RawVariable, typed: np.ndarray, converted: np.ndarray) -> None:
    """An example shows the cell as it was typed, so keep those that the limits may leave out."""
    if converted is not typed and (mapping := raw.mapping).entry:
        low = mapping.entry.plausible[0] if mapping.minimum is None else mapping.minimum
        high = mapping.entry.plausible[1] if mapping.maximum is None else mapping.maximum
        odd = (converted < low) | (converted > high)
        values, first = np.unique(converted[odd], return_index=True)
        raw.as_typed = dict(zip(values.tolist(), typed[odd][first].tolist(), strict=True))


def reading_examples(
    variable: Variable, group: list[RawVariable], timeline: Timeline, *, are_codes: bool
) -> dict[tuple[str, str], tuple[Example, ...]]:
    """By reason and variable. Where the values `are_codes`, only their places are given."""
    tables = " or ".join(sorted({name for raw in group for name in raw.tables})[:3])
    source = f"{tables}, " * bool(tables) + " or ".join(f"“{n}”" for n in variable.source_names[:3])

    def example(patient: int, hours: float, cell: float | str) -> Example:
        place = f"{source}, patient “{timeline.ids[patient]}”"
        hours -= timeline.event_hours or 0
        place += f", hour {round(hours, 2):g}" if np.isfinite(hours) else ""
        if not isinstance(cell, str):
            cell = next((raw.as_typed[cell] for raw in group if cell in raw.as_typed), cell)
        return Example("" if are_codes else as_text(cell)[:40], place)

    return {
        (reason, variable.name): tuple(example(*own) for own in found)
        for raw in group
        for reason, found in raw.left_out.examples.items()
        if found
    }
