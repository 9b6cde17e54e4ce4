"""Loading a hierarchy from a file."""

from collections.abc import Iterable, Iterator

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.readers.formats.files import WORKBOOK_SUFFIXES, File
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.parsing.words import yes_or_no

from ..settings import Link
from .links import checked

MAX_CHARACTERS = 100_000
_SUM_HEADERS = ("sum", "summed", "additive")


def read_links(source: Source, cohort: Cohort, encoding: str = "auto") -> tuple[Link, ...]:
    """Load and check a table with the columns child, parent and, if wanted, sum."""
    file = source.files()[0]
    links = {}
    for number, cells in _below_header(_tables(file, encoding)):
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


def _tables(file: File, encoding: str) -> Iterable[dict[int, list]]:
    """Numbered rows. The readers' guess of a header would take the row of a variable for it."""
    # Imported here so that the page opens without PyArrow's readers.
    from icu_patterns.readers.formats import delimited, workbooks

    if file.suffix in WORKBOOK_SUFFIXES:
        sheets = workbooks.read_sheets(file).values()
        return [dict(enumerate(sheet.rows, sheet.start[0] + 1)) for sheet in sheets]
    with file.open_text(encoding) as stream:
        text = stream.read(MAX_CHARACTERS)
    if len(text) == MAX_CHARACTERS:
        raise InputError(
            f"{file.name} is too long for a hierarchy. Check that it is the right file."
        )
    return [
        delimited.split_lines(file, text.splitlines(keepends=True), ReadOptions(encoding=encoding))[
            1
        ]
    ]


def _below_header(tables: Iterable[dict[int, list]]) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of the first table that has the headings, each with its cells by heading."""
    for table in tables:
        header: list[str] = []
        for number, row in table.items():
            typed = ("" if cell is None else cell for cell in row)
            cells = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in typed]
            if header:
                yield (
                    number,
                    {key: " ".join(c.split()) for key, c in zip(header, cells, strict=False)},
                )
            elif {"child", "parent"} <= set(map(name_key, cells)):
                header = list(map(name_key, cells))
        if header:
            return
