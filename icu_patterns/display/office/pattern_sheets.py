"""A page's list of patterns as a spreadsheet: the cards' words, and their figures as numbers."""

from typing import Any

import numpy as np

from icu_patterns.display.pattern_tables import summary_records
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.spreadsheets import MAX_ROWS, Rows
from icu_patterns.display.text import WITHHELD
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.patterns.pattern_set import Figures, PatternSet, counts
from icu_patterns.study.units import counted

_SHARES = {"support": "Support (%)", "fuzzy_support": "Fuzzy support (%)"}
_GROUPS = {"with": "With it", "without": "Without it", "with_suffix": "Ignoring its first state"}
_ESTIMATES = {
    "risk_ratio": "Risk ratio",
    "risk_ratio_low": "Risk ratio: 95% CI from",
    "risk_ratio_high": "Risk ratio: 95% CI to",
    "adjusted_p": "Risk ratio: corrected p",
    "adjusted_risk_ratio": "Adjusted ratio",
    "adjusted_risk_ratio_low": "Adjusted ratio: 95% CI from",
    "adjusted_risk_ratio_high": "Adjusted ratio: 95% CI to",
}


def sheet_notes(patterns: PatternSet, order: np.ndarray, disclosure: Disclosure) -> list[str]:
    """What the sheet itself cannot say of its rows and columns."""
    is_refinement = "events_with_suffix" in patterns.columns(order[:0])
    return [
        "“Ignoring its first state” counts everyone who shows the rest of the pattern. A pattern "
        "is kept only if its first state adds something to that." * is_refinement,
        left_out_note(int((~disclosure.listable(patterns)[order]).sum()), "pattern"),
        "Patterns whose rates are withheld come last, in alphabetical order."
        * bool(patterns.context.outcomes and disclosure.min_group > 1),
    ]


def left_out_note(count: int, noun: str) -> str:
    return f"Left out, since too few people show or lack them: {counted(count, noun)}." * (
        count > 0
    )


def sheet_rows(patterns: PatternSet, order: np.ndarray, disclosure: Disclosure) -> Rows:
    listed = order[disclosure.listable(patterns)[order]][: MAX_ROWS + 1]
    listed = disclosure.withheld_last(patterns, listed)
    columns, rows = patterns.columns(listed), []
    small = disclosure.has_small_cell(columns) if patterns.context.outcomes else None
    for at, record in enumerate(summary_records(patterns, listed, disclosure)):
        index = int(listed[at])
        row: dict[str, Any] = {"Pattern": capitalised(patterns.sentence(index))}
        row |= {"Caveat": caveat} if (caveat := patterns.caveat(index)) else {}
        row["Patients" + ", to any degree" * ("fuzzy_support" in record)] = int(
            patterns.patients[index]
        )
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
    return cells | {
        title: _rounded(record[name], ".2g" if name == "adjusted_p" else ".2f")
        for name, title in _ESTIMATES.items()
        if name in record
    }


def _rounded(value: float | str, form: str) -> float | str:
    return value if isinstance(value, str) else float(format(value, form))
