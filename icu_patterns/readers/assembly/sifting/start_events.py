"""The ends of treatments whose rows give none: separate events, as in MEDS, or blank cells."""

import numpy as np

from ...parsing import names
from ...parsing.times import HOUR, LONGEST_STAY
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
    discharge = _discharges(scanned)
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


def close_open_ends(scanned: RawCohort) -> None:
    """Whoever is never extubated stays ventilated. A drug without an end is a single dose."""
    discharge = _discharges(scanned)
    for raw in (own for own in scanned.variables.values() if own.has_ends):
        supports = [code for word, code in raw.words.items() if names.is_life_support(word)]
        for clock, buffer in (*raw.numbers.items(), *raw.worded.items()):
            goes_on = np.isin(buffer.value, supports) & (buffer is raw.worded.get(clock))
            ends = discharge + clock.shift
            ends = np.where(np.isnan(ends), scanned.times[1] + max(clock.period, 1), ends)
            goes_on |= names.is_life_support(raw.name)
            left = (ends[buffer.stay] - buffer.seconds) * goes_on
            length = buffer.details["length"]
            length[:] = np.where(np.isinf(length), np.clip(left, 1, LONGEST_STAY) / HOUR, length)


def _discharges(scanned: RawCohort) -> np.ndarray:
    discharge = np.full(len(scanned.stays), np.nan)
    if stated := scanned.milestones.get("discharge"):
        discharge[stated.stays] = stated.numbers
    return discharge


def _sorted(buffers: list[ReadingBuffer]) -> np.ndarray:
    """Between two moments that belong to no stay."""
    return np.sort(np.concatenate([[-(2**61), 2**61], *map(moments_of, buffers)]))
