"""Shares, durations and numbers as people type and read them."""

import re
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

import numpy as np

from icu_patterns.cohort.grid import UNIT_HOURS, Grid
from icu_patterns.cohort.model import Phase
from icu_patterns.errors import InputError

_NUMBER = r"(\d+(?:[.,]\d*)?|[.,]\d+)"
_HOURS = {"m": 1 / 60, "min": 1 / 60, "minute": 1 / 60, "h": 1, "hr": 1, "hour": 1}
_HOURS |= {"d": 24, "w": 168, "wk": 168, "mo": 730.5, "y": 8766, "yr": 8766}
_HOURS |= {unit[:-1]: hours for unit, hours in UNIT_HOURS.items()}


def parse_share(given: object, *, or_zero: bool = False) -> float:
    """`20%` or `0.2`."""
    text = f"{given:.15f}".rstrip("0") if isinstance(given, float) else str(given)
    match = re.fullmatch(rf"\s*{_NUMBER}\s*(%?)\s*", text)
    share = Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else -1
    if not (0 < share <= 1 or (or_zero and share == 0)):
        bounds = "from 0 to 100%" if or_zero else "above 0 and up to 100%"
        raise InputError(f"{given!r} is not a share {bounds}. Write it as 20% or 0.2.")
    return float(share)


def parse_hours(text: object) -> float:
    """`30min`, `12h`, `2d`, `1 week`, `6 months` or `2y`."""
    if isinstance(text, timedelta):
        return text / timedelta(hours=1)
    match = re.fullmatch(rf"\s*{_NUMBER}\s*([a-z]+?)s?\s*", str(text).lower())
    if not match or match[2] not in _HOURS:
        raise InputError(f"{text!r} is not a duration. Write it as 30min, 12h or 2d.")
    return float(match[1].replace(",", ".")) * _HOURS[match[2]]


def whole_unit(*hours: float) -> str:
    """The longest unit of which all these times are whole numbers, or else hours."""
    fits = (unit for unit, size in UNIT_HOURS.items() if not any(own % size for own in hours))
    return max(fits, key=UNIT_HOURS.__getitem__, default="hours")


def duration(hours: float) -> str:
    if hours and (unit := whole_unit(hours)) != "hours":
        return counted(int(hours // UNIT_HOURS[unit]), unit[:-1])
    return f"{hours * 60:.4g} min" if 0 < hours < 1 else f"{hours:.6g} h"


def slot_name(grid: Grid, slot: int) -> str:
    return stretch_name(grid, range(slot, slot + 1))


def stretch_name(grid: Grid, slots: range) -> str:
    if grid.preslotted:
        return f"slot {slots[0]}" if len(slots) == 1 else f"slots {slots[0]}–{slots[-1]}"
    start, end = grid.edges[[slots.start, slots.stop]] - grid.zero_hours
    unit = whole_unit(start, end, max(grid.slot_hours, 24))
    if not _is_numbered(grid, unit):
        return _from_to(grid, start, end, unit)
    first, last = _number(grid, start, unit), _number(grid, end, unit) - 1
    if first == last:
        return f"{unit[:-1]} {_signed(first)}"
    return f"{unit} {_signed(first)}{_to(grid)}{_signed(last)}"


def phase_hours(grid: Grid, phase: Phase) -> str:
    zero = grid.zero_hours
    return _from_to(grid, phase.start_hours - zero, phase.end_hours - zero, "hours")


def start_name(grid: Grid, slot: int) -> str:
    """When a slot begins."""
    start = float(grid.edges[slot]) - grid.zero_hours
    unit = whole_unit(start, grid.slot_hours)
    if _is_numbered(grid, unit):
        return f"{unit[:-1]} {_signed(_number(grid, start, unit))}"
    return f"{_signed(start)} h" if unit == "hours" or not start else _signed_duration(start)


def end_name(grid: Grid) -> str:
    """When the window ends, as it reads after "up to"."""
    end = grid.end_hours - grid.zero_hours
    if grid.preslotted:
        return "the end"
    if grid.counts_back and end <= 0:
        return f"{duration(-end)} before the event" if end else "the event"
    if (unit := whole_unit(end, max(grid.slot_hours, 24))) == "hours":
        return f"hour {end:g}"
    return f"the end of {unit[:-1]} {_number(grid, end, unit) - 1:g}"


def window_name(grid: Grid, time_zero: str = "") -> str:
    """As in "the first 2 days after admission"."""
    length = duration(grid.window_hours)
    if not grid.counts_back:
        return f"the first {after_the(length)}" + f" after {time_zero}" * bool(time_zero)
    if grid.end_hours > grid.zero_hours:
        return f"the {after_the(length)} up to and including the day of the event"
    return f"the {after_the(length)} leading up to {end_name(grid)}"


def after_the(length: str) -> str:
    """One says "the first day", and not "the first 1 day"."""
    return "hour" if length == "1 h" else length.removeprefix("1 ")


def during(name: str, *, one_slot: bool = False) -> str:
    """A stretch's name with its preposition."""
    if name.startswith("day "):
        return f"on {name}"
    if name[0].isalpha():
        # "On days 3–5" would be heard as on all of them.
        return f"{'during' if name.startswith(tuple(UNIT_HOURS)) else 'in'} {name}"
    if one_slot or not name.endswith(" h"):
        return f"at {name}"
    return f"during hours {name.removesuffix(' h')}"


def _is_numbered(grid: Grid, unit: str) -> bool:
    """A visit at 3 months would be in "month 4", so longer units are numbered only as periods."""
    return unit == "days" or (grid.periods and unit != "hours")


def _number(grid: Grid, start: float, unit: str) -> float:
    """Day 1 begins at time zero, and day −1 ends at an event."""
    return start / UNIT_HOURS[unit] + (not grid.counts_back)


def _from_to(grid: Grid, start: float, end: float, unit: str) -> str:
    first, last = (_signed(hours / UNIT_HOURS[unit]) for hours in (start, end))
    return f"{first}{_to(grid)}{last} {'h' if unit == 'hours' else unit}"


def _to(grid: Grid) -> str:
    return " to " if grid.counts_back else "–"


def _signed(number: float) -> str:
    return f"{round(number, 9) + 0.0:g}".replace("-", "−")


def _signed_duration(hours: float) -> str:
    return "−" * (hours < 0) + duration(abs(hours))


def gap_name(grid: Grid, slots: int) -> str:
    return counted(slots, "slot") if grid.preslotted else duration(slots * grid.slot_hours)


def percent(share: float) -> str:
    """A chosen threshold, in full."""
    return f"{100 * share:.6g}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    """Text that can start a sentence; "pH" stays as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def figures(values: Sequence[float]) -> list[str]:
    """Numbers to four significant figures, or to as many as it takes to tell them apart."""
    for digits in range(4, 18):
        texts = [_figure(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def measurement(value: float) -> str:
    """With two decimals, or more where it takes them to show three significant figures."""
    return _figure(value, max(3, len(f"{abs(value):.0f}") + 2))


def in_full(values: Sequence[float]) -> list[str]:
    """Cuts and bounds, which are true only as they are."""
    return [_figure(value, 15) for value in values]


def _figure(value: float, digits: int) -> str:
    text = np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")
    return text.replace("-", "−")
