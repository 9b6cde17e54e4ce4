"""Tables that name a treatment only in their own name, or in the headers of its start and end.

Each is read as the log that it stands for, with a row for each course of the treatment.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from ...formats.table import ORIGIN, Batch, Table, rows_in, take
from ...parsing import names
from ...parsing.cells import Labels, is_missing
from ..stays import distinct_rows

_TREATMENT = "treatment"
_EDGES = {"start": r"start(?:ed)?|begin|began|on|from", "end": r"stop(?:ped)?|end(?:ed)?|off|until"}
_WHEN = r"date|time|datetime|dt|dttm|at|and|of|days?|hours?|hrs?|h|minutes?|mins?"


def as_logs(table: Table) -> list[Table]:
    """The table, or what is left of it, and a log for each treatment that its headers name."""
    ids = names.ranked(table.columns, names.PATIENT)
    if not ids:
        return [table]
    if all(names.ranked(table.columns, edge) for edge in (names.START, names.END)):
        is_named = all(map(_is_treatment, table.origins))
        if is_named and not names.ranked(table.columns, [names.CONCURRENT]):
            return [_named_by_origin(table)]
    if not (logs := _timed_treatments(table)):
        return [table]
    moved = {column for headers in logs.values() for column in headers}
    rest = replace(table, columns=tuple(c for c in table.columns if c not in moved))
    made = [_log(table, ids, name, headers) for name, headers in logs.items()]
    return [rest, *made] if len(rest.columns) > len(ids) else made


def _is_treatment(name: str) -> bool:
    return names.is_treatment(name) or names.match(name, "vent")


def _named_by_origin(table: Table) -> Table:
    def scan(_: Sequence[str]) -> Iterator[Batch]:
        for batch in table.scan(table.columns):
            origins = [path.rpartition("/")[2] for path in batch[ORIGIN].dictionary.to_pylist()]
            yield batch | {_TREATMENT: pa.array(origins).take(batch[ORIGIN].indices)}

    return replace(table, columns=(*table.columns, _TREATMENT), scan=scan)


def _timed_treatments(table: Table) -> dict[str, dict[str, str]]:
    """By treatment, its columns and their headers in a log: "Vent stop date" gives "end date"."""
    found: dict[str, dict[str, str]] = {}
    for column in table.columns:
        words = re.sub(r"\bintubat(ion|ed)\b", "ventilation start", names.words(column))
        words = re.sub(r"\bextubat(ion|ed)\b", "ventilation end", words)
        for edge, pattern in _EDGES.items():
            rest, count = re.subn(rf"\b(?:{pattern})\b", "", words)
            when = [word for word in rest.split() if re.fullmatch(_WHEN, word)]
            name = " ".join(word for word in rest.split() if word not in when)
            if count and _is_treatment(name):
                when = [word for word in when if word not in ("and", "of")]
                found.setdefault(name, {})[column] = " ".join([edge, *when])
    return {
        name: headers
        for name, headers in found.items()
        if not names.match(name, "drug|infusion|procedure|treatment")  # a log already
        and _is_pair(headers)
        and _hold_times(table, headers)
    }


def _hold_times(table: Table, headers: dict[str, str]) -> bool:
    """A column such as "Intubated" may as well say yes or no."""
    texts = {text for column in headers for text in Labels.of(table.head[column]).texts}
    return any(re.search(r"[2-9]|\d\d", text) for text in texts)


def _is_pair(headers: dict[str, str]) -> bool:
    edges = {header.split()[0] for header in headers.values()}
    return len(edges) == 2 and len(set(headers.values())) == len(headers)


def _log(table: Table, ids: list[str], name: str, headers: dict[str, str]) -> Table:
    start = next(column for column, header in headers.items() if header.startswith("start"))

    def scan(_: Sequence[str]) -> Iterator[Batch]:
        for batch in table.scan(table.columns):
            given = take(batch, ~Labels.of(batch[start]).where(is_missing))
            # A table of readings repeats them on each of the patient's rows.
            given = distinct_rows({column: given[column] for column in (*ids, *headers, ORIGIN)})
            log = {headers.get(column, column): cells for column, cells in given.items()}
            yield log | {_TREATMENT: pa.repeat(name, rows_in(log))}

    columns = (*ids, _TREATMENT, *headers.values())
    return replace(table, name=f"{table.name} ({name})", columns=columns, scan=scan)
