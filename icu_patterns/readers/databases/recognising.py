"""Telling a public database by its tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from icu_patterns.errors import InputError

from ..formats.table import ORIGIN, Batch, Table
from ..layout.plan import Column, Layout, ReadPlan
from .description import Database, DatabaseTable
from .eicu import EICU
from .meds import MEDS
from .mimic import MIMIC_III, MIMIC_IV
from .physionet import PHYSIONET_2012, PHYSIONET_2019
from .yaib import YAIB_HOURLY, YAIB_MORTALITY

DATABASES = (
    PHYSIONET_2012, PHYSIONET_2019, MIMIC_III, MIMIC_IV, EICU, MEDS, YAIB_HOURLY, YAIB_MORTALITY,
)  # fmt: skip


def recognise(tables: Sequence[Table]) -> tuple[ReadPlan | None, list[Table]]:
    """The plan of the database that these tables are, if any, and the tables left over."""
    for database in DATABASES:
        if found := _match(database, tables):
            return found
    return None, list(tables)


def _match(database: Database, tables: Sequence[Table]) -> tuple[ReadPlan, list[Table]] | None:
    name = database.conventions.name
    unused = list(tables)
    planned: list[tuple[Table, Layout]] = []
    for part in database.parts:
        found = [table for table in unused if _fits(part, table)]
        if part.derive:
            found = [derived for table in found if (derived := part.derive(table))]
        if part.required and not found:
            return None
        if part.single and sum(len(table.origins) for table in found) > 1:
            raise InputError(
                f"{found[0].name} belong to several {name} cohorts. Give the folder of one."
            )
        unused = [table for table in unused if table not in found]
        planned += [_as_published(table, part) for table in found]
    if not any(layout.has_readings for _, layout in planned):
        raise InputError(
            f"{planned[0][0].name} lists the stays of {name}, but no table of readings came with "
            "it. Give the database's whole folder."
        )
    return ReadPlan(tuple(planned), database.conventions), unused


def _fits(part: DatabaseTable, table: Table) -> bool:
    needed = [*part.also, *([] if part.derive else part.layout.columns_used)]
    if part.layout.id == ORIGIN and part.layout.value and len(table.columns) >= len(needed):
        return False  # a further column may name the patients
    return all(map(table.find, needed)) and all(
        re.fullmatch(part.origin, origin, re.IGNORECASE) for origin in table.origins
    )


def _as_published(table: Table, part: DatabaseTable) -> tuple[Table, Layout]:
    """The table with its columns spelt as in the description, and the whole layout."""
    layout = replace(part.layout, order=tuple(filter(table.find, part.order)))
    renamed = {table.find(column): column for column in layout.columns_used}
    if part.wide:
        others = (column for column in table.columns if column not in renamed)
        layout = replace(layout, columns=tuple(Column(column, column) for column in others))

    def scan(columns: Sequence[str]) -> Iterator[Batch]:
        for batch in table.batches([table.find(column) for column in columns]):
            yield {renamed.get(name, name): column for name, column in batch.items()}

    columns = tuple(renamed.get(column, column) for column in table.columns)
    return replace(table, columns=columns, scan=scan, decimal="point"), layout
