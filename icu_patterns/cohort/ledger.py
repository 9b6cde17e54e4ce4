"""What became of every file, column, patient and filled cell that a cohort was read from."""

from dataclasses import dataclass, field

READINGS = "readings"  # the use of a column whose cells become readings


@dataclass(frozen=True)
class Example:
    """It names files and patients, so it is only shown, and never reported or saved."""

    cell: str  # "" where it is empty, or where only the place is known
    place: str


@dataclass(frozen=True)
class CountedReason:
    reason: str
    count: int
    examples: tuple[Example, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class ColumnAccount:
    name: str
    use: str  # "" where it is not used
    filled: int | None  # cells below the header; None where the column was never opened
    left_out: tuple[CountedReason, ...] = ()  # of those cells. Readings are in Cohort.left_out.
    reason: str = ""  # why it is not used

    @property
    def used(self) -> int:
        return (self.filled or 0) - sum(own.count for own in self.left_out)


@dataclass(frozen=True)
class TableAccount:
    """A file or sheet, or several with the same header."""

    name: str
    files: int
    rows: int | None  # None where it was never opened
    columns: tuple[ColumnAccount, ...] = ()
    reason: str = ""  # why it is not used


@dataclass(frozen=True)
class Ledger:
    tables: tuple[TableAccount, ...] = ()
    patients: tuple[CountedReason, ...] = ()  # ids in the files that gave no reading

    @property
    def columns(self) -> list[ColumnAccount]:
        return [column for table in self.tables for column in table.columns]

    @property
    def filled(self) -> int:
        return sum(column.filled or 0 for column in self.columns)

    @property
    def used(self) -> int:
        return sum(column.used for column in self.columns)

    @property
    def cells_of_readings(self) -> int:
        return sum(column.used for column in self.columns if column.use == READINGS)
