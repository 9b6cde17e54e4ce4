"""Raw readings placed on the cohort's timeline."""

from dataclasses import replace

import numpy as np

from ..parsing.times import HOUR
from . import intervals
from .raw.buffers import ReadingBuffer
from .raw.clock import Clock
from .readings import Readings
from .scanning.raw_readings import Losses
from .timeline import Timeline

COPY = "already in another file or sheet"


def placed(
    buffers: dict[Clock, ReadingBuffer],
    timeline: Timeline,
    left_out: Losses,
    *,
    volumes: bool = False,
    lengths: bool = False,
) -> Readings:
    """The readings between time zero and the window's end, in the buffers' own memory."""
    parts = []
    while buffers:
        clock, buffer = buffers.popitem()
        hours = timeline.hours(buffer.stay, buffer.seconds, clock)
        period = clock.period / HOUR
        if period:  # a day stays whole if time zero falls within it
            hours[(hours < 0) & (hours > -period)] = 0
        buffer.stay[:], buffer.seconds[:] = timeline.patient_of[buffer.stay], hours
        part = Readings.of(buffer.stay, buffer.seconds, buffer.value)
        if volumes:
            details = buffer.details
            part = replace(part, mark=-details["source"], length=details["length"] + period)
        elif lengths:
            part = intervals.from_zero(replace(part, length=buffer.details["length"]))
        part = part.without(np.isnan(hours), "no time zero", left_out)
        early, late = timeline.outside
        part = part.without(part.hours < 0, early, left_out)
        if (end := timeline.end_hours) is not None:
            after = np.greater_equal if period else np.greater
            part = part.without(after(part.hours, end), late, left_out)
        parts.append(part)
    return Readings.joined(parts)


def merged(parts: list[Readings], left_out: Losses) -> Readings:
    readings = Readings.joined(parts).sorted()
    if readings.mark.min(initial=0) < 0:
        return readings.without(readings.copies(), COPY, left_out)
    return readings
