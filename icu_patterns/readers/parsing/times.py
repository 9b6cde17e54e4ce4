"""Elapsed times and times of day as files write them, in seconds."""

import re
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.cohort.grid import UNIT_HOURS

from . import names
from .cells import distinct, is_text, matching
from .notation import Notation

HOUR = 3600.0
DAY = 24 * HOUR
LONGEST_STAY = 300 * DAY
SECONDS = {
    "seconds": 1.0,
    "minutes": 60.0,
} | {unit: size * HOUR for unit, size in UNIT_HOURS.items()}
AS_READINGS = "as the readings"  # numbers in the unit of another column, which are scaled later
VISITS = "visits"  # numbered, but of no stated length
DATES = "dates"
DURATIONS = "durations"  # each cell names its own unit, as 36:30 and "2 days" do

RANGE = r"^(\d{1,3}) ?[-–] ?\d{1,3}$"  # as 0-6
_CLOCK = re.compile(r"(-?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*([ap]m)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:(?:icu|study)[ _])?([^\W\d_]+)[ _.]*([-−]?\d{1,9})", re.IGNORECASE)
_COUNTED = re.compile(r"([-−]?\d+(?:[.,]\d+)?)[ _]*([^\W\d_]+)")
_ARM = re.compile(r"_arm_\d+$")  # REDCap ends the names of its events so


def numbered_unit(text: str) -> str:
    """The unit of a label such as "Day 3", or ""."""
    if not (match := _NUMBERED.fullmatch(_ARM.sub("", text))):
        return ""
    unit = VISITS if names.in_english(match[1]) == "visit" else names.time_unit(match[1])
    return unit if unit in (*UNIT_HOURS, VISITS) else ""  # S1 is a sample, and no second


def is_time_label(text: str) -> bool:
    """As "Day 3", "6 hours" or REDCap's "6_hours_arm_1"."""
    counted = _COUNTED.fullmatch(_ARM.sub("", text))
    return bool(numbered_unit(text) or (counted and names.time_unit(counted[2]) in UNIT_HOURS))


def elapsed(column: pa.Array, unit: str, notation: Notation, place: str) -> np.ndarray:
    """Seconds since the start, NaN where there is no time. Bare numbers are in `unit`."""
    if pa.types.is_time(column.type):
        column = column.cast(pa.string())
    if pa.types.is_duration(column.type):
        return column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
    scale = 1.0 if unit == AS_READINGS else SECONDS.get(unit, np.nan)
    if not is_text(column):
        seconds = possible(notation.read(column, place).number) * scale
        return seconds.round(3, out=seconds)
    codes, labels = distinct(column)
    clocks = pc.extract_regex(labels, r"^(?P<hours>[0-9]{1,5}):(?P<minutes>[0-5][0-9])$")
    if not clocks.null_count:  # thousands of different ones are usual, and slow to read singly
        hours, minutes = (part.cast(pa.float64()).to_numpy() for part in clocks.flatten())
        return (hours * HOUR + minutes * 60)[codes]
    if 2 * matching(labels, RANGE).sum() > len(labels):  # a stretch of time stands at its start
        labels = pc.replace_substring_regex(labels, RANGE, r"\1")
    values = notation.read(labels, place)
    seconds = possible(values.number) * scale
    for code in np.flatnonzero(values.note):
        seconds[code] = _duration(labels[code].as_py(), scale)
    return np.round(possible(seconds), 3)[codes]


def possible(times: np.ndarray) -> np.ndarray:
    """Less those that are too large to be a time in any unit, and would overflow."""
    too_large = (times <= -1e15) | (times >= 1e15)
    return np.where(too_large, np.nan, times) if too_large.any() else times


def clock_times(column: pa.Array) -> np.ndarray:
    """Seconds since midnight, from 08:30, 8h30, 8.30, 8am or 830; NaN where there is no time."""
    codes, labels = distinct(column)
    if matching(labels, r"^\d\d?[.,]\d\d?$").any():  # as numbers, 8.30 and 14.00 lose their zeros
        labels = pc.replace_substring_regex(labels, r"^(\d\d?)$", r"\1.00")
        labels = pc.replace_substring_regex(labels, r"^(\d\d?[.,]\d)$", r"\10")
    texts = (text.zfill(4) if text.isdecimal() else text for text in labels.to_pylist())
    texts = (re.sub(r"(?i)^(\d\d?)[h.,]?(\d\d)?(?= ?[ap]m$|$)", _with_colon, t) for t in texts)
    return possible(np.array([_duration(text) for text in texts], np.float64))[codes]


def hours_and_minutes(hours: np.ndarray) -> bool:
    """Whether numbers such as 8.3 and 14.45 are 8:30 and 14:45. Quarters alone may be decimals."""
    hundredths = np.round(hours % 1 * 100, 6)
    return bool(((hundredths < 60) & (hundredths % 1 == 0)).all() and (hundredths % 25).any())


def _with_colon(clock: re.Match[str]) -> str:
    return f"{clock[1]}:{clock[2] or '00'}"


def _duration(text: str, visit_seconds: float = np.nan) -> float:
    text = _ARM.sub("", text).replace("−", "-")
    if clock := _CLOCK.fullmatch(text):
        hours = int(clock[2]) % 12 + 12 * (clock[5][0] in "pP") if clock[5] else int(clock[2])
        seconds = hours * HOUR + int(clock[3]) * 60 + float(clock[4] or 0)
        return -seconds if clock[1] else seconds
    if (numbered := _NUMBERED.fullmatch(text)) and (unit := numbered_unit(text)):
        return int(numbered[2]) * SECONDS.get(unit, visit_seconds)
    if (counted := _COUNTED.fullmatch(text)) and (unit := names.time_unit(counted[2])):
        return float(counted[1].replace(",", ".")) * SECONDS[unit]
    if names.in_english(text) in ("baseline", "admission"):
        return 0.0
    if re.search(r"\d ?[-–/] ?\d", text):  # pandas would make some number of "0-6"
        return np.nan
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text).replace("hrs", "h").replace("mins", "min")
        return pd.to_timedelta(text, errors="coerce").total_seconds()
