"""Telling a public database by its tables."""

import re
from collections.abc import Sequence

from icu_patterns.errors import InputError

from ..formats.table import ORIGIN, Table
from ..layout.plan import Layout, ReadPlan
from .description import Database, DatabaseTable, as_published
from .eicu import EICU
from .meds import MEDS
from .mimic import MIMIC_III, MIMIC_IV
from .omop import OMOP
from .physionet import PHYSIONET_2012, PHYSIONET_2019
from .yaib import YAIB_HOURLY, YAIB_MORTALITY

DATABASES = (
    PHYSIONET_2012, PHYSIONET_2019, MIMIC_III, MIMIC_IV, EICU, MEDS, OMOP, YAIB_HOURLY,
    YAIB_MORTALITY,
)  # fmt: skip


def recognise(tables: Sequence[Table]) -> tuple[ReadPlan | None, list[Table]]:
    """The plan of the database that these tables are, if any, and the tables left over."""
    present = [database for database in DATABASES if _required(database, tables)]
    if len(named := {each.conventions.name: _required(each, tables) for each in present}) > 1:
        *others, last = (f"{name} ({found[0].name})" for name, found in named.items())
        raise InputError(
            f"These files belong to different databases: {', '.join(others)} and {last}. Open one "
            "of them. Another can be added as a second cohort."
        )
    for database in present:
        if found := database.plan(tables) if database.plan else _match(database, tables):
            return found
    return None, list(tables)


def _required(database: Database, tables: Sequence[Table]) -> list[Table]:
    """A table for each part that the database cannot do without; none if one is missing."""
    found = [[t for t in tables if _fits(part, t)] for part in database.parts if part.required]
    return [fitting[0] for fitting in found] if all(found) else []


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
        planned += [as_published(table, part) for table in found]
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
