"""Guessing what the columns of a user's own table are for. The user's options always win."""

from collections.abc import Sequence
from dataclasses import replace

from icu_patterns.errors import Cure, Notice

from ..formats.table import ORIGIN, rows_in
from ..options import NO_COLUMN
from ..parsing import names
from ..parsing.variable_mapping import mapping_of
from . import guessing_states
from .columns import Columns, NotUnderstood
from .guessing_ids import guess_ids
from .guessing_milestones import with_milestones
from .guessing_readings import with_readings
from .guessing_specimens import specimen_column, with_specimen
from .guessing_times import end_of_rows
from .own_times import with_own_times
from .plan import NAME_OR_NOTE, OTHER_ID, Column, Layout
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
    layout = guess_ids(columns, named_by_file)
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
        layout = with_readings(columns, layout)
        if layout.time or layout.columns:
            layout = with_specimen(columns, layout, specimen)
        else:
            columns.taken.discard(specimen)
    layout = _with_the_rest(columns, replace(layout, outcomes=_outcomes(columns)))
    return replace(layout, traits={**layout.traits, centre: centre}) if centre else layout


def _outcomes(columns: Columns) -> tuple[str, ...]:
    def usable(patterns: Sequence[str]) -> list[str]:
        return [
            column
            for column in columns.named(patterns)
            if columns[column].different <= _MAX_OUTCOME_CLASSES
            and not columns[column].is_dates
            and not names.match(column, names.FORECAST)
            and not _is_form_status(columns, column)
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
    if is_wide and layout.time and not layout.until:
        variables = with_own_times(columns, layout.time, variables)
        unused = {column: why for column, why in unused.items() if column not in columns.taken}
    if unasked := [c for c, why in unused.items() if why not in ("ignored on request", "empty")]:
        columns.notices.append(Notice(f"{table.name}: columns not used: {', '.join(unasked)}."))
    if is_wide and not variables:  # nothing changes over time, yet these were charted
        charted = [column for column in traits if not names.trait_name(column)]
        variables = [Column(traits.pop(column), column) for column in charted]
    if is_wide and not variables:
        raise columns.lacks("of values", "value")
    return replace(layout, columns=tuple(variables), traits=traits, unused=unused)


def _is_never_timed(columns: Columns, column: str, layout: Layout) -> bool:
    return bool(
        layout.time and not columns[layout.time.column].filled[columns[column].filled].any()
    )


def _is_form_status(columns: Columns, column: str) -> bool:
    """REDCap ends each form with one, where 2 stands for "Complete"."""
    if not names.match(column, r"(.* )?complete"):
        return False
    return bool({"2", "Complete", "Incomplete"} & set(columns[column].texts))


def _why_unused(columns: Columns, column: str) -> str:
    if _is_form_status(columns, column):
        return "says whether a form is complete"
    named = (why for why, patterns in _NEVER_USED.items() if names.match(column, patterns))
    return next(named, _OTHER_TIME if columns[column].is_dates else "no place in this layout")


def _use(columns: Columns, column: str, layout: Layout, *, is_state: bool) -> str:
    entry, profile = mapping_of(column, "", columns.options).entry, columns[column]
    is_log = layout.time and names.match(column, "event") and not profile.is_numbers
    is_named = any(names.match(column, patterns) for patterns in _NEVER_USED.values())
    if not (entry or is_log) and (is_named or profile.is_dates or _is_form_status(columns, column)):
        return "ignore"
    if not (layout.time or layout.variable) or names.trait_name(column):
        return "trait"
    if layout.variable:
        return "trait" if columns.is_fixed(column) else "ignore"
    if is_state or (entry and entry.name != "weight"):
        return "level"
    # One number for everyone is more likely a setting that never changed.
    tells_apart = entry or profile.different > 1 or not profile.is_numbers
    tells_apart = tells_apart or _is_never_timed(columns, column, layout)
    is_trait = columns.repeats_patients and tells_apart and columns.is_fixed(column)
    is_timed = is_trait and not entry and guessing_states.is_charted_midway(columns, column)
    return "trait" if is_trait and not is_timed else "level"
