"""Wide tables in which forms stand side by side, each with its own column of times."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from icu_patterns.errors import Cure

from ..formats.table import ORIGIN
from ..parsing import names
from ..parsing.cells import distinct
from ..parsing.times import DATES, SECONDS
from ..parsing.variable_mapping import guess_mapping
from .columns import Columns
from .moments import clocks_named_after, with_its_clock
from .plan import Column, Moment

_MOSTLY = 0.8
# The catalogue's groups and entries that are charted at the bedside. The rest are laboratory tests.
_BEDSIDE = {
    "blood pressure", "cardiac rate", "body temperature", "consciousness", "fluid status",
    "respiratory_rate", "spo2", "fio2",
}  # fmt: skip


def with_own_times(columns: Columns, time: Moment, variables: list[Column]) -> list[Column]:
    """Each variable goes by the times of its own form, whether these are dates or numbers."""
    if columns.options.time_column:
        return variables
    headers = [own.header for own in variables]
    if time.unit == DATES:
        others = [c for c in columns.free if c not in headers and _dates_each_row(columns, c)]
    else:
        others = [c for c in columns.free if _counts_time(columns, c, time)]
    clocks = sorted({time.column, *others} - {ORIGIN}, key=columns.table.columns.index)
    if len(clocks) < 2:
        return variables
    found = _clock_of_each(columns, [c for c in headers if c not in clocks], clocks)
    untimed = (columns[c].filled[~columns[clock].filled].sum() for c, clock in found.items())
    measured = {clock for column, clock in found.items() if columns[column].is_numbers}
    if len(measured) < 2 or sum(untimed) > sum(columns[c].filled.sum() for c in found) / 10:
        return variables
    moments = {c: _moment(columns, c, time) for c in dict.fromkeys(found.values())}
    said = (f"“{own}” is for {', '.join(c for c in found if found[c] == own)}" for own in moments)
    columns.warn(
        f"{columns.table.name} has several columns of times: {'; '.join(said)}.",
        Cure("If one of them holds for all, set the time column", "time_column"),
    )
    found = {
        column: found.get(column, min(measured)) for column in headers if column not in moments
    }
    return [replace(c, time=moments[found[c.header]]) for c in variables if c.header in found]


def names_a_form(columns: Columns, column: str) -> bool:
    """Whether it is called the time of the vital signs, of the laboratory, or of another column."""
    if not (subject := _subject(column)):
        return False
    is_column = any(names.words(other) == subject for other in columns.table.columns)
    is_form = names.match(subject, (names.BEDSIDE_FORM, names.LABORATORY_FORM))
    return is_form or (is_column and bool(guess_mapping(subject).entry))


def _subject(column: str) -> str | None:
    """What a name is the time of. None if it is no time, or says how long something lasted."""
    found = re.fullmatch(names.OWN_TIME, names.words(column))
    if not found or guess_mapping(column).entry or names.is_treatment(column):
        return None
    is_other = names.match(column, (names.NO_CHARTING, names.LEAK, names.NO_MOMENT))
    return None if is_other or names.is_life_support(column) else (found[1] or "").strip()


def _moment(columns: Columns, column: str, time: Moment) -> Moment:
    if column == time.column:
        return time
    if time.unit == DATES:
        return with_its_clock(columns, Moment(columns.take(column), DATES))
    return replace(time, column=columns.take(column), unit=names.time_unit(column) or time.unit)


def _clock_of_each(columns: Columns, headers: list[str], clocks: list[str]) -> dict[str, str]:
    """The one with its name, or else the one that heads or closes its form."""
    place = columns.table.columns.index
    measured = [place(column) for column in headers if columns[column].is_numbers]
    first, last = place(clocks[0]), place(clocks[-1])
    stand_together = not any(first < at < last for at in measured)
    side = -1 if measured and min(measured) < first and max(measured) < last else 1
    found: dict[str, str] = {}
    for header in headers:
        named = (c for c in clocks if names.words(c).startswith(f"{names.words(header)} "))
        near = [c for c in clocks[::-side] if side * place(c) < side * place(header)]
        if stand_together:  # their order says nothing, so an unknown one follows its neighbour
            near = [*_of_its_kind(columns, header, clocks), *reversed(found.values()), *near]
        found[header] = next(chain(named, near, clocks))
    return found


def _of_its_kind(columns: Columns, header: str, clocks: list[str]) -> list[str]:
    """The only one that is filled wherever the variable is, or that names its kind of form."""
    filled = [c for c in clocks if columns[c].filled[columns[header].filled].all()]
    if len(filled) == 1:
        return filled
    if not (entry := guess_mapping(header).entry):
        return []
    is_bedside = entry.variable.kind == "flag" or _BEDSIDE & {entry.name, entry.variable.group}
    if not any(names.match(clock, names.LABORATORY_FORM) for clock in clocks):
        return []
    return [c for c in clocks if names.match(c, names.LABORATORY_FORM) != bool(is_bedside)]


def _dates_each_row(columns: Columns, column: str) -> bool:
    profile = columns[column]
    if not profile.is_dates or columns.is_fixed(column) or names.match(column, names.NO_CHARTING):
        return False
    cells = np.stack([columns.patient, distinct(profile.column)[0]])[:, profile.filled]
    has_clock = bool(clocks_named_after(columns, column))
    return has_clock or bool(np.diff(cells).any(axis=0).sum() > cells.shape[1] * _MOSTLY)


def _counts_time(columns: Columns, column: str, time: Moment) -> bool:
    """A prothrombin time does not run on, and the day in hospital only restates the row's time."""
    if time.unit not in SECONDS or time.time_of_day or time.column == ORIGIN:
        return False
    if _subject(column) is None or not columns[column].is_numbers or columns.is_fixed(column):
        return False
    table, units = columns.table, (names.time_unit(column) or time.unit, time.unit)
    own, main = (
        table.values(table.head, name).number * SECONDS[unit]
        for name, unit in zip((column, time.column), units, strict=True)
    )
    rows = np.flatnonzero(~np.isnan(own))
    rows = rows[np.lexsort((main[rows], columns.patient[rows]))]
    same = np.diff(columns.patient[rows]) == 0
    steps, beside = np.diff(own[rows])[same], np.diff(main[rows])[same]
    if names_a_form(columns, column):  # a result may be carried down until the next
        moves = steps[steps != 0]
        is_apart = np.isnan(main[rows]).mean() > 1 - _MOSTLY
        return bool(is_apart or (moves > 0).sum() >= len(moves) * _MOSTLY)
    restates = np.abs(steps - beside) < max(SECONDS[unit] for unit in units)
    return bool(len(steps) and (steps > 0).mean() > _MOSTLY and restates.mean() < _MOSTLY)
