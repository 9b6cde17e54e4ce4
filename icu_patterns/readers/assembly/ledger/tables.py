"""The account of each table and its columns."""

from collections.abc import Sequence
from dataclasses import replace

from icu_patterns.cohort.ledger import READINGS, ColumnAccount, CountedReason, Example, TableAccount

from ...formats.files import File
from ...formats.table import Table
from ...layout.plan import PRIVATE_COLUMNS, ReadPlan
from ...parsing.cells import Labels, is_missing
from ..scanning.tally import CellCount, TableTally, filled_rows

MARKED = "marked as missing"


def account_of(tally: TableTally, unused: dict[str, list[CountedReason]]) -> TableAccount:
    """`unused` has the cells of traits and outcomes that are not in the cohort, by column."""
    table, layout, cells = tally.reader.table, tally.reader.layout, tally.cells
    uses = layout.uses | dict.fromkeys(layout.value_columns, READINGS)
    columns = []
    for column in table.columns:
        if column not in uses:
            reason = layout.unused.get(column, "not needed")
            columns.append(_unused(cells, column, reason))
            continue
        left_out = unused.get(column, [])
        if marked := tally.marked[column]:
            left_out = [*left_out, CountedReason(MARKED, marked, tally.examples[column])]
        filled = cells.filled.get(column, 0)
        account = ColumnAccount(column, uses[column], filled, tuple(left_out))
        if left_out and not account.used:
            account = replace(account, use="", reason=left_out[0].reason)
        columns.append(account)
    return TableAccount(table.name, len(table.paths), cells.rows, tuple(columns))


def _unused(cells: CellCount, column: str, reason: str) -> ColumnAccount:
    if not (filled := cells.filled.get(column)):
        return ColumnAccount(column, "", filled, reason=reason)
    examples: tuple[Example, ...] = ()
    if reason not in PRIVATE_COLUMNS and cells.table.is_open:
        head = cells.table.head
        start = CellCount(cells.table, len(head[column]))
        examples = start.examples(head, column, filled_rows(head[column]))[:1]
    return ColumnAccount(column, "", filled, (CountedReason(reason, filled, examples),), reason)


def as_opened(
    accounts: Sequence[TableAccount], opened: Sequence[Table], plan: ReadPlan
) -> tuple[TableAccount, ...]:
    """One account for each table that the files hold, whatever the plan made of it."""
    # A table is read more than once if it lists the stays too, or has several columns of times.
    by_name: dict[str, TableAccount] = {}
    for own in sorted(accounts, key=_holds_readings, reverse=True):
        by_name[own.name] = _joined(by_name.get(own.name, own), own)
    database, found = plan.conventions.name, []
    # A database's stays may be put together from several of its tables.
    merged = {path for table, _ in plan.tables for path in table.paths if database}
    for table in opened:
        account = by_name.get(table.name)
        if account and (database or [own.name for own in account.columns] == list(table.columns)):
            found.append(account)
        elif account:
            found.append(_before_reshaping(table, account))
        elif table.columns and merged.issuperset(table.paths):
            found.append(TableAccount(table.name, len(table.paths), None))
        else:
            found.append(_skipped(table, database))
    return tuple(found)


def passed_over(files: Sequence[File]) -> tuple[TableAccount, ...]:
    """The other files of a folder or an archive, by their ending."""
    by_suffix: dict[str, list[str]] = {}
    for file in files:
        if not file.is_data:
            by_suffix.setdefault(file.suffix, []).append(file.name)
    return tuple(
        TableAccount(
            first + f" and {len(more):,} more like it" * bool(more),
            1 + len(more),
            None,
            reason="not a data file, by its name",
        )
        for first, *more in by_suffix.values()
    )


def _joined(first: TableAccount, other: TableAccount) -> TableAccount:
    used = {column.name: column for column in other.columns if column.use}
    columns = (own if own.use else used.get(own.name, own) for own in first.columns)
    return replace(first, columns=tuple(columns))


def _holds_readings(account: TableAccount) -> bool:
    return any(column.use == READINGS for column in account.columns)


def _counted(table: Table) -> CellCount:
    cells = CellCount(table)
    for batch in table.batches(table.columns):
        cells.see(batch)
    return cells


def _before_reshaping(table: Table, reshaped: TableAccount) -> TableAccount:
    """A flowsheet is read as a long table, whose values stood in the columns that are gone."""
    cells, known = _counted(table), {column.name: column for column in reshaped.columns}
    columns = []
    for name, filled in cells.filled.items():
        if name not in known:
            marks = (Labels.of(batch[name].drop_null()) for batch in table.batches([name]))
            marked = sum(int(labels.where(is_missing).sum()) for labels in marks)
            left_out = (CountedReason(MARKED, marked),) * bool(marked)
            columns.append(ColumnAccount(name, READINGS, filled, left_out))
        elif use := known[name].use:
            columns.append(ColumnAccount(name, use, filled))
        else:
            columns.append(_unused(cells, name, known[name].reason))
    return replace(reshaped, rows=cells.rows, columns=tuple(columns))


def _skipped(table: Table, database: str) -> TableAccount:
    name, files = table.name, len(table.paths)
    if not table.columns:
        return TableAccount(name, files, None, reason=table.skipped or "holds no table")
    if database:  # its other tables can be vast
        return TableAccount(name, files, None, reason=f"not needed for {database}")
    cells, reason = _counted(table), "in a table without ids, times or values"
    columns = (
        ColumnAccount(column, "", filled, (CountedReason(reason, filled),) * bool(filled), reason)
        for column, filled in (dict.fromkeys(table.columns, 0) | cells.filled).items()
    )
    return TableAccount(name, files, cells.rows, tuple(columns), "lacks ids, times or values")
