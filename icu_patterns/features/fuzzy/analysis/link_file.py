"""Loading a hierarchy from a file."""

import csv
import io

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.readers.formats.sources import WORKBOOK_SUFFIXES, File, Source
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.parsing.words import yes_or_no

from ..settings import Link
from .links import checked

MAX_CHARACTERS = 100_000
_SUM_HEADERS = ("sum", "summed", "additive")


def read_links(source: Source, cohort: Cohort, encoding: str = "utf-8") -> tuple[Link, ...]:
    """Load and check a table with the columns child, parent and, if wanted, sum."""
    file = source.files()[0]
    table = _sheet_cells(file) if file.suffix in WORKBOOK_SUFFIXES else _text_cells(file, encoding)
    rows = enumerate(table, 1)
    header = [name_key(cell) for cell in next((row for _, row in rows if _is_header(row)), [])]
    links = {}
    for number, row in rows:
        cells = dict(zip(header, (" ".join(cell.split()) for cell in row), strict=False))
        mark = next((cells[key] for key in _SUM_HEADERS if cells.get(key)), "no")
        if yes_or_no(mark) is None:
            raise InputError(f"{file.name}, row {number}: write yes or no under sum, not “{mark}”.")
        child, parent = cells.get("child", ""), cells.get("parent", "")
        if child or parent:
            links[number] = Link(child=child, parent=parent, summed=bool(yes_or_no(mark)))
    if not links:
        raise InputError(
            f"{file.name} has no rows under the headings “child” and “parent”. Start it with "
            "the line child,parent and give one line per child, such as lactate,perfusion."
        )
    checked(links, cohort, file.name)
    return tuple(links.values())


def _sheet_cells(file: File) -> list[list[str]]:
    """The rows of the first sheet that has the headings, as numbered in the workbook."""
    from python_calamine import CalamineWorkbook

    from icu_patterns.readers.formats.workbooks import open_tables

    open_tables([file], ReadOptions())  # refuses a damaged, locked or oversized workbook
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
    for name in book.sheet_names:
        cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
        rows = [[str(cell).removesuffix(".0") for cell in row] for row in cells]
        if any(map(_is_header, rows)):
            return rows
    return []


def _is_header(row: list[str]) -> bool:
    return {"child", "parent"} <= set(map(name_key, row))


def _text_cells(file: File, encoding: str) -> list[list[str]]:
    import clevercsv

    with file.open_text(encoding) as stream:
        text = stream.read(MAX_CHARACTERS)
    if len(text) == MAX_CHARACTERS:
        raise InputError(
            f"{file.name} is too long for a hierarchy. Check that it is the right file."
        )
    dialect = clevercsv.Sniffer().detect(text, delimiters=list(",;\t|"))
    separator = (dialect and dialect.delimiter) or ","
    return list(csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True))
