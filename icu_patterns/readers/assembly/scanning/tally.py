"""Counting a table's cells as they pass, apart from what is made of them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from icu_patterns.cohort.ledger import Example

from ...formats.table import ORIGIN, Batch, Table, rows_in
from ...parsing.cells import row_texts
from .rows import RowReader

MAX_EXAMPLES = 3


def filled_rows(column: pa.Array) -> np.ndarray:
    return ~column.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)


def filled_cells(column: pa.Array) -> int:
    if pa.types.is_floating(column.type):
        return len(column) - int(np.count_nonzero(np.isnan(column.to_numpy(zero_copy_only=False))))
    return len(column) - column.null_count


@dataclass
class CellCount:
    table: Table
    rows: int = 0  # up to the end of the latest batch
    filled: dict[str, int] = field(default_factory=dict)  # of the columns that were opened

    def see(self, batch: Batch) -> None:
        self.rows += rows_in(batch)
        for column in filter(batch.__contains__, self.table.columns):
            self.filled[column] = self.filled.get(column, 0) + filled_cells(batch[column])

    def examples(self, batch: Batch, column: str, rows: np.ndarray) -> tuple[Example, ...]:
        """The first cells that a mask picks in the latest batch."""
        picked = np.flatnonzero(rows)[:MAX_EXAMPLES]
        cells = row_texts(batch[column].take(picked))
        if len(self.table.paths) > 1:  # their rows are not counted file by file
            files = row_texts(batch[ORIGIN].take(picked))
            places = [f"{file}, column “{column}”" for file in files]
        else:
            first = self.rows - rows_in(batch) + 1
            places = [f"{self.table.place(column)}, data row {first + row:,}" for row in picked]
        return tuple(Example(cell[:40], place) for cell, place in zip(cells, places, strict=True))


@dataclass
class TableTally:
    reader: RowReader
    cells: CellCount
    marked: Counter[str] = field(default_factory=Counter)  # cells such as "n/a", by column
    strays: set[str] = field(default_factory=set)  # ids of rows that found no stay
    # By the reason for which a row's readings are left out, or else by the column of the marks.
    examples: dict[str, tuple[Example, ...]] = field(default_factory=dict)

    def note(self, key: str, batch: Batch, column: str, rows: np.ndarray) -> None:
        if key not in self.examples and rows.any():
            self.examples[key] = self.cells.examples(batch, column, rows)

    def see_values(self, batch: Batch, column: str, has_value: np.ndarray) -> None:
        if marked := filled_cells(batch[column]) - int(np.count_nonzero(has_value)):
            self.marked[column] += marked
            if column not in self.examples:
                self.note(column, batch, column, filled_rows(batch[column]) & ~has_value)

    def see_unplaced(self, batch: Batch, reason: str, column: str, rows: np.ndarray) -> None:
        """Of these rows, only those with a value lose anything."""
        if reason not in self.examples and rows.any():
            values = (filled_rows(batch[name]) for name in self.reader.layout.value_columns)
            self.note(reason, batch, column, rows & np.any(list(values), axis=0))
