"""Guessing what the columns of a user's own table are for. The user's options always win."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icu_patterns.errors import Cure, Notice

from ..formats.table import ORIGIN, rows_in
from ..options import NO_COLUMN
from ..parsing import names
from ..parsing.cells import distinct
from ..parsing.variable_mapping import guess_mapping, mapping_of
from . import guessing_states
from .columns import Columns, NotUnderstood
from .guessing_milestones import with_milestones
from .guessing_specimens import specimen_column, with_specimen
from .guessing_times import end_of_rows, time_of_rows
from .header_times import columns_at_times
from .plan import NAME_OR_NOTE, OTHER_ID, Column, IdLevel, Layout
from .stays import ditto_of, ids_of

_MAX_OUTCOME_CLASSES = 8
_OTHER_TIME = "another time or date"
_NEVER_USED = {
    NAME_OR_NOTE: (names.PRIVATE,),
    OTHER_ID: (names.ANY_ID, *names.PATIENT),
    "known only after the stay": (names.LEAK,),
    "not taken as the outcome": names.OUTCOME,
    _OTHER_TIME: names.TIME,
}


def guess_layout(columns: Columns, *, named_by_file: bool = False, readings: bool = True) -> Layout:
    """A table that turns out to have no readings describes the patients."""
    table = columns.table
    if not table.columns:
        raise NotUnderstood(
            f"{table.name} is empty, or holds no table. It needs a header row and columns for the "
            "patient, the time and the values.",
            Cure("If it has them, set the separator", "separator"),
        )
    if not rows_in(table.head):
        raise NotUnderstood(f"{table.name} has a header but no rows. Check the export.")
    layout = _ids(columns, named_by_file)
    centre = columns.chosen(columns.options.centre_column)
    per_file = ORIGIN if columns.options.ids == "per-file" and layout.id != ORIGIN else ""
    layout = replace(layout, apart=tuple(filter(None, (centre, per_file))))
    fullest = max(len(table.head[c]) - table.head[c].null_count for c in table.columns)
    if layout.id != ORIGIN and (ditto := ditto_of(table.head[layout.id], fullest)):
        layout = replace(layout, ditto=ditto)
        columns.warn(f"Rows without “{layout.id}” are taken to be of the patient above.")
    columns.patient = ids_of(table.head, layout)[0]
    layout = with_milestones(columns, layout)
    if readings:
        # Taken first, since "Urine" and "Blood" would pass for the names of variables.
        specimen = columns.take(specimen_column(columns))
        layout = _with_readings(columns, layout)
        if layout.time or layout.columns:
            layout = with_specimen(columns, layout, specimen)
        else:
            columns.taken.discard(specimen)
    layout = _with_the_rest(columns, replace(layout, outcomes=_outcomes(columns)))
    return replace(layout, traits={**layout.traits, centre: centre}) if centre else layout


def id_columns(columns: Columns) -> list[str]:
    """The columns that may name the patients, best first."""
    # "ICU stay (days)" and "Admission" are no ids.
    named = columns.named(names.PATIENT)
    named = [c for c in named if not names.time_unit(c) and not columns[c].is_dates]
    first = [c for c in columns.free[:1] if _may_be_ids(columns, c)]
    return [c for c in (columns.chosen(columns.options.patient_column), *named, *first) if c]


def _may_be_ids(columns: Columns, column: str) -> bool:
    """A first column without a telling name may also hold row numbers, or variables' names."""
    if not names.match(column, names.PERHAPS_PATIENT) or columns[column].names_variables:
        return False
    if not (columns[column].is_numbers and columns.named(names.TIME)):
        return True
    return not names.match(column, names.ROW_NUMBER) or not np.diff(columns.numbers(column)).all()


def _ids(columns: Columns, named_by_file: bool) -> Layout:
    options = columns.options
    stay = columns.pick(options.patient_column, id_columns(columns) + [ORIGIN] * named_by_file)
    if not stay:
        raise columns.lacks("of patient ids", "patient")
    if stay == ORIGIN and not options.patient_column:
        columns.warn(
            "No column has ids, so each file or sheet is taken as one patient.",
            Cure("If that is wrong, set the patient column", "patient_column"),
        )
    if number := columns.chosen(options.stay_column):
        return Layout(stay, id_suffix=number, other_ids={"person": stay})
    people = columns.named(names.PERSON) if names.match(stay, names.STAY) else []
    person = columns.pick(options.person_column, people)
    if not person or person == stay:
        return Layout(stay)
    other_ids: dict[IdLevel, str] = {"person": person}
    if columns[person].is_fixed(distinct(columns.table.head[stay])[0]):
        return Layout(stay, other_ids=other_ids)
    if names.match(stay, "visit.*") and not options.patient_column:  # each patient has a visit 1
        columns.taken.discard(stay)
        return Layout(person)
    return Layout(person, id_suffix=stay, other_ids=other_ids)


def _with_readings(columns: Columns, layout: Layout) -> Layout:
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


def _outcomes(columns: Columns) -> tuple[str, ...]:
    def usable(patterns: Sequence[str]) -> list[str]:
        return [
            column
            for column in columns.named(patterns)
            if columns[column].different <= _MAX_OUTCOME_CLASSES
            and not columns[column].is_dates
            and not names.match(column, names.FORECAST)
        ]

    chosen = columns.options.outcome_column
    if chosen == NO_COLUMN:
        return ()
    vague = [column for column in usable(names.OUTCOME[-1:]) if columns[column].holds_outcomes]
    found = usable(names.OUTCOME[:-1]) or vague[:1]
    found = [column for column in (columns.chosen(chosen), *found) if column]
    return tuple(columns.take(column) for column in found if not columns[column].is_dates)


def _with_the_rest(columns: Columns, layout: Layout) -> Layout:
    """Each other column is a variable, a fixed trait, or not used."""
    table, is_wide = columns.table, bool(layout.time and not layout.value)
    variables, traits, unused = list(layout.columns), {}, {}
    states = guessing_states.timed_states(columns, layout)
    if layout.time and states and (until := end_of_rows(columns, layout.time)):
        layout = replace(layout, until=until, held=guessing_states.held(columns, states, until))
    details = guessing_states.details(columns, states) if is_wide else []
    for column in table.columns:
        role = mapping_of(column, "", columns.options).role
        if column in columns.taken:
            continue
        if columns[column].is_empty or role == "ignore":
            unused[column] = "ignored on request" if role == "ignore" else "empty"
            continue
        use: str = "ignore" if column in details else role
        if use == "auto":
            use = _use(columns, column, layout, is_state=column in states)
        elif use == "category" or (use == "level" and not is_wide):
            # These say what the values are, so a fixed trait stays one.
            is_fixed = not is_wide or (columns.repeats_patients and column not in states)
            use = "trait" if is_fixed and (not layout.time or columns.is_fixed(column)) else use
        if use == "trait":
            traits[column] = column
        elif use == "ignore" or not is_wide:
            unused[column] = (
                "a detail of the row" if column in details else _why_unused(columns, column)
            )
        else:
            variables.append(Column(column, column))
    if unasked := [c for c, why in unused.items() if why not in ("ignored on request", "empty")]:
        columns.notices.append(Notice(f"{table.name}: columns not used: {', '.join(unasked)}."))
    if is_wide and not variables:  # nothing changes over time, yet these were charted
        charted = [column for column in traits if not names.trait_name(column)]
        variables = [Column(traits.pop(column), column) for column in charted]
    if is_wide and not variables:
        raise columns.lacks("of values", "value")
    return replace(layout, columns=tuple(variables), traits=traits, unused=unused)


def _why_unused(columns: Columns, column: str) -> str:
    named = (why for why, patterns in _NEVER_USED.items() if names.match(column, patterns))
    return next(named, _OTHER_TIME if columns[column].is_dates else "no place in this layout")


def _use(columns: Columns, column: str, layout: Layout, *, is_state: bool) -> str:
    entry, profile = mapping_of(column, "", columns.options).entry, columns[column]
    is_log = layout.time and names.match(column, "event") and not profile.is_numbers
    is_named = any(names.match(column, patterns) for patterns in _NEVER_USED.values())
    if not (entry or is_log) and (is_named or profile.is_dates):
        return "ignore"
    if not (layout.time or layout.variable) or names.trait_name(column):
        return "trait"
    if layout.variable:
        return "trait" if columns.is_fixed(column) else "ignore"
    if is_state or (entry and entry.name != "weight"):
        return "level"
    # One number for everyone is more likely a setting that never changed.
    tells_apart = entry or profile.different > 1 or not profile.is_numbers
    is_trait = columns.repeats_patients and tells_apart and columns.is_fixed(column)
    is_timed = is_trait and not entry and guessing_states.is_charted_midway(columns, column)
    return "trait" if is_trait and not is_timed else "level"
