"""Fixed traits under any name: columns that change only while an id's rows pause."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..assembly.scanning.rows import RowReader
from ..formats.table import Batch, rows_in, take
from ..layout.plan import NAME_OR_NOTE, OTHER_ID
from ..layout.profiles import ColumnProfile
from ..layout.stays import ids_of
from ..parsing import names
from ..parsing.cells import distinct
from ..parsing.variable_mapping import guess_mapping
from ..parsing.words import yes_or_no

_FIRST_ROWS = 50_000
_PAUSE_SECONDS = 3 * 24 * 3600
_PAUSE_STEPS = 10  # times the usual step between rows
_MIN_STEPS = 20  # fewer could all agree by chance


class UnnamedTraits(NamedTuple):
    columns: list[str]
    ids: set[str]  # those in which any of them changes


class _Runs(NamedTuple):
    """The stretches of time in which an id keeps one value of a column."""

    id: np.ndarray
    value: np.ndarray
    start: np.ndarray
    end: np.ndarray


def unnamed_traits(reader: RowReader, steady: Collection[str] = ()) -> UnnamedTraits:
    """Two people with one id at different times never clash, so only traits show them.

    `steady` are traits that are known to have one value for each id.
    """
    layout, table, found = reader.layout, reader.table, UnnamedTraits([], set())
    if not layout.time or layout.admission:
        return found
    if layout.birth or "age" in map(names.trait_name, layout.traits):
        # These tell people apart already, but only another id tells one person's stays apart.
        columns = [column for column, why in layout.unused.items() if why == OTHER_ID]
    else:
        columns = [c for c, why in layout.unused.items() if why not in (NAME_OR_NOTE, "empty")]
        columns += [own.header for own in layout.columns]
        columns += [c for c in layout.traits if c not in steady and not names.trait_name(c)]
    if not (columns := [column for column in columns if not guess_mapping(column).entry]):
        return found
    # The first rows rule out the measurements, so that few tables are read to their end.
    start = take(table.head, np.arange(min(rows_in(table.head), _FIRST_ROWS)))
    parts = {c: [own] for c, own in _runs(reader, start, columns) if not _is_a_state(table.head[c])}
    if parts and (rows_in(table.head) > _FIRST_ROWS or not table.is_one_batch):
        parts = {column: [] for column in parts}
        for batch in table.batches([*layout.place_columns, *parts]):
            parts = {c: [*parts[c], own] for c, own in _runs(reader, batch, list(parts))}
            if not parts:
                break
    for column, own in parts.items():
        runs, steps = zip(*own, strict=True)
        if ids := _changing_in_pauses(runs, np.concatenate(steps)):
            found.columns.append(column)
            found.ids.update(ids)
    return found


def _runs(
    reader: RowReader, batch: Batch, columns: list[str]
) -> Iterator[tuple[str, tuple[_Runs, np.ndarray]]]:
    """Each column that changes in no short step, with its runs and a sample of its steps."""
    assert reader.layout.time
    (id_, ids), seconds = ids_of(batch, reader.layout), reader.seconds(batch, reader.layout.time)
    order, ids = np.lexsort((seconds, id_)), ids.to_numpy(zero_copy_only=False)
    order = order[~np.isnan(seconds[order]) & ids.astype(bool)[id_[order]]]
    for column in columns:
        rows = order[ColumnProfile(batch[column]).filled[order]]
        same_id, steps = np.diff(id_[rows]) == 0, np.diff(seconds[rows])
        codes, labels = distinct(batch[column])
        changes = np.diff(codes[rows]) != 0
        if not (steps[same_id & changes] <= _PAUSE_SECONDS).any():
            edges = np.flatnonzero(~same_id | changes)
            first, last = np.append(rows[:1], rows[edges + 1]), np.append(rows[edges], rows[-1:])
            values = labels.take(codes[first]).to_numpy(zero_copy_only=False)
            runs = _Runs(ids[id_[first]], values, seconds[first], seconds[last])
            yield column, (runs, steps[same_id & (steps > 0)][:_FIRST_ROWS])


def _changing_in_pauses(parts: Sequence[_Runs], usual: np.ndarray) -> set[str]:
    """The ids in which the column changes, if it never does so outside a pause."""
    if len(usual) < _MIN_STEPS:
        return set()
    id_, value, start, end = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((start, id_.astype(str)))
    before, after = order[:-1], order[1:]
    changes = (id_[before] == id_[after]) & (value[before] != value[after])
    pause = max(_PAUSE_SECONDS, _PAUSE_STEPS * np.median(usual))
    in_pauses = ((start[after] - end[before])[changes] > pause).all()
    return set(id_[after][changes]) if in_pauses else set()


def _is_a_state(column: pa.Array) -> bool:
    texts = ColumnProfile(column).texts
    return len(texts) > 1 and all(yes_or_no(text) is not None for text in texts)
