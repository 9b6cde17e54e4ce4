"""Guessing which columns chart drugs, events and other states at their rows' times."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from icu_patterns.errors import Notice

from ..parsing import names
from ..parsing.variable_mapping import guess_mapping
from ..parsing.words import yes_or_no
from .columns import Columns
from .plan import Layout, Moment
from .stays import first_occurrences

_EVENTS = "action|task|step|description|(event|activity) code"
_COUNTER = "order|seq(uence)?"


def listed_states(columns: Columns) -> list[str]:
    """The columns that name drugs or events, or that only ever say yes."""
    named = columns.named([names.CONCURRENT])
    if not named and all(names.ranked(columns.table.columns, e) for e in (names.START, names.END)):
        named = [column for column in columns.free if _names_treatments(columns[column].texts)]
    return [
        column
        for column in columns.free
        if not names.trait_name(column)  # T and Y may be codes
        and (columns[column].is_only_yes or (column in named and not columns[column].is_numbers))
    ]


def is_log(columns: Columns, layout: Layout) -> bool:
    """Whether a table only lists drugs or events, and is no table of patients with a diagnosis."""
    states = listed_states(columns)
    if not states or layout.discharge or layout.event_time:
        return False
    if any(columns[column].holds_outcomes for column in columns.named(names.OUTCOME)):
        return False
    listed = {*states, *details(columns, states), *columns.named(names.END)}
    others = [column for column in columns.free if column not in listed]
    return not any(names.trait_name(c) or columns[c].is_numbers for c in others if not _is_id(c))


def unnamed_events(columns: Columns) -> str:
    """A column such as "code" or "type" that names what happened, with no value beside it."""
    options = columns.options
    if options.value_column:
        return ""
    others = [c for c in columns.free if not (_is_id(c) or names.is_fixed(c))]
    named = columns.named((*names.VARIABLE[2:], _EVENTS))
    named = [c for c in named if not names.match(c, names.PERSONAL_NAME) or not columns.is_fixed(c)]
    column = columns.chosen(options.variable_column) or next(iter(named), "")
    if not column or columns[column].is_numbers or columns.named(names.VALUE):
        return ""
    rest = (c for c in others if c != column and not names.match(c, (names.PRIVATE, _COUNTER)))
    return column if all(not columns[c].is_numbers and columns.is_fixed(c) for c in rest) else ""


def timed_states(columns: Columns, layout: Layout) -> list[str]:
    """Of the listed states, those that are no fixed traits. In a long table, its values."""
    if not layout.time:
        return []
    if layout.value:
        ends = [columns[column].filled for column in columns.named(names.END)]
        head = columns.table.head
        numbers = columns.table.values(head, layout.value).number[ends[0]] if ends else None
        are_states = numbers is not None and (np.isnan(numbers) | (numbers == 1)).all()
        return [layout.value] * bool(are_states)
    states = listed_states(columns)
    if is_log(columns, layout):
        return states
    return [column for column in states if _varies_in_time(columns, column, layout.time)]


def held(columns: Columns, states: list[str], until: Moment) -> tuple[str, ...]:
    """The columns that hold until a row's end."""
    ended = columns[until.time_of_day or until.column].filled
    notice = f"A drug or event holds until “{until.time_of_day or until.column}”."
    if any((columns[column].filled & ~ended).any() for column in states):
        notice += " Without an end, life support goes on; the rest count only at their start."
    columns.notices.append(Notice(notice))
    return tuple(states)


def details(columns: Columns, states: list[str]) -> list[str]:
    """Units, doses and routes that would be pooled over different drugs, and forms' states."""
    free = columns.free
    is_redcap = names.ranked(columns.table.columns, ["redcap .*"])
    forms = columns.named([".* complete"]) if is_redcap else []
    units = [c for c in free if columns[c].holds_dose_units and not guess_mapping(c).entry]
    units += [column for column in columns.named(names.UNIT) if columns[column].holds_units]
    # A unit follows its number.
    doses = [c for c, unit in pairwise(free) if unit in units and columns[unit].different > 1]
    doses = [column for column in doses if columns[column].is_numbers]
    if drugs := [c for c in states if not all(map(yes_or_no, columns[c].texts))]:
        given = np.any([columns[column].filled for column in drugs], axis=0)
        named = columns.named([names.DOSE]) if any(columns[c].different > 1 for c in drugs) else []
        doses += [column for column in named if given[columns[column].filled].mean() > 0.9]
    return forms + units + [column for column in doses if not guess_mapping(column).entry]


def is_charted_midway(columns: Columns, column: str) -> bool:
    """Whether most patients' one value is on neither their first nor their last row."""
    if names.match(column, names.SEVERITY):  # known only after the first day
        return False
    patient, filled = columns.patient, columns[column].filled
    at_an_end = first_occurrences(patient) | first_occurrences(patient[::-1])[::-1]
    return len(np.unique(patient[filled & at_an_end])) < len(np.unique(patient[filled])) / 2


def _varies_in_time(columns: Columns, column: str, time: Moment) -> bool:
    """A trait is on all of a patient's rows, or else only on the first."""
    if not columns.is_fixed(column) and not columns[column].is_only_yes:
        return True
    timed = columns[time.time_of_day or time.column].filled
    patient, filled = columns.patient[timed], columns[column].filled[timed]
    first = first_occurrences(patient)
    if columns[time.column].is_numbers and not time.time_of_day:  # the rows may be in any order
        times = columns.table.values(columns.table.head, time.column).number[timed]
        earliest = np.full(patient.max(initial=0) + 1, np.inf)
        np.fmin.at(earliest, patient, times)
        first = times == earliest[patient]
    later, blank = np.unique(patient[filled & ~first]), np.unique(patient[~filled])
    # A few blanks are slips in a column of words, but a blank among ticks means "no".
    slips = 0 if columns[column].is_only_yes else len(np.unique(patient[filled])) / 2
    return len(np.intersect1d(later, blank)) > slips


def _names_treatments(texts: Sequence[str]) -> bool:
    return sum(map(names.is_treatment, texts[:50])) > len(texts[:50]) / 2


def _is_id(column: str) -> bool:
    return names.match(column, (names.ANY_ID, *names.PATIENT))
