"""How a public database is described: its tables, joins and item ids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..formats.table import Table
from ..layout.plan import Conventions, Layout, Moment
from ..parsing.times import DATES


@dataclass(frozen=True)
class DatabaseTable:
    """A table of a database, known by the columns that its layout uses."""

    layout: Layout
    also: tuple[str, ...] = ()  # further columns that tell it from similar tables
    origin: str = ".*"  # a pattern of its file's name
    required: bool = False
    single: bool = False  # several such files would be several cohorts
    # Makes the table that the layout describes out of the one that was found.
    derive: Callable[[Table], Table | None] | None = None
    # Completes the layout with whichever other columns the table has.
    wide: bool = False
    order: tuple[str, ...] = ()  # becomes the layout's, as far as the table has these columns


@dataclass(frozen=True)
class Database:
    conventions: Conventions
    parts: Sequence[DatabaseTable]


def same(*columns: str) -> dict[str, str]:
    return {column: column for column in columns}


def date(column: str) -> Moment:
    return Moment(column, DATES)


def minutes(column: str) -> Moment:
    return Moment(column, "minutes")


def with_discharge(layout: Layout, discharge: Moment) -> tuple[DatabaseTable, DatabaseTable]:
    """A table that is also read where an extract lacks the hospital discharge."""
    return DatabaseTable(replace(layout, hospital_discharge=discharge)), DatabaseTable(layout)
