"""Guessing which columns say when a stay began and ended, and when its outcome came."""

from collections.abc import Sequence
from dataclasses import replace

from ..options import FIRST_READING
from ..parsing import names
from ..parsing.times import AS_READINGS, DATES
from .columns import Columns
from .moments import (
    date_named,
    moment_of,
    with_its_clock,
)
from .plan import Layout, Moment


def with_milestones(columns: Columns, layout: Layout) -> Layout:
    """Add the times of admission, discharge, death and birth, and the user's time zero."""
    chosen = columns.options.time_zero
    zero = "" if chosen == FIRST_READING else columns.chosen(chosen)
    admission = date_named(columns, names.ADMISSION)
    time_zero = admission if admission and admission.column == zero else None
    if zero and not time_zero:
        time_zero = with_its_clock(columns, moment_of(columns, columns.take(zero)))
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
        birth=date_named(columns, names.BIRTH),
    )


def _event_time(columns: Columns) -> tuple[Moment | None, str]:
    """Also its column, if having such a time is itself the outcome, unlike a time of follow-up."""
    chosen = columns.chosen(columns.options.outcome_column)
    if chosen and columns[chosen].is_dates:
        return with_its_clock(columns, Moment(chosen, DATES)), chosen
    moment = date_named(columns, names.EVENT_TIME) or _length(columns, names.EVENT_TIME)
    if not (moment and names.match(moment.column, names.EVENT_TIME[0])):
        return moment, ""
    is_outcome = moment.unit == DATES or not columns[moment.column].filled.all()
    return moment, moment.column * is_outcome


def _on_the_clock(columns: Columns, patterns: Sequence[str]) -> Moment | None:
    """A time given as a number. "Admission" alone may be a code, unless a discharge follows it."""
    first, last = (
        next((c for c in columns.named(own) if columns[c].is_numbers and columns.is_fixed(c)), "")
        for own in (patterns, names.DISCHARGE)
    )
    if first and last:
        start, end = (columns.table.values(columns.table.head, c).number for c in (first, last))
        follows = first == last or (end > start).sum() > 9 * (end <= start).sum()
        is_time = follows and names.time_unit(first) == names.time_unit(last)
    else:
        is_time = bool(names.time_unit(first)) or names.match(first, ".*time.*")
    return Moment(columns.take(first), names.time_unit(first) or AS_READINGS) if is_time else None


def _end(columns: Columns, dates: Sequence[str], lengths: Sequence[str]) -> Moment | None:
    # A number under "Discharged" is more likely a code than a time, unless it has a unit.
    timed = [rf"(?=.*\b(days|hours|h)$)({pattern})" for pattern in dates]
    return date_named(columns, dates) or _length(columns, (*lengths, *timed))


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
