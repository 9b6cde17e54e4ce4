"""Treatments whose starts and ends are separate events, as in MEDS, made into intervals."""

import numpy as np

from ...parsing.times import HOUR
from ..raw.buffers import ReadingBuffer, moments_of
from ..scanning.raw_readings import RawCohort

_WITHIN_A_STAY = 2**34  # seconds; the moments of two stays lie further apart


def pair_starts_and_ends(scanned: RawCohort) -> None:
    """A start lasts until the next end, and an end reaches back to the last start.

    Events are not counted, since exports drop one of two that coincide. A start that never ends
    lasts until discharge, and an end without a start reaches back to the admission.
    """
    events: dict[str, dict[str, list[ReadingBuffer]]] = {}
    for raw in scanned.variables.values():
        if raw.mapping.entry and raw.mapping.source and raw.mapping.unit in ("start", "end"):
            source = f"{raw.mapping.entry.name}@{raw.mapping.source}"
            edges = events.setdefault(source, {"start": [], "end": []})
            edges[raw.mapping.unit] += raw.numbers.values()
    if not events:
        return
    discharge = np.full(len(scanned.stays), np.nan)
    for fact in scanned.milestones.get("discharge", ()):
        discharge[fact.stay] = fact.value
    for edges in events.values():
        starts, ends = _sorted(edges["start"]), _sorted(edges["end"])
        for buffer in edges["start"]:
            gap = ends[np.searchsorted(ends, moments_of(buffer), "right")] - moments_of(buffer)
            length = np.where(gap < _WITHIN_A_STAY, gap, discharge[buffer.stay] - buffer.seconds)
            buffer.details["length"] = np.fmax(length, 1) / HOUR
        for buffer in edges["end"]:
            gap = moments_of(buffer) - starts[np.searchsorted(starts, moments_of(buffer)) - 1]
            length = np.fmax(np.where(gap < _WITHIN_A_STAY, gap, buffer.seconds), 1)
            buffer.seconds[:] -= length
            buffer.details["length"] = length / HOUR


def _sorted(buffers: list[ReadingBuffer]) -> np.ndarray:
    """Between two moments that belong to no stay."""
    return np.sort(np.concatenate([[-(2**61), 2**61], *map(moments_of, buffers)]))
