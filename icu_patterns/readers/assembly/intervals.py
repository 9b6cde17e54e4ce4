"""What holds from a start to an end, as readings: one each hour, and a "no" when it is over."""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.flags import LASTING_HOURS

from ..layout.stays import positions_within
from ..parsing.times import HOUR
from .readings import Readings

NOTHING_NEW = "adds nothing to the treatment's other entries"
_SECOND = 1 / HOUR
_MADE = -1  # the mark of a "no" that stands for an interval's end


def from_zero(readings: Readings) -> Readings:
    """An interval that is under way at time zero starts there. Changed in place."""
    assert readings.length is not None
    under_way = (readings.hours < 0) & (readings.ends > 0)
    readings.length[under_way] = readings.ends[under_way]
    readings.hours[under_way] = 0
    return readings


def repeated(readings: Readings, period: float, until: float | None) -> Readings:
    """With each interval's value again every hour and in its last second, or once a period.

    Only an interval's first reading keeps its length. Nothing is added after `until`.
    """
    if readings.length is None or not readings.length.any():
        return readings
    last = np.minimum(readings.length, (until or np.inf) - readings.hours) - _SECOND
    last, step = np.maximum(np.round(last * HOUR) / HOUR, 0), period or 1
    counts = (np.floor if period else np.ceil)(last / step).astype(np.int64) + 1
    repeat = positions_within(counts)
    later = np.minimum(repeat * step, np.repeat(last, counts))
    readings = readings[np.repeat(np.arange(len(readings)), counts)]
    assert readings.length is not None
    return replace(readings, hours=readings.hours + later, length=readings.length * (repeat == 0))


def with_ends(flags: Readings, until: float | None) -> Readings:
    """Sorted, with a 0 wherever an interval of 1 ends and no other goes on."""
    flags = flags.sorted()
    ended = flags[_are_intervals(flags)]
    hours = np.round(ended.ends * HOUR) / HOUR
    zeros, marks = np.zeros(len(ended)), np.full(len(ended), _MADE, np.int8)
    ends = Readings(ended.patient, hours, zeros, marks, zeros)
    ends = ends[~_inside(ends, ended) & (hours <= (until or np.inf))].sorted()
    return Readings.joined([flags, ends[ends.starts_of_times()]]).sorted()


def united(sources: list[Readings], until: float | None) -> tuple[Readings, list[int]]:
    """One treatment from a database's entries of 1 and 0, and how many of each source it omits.

    It is on while any source is: one drug of several, or the ventilator's chart beside its log.
    """
    held = [_while_held(source.sorted()) for source in sources]
    marked = [replace(s, mark=np.full(len(s), n, np.int8)) for n, s in enumerate(sources)]
    # At one time, "off" overrules "on": a mask is charted beside the ventilator that feeds it.
    marked = [s[_are_intervals(s) | (s.value == 0) | ~_at_an_off(s)] for s in marked]
    entries = Readings.joined(marked)
    covered = _inside(entries, Readings.joined(held).sorted())
    entries = with_ends(repeated(entries[(entries.value > 0) | ~covered], 0, until), until)
    follows_yes = (np.roll(entries.value, 1) > 0) & (np.diff(entries.patient, prepend=-1) == 0)
    entries = entries[(entries.value > 0) | follows_yes]
    said_off = entries.mark[(entries.value == 0) & (entries.mark != _MADE)]
    used = np.bincount(said_off, minlength=len(sources)) + [own.value.sum() for own in marked]
    omitted = [len(source) - int(count) for source, count in zip(sources, used, strict=True)]
    return Readings.of(entries.patient, entries.hours, entries.value), omitted


def _at_an_off(source: Readings) -> np.ndarray:
    at = _key(source.patient, source.hours)
    return np.isin(at, at[source.value == 0])


def _while_held(source: Readings) -> Readings:
    """Its intervals. An "on" without an end holds until the next entry, if that comes in time."""
    is_interval = _are_intervals(source)
    rounds = source[~is_interval & ((source.value == 0) | ~_at_an_off(source))]
    gap = np.where(np.diff(rounds.patient, append=-1), np.inf, np.diff(rounds.hours, append=0))
    rounds = replace(rounds, length=np.minimum(gap, LASTING_HOURS))
    return Readings.joined([source[is_interval], rounds[rounds.value > 0]])


def _key(patient: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """Sorts by patient and second."""
    return (patient.astype(np.int64) << 32) + np.round(hours * HOUR).astype(np.int64)


def _are_intervals(flags: Readings) -> np.ndarray:
    return (flags.value > 0) & (flags.ends > flags.hours)


def _inside(readings: Readings, intervals: Readings) -> np.ndarray:
    """Whether each reading is at or after the start, and before the end, of a sorted interval."""
    at = _key(readings.patient, readings.hours)
    begun = np.searchsorted(_key(intervals.patient, intervals.hours), at, "right")
    reach = np.maximum.accumulate(np.append(-1, _key(intervals.patient, intervals.ends)))
    return at < reach[begun]
