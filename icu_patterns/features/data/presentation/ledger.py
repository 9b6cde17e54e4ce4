"""The ledger, as sentences, rows and data. Only `cells_finding` is fit for a report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from icu_patterns.cohort.ledger import Example, Ledger, TableAccount
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.study.units import counted

_NAMED = 8


def cells_finding(ledger: Ledger) -> str:
    if not ledger.filled:
        return ""
    held, other = ledger.cells_of_readings, ledger.filled - ledger.used
    unopened = any(column.filled is None for column in ledger.columns)
    return (
        f"The {'columns that were read' if unopened else 'tables'} have {ledger.filled:,} filled "
        f"cells: {held:,} hold readings, {ledger.used - held:,} hold ids, times, names, traits or "
        f"outcomes, and {other:,} {'is' if other == 1 else 'are'} not used."
    )


def shown(examples: Sequence[Example]) -> str:
    if not examples:
        return ""
    return f"“{examples[0].cell}” in {examples[0].place}" if examples[0].cell else examples[0].place


def patient_rows(ledger: Ledger) -> Rows:
    return [
        {
            "Reason": own.reason,
            "Patients": f"{own.count:,}",
            "Ids": _some([example.cell for example in own.examples], own.count),
            "Found in": own.examples[0].place if own.examples else "",
        }
        for own in ledger.patients
    ]


def table_rows(ledger: Ledger) -> Rows:
    def read(table: TableAccount) -> str:
        used = sum(bool(column.use) for column in table.columns)
        return f"{used:,} of {counted(len(table.columns), 'column')}" if table.columns else "yes"

    return [
        {
            "File or sheet": table.name,
            "Used": f"no: {table.reason}" if table.reason else read(table),
            "Rows": _count(table.rows),
            "Filled cells": _count(sum(own.filled or 0 for own in table.columns) or None),
        }
        for table in ledger.tables
    ]


def cell_rows(ledger: Ledger) -> Rows:
    """A row for each table and reason."""
    rows = []
    for table in (table for table in ledger.tables if not table.reason):
        columns: dict[str, list[str]] = {}
        cells, examples = Counter[str](), dict[str, str]()
        for column in table.columns:
            if not (column.use or column.left_out):
                columns.setdefault(column.reason, []).append(column.name)
            for own in column.left_out:
                columns.setdefault(own.reason, []).append(column.name)
                cells[own.reason] += own.count
                examples[own.reason] = examples.get(own.reason) or shown(own.examples)
        rows += [
            {
                "Reason": reason,
                "Cells": _count(cells.get(reason)),
                "Columns": _some(names[:_NAMED], len(names)),
                "For example": examples.get(reason) or f"in {table.name}",
            }
            for reason, names in columns.items()
        ]
    return rows


def column_rows(ledger: Ledger) -> list[dict[str, str]]:
    return [
        {
            "File or sheet": table.name,
            "Column": column.name,
            "Read as": column.use or f"not used: {column.reason}",
            "Filled cells": _count(column.filled),
            "Used": _count(None if column.filled is None else column.used),
        }
        for table in ledger.tables
        for column in table.columns
    ]


def ledger_data(ledger: Ledger) -> dict[str, Any]:
    cells = {"filled": ledger.filled, "used": ledger.used, "left_out": ledger.filled - ledger.used}
    return {"cells": cells | {"of_readings": ledger.cells_of_readings}} | asdict(ledger)


def _count(count: int | None) -> str:
    return "–" if count is None else f"{count:,}"


def _some(names: Iterable[str], total: int) -> str:
    more = total - len(names := list(names))
    return ", ".join(names) + f" and {more:,} more" * bool(more and names)
