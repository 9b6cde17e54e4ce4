"""A flowsheet has dates as its headers. It is read as the long table that it stands for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...formats.table import ORIGIN, Batch, Table, rows_in, take
from ...parsing import names
from ...parsing.cells import distinct, is_missing
from ...parsing.dates import is_date
from ..stays import ditto_of, filled_down

_DATE, _VALUE = "date (in the header)", "value (under a date)"


def with_dates_in_rows(table: Table) -> Table:
    headers = {column: re.sub(r" \(column \d+\)$", "", column) for column in table.columns}
    dates = {column: date for column, date in headers.items() if is_date(date)}
    if len(dates) < 2:
        return table
    others = [column for column in table.columns if column not in dates]

    def scan(_: Sequence[str]) -> Iterator[Batch]:
        for batch in table.scan(table.columns):
            rest = {column: batch[column] for column in (*others, ORIGIN)}
            for column in names.ranked(others, names.PATIENT):
                rest[column] = filled_down(rest[column], ditto_of(rest[column], rows_in(batch)))
            columns = (distinct(batch[column]) for column in dates)
            codes, texts = distinct(pa.concat_arrays([texts.take(at) for at, texts in columns]))
            cells = np.flatnonzero(~np.array(list(map(is_missing, texts.to_pylist())), bool)[codes])
            date, row = np.divmod(cells, rows_in(batch))
            yield take(rest, row) | {
                _DATE: pa.array(dates.values()).take(date),
                _VALUE: texts.take(codes[cells]),
            }

    return replace(table, columns=(*others, _DATE, _VALUE), scan=scan)
