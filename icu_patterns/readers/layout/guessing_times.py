"""Guessing which columns hold times, and in what form."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icu_patterns.errors import Cure, InputError, choice

from ..formats.table import ORIGIN
from ..options import FIRST_READING
from ..parsing import names
from ..parsing.times import AS_READINGS, DATES, DURATIONS, VISITS, hours_and_minutes, numbered_unit
from ..parsing.variable_mapping import guess_mapping, names_a_volume
from .columns import Columns
from .guessing_states import listed_states
from .plan import Layout, Moment

OTHER_TIME_UNIT = Cure("If that is wrong, set the time unit", "time_unit")
# Bare numbers beyond this could as well be minutes, so we ask.
_MAX_BARE_HOURS = 1000
_LABELS_TRIED = 50


def with_milestones(columns: Columns, layout: Layout) -> Layout:
    """Add the times of admission, discharge, death and birth, and the user's time zero."""
    chosen = columns.options.time_zero
    zero = "" if chosen == FIRST_READING else columns.chosen(chosen)
    admission = _date(columns, names.ADMISSION)
    time_zero = admission if admission and admission.column == zero else None
    if zero and not time_zero:
        time_zero = _with_its_clock(columns, _moment(columns, columns.take(zero)))
    start = None if admission else _on_the_clock(columns, names.ADMISSION)
    event_time, dated_outcome = _event_time(columns)
    return replace(
        layout,
        admission=admission,
        clock_start=start,
        clock_end=_on_the_clock(columns, names.DISCHARGE) if start else None,
        order=(start.column,) if start else (),
        time_zero=time_zero,
        discharge=_end(columns, names.DISCHARGE, names.STAY_LENGTH),
        hospital_discharge=_end(columns, names.HOSPITAL_DISCHARGE, names.HOSPITAL_STAY_LENGTH),
        event_time=event_time,
        dated_outcome=dated_outcome,
        birth=_date(columns, names.BIRTH),
    )


def _event_time(columns: Columns) -> tuple[Moment | None, str]:
    """Also its column, if having such a time is itself the outcome, unlike a time of follow-up."""
    chosen = columns.chosen(columns.options.outcome_column)
    if chosen and columns[chosen].is_dates:
        return _with_its_clock(columns, Moment(chosen, DATES)), chosen
    moment = _date(columns, names.EVENT_TIME) or _length(columns, names.EVENT_TIME)
    if not (moment and names.match(moment.column, names.EVENT_TIME[0])):
        return moment, ""
    is_outcome = moment.unit == DATES or not columns[moment.column].filled.all()
    return moment, moment.column * is_outcome


def time_of_rows(columns: Columns) -> Moment | None:
    """When each row's readings were taken."""
    found = _time_columns(columns)
    days = [c for c in found if _holds_dates(columns, c)]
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
    moment = _moment(columns, column)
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
    if start.unit == DATES and (date := _date(columns, names.END)):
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
    found.sort(key=columns.is_fixed)
    if all(map(numbered_unit, columns.table.origins)):
        found.append(ORIGIN)
    chosen = columns.chosen(columns.options.time_column)
    return [chosen, *found] if chosen else found


def _may_count_time(columns: Columns, column: str) -> bool:
    """Weeks or a countdown by its name, or labels such as "Day 2" under any name."""
    named = names.match(column, (names.COUNTS_BACK, names.LONG_TIME, "visit"))
    profile = columns[column]
    if profile.is_numbers:
        return named and not columns.is_fixed(column)
    labels = sum(bool(numbered_unit(text)) for text in profile.texts[:_LABELS_TRIED])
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


def _holds_dates(columns: Columns, column: str) -> bool:
    """Dates, or the large and close numbers that stand for them in spreadsheets and Unix time."""
    if not columns[column].is_numbers or not len(numbers := columns.numbers(column)):
        return columns[column].is_dates
    low, high = np.quantile(numbers, (0.02, 0.98))
    return bool(low > (1e8 if names.time_unit(column) else 2e4) and high < 2 * low)


def _has_volumes(columns: Columns) -> bool:
    """A range such as 0-6 stands at its start, and a volume would cover the time before that."""
    listed = (text for c in columns.free if columns[c].names_variables for text in columns[c].texts)
    every = (*columns.free, *listed)
    return any(guess_mapping(name).is_amount or names_a_volume(name) for name in every)


def _moment(columns: Columns, column: str) -> Moment:
    profile, chosen = columns[column], columns.options.time_unit
    if profile.is_dates or (chosen == "auto" and _holds_dates(columns, column)):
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


def _on_the_clock(columns: Columns, patterns: Sequence[str]) -> Moment | None:
    """A time given as a number. "Admission" alone may be a code, unless a discharge follows it."""
    first, last = (
        next((c for c in columns.named(own) if columns[c].is_numbers and columns.is_fixed(c)), "")
        for own in (patterns, names.DISCHARGE)
    )
    if first and last:
        start, end = (columns.table.values(columns.table.head, c).number for c in (first, last))
        is_time = first == last or (end > start).sum() > 9 * (end <= start).sum()
    else:
        is_time = bool(names.time_unit(first)) or names.match(first, ".*time.*")
    return Moment(columns.take(first), names.time_unit(first) or AS_READINGS) if is_time else None


def _date(columns: Columns, patterns: Sequence[str]) -> Moment | None:
    column = next((c for c in columns.named(patterns) if _holds_dates(columns, c)), "")
    if not column:
        return None
    return _with_its_clock(columns, Moment(columns.take(column), DATES), patterns)


def _with_its_clock(columns: Columns, moment: Moment, patterns: Sequence[str] = ()) -> Moment:
    """Join "Admission time" to "Admission date"."""
    twin = names.words(moment.column).replace("date", "time")
    twins = [c for c in columns.free if names.words(c) == twin]
    if not (twins or columns[moment.column].has_time_of_day):
        twins = columns.named(patterns)
    clocks = (c for c in twins if columns[c].is_time_of_day)
    return replace(moment, time_of_day=columns.take(next(clocks, "")))


def _end(columns: Columns, dates: Sequence[str], lengths: Sequence[str]) -> Moment | None:
    # A number under "Discharged" is more likely a code than a time, unless it has a unit.
    timed = [rf"(?=.*\b(days|hours|h)$)({pattern})" for pattern in dates]
    return _date(columns, dates) or _length(columns, (*lengths, *timed))


def _length(columns: Columns, patterns: Sequence[str]) -> Moment | None:
    for column in columns.named(patterns):
        is_outcome = names.match(column, "survival") and columns[column].different <= 2
        is_clock = (
            columns.repeats_patients
            and names.match(column, (names.COUNT_OF_TIME, names.COUNTS_BACK))
            and not columns.is_fixed(column)
        )
        if columns[column].is_numbers and not (is_outcome or is_clock):
            return Moment(columns.take(column), names.time_unit(column) or "days")
    return None
