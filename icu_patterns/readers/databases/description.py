"""How a public database is described: its tables, joins and item ids."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..formats.table import Batch, Table
from ..layout.plan import Column, Conventions, Layout, Moment, ReadPlan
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
    optional: tuple[str, ...] = ()  # columns that its steps read, as far as the table has them
    order: tuple[str, ...] = ()  # becomes the layout's, as far as the table has these columns
    hospital: str = ""  # likewise


@dataclass(frozen=True)
class Database:
    conventions: Conventions
    parts: Sequence[DatabaseTable]
    # Where the layouts depend on what the tables hold: makes the plan once the parts are found.
    plan: Callable[[Sequence[Table]], tuple[ReadPlan, list[Table]] | None] | None = None


def same(*columns: str) -> dict[str, str]:
    return {column: column for column in columns}


def date(column: str) -> Moment:
    return Moment(column, DATES)


def minutes(column: str) -> Moment:
    return Moment(column, "minutes")


def with_discharge(layout: Layout, discharge: Moment) -> tuple[DatabaseTable, DatabaseTable]:
    """A table that is also read where an extract lacks the hospital discharge."""
    return DatabaseTable(replace(layout, hospital_discharge=discharge)), DatabaseTable(layout)


def as_published(table: Table, part: DatabaseTable) -> tuple[Table, Layout]:
    """The table with its columns spelt as in the description, and the whole layout."""
    order, optional = (tuple(filter(table.find, each)) for each in (part.order, part.optional))
    hospital = part.hospital if part.hospital and table.find(part.hospital) else ""
    layout = replace(part.layout, order=order, hospital=hospital, also_read=optional)
    renamed = {table.find(column): column for column in layout.columns_used}
    if part.wide:
        others = (column for column in table.columns if column not in renamed)
        layout = replace(layout, columns=tuple(Column(column, column) for column in others))

    def scan(columns: Sequence[str]) -> Iterator[Batch]:
        for batch in table.batches([table.find(column) for column in columns]):
            yield {renamed.get(name, name): column for name, column in batch.items()}

    columns = tuple(renamed.get(column, column) for column in table.columns)
    return replace(table, columns=columns, scan=scan, decimal="point"), layout
