"""Finding the header among a table's first rows, below any title and above any row of units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from icu_patterns.cohort.catalogue import lookup

from ..parsing import names
from ..parsing.dates import is_date
from ..parsing.notation import is_number
from ..parsing.times import numbered_unit
from ..parsing.units import looks_like_unit

ROWS_SEARCHED = 60
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, tuple[str, ...]]:
    """How many rows come before the data, and the columns' names; none if there is no table."""
    width = max(map(len, rows), default=0)
    cells = [[*map(_tidy, row), *[""] * (width - len(row))] for row in rows]
    filled = [sum(map(bool, row)) for row in cells]
    if max(filled, default=0) < 2:
        return 0, ()
    wide_enough = [at for at, count in enumerate(filled) if count >= max(2, max(filled) / 2)]
    at = next((at for at in wide_enough if _is_header(cells[at], cells[at + 1 :])), wide_enough[0])
    first = at
    header, below = cells[at], cells[at + 1] if at + 1 < len(cells) else []
    if at and _names_periods(cells[at - 1]) and not _names_periods(header):
        header = _under_periods(cells[at - 1], header)
    elif _names_periods(header) and _is_second_line(below):
        header, at = _under_periods(header, below), at + 1
    elif at and _repeats_periods(header):
        header = _over_periods(cells[at - 1], header)
    elif _repeats_periods(below):
        header, at = _over_periods(header, below), at + 1
    elif sum(map(is_date, header)) > 1 and sum(map(bool, map(_CLOCK.fullmatch, below))) > 1:
        header, at = _over_clocks(header, below), at + 1
    elif _is_units(below) and not _names_a_patient(header, below):
        units = (cell.strip("()[]-–") for cell in below)
        header = [
            f"{a} ({b})" if b and "(" not in a else a for a, b in zip(header, units, strict=True)
        ]
        at += 1
    # A cell beyond the header's end is a fault in its row, not a column.
    return at + 1, _unique(header[: max(map(len, rows[first : at + 1]))])


def _tidy(cell: str) -> str:
    return " ".join(cell.split())[: names.MAX_LENGTH].rstrip()


def _known_names(row: Sequence[str]) -> int:
    return sum(bool(names.is_familiar(cell) or lookup(cell)) for cell in row if cell)


def _is_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Words without dates or measurements, unless the next row has better ones."""
    typed = [cell for cell in row if cell]
    figures = sum(is_number(cell) or bool(re.match(r"\d+[-/:.]\d", cell)) for cell in typed)
    if _heads_a_flowsheet(row, below):
        return True
    if figures:
        return len(typed) > 2 and _known_names(row) > 0 and _counts_up(typed)
    following = next((other for other in below if any(other)), [])
    if any(map(is_number, following)) or _names_periods(row):
        return True
    return _known_names(row) >= max(_known_names(following), 1)


def _heads_a_flowsheet(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Dates with figures under them, and no more dates."""
    dated = [at for at, cell in enumerate(row) if is_date(cell)]
    under = next(filter(any, ([other[at] for at in dated] for other in below)), [])
    has_figures = any(cell[:1].isdigit() for cell in under)
    return len(dated) > 1 and has_figures and not any(map(is_date, under))


def _over_clocks(dates: Sequence[str], clocks: Sequence[str]) -> list[str]:
    """Join a date, perhaps merged over several columns, to the times of day below it."""
    return [
        f"{date.removesuffix(' 00:00:00')} {clock}" if _CLOCK.fullmatch(clock) else own
        for date, own, clock in zip(accumulate(dates, _carry), dates, clocks, strict=True)
    ]


def _counts_up(cells: Sequence[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    return len(numbers) > 1 and numbers == sorted(set(numbers))


def _names_periods(row: Sequence[str]) -> bool:
    return sum(bool(numbered_unit(cell)) for cell in row) > 1


def _repeats_periods(row: Sequence[str]) -> bool:
    periods = [cell for cell in row if numbered_unit(cell)]
    return 1 < len(set(periods)) < len(periods) and not any(map(is_number, row))


def _is_second_line(row: Sequence[str]) -> bool:
    return _known_names(row) > 1 and not any(map(is_number, row))


def _carry(last: str, cell: str) -> str:
    return cell or last


def _under_periods(periods: Sequence[str], row: Sequence[str]) -> list[str]:
    """Join "Day 1", merged over several columns, to the names below it."""
    spread = accumulate(periods, _carry)
    return [
        f"{period} {name}" if name and numbered_unit(period) and not names.is_fixed(name)
        else name or own
        for period, own, name in zip(spread, periods, row, strict=True)
    ]  # fmt: skip


def _over_periods(row: Sequence[str], periods: Sequence[str]) -> list[str]:
    """Join "pH", merged over several columns, to the days below it."""
    return [
        f"{period} {name}".strip() if numbered_unit(period) else period or own
        for name, own, period in zip(accumulate(row, _carry), row, periods, strict=True)
    ]


def _names_a_patient(header: Sequence[str], row: Sequence[str]) -> bool:
    """In the row "A1, F", the F is no Fahrenheit."""
    ids = names.ranked(header, names.PATIENT)
    return any(re.search(r"\d", row[header.index(column)]) for column in ids)


def _is_units(row: Sequence[str]) -> bool:
    typed = [cell.strip("()[]") for cell in row if cell.strip("-–")]
    units = sum(looks_like_unit(cell) or bool(names.time_unit(cell)) for cell in typed)
    figures = any(re.match(r"[-<>]?[\d.,:/ -]+$|\d+[-/]\d", cell) for cell in typed)
    return bool(typed) and not figures and units >= len(typed) / 2


def _unique(header: Sequence[str]) -> tuple[str, ...]:
    seen: Counter[str] = Counter()
    columns = []
    for number, cell in enumerate(header, 1):
        name = cell or f"column {number}"
        seen[name] += 1
        columns.append(name if seen[name] == 1 else f"{name} (column {number})")
    return tuple(columns)
