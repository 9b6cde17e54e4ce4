"""Tables of names in other languages: a row for each meaning, and a column for each language."""

import csv
import re
import unicodedata
from functools import cache
from pathlib import Path

_ACCENTS = re.compile("[\u0300-\u036f]")


def unaccented(text: str) -> str:
    """In lower case."""
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return plain.casefold()


@cache
def read_translations(path: Path) -> tuple[tuple[str, str, str], ...]:
    """Each form, `unaccented`, after its meaning and its language."""
    lines = unaccented(path.read_text("utf-8")).splitlines()
    (_, *languages), *rows = csv.reader(line for line in lines if not line.startswith("#"))
    return tuple(
        (meaning, language, form)
        for meaning, *cells in rows
        for language, cell in zip(languages, cells, strict=True)
        for form in cell.split("|")
        if form
    )
