"""Excel and OpenDocument workbooks: each sheet is a table."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetVisibleEnum,
)

from icu_patterns.errors import InputError, Notice, warning

from ..options import ReadOptions
from ..parsing.cells import as_text
from .files import UNPACKING_ERRORS, File, check_unpacked
from .headers import ROWS_SEARCHED, find_header
from .merged_cells import fill_merged
from .sheet_marks import Place, SheetMarks, column_number, read_marks
from .table import MAX_CELLS, Table, check_width, in_memory

MAX_WORKBOOK_BYTES = 2 * 2**30
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_DAY_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}
# An unknown packing raises RuntimeError, and an unknown encoding LookupError.
_DAMAGE = (
    CalamineError, ParseError, ValueError, LookupError, RuntimeError, EOFError, *UNPACKING_ERRORS,
)  # fmt: skip
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def open_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    return [table for file in files for table in _tables(file, options)]


@dataclass(frozen=True)
class Sheet:
    rows: list[list]  # None for an empty cell
    start: Place
    marks: SheetMarks
    is_hidden: bool = False


def read_sheets(file: File) -> dict[str, Sheet]:
    """Each sheet that has cells. A hidden one is not read, and so has no rows."""
    data = file.read()
    try:
        _check_size(file, data)
        with ThreadPoolExecutor(1) as pool:  # both unzip every sheet, so they do it side by side
            marking = pool.submit(read_marks, data)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            is_binary = file.suffix == ".xlsb" or not data.startswith(b"PK")
            sheets = {own.name: _sheet(book, own, is_binary) for own in book.sheets_metadata}
            for name, marks in marking.result().items():
                if name in sheets:
                    sheets[name] = replace(sheets[name], marks=marks)
    except _DAMAGE as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in data:
            raise InputError(
                f"{file.name} has a password. Save a copy without one, and load that."
            ) from error
        file.refuse_other_formats()
        raise InputError(
            f"{file.name} is damaged, or is not a workbook. Open it in a spreadsheet program "
            "and save it again as .xlsx or CSV."
        ) from error
    if not any(sheet.rows for sheet in sheets.values()):
        raise InputError(f"{file.name} is empty. Check that the data were saved.")
    return {name: sheet for name, sheet in sheets.items() if sheet.rows or sheet.is_hidden}


def _sheet(book: CalamineWorkbook, about: SheetMetadata, with_merges: bool) -> Sheet:
    if about.visible != SheetVisibleEnum.Visible:
        return Sheet([], (0, 0), SheetMarks(), is_hidden=True)
    sheet = book.get_sheet_by_name(about.name, load_merged_cells=with_merges)
    marks = SheetMarks(merged=sheet.merged_cell_ranges if with_merges else [])
    return Sheet(sheet.to_python(empty_as_none=True), sheet.start or (0, 0), marks)


def _tables(file: File, options: ReadOptions) -> Iterator[Table]:
    sheets = read_sheets(file)
    several = sum(not sheet.is_hidden for sheet in sheets.values()) > 1
    for title, sheet in sheets.items():
        name = f"{file.name}, sheet “{title}”"
        path = f"{file.path}/{title}" if several or sheet.is_hidden else file.path
        if sheet.is_hidden:
            yield replace(in_memory(name, path, pa.table({})), skipped="a hidden sheet")
        else:
            cells, notices = _table(name, sheet)
            yield replace(in_memory(name, path, cells, options.decimal), notices=notices)


def _check_size(file: File, data: bytes) -> None:
    """A sheet is held as a full grid, so one stray cell far away could exhaust the memory."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        size = sum(part.file_size for part in parts.infolist())
        check_unpacked(file.name, size, MAX_WORKBOOK_BYTES)
        for name in parts.namelist():
            last = "worksheets/" in name and _LAST_CELL.search(parts.open(name).read(4096))
            if last and column_number(last[1]) * int(last[2]) > MAX_CELLS:
                raise InputError(
                    f"{file.name} has a sheet that reaches to cell {last[1].decode()}"
                    f"{last[2].decode()}, past the limit of {MAX_CELLS:,} cells. Delete the "
                    "unused rows and columns, or save it as CSV."
                )


def _table(name: str, sheet: Sheet) -> tuple[pa.Table, tuple[Notice, ...]]:
    rows, marks, (top, left) = sheet.rows, sheet.marks, sheet.start
    check_width(name, len(rows[0]))
    for row, column in marks.unsaved:
        if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0]):
            rows[row - top][column - left] = None
    skipped, columns = find_header([list(map(_text, row)) for row in rows[:ROWS_SEARCHED]])
    rows, top = rows[skipped:], top + skipped
    merged = [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in marks.merged]
    shared = fill_merged(rows, columns, merged) if merged else 0
    grid = np.array(rows, object).reshape(-1, len(sheet.rows[0]))
    table = pa.table({header: _column(grid[:, at]) for at, header in enumerate(columns)})
    unsaved = {column - left for _, column in marks.unsaved}
    formulas = [f"“{header}”" for at, header in enumerate(columns) if at in unsaved]
    return table, tuple(_notices(name, marks, formulas, shared))


def _notices(name: str, marks: SheetMarks, formulas: list[str], shared: int) -> Iterator[Notice]:
    for kind, count in (("rows", marks.hidden_rows), ("columns", marks.hidden_columns)):
        if count:
            yield warning(
                f"{name} has hidden {kind} ({count:,}). They are read like the others, so delete "
                "any that should not count."
            )
    if marks.unsaved:
        where = f" under {', '.join(formulas[:5])}" if formulas else ""
        yield warning(
            f"{name} was saved without the results of its formulas{where} ({len(marks.unsaved):,} "
            "in all), so those cells count as empty. Open it in a spreadsheet program and save it."
        )
    if shared:
        yield Notice(f"{name}: a volume in merged cells is shared equally between them.")


def _column(cells: np.ndarray) -> pa.Array:
    try:
        return pa.array(cells, pa.float64())
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        years = {cell.year for cell in cells if isinstance(cell, date)}
        if len(years) == 1 and (zero := _DAY_ZERO.get(years.pop())):
            cells = np.array([_since(zero, cell) for cell in cells], object)
        return pa.array(
            [None if cell is None else _text(cell) or None for cell in cells], pa.string()
        )


def _since(zero: datetime, cell: object) -> object:
    """Formatted as a time of day, 30:00 is stored as a date in the workbook's first year."""
    if not isinstance(cell, date):
        return cell
    elapsed = datetime.fromisoformat(cell.isoformat()) - zero
    return elapsed + timedelta(days=cell.year == 1900 and cell.month > 2)  # Excel's 29 February


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = as_text(cell)
        # A true number must not look like one with a point between its thousands.
        return f"{text}0" if text[-4:-3] == "." else text
    if isinstance(cell, timedelta):
        return f"{round(cell.total_seconds())} seconds"
    return "" if cell is None else str(cell)
