"""Telling when files or sheets each number their own patients, so that ids must not be joined."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import InputError, choice

from ...formats.table import ORIGIN, Batch, Table, rows_in, take
from ...layout.plan import Column, ReadPlan
from ...layout.stays import ids_of
from ...parsing import names
from ...parsing.cells import matching, row_texts
from ...parsing.dates import Calendar
from ...parsing.times import DATES, DAY
from .rows import RowReader

_NOT_A_COUNT = r"^$|[1-9]\d{4}"  # hospital numbers do not start again
_IDS_COMPARED = 15
_FILES_COMPARED = 30
_CELLS_COMPARED = 20_000  # of each table
_LONGEST_PAUSE = 7 * DAY


class _Reading(NamedTuple):
    seconds: float
    variable: str
    value: float | str


# An id's readings, by the table, number and name of the file or sheet that has them.
_ReadingsByFile = dict[tuple[Table, int, str], set[_Reading]]


def check_ids_are_shared(plan: ReadPlan, calendar: Calendar) -> None:
    """Refuse if most ids that two files have are not one patient's in both."""
    readers = [
        RowReader(table, layout, calendar)
        for table, layout in plan.tables
        if layout.has_readings and layout.id != ORIGIN and not layout.admission
    ]
    dated = all(each.layout.time and each.layout.time.unit == DATES for each in readers)
    tells_stays = any(layout.admission for _, layout in plan.tables)
    pause = _LONGEST_PAUSE if dated and not tells_stays else np.inf
    compared, conflicts = 0, []
    for id_, records in _in_several_files(readers).items():
        kinds = {file: {each.variable for each in record} for file, record in records.items()}
        for one, other in combinations(islice(records, _FILES_COMPARED), 2):
            # Files of different variables say nothing about each other.
            if len(kinds[one] & kinds[other]) > len(kinds[one] | kinds[other]) / 2:
                compared += 1
                if _conflict(records[one], records[other], pause):
                    conflicts.append((id_, one, other))
                break
    if len(conflicts) > compared / 2:
        id_, *files = conflicts[0]
        both = " and ".join(name if len(t.paths) > 1 else t.name for t, _, name in files)
        raise InputError(
            f"{both} both have a patient “{id_}”, with readings that do not fit together.",
            choice(
                "Say how the ids are meant",
                "ids",
                {
                    "Each file or sheet numbers its own patients": "per-file",
                    "An id is the same patient everywhere": "shared",
                },
            ),
        )


def _in_several_files(readers: list[RowReader]) -> dict[str, _ReadingsByFile]:
    """A few of the short ids that more than one file or sheet has."""
    coded = [ids_of(reader.table.head, reader.layout) for reader in readers]
    files: Counter[str] = Counter()
    for reader, (codes, ids) in zip(readers, coded, strict=True):
        file = reader.table.head[ORIGIN].indices.to_numpy().astype(np.int64)
        pairs = pa.array((file * len(ids) + codes)[~matching(ids, _NOT_A_COUNT)[codes]]).unique()
        files.update(ids.take(pairs.to_numpy() % len(ids)).to_pylist())
    shared = sorted(id_ for id_, count in files.items() if count > 1)[:_IDS_COMPARED]
    records: dict[str, _ReadingsByFile] = {id_: defaultdict(set) for id_ in shared}
    for reader, (codes, ids) in zip(readers, coded, strict=True) if shared else ():
        place = pc.index_in(ids, pa.array(shared)).fill_null(-1).to_numpy()[codes]
        rows = np.flatnonzero(place >= 0)
        rows = rows[np.argsort(place[rows], kind="stable")]
        rows = rows[: _CELLS_COMPARED // max(len(reader.layout.columns), 1)]
        batch = take(reader.table.head, rows)
        number, name = batch[ORIGIN].indices.to_pylist(), batch[ORIGIN].to_pylist()
        for row, reading in _readings(reader, batch):
            records[shared[place[rows[row]]]][reader.table, number[row], name[row]].add(reading)
    return records


def _readings(reader: RowReader, batch: Batch) -> Iterator[tuple[int, _Reading]]:
    layout = reader.layout
    seconds = reader.seconds(batch, layout.time) if layout.time else np.zeros(rows_in(batch))
    for column in layout.columns or [Column(layout.value, "")]:
        variables = [column.variable] * len(seconds)
        if not column.variable:
            variables = row_texts(batch[layout.variable])
        keys = {name: names.normalise(name) for name in set(variables)}
        values = reader.table.values(batch, column.header).cells()
        for row, at in enumerate((seconds + (column.seconds or 0)).tolist()):
            if values[row] != "" and at == at:
                yield row, _Reading(at, keys[variables[row]], values[row])


def _conflict(one: set[_Reading], other: set[_Reading], longest_pause: float) -> bool:
    """One patient's two records follow on from each other, or agree where they overlap."""
    times = [[reading.seconds for reading in record] for record in (one, other)]
    start, end = max(map(min, times)), min(map(max, times))
    overlap = min(sum(start <= at <= end for at in each) for each in times)
    return start - end > longest_pause or len(one & other) < overlap / 2
