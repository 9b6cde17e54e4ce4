"""Guessing which columns name the patients and their stays."""

import numpy as np

from icu_patterns.errors import Cure

from ..formats.table import ORIGIN
from ..parsing import names
from ..parsing.cells import distinct
from .columns import Columns
from .plan import IdLevel, Layout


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


def guess_ids(columns: Columns, named_by_file: bool) -> Layout:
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
