"""A merged cell holds for all its rows, though a workbook stores it only in the first."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product

from ..parsing import names
from ..parsing.dates import is_date
from ..parsing.variable_mapping import guess_mapping
from .sheet_marks import Place


def fill_merged(
    rows: list[list], columns: Sequence[str], merged: Iterable[tuple[Place, Place]]
) -> int:
    """Places count from the first row of data. Returns how many volumes were shared out."""
    # A row with nothing of its own only makes the one above it taller.
    has_own = [row.count(None) < len(row) for row in rows]
    shared = 0
    for (top, left), (bottom, right) in merged:
        if not (0 <= top < len(rows) and 0 <= left < len(columns)):
            continue
        down = [row for row in range(top, min(bottom + 1, len(rows))) if has_own[row]]
        # Sideways it holds only for the same variable at other times. A note may span any columns.
        across = range(left, min(right + 1, len(columns)))
        alike = [at for at in across if _timeless(columns[at]) == _timeless(columns[left])]
        value, places = rows[top][left], list(product(down, alike))
        if isinstance(value, float) and places[1:] and _is_volume(columns[left], rows[top]):
            value /= len(places)
            shared += 1
        for row, column in places:
            rows[row][column] = value
    return shared


@lru_cache(2**12)
def _timeless(header: str) -> str:
    return "" if is_date(header) else re.sub(r"(?<![Oo])\d+", "", header)


def _is_volume(header: str, row: list) -> bool:
    """Repeating one would multiply it. Under a bare time or "value", the row names it."""
    words = _timeless(header).replace("_", " ").split()
    spellings = [header, *(" ".join(part) for part in (words[1:], words[:-1]))]
    if len(words) < 2 and (header != _timeless(header) or names.match(header, names.VALUE)):
        spellings += [cell for cell in row if isinstance(cell, str)]
    volume = next((name for name in spellings if guess_mapping(name).is_amount), "")
    return bool(volume) and not re.search(f"/|{names.HOURLY}", volume, re.IGNORECASE)
