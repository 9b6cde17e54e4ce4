"""Rows as CSV and xlsx, made in memory. Text never becomes a formula or a link."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from icu_patterns.display.text import cell

Rows = Sequence[Mapping[str, Any]]
MAX_ROWS = 200_000  # of a table; give one more to say that there are more
MADE_BY = "Made by icu-patterns"  # in a file's properties
_WIDEST = 90  # characters
_SHEET_NAME = 31  # the most that Excel allows


def cut_short(rows: Rows) -> tuple[Rows, str]:
    """The rows that fit a table, and a sentence if there were more."""
    return rows[:MAX_ROWS], f"Only the first {MAX_ROWS:,} rows are listed." * (len(rows) > MAX_ROWS)


def lines_of(rows: Rows) -> list[list[Any]]:
    """The headings, and then each row's cells."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [names, *([_defined(row.get(name)) for name in names] for row in rows)]


def csv_file(lines: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, line) for line in lines)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles ≥ and ±


def zip_file(members: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def csv_archive(tables: Mapping[str, Rows]) -> bytes:
    return zip_file(
        {
            f"{name.lower().replace(' ', '-')}.csv": csv_file(lines_of(rows))
            for name, rows in tables.items()
        }
    )


def sheet_name(caption: str, taken: Iterable[str]) -> str:
    """A name for a sheet, and for its CSV file, that differs from those taken."""
    words, known = " ".join(re.findall(r"[\w%–-]+", caption)), {own.lower() for own in taken}
    endings = (f" {number}" * (number > 1) for number in count(1))
    names = ((words[: _SHEET_NAME - len(end)].strip() or "Table") + end for end in endings)
    return next(name for name in names if name.lower() not in known)


def workbook(tables: Mapping[str, Rows]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"comments": MADE_BY})
        wrapped = {"text_wrap": True, "valign": "top", "align": "left"}
        bold, plain = book.add_format(wrapped | {"bold": True}), book.add_format(wrapped)
        for name, rows in tables.items():
            sheet, lines = book.add_worksheet(name), lines_of(rows)
            # Left to itself, `write` takes "=…" and "{=…}" for formulas and "http…" for links.
            sheet.add_write_handler(str, type(sheet).write_string)
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line, plain if at else bold)
                if (height := max(map(_text_lines, line), default=1)) > 1:
                    sheet.set_row(at, min(15 * height, 409))  # LibreOffice does not fit it itself
            for at, column in enumerate(zip(*lines[:200], strict=True)):
                widest = max(len(text) for text in column if isinstance(text, str))
                sheet.set_column(at, at, min(max(1.15 * widest + 2, 12), _WIDEST))
            sheet.freeze_panes(1, 0)
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
    return content.getvalue()


def _text_lines(value: Any) -> int:
    parts = value.split("\n") if isinstance(value, str) else [""]
    return sum(len(own) // int(0.85 * _WIDEST) + 1 for own in parts)


def _defined(value: Any) -> Any:
    if not isinstance(value, float) or math.isfinite(value):
        return value
    return None if math.isnan(value) else str(value)
