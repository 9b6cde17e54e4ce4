"""A page's list of patterns as a spreadsheet: the cards' words, and their figures as numbers."""

from typing import Any

import numpy as np

from icu_patterns.display.pattern_tables import Figures, counts, has_small_cell, summary_records
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.spreadsheets import MAX_ROWS, Rows
from icu_patterns.display.text import WITHHELD
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.patterns.pattern_set import PatternSet

_SHARES = {"support": "Support (%)", "fuzzy_support": "Fuzzy support (%)"}
_GROUPS = {"with": "With it", "without": "Without it", "with_suffix": "Ignoring its first state"}
_RATIOS = {"risk_ratio": "Risk ratio", "adjusted_risk_ratio": "Adjusted ratio"}
_ENDS = {"": "", "_low": ": 95% CI from", "_high": ": 95% CI to"}


def sheet_rows(patterns: PatternSet, order: np.ndarray, disclosure: Disclosure) -> Rows:
    listed = order[disclosure.listable(patterns)[order]][: MAX_ROWS + 1]
    columns, rows = patterns.columns(listed), []
    small = has_small_cell(columns, disclosure) if patterns.context.outcomes else None
    for at, record in enumerate(summary_records(patterns, listed, disclosure)):
        index = int(listed[at])
        row: dict[str, Any] = {"Pattern": capitalised(patterns.sentence(index))}
        row |= {"Caveat": caveat} if (caveat := patterns.caveat(index)) else {}
        row["Patients"] = int(patterns.patients[index])
        row |= {
            title: round(100 * record[own], 1) for own, title in _SHARES.items() if own in record
        }
        if small is not None:
            if patterns.lengths[index] == 1:  # there is nothing left without its first state
                record.pop("events_with_suffix", None)
            row |= _outcome_cells(patterns, record, columns, at, bool(small[at]))
        rows.append(row)
    return rows


def _outcome_cells(
    patterns: PatternSet, record: Figures, columns: Figures, at: int, is_small: bool
) -> dict[str, Any]:
    assert patterns.context.outcomes is not None
    cells = {"Outcome": record.get("event", patterns.context.outcomes.event)}
    for group, title in _GROUPS.items():
        if f"events_{group}" in record:
            events, patients = counts(record, group)
            cells |= {f"{title}: patients": patients, f"{title}: had the outcome": events}
            # As coarse as on a card, so that it does not give away counts that are withheld.
            part, whole = (int(own[at]) for own in counts(columns, group))
            rate = round(100 * part / whole) if whole else None
            cells[f"{title}: rate (%)"] = WITHHELD if is_small else rate
    for name, title in _RATIOS.items():
        for end, ending in _ENDS.items() if name in record else ():
            cells[title + ending] = _rounded(record[name + end], ".2f")
    if "adjusted_p" in record:
        cells["Corrected p"] = _rounded(record["adjusted_p"], ".2g")
    return cells


def _rounded(value: float | str, form: str) -> float | str:
    return value if isinstance(value, str) else float(format(value, form))
