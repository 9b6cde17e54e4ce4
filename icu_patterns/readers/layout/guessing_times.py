"""Guessing which columns hold times, and in what form."""

from dataclasses import replace

import numpy as np

from ..formats.table import ORIGIN
from ..parsing import names
from ..parsing.times import DATES, hours_and_minutes, is_time_label, numbered_unit
from ..parsing.variable_mapping import guess_mapping
from .columns import Columns
from .guessing_states import listed_states
from .moments import date_named, holds_dates, moment_of
from .own_times import names_a_form
from .plan import Moment

_LABELS_TRIED = 50


def time_of_rows(columns: Columns) -> Moment | None:
    """When each row's readings were taken."""
    found = _time_columns(columns)
    days = [c for c in found if holds_dates(columns, c)]
    days += [c for c in found if names.time_unit(c) == "days" or c == ORIGIN]
    typed = (c for c in columns.free if not columns[c].is_numbers and not columns.is_fixed(c))
    clock = next((c for c in (*found, *typed) if c not in days and _is_clock(columns, c)), "")
    if clock:
        found = days + found
    elif found and names.time_unit(found[0]) == "days":  # a count of hours would say more
        found = [c for c in found if names.time_unit(c) in ("hours", "minutes")] + found
    column = columns.pick(columns.options.time_column, found)
    if not column:
        return None
    moment = moment_of(columns, column)
    if _counts_down(columns, moment):
        return replace(moment, sign=-1)
    is_timed = moment.unit == DATES and columns[column].has_time_of_day
    if not clock or column not in days or is_timed:
        return moment
    return replace(
        moment,
        time_of_day=columns.take(clock),
        counts_hours=_counts_hours(columns, clock),
        fill=_is_typed_once_a_day(columns, column, clock),
    )


def end_of_rows(columns: Columns, start: Moment) -> Moment | None:
    """When each row's drug or event ended, in the form that its start has."""
    ends = [column for column in columns.named(names.END) if columns[column].has_digits]
    if start.unit == DATES and (date := date_named(columns, names.END)):
        return date
    if start.time_of_day:
        clock = next((column for column in ends if _is_clock(columns, column)), "")
        day = next((column for column in ends if names.time_unit(column) == "days"), start.column)
        if clock:
            return replace(start, column=columns.take(day), time_of_day=columns.take(clock))
    elif ends and start.unit != DATES and not columns[ends[0]].is_dates:
        return Moment(columns.take(ends[0]), names.time_unit(ends[0]) or start.unit)
    return None


def _counts_down(columns: Columns, moment: Moment) -> bool:
    """Whether 24 means 24 hours before an event, which other files write as −24."""
    column, direction = moment.column, columns.options.time_direction
    if moment.unit == DATES or not columns[column].is_numbers or direction == "forward":
        return False
    numbers = columns.numbers(column)
    if names.match(column, names.COUNTS_BACK) and not names.match(column, ".* relative .*"):
        return bool((numbers > 0).sum() > (numbers < 0).sum())
    return direction == "back" and not (numbers < 0).any()


def _is_typed_once_a_day(columns: Columns, day: str, clock: str) -> bool:
    """Whether a day heads its rows, as in merged cells: many lack it, but no patient's first."""
    has_day, timed = (np.asarray(columns.table.head[c].is_valid()) for c in (day, clock))
    first_rows = np.diff(columns.patient[timed], prepend=-1) != 0
    if has_day[timed].mean() > 2 / 3 or not has_day[timed][first_rows].all():
        return False
    columns.warn(f"Rows without “{day}” are taken to be of the day above.")
    return True


def _time_columns(columns: Columns) -> list[str]:
    starts = columns.named(names.START) if listed_states(columns) else []
    found = columns.named(names.TIME) or starts or columns.named(names.PERHAPS_TIME)[:1]
    found = [c for c in found if columns[c].has_digits and not guess_mapping(c).entry]
    if columns.repeats_patients:
        found += [c for c in columns.free if columns[c].is_dates and not columns.is_fixed(c)]
    if columns.repeats_patients and all(map(columns.is_fixed, found)):
        found += [c for c in columns.free if _may_count_time(columns, c)]
    # The day in hospital yields to any other, since it does not count from the unit's admission.
    found.sort(key=lambda c: (columns.is_fixed(c), names.match(c, "hosp.*")))
    if all(map(numbered_unit, columns.table.origins)):
        found.append(ORIGIN)
    chosen = columns.chosen(columns.options.time_column)
    return [chosen, *found] if chosen else found


def _may_count_time(columns: Columns, column: str) -> bool:
    """Weeks, a countdown or a form's time by its name, or labels such as "Day 2" under any name."""
    named = names.match(column, (names.COUNTS_BACK, names.LONG_TIME, "visit"))
    profile = columns[column]
    if profile.is_numbers:
        return (named or names_a_form(columns, column)) and not columns.is_fixed(column)
    labels = sum(map(is_time_label, profile.texts[:_LABELS_TRIED]))
    is_labels = labels > 1 and labels >= len(profile.texts[:_LABELS_TRIED]) / 2
    return (is_labels or (named and profile.has_digits)) and not columns.is_fixed(column)


def _is_clock(columns: Columns, column: str) -> bool:
    if names.match(column, names.ELAPSED):
        return False
    if not columns[column].is_numbers:
        return columns[column].is_time_of_day
    numbers, unit = columns.numbers(column), names.time_unit(column)
    is_named = unit or (names.match(column, r"(.* )?time") and _is_no_counter(columns, column))
    is_within_a_day = is_named and numbers.max(initial=0) <= 24
    return unit in ("", "hours") and bool(is_within_a_day or columns[column].is_time_of_day)


def _is_no_counter(columns: Columns, column: str) -> bool:
    """A "time" of 1, 2, 3 may number the visits. A time of day has minutes, or jumps, or falls."""
    numbers = columns.table.values(columns.table.head, column).number
    steps = np.diff(numbers)[np.diff(columns.patient) == 0]
    counts = np.isin(steps, (0, 1)).sum() >= np.isfinite(steps).sum() / 2 and not (steps < 0).any()
    return not (numbers < 0).any() and bool(np.nansum(numbers % 1) or not counts)


def _counts_hours(columns: Columns, clock: str) -> bool:
    """Whether 8.5 is half past eight. Otherwise the numbers are written as 8.30 or 830."""
    if not columns[clock].is_numbers or (numbers := columns.numbers(clock)).max(initial=0) > 24:
        return False
    is_typed = columns[clock].is_time_of_day and not names.time_unit(clock)
    return not (is_typed or hours_and_minutes(numbers))
