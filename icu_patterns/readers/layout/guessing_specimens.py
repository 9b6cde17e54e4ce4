"""Guessing which column says what specimen a result is from."""

from dataclasses import replace

from icu_patterns.errors import Notice

from ..formats.table import ORIGIN
from ..parsing import names
from ..parsing.specimens import BLOOD, specimen_under
from ..parsing.variable_mapping import guess_mapping
from .columns import Columns
from .plan import Layout


def specimen_column(columns: Columns) -> str:
    """One that is named as such, or that tells apart the blood gases in other columns."""
    named = (column for column in columns.named(names.SPECIMEN) if any(_specimens(columns, column)))
    has_gases = any(guess_mapping(column).is_blood_gas for column in columns.free)
    return next(named, "") or (_told_by_values(columns) if has_gases else "")


def with_specimen(columns: Columns, layout: Layout, column: str) -> Layout:
    """That column, or one that the layout makes likely, or the name of the file or sheet."""
    column = column or _vaguely_named(columns, layout)
    if not column and layout.value:
        column = _told_by_values(columns)
    if not column:
        is_named = any(names.match(name, names.SPECIMEN_TABLE) for name in columns.table.origins)
        return replace(layout, specimen=ORIGIN if is_named and layout.variable != ORIGIN else "")
    if not names.match(column, names.SPECIMEN):
        columns.notices.append(Notice(f"“{column}” is read as the specimen of each row's results."))
    arterial = "arterial" in _specimens(columns, column)
    return replace(layout, specimen=columns.take(column), names_arterial=arterial)


def _vaguely_named(columns: Columns, layout: Layout) -> str:
    for column in columns.named(names.PERHAPS_SPECIMEN):
        found = _specimens(columns, column)
        # Beside daily values, a "source" of urine or blood is more likely that of an infection.
        signs = BLOOD if layout.value else ("arterial", "venous")
        if all(found) and set(found) & set(signs) and not columns.is_fixed(column):
            return column
    return ""


def _told_by_values(columns: Columns) -> str:
    worded = [c for c in columns.free if not (columns[c].is_numbers or columns[c].is_dates)]
    likely = (*columns.named(names.SPECIMEN_FLAG), *worded)
    return next((column for column in likely if _tells_gases_apart(columns, column)), "")


def _tells_gases_apart(columns: Columns, column: str) -> bool:
    if names.match(column, (names.NO_SPECIMEN, names.CONCURRENT)):
        return False
    found = _specimens(columns, column)
    if all(found):
        return "venous" in found or {"arterial", "capillary"} <= set(found)
    # Beside other values, a lone A or V is a grade of something else.
    is_spelt = all(len(text) > 1 for text in columns[column].texts)
    is_most = sum(map(bool, found)) >= len(found) / 2
    return is_spelt and is_most and {"arterial", "venous"} <= set(found)


def _specimens(columns: Columns, column: str) -> list[str]:
    return [specimen_under(column, text) for text in columns[column].texts]
