"""What a column of times holds: dates, labels, or numbers in some unit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icu_patterns.errors import Cure, InputError, choice

from ..options import FIRST_READING
from ..parsing import names
from ..parsing.times import DATES, DURATIONS, VISITS, numbered_unit
from ..parsing.variable_mapping import may_be_volume
from .columns import Columns
from .plan import Moment

OTHER_TIME_UNIT = Cure("If that is wrong, set the time unit", "time_unit")
# Bare numbers beyond this could as well be minutes, so we ask.
_MAX_BARE_HOURS = 1000


def holds_dates(columns: Columns, column: str) -> bool:
    """Dates, or the large and close numbers that stand for them in spreadsheets and Unix time."""
    if not columns[column].is_numbers or not len(numbers := columns.numbers(column)):
        return columns[column].is_dates
    low, high = np.quantile(numbers, (0.02, 0.98))
    return bool(low > (1e8 if names.time_unit(column) else 2e4) and high < 2 * low)


def _has_volumes(columns: Columns) -> bool:
    """A range such as 0-6 stands at its start, and a volume would cover the time before that."""
    listed = (text for c in columns.free if columns[c].names_variables for text in columns[c].texts)
    every = (*columns.free, *listed)
    return any(map(may_be_volume, every))


def moment_of(columns: Columns, column: str) -> Moment:
    profile, chosen = columns[column], columns.options.time_unit
    if profile.is_dates or (chosen == "auto" and holds_dates(columns, column)):
        return Moment(column, DATES)
    if not (profile.is_numbers or (profile.is_ranges and not _has_volumes(columns))):
        if profile.is_time_of_day:
            columns.warn(
                f"“{column}” is read as the time since admission.",
                Cure("If it is the time of day, add a column of dates or days"),
            )
        units = {numbered_unit(text) for text in profile.texts} - {""}
        unit = units.pop() if len(units) == 1 else DURATIONS
        return Moment(column, unit_of_visits(columns, column) if unit == VISITS else unit)
    if unit := names.time_unit(column) if chosen == "auto" else chosen:
        calendar = unit == "years" and columns.numbers(column).min(initial=np.inf) > 1000
        if calendar and not columns.options.time_zero:
            raise InputError(
                f"{columns.table.place(column)} holds calendar years. Does each patient's time "
                "start with the first?",
                choice("Set time zero", "time_zero", {"Start at the first": FIRST_READING}),
            )
        return Moment(column, unit)
    if names.match(column, "visit"):
        return Moment(column, unit_of_visits(columns, column))
    if np.abs(columns.numbers(column)).max(initial=0) > _MAX_BARE_HOURS:
        raise InputError(
            f"{columns.table.place(column)} does not say whether it counts minutes, hours or days.",
            choice(
                "Set the time unit",
                "time_unit",
                {unit.capitalize(): unit for unit in ("seconds", "minutes", "hours", "days")},
            ),
            Cure("Or write it in the header"),
        )
    columns.warn(f"“{column}” has no unit, and is read as hours.", OTHER_TIME_UNIT)
    return Moment(column, "hours")


def unit_of_visits(columns: Columns, example: str) -> str:
    if columns.options.time_unit != "auto":
        return columns.options.time_unit
    columns.warn(
        f"Nothing says how far apart the visits of “{example}” are, so each counts as a day.",
        OTHER_TIME_UNIT,
    )
    return "days"


def date_named(columns: Columns, patterns: Sequence[str]) -> Moment | None:
    column = next((c for c in columns.named(patterns) if holds_dates(columns, c)), "")
    if not column:
        return None
    return with_its_clock(columns, Moment(columns.take(column), DATES), patterns)


def clocks_named_after(columns: Columns, date: str) -> list[str]:
    twin = names.words(date).replace("date", "time")
    return [c for c in columns.free if c != date and names.words(c) == twin]


def with_its_clock(columns: Columns, moment: Moment, patterns: Sequence[str] = ()) -> Moment:
    """Join "Admission time" to "Admission date"."""
    twins = clocks_named_after(columns, moment.column)
    if not (twins or columns[moment.column].has_time_of_day):
        twins = columns.named(patterns)
    clocks = (c for c in twins if columns[c].is_time_of_day)
    return replace(moment, time_of_day=columns.take(next(clocks, "")))
