"""Guessing whether a table is long, is wide, or has its times in the headers."""

from dataclasses import replace

from ..formats.table import ORIGIN
from ..parsing import names
from ..parsing.variable_mapping import guess_mapping
from . import guessing_states
from .columns import Columns
from .guessing_times import time_of_rows
from .header_times import columns_at_times
from .plan import Column, Layout


def with_readings(columns: Columns, layout: Layout) -> Layout:
    form, repeats = columns.options.layout, columns.repeats_patients
    one_row_each = (
        form == "auto" and not repeats and not columns.chosen(columns.options.time_column)
    )
    if (form == "time-in-headers" or one_row_each) and (found := _in_headers(columns, layout)):
        return found
    taken = set(columns.taken)
    if time := time_of_rows(columns):
        if form == "auto" and (events := guessing_states.unnamed_events(columns)):
            return replace(layout, time=time, columns=(Column(columns.take(events), "event"),))
        if form != "wide" and (found := _as_long(columns, replace(layout, time=time))):
            return found
        measured = any(map(_is_measurement, columns.free))
        is_log = guessing_states.is_log(columns, layout)
        if repeats or measured or is_log or columns.alone or time.column == ORIGIN:
            return replace(layout, time=time)
        columns.taken = taken
    elif form == "auto" and (found := _in_headers(columns, layout)):
        return found
    elif columns.alone or (repeats and not layout.admission and not columns.named(names.OUTCOME)):
        raise columns.lacks("of times (hours, days or dates)", "time")
    return layout


def _is_measurement(column: str) -> bool:
    mapping = guess_mapping(column)
    return bool(mapping.entry) and not mapping.is_weight


def _in_headers(columns: Columns, layout: Layout) -> Layout | None:
    if not (timed := columns_at_times(columns)):
        return None
    found, unit = timed
    if not all(column.variable for column in found):
        variable = columns.pick(columns.options.variable_column, _variable_columns(columns))
        layout = replace(layout, variable=variable or ORIGIN)
    return replace(layout, columns=found, header_unit=unit)


def _variable_columns(columns: Columns) -> list[str]:
    # Beside an end, "ventilation" is what held until then, and has no value.
    held = guessing_states.listed_states(columns) if columns.named(names.END) else []
    by_content = [c for c in columns.free if columns[c].names_variables and c not in held]
    found = [*columns.named(names.VARIABLE[:1]), *by_content, *columns.named(names.VARIABLE[1:2])]
    return [column for column in found if not columns[column].is_numbers]


def _as_long(columns: Columns, layout: Layout) -> Layout | None:
    options, origins = columns.options, columns.table.origins
    variables, values = _variable_columns(columns), columns.named(names.VALUE)
    chosen = (
        options.layout == "long"
        or columns.chosen(options.variable_column)
        or columns.chosen(options.value_column)
    )
    if not (chosen or variables or values):
        return None
    others = (c for c in columns.free if c not in values and not names.is_fixed(c))
    measured = [c for c in others if columns[c].is_numbers and not columns.is_fixed(c)]
    if variables and not values:  # under any name, values stand before their units
        values = [column for column in measured if _units_after(columns, column)][-1:]
        values = values if any(columns[column].names_variables for column in variables) else []
    # Beside a column of pH, "Test" may only say what kind of sample it was.
    charted = any(map(_is_measurement, measured))
    named = columns.named(names.VARIABLE[:1]) or any(columns[c].names_variables for c in variables)
    if charted and not (chosen or named):
        return None
    if values:
        variables += columns.named(names.VARIABLE)
    if not (chosen or (variables and (values or len(measured) < 2)) or not measured):
        return None
    if layout.id != ORIGIN and (
        not columns.alone or len(origins) > 1 or guess_mapping(origins[0]).entry
    ):
        variables.append(ORIGIN)
    if not (variable := columns.pick(options.variable_column, variables)):
        raise columns.lacks("of variables' names", "variable")
    values = [column for column in (*values, *measured) if column != variable]
    if not (value := columns.pick(options.value_column, values)):
        raise columns.lacks("of values", "value")
    # A column "unit" may name the ward, and one under any name may follow the values.
    units = [column for column in columns.named(names.UNIT) if columns[column].holds_units]
    units += _units_after(columns, value)
    return replace(
        layout, variable=variable, value=value, unit=columns.pick(options.unit_column, units)
    )


def _units_after(columns: Columns, column: str) -> list[str]:
    after = columns.table.columns[columns.table.columns.index(column) + 1 :][:1]
    return [other for other in after if other not in columns.taken and columns[other].is_units]
