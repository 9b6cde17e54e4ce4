"""Shares, durations and numbers as people type and read them."""

import re
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.errors import InputError

_NUMBER = r"(\d+(?:[.,]\d*)?|[.,]\d+)"
_HOURS = {"m": 1 / 60, "min": 1 / 60, "minute": 1 / 60, "h": 1, "hr": 1, "hour": 1}
_HOURS |= {"d": 24, "day": 24, "w": 168, "week": 168}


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
    """`30min`, `12h`, `2d` or `1 week`."""
    if isinstance(text, timedelta):
        return text / timedelta(hours=1)
    match = re.fullmatch(rf"\s*{_NUMBER}\s*([a-z]+?)s?\s*", str(text).lower())
    if not match or match[2] not in _HOURS:
        raise InputError(f"{text!r} is not a duration. Write it as 30min, 12h or 2d.")
    return float(match[1].replace(",", ".")) * _HOURS[match[2]]


def duration(hours: float) -> str:
    if hours and hours % 24 == 0:
        return counted(int(hours // 24), "day")
    return f"{hours * 60:.4g} min" if 0 < hours < 1 else f"{hours:.6g} h"


def slot_name(grid: Grid, slot: int) -> str:
    return stretch_name(grid, range(slot, slot + 1))


def stretch_name(grid: Grid, slots: range) -> str:
    if grid.preslotted:
        return f"slot {slots[0]}" if len(slots) == 1 else f"slots {slots[0]}–{slots[-1]}"
    start, end = grid.edges[[slots.start, slots.stop]]
    if start % 24 or end % 24:
        return f"{start:g}–{end:g} h"
    return f"day {end / 24:g}" if end - start == 24 else f"days {start / 24 + 1:g}–{end / 24:g}"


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


def in_full(values: Sequence[float]) -> list[str]:
    """Cuts and bounds, which are true only as they are."""
    return [_figure(value, 15) for value in values]


def _figure(value: float, digits: int) -> str:
    text = np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")
    return text.replace("-", "−")
