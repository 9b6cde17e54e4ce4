"""Volumes that are charted as a total so far, and not as the volume since the last entry."""

import math
from dataclasses import replace

import numpy as np

from icu_patterns.cohort.volumes import MAX_COVERED_HOURS
from icu_patterns.errors import InputError, choice

from ...parsing import names
from ..readings import Readings
from ..scanning.raw_readings import RawVariable

_MIN_LOG_ODDS = math.log(1e6)  # against the entries lying in this order by chance
_MAX_FALLS_PER_RISE = 0.05  # slips of the pen
_RESTART_SHARE = 2 / 3  # a total that starts again drops below this share of the last one
_MIN_HOURS_BETWEEN_RESTARTS = 20  # unless they are one shift apart
_SHIFT_HOURS = (8, 12)
_USES = {
    "It is a running total": "running-total",
    "Each entry is the volume since the one before": "amount",
}


def refuse_if_likely(name: str, entries: Readings) -> None:
    if names.match(name, names.RUNNING_TOTAL):
        sign = "is named as a sum"
    elif only_rises(entries.patient, entries.ends, entries.value):
        sign = "only ever rises, within each day or shift at least"
    else:
        return
    raise InputError(
        f"{name} {sign}, so it may be a running total.",
        choice("Set its use", "role", _USES, name),
    )


def only_rises(patient: np.ndarray, hours: np.ndarray, value: np.ndarray) -> bool:
    """Whether sorted entries rise too steadily for chance, but for a restart each day or shift."""
    return any(_only_rises(patient, hours, value, shift) for shift in _SHIFT_HOURS)


def _only_rises(patient: np.ndarray, hours: np.ndarray, value: np.ndarray, shift: float) -> bool:
    first = np.diff(patient, prepend=-1) != 0
    before, gap = np.roll(value, 1), hours - np.where(first, 0, np.roll(hours, 1))
    follows = ~first & (gap > 0)
    falls = follows & (value < before)
    # A steady rate gives larger volumes too, if it is charted at ever longer intervals.
    faster = value * np.roll(gap, 1) > before * gap * (1 + 1e-9)
    rises = follows & (value > before) & (faster | (np.roll(gap, 1) == 0))

    fell = np.flatnonzero(falls)
    since = np.where(np.diff(patient[fell], prepend=-1), np.inf, np.diff(hours[fell], prepend=0))
    # A restart lies somewhere in the gap before its fall.
    on_time = (since - gap[fell] < shift) & (shift < since + np.roll(gap[fell], 1))
    on_time &= gap[fell] < 0.6 * shift  # with two entries a shift, or more
    deep = (value[fell] < before[fell] * _RESTART_SHARE) & (gap[fell] < 24)
    restarts = on_time | (deep & (since >= _MIN_HOURS_BETWEEN_RESTARTS))
    if np.count_nonzero(~restarts) > _MAX_FALLS_PER_RISE * np.count_nonzero(rises):
        return False

    # n rises in a row have a chance of 1 in (n + 1)!, or about 1 in n! if any fall may end them.
    run = np.cumsum(first | falls) - 1
    length = np.bincount(run[rises], minlength=len(value))
    ordered = length + 1
    ordered[run[fell[~on_time]] - 1] -= 1
    counts = length > 1
    counts[run[fell[on_time]] - 1] = True
    log_odds = sum(math.lgamma(n + 1) for n in ordered[counts].tolist())
    # A large cohort has some such runs by chance, so they must also hold many of its rises.
    return log_odds >= _MIN_LOG_ODDS and 2 * length[counts].sum() >= length.sum()


def differences(raw: RawVariable, totals: Readings) -> Readings:
    """The volume that each sorted total adds; NaN where that is unclear."""
    first = np.diff(totals.patient, prepend=-1) != 0
    before, ends = np.where(first, 0, np.roll(totals.value, 1)), totals.ends
    steps = np.round(totals.value - before, 9)
    if not names.match(raw.mapping.label, names.BALANCE):  # which can fall without starting again
        restarted = totals.value < before * _RESTART_SHARE
        steps = np.select([steps >= 0, restarted], [steps, totals.value], np.nan)
    steps[ends - np.where(first, 0, np.roll(ends, 1)) > MAX_COVERED_HOURS * 1.1] = np.nan
    raw.left_out["an unclear step of a running total"] += int(np.isnan(steps).sum())
    return replace(totals, value=steps)
