"""A database's results that others stand in for: copies, and versions that were revised."""

import re
from collections.abc import Sequence

import numpy as np

from ...parsing.times import HOUR
from ..raw.buffers import moments_of
from ..raw.clock import Clock
from ..scanning.raw_readings import RawCohort, RawVariable

COPY, REVISED = "a copy of a laboratory result", "replaced by a revised result"


def drop_copies(scanned: RawCohort, ranks: Sequence[str]) -> None:
    """Within an hour of a result from a better source, a result of that variable is its copy."""
    better: dict[tuple[str, Clock], np.ndarray] = {}
    for codes in ranks:
        ranked = [raw for raw in scanned.variables.values() if re.fullmatch(codes, raw.name)]
        buffers = [
            (raw, (raw.mapping.entry.name, clock), buffer)
            for raw in ranked
            if raw.mapping.entry
            for clock, buffer in raw.numbers.items()
        ]
        for raw, key, buffer in buffers:
            if key in better:
                at = moments_of(buffer)
                first, stop = np.searchsorted(better[key], [at - int(HOUR), at + int(HOUR) + 1])
                raw.left_out[COPY] += buffer.drop(stop > first)
        for _, key, buffer in buffers:
            better[key] = np.sort(
                np.append(better.get(key, moments_of(buffer)[:0]), moments_of(buffer))
            )


def drop_revised(scanned: RawCohort) -> None:
    for raw in scanned.variables.values():
        if raw.is_revised:
            _keep_last_revision(raw)


def _keep_last_revision(raw: RawVariable) -> None:
    """Different results that share the last revision are all kept."""
    for buffer in raw.numbers.values():
        order = np.lexsort((buffer.value, -buffer.details["revised"], moments_of(buffer)))
        revised, value = buffer.details["revised"][order], buffer.value[order]
        starts = np.diff(moments_of(buffer)[order], prepend=np.iinfo(np.int64).min // 2) != 0
        newest = revised[starts][np.cumsum(starts) - 1]
        replaced = np.empty(len(order), bool)
        replaced[order] = (revised < newest) | (~starts & (value == np.roll(value, 1)))
        raw.left_out[REVISED] += buffer.drop(replaced)
