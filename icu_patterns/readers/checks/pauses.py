"""Fixed traits under any name: columns that change only while an id's dated rows pause."""

from typing import NamedTuple

import numpy as np

from ..assembly.scanning.rows import RowReader
from ..formats.table import rows_in, take
from ..layout.plan import NAME_OR_NOTE, OTHER_ID
from ..layout.profiles import ColumnProfile
from ..layout.stays import ids_of
from ..parsing import names
from ..parsing.cells import distinct
from ..parsing.variable_mapping import guess_mapping
from ..parsing.words import yes_or_no

_ROWS_TRIED = 50_000
_PAUSE_SECONDS = 3 * 24 * 3600
_PAUSE_STEPS = 10  # times the usual step between rows
_MIN_STEPS = 20  # fewer could all agree by chance


class UnnamedTraits(NamedTuple):
    columns: list[str]
    ids: set[str]  # those in which any of them changes


def unnamed_traits(reader: RowReader) -> UnnamedTraits:
    """Two people with one id and different dates never clash in time, so only traits show them."""
    layout, found = reader.layout, UnnamedTraits([], set())
    if not reader.is_dated or layout.admission:
        return found
    if layout.birth or "age" in map(names.trait_name, layout.traits):
        # These tell people apart already, but only another id tells one person's stays apart.
        columns = [column for column, why in layout.unused.items() if why == OTHER_ID]
    else:
        columns = [column for column, why in layout.unused.items() if why != NAME_OR_NOTE]
        columns += [own.header for own in layout.columns]
    if not (columns := [column for column in columns if not guess_mapping(column).entry]):
        return found
    assert layout.time
    head = take(reader.table.head, np.arange(min(rows_in(reader.table.head), _ROWS_TRIED)))
    (id_, ids), seconds = ids_of(head, layout), reader.seconds(head, layout.time)
    order = np.lexsort((seconds, id_))
    order = order[~np.isnan(seconds[order])]
    has_pause = (np.diff(seconds[order]) > _PAUSE_SECONDS) & (np.diff(id_[order]) == 0)
    for column in columns if has_pause.any() else ():
        profile = ColumnProfile(head[column])
        rows = order[profile.filled[order]]
        same_id, steps = np.diff(id_[rows]) == 0, np.diff(seconds[rows])
        usual = steps[same_id & (steps > 0)]
        if len(usual) < _MIN_STEPS:
            continue
        changes = same_id & (np.diff(distinct(head[column])[0][rows]) != 0)
        pause = max(_PAUSE_SECONDS, _PAUSE_STEPS * np.median(usual))
        if changes.any() and steps[changes].min() > pause and not _is_a_state(profile):
            found.columns.append(column)
            found.ids.update(ids.take(id_[rows[1:][changes]]).to_pylist())
    found.ids.discard("")
    return found


def _is_a_state(profile: ColumnProfile) -> bool:
    return all(yes_or_no(text) is not None for text in profile.texts)
