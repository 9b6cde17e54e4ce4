"""A large table's first batch does not show the columns that are filled only further down."""

from dataclasses import replace

import numpy as np

from ...formats.table import Table, joined, rows_in, take
from ..profiles import ColumnProfile

_ROWS_ADDED = 20_000


def to_guess_from(table: Table) -> Table:
    """The table, or its first batch and the rows at which each such column begins."""
    empty = [column for column in table.columns if ColumnProfile(table.head[column]).is_empty]
    if not empty or table.is_one_batch:
        return table
    late = {
        column
        for batch in table.batches(empty)
        for column in empty
        if not ColumnProfile(batch[column]).is_empty
    }
    parts = [table.head]
    for batch in table.batches(table.columns) if late else ():
        begun = {column for column in late if not ColumnProfile(batch[column]).is_empty}
        rows = np.zeros(rows_in(batch), bool)
        for column in begun:
            rows[ColumnProfile(batch[column]).filled.argmax() :][:_ROWS_ADDED] = True
        parts.append(take(batch, rows))
        if not (late := late - begun):
            break
    return replace(table, scan=lambda _: iter([joined(parts)])) if parts[1:] else table
