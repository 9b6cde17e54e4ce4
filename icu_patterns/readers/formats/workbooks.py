"""Excel and OpenDocument workbooks: each sheet is a table."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from icu_patterns.errors import InputError

from ..options import ReadOptions
from ..parsing.cells import as_text
from .headers import ROWS_SEARCHED, find_header
from .sources import UNPACKING_ERRORS, File, check_unpacked
from .table import MAX_CELLS, Table, check_width, in_memory

MAX_WORKBOOK_BYTES = 2 * 2**30
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def open_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    return [table for file in files for table in _tables(file, options)]


def read_sheets(file: File) -> dict[str, dict[int, list]]:
    """The cells of each visible sheet that has any, by the number of their row."""
    data = file.read()
    try:
        _check_size(file, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {
            sheet.name: dict(enumerate(sheet.to_python(), sheet.start[0] + 1))
            for sheet in (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
            if sheet.start
        }
    except (CalamineError, *UNPACKING_ERRORS) as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in data:
            raise InputError(
                f"{file.name} has a password. Save a copy without one, and load that."
            ) from error
        file.refuse_other_formats()
        raise InputError(
            f"{file.name} is damaged, or is not a workbook. Open it in a spreadsheet program "
            "and save it again as .xlsx or CSV."
        ) from error
    if not sheets:
        raise InputError(f"{file.name} is empty. Check that the data were saved.")
    return sheets


def _tables(file: File, options: ReadOptions) -> list[Table]:
    sheets = read_sheets(file)
    return [
        in_memory(
            f"{file.name}, sheet “{name}”",
            f"{file.path}/{name}" if len(sheets) > 1 else file.path,
            _table(file, list(rows.values())),
            options.decimal,
        )
        for name, rows in sheets.items()
    ]


def _check_size(file: File, data: bytes) -> None:
    """A sheet is held as a full grid, so one stray cell far away could exhaust the memory."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        size = sum(part.file_size for part in parts.infolist())
        check_unpacked(file.name, size, MAX_WORKBOOK_BYTES)
        for name in parts.namelist():
            if "worksheets/" in name and (last := _LAST_CELL.search(parts.open(name).read(4096))):
                columns = sum((c - 64) * 26**at for at, c in enumerate(reversed(last[1])))
                if columns * int(last[2]) > MAX_CELLS:
                    raise InputError(
                        f"{file.name} has a sheet that reaches to cell {last[1].decode()}"
                        f"{last[2].decode()}, past the limit of {MAX_CELLS:,} cells. Delete the "
                        "unused rows and columns, or save it as CSV."
                    )


def _table(file: File, rows: list[list]) -> pa.Table:
    check_width(file.name, len(rows[0]))
    skipped, columns = find_header([list(map(_text, row)) for row in rows[:ROWS_SEARCHED]])
    grid = np.array(rows[skipped:], object).reshape(-1, len(rows[0]))
    return pa.table({name: _column(grid[:, at]) for at, name in enumerate(columns)})


def _column(cells: np.ndarray) -> pa.Array:
    empty = cells == ""
    try:
        return pa.array(cells, pa.float64(), mask=empty)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array([_text(cell) or None for cell in cells], pa.string())


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = as_text(cell)
        # A true number must not look like one with a point between its thousands.
        return f"{text}0" if text[-4:-3] == "." else text
    if isinstance(cell, date) and (cell.year, cell.month) == (1900, 1):  # 30:00 as a time of day
        cell = datetime.fromisoformat(cell.isoformat()) - datetime(1899, 12, 31)
    if isinstance(cell, timedelta):
        return f"{round(cell.total_seconds())} seconds"
    return str(cell)
