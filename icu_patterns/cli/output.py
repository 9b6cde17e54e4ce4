"""Results on standard output, notices on standard error."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

import typer

from icu_patterns.display.text import cell

Format = Annotated[Literal["table", "csv", "json"], typer.Option("--format")]
Limit = Annotated[
    int | None,
    typer.Option(min=0, help="List at most this many patterns. Default: 25 in a table, else all."),
]
Rows = Sequence[Mapping[str, Any]]
_TABLE_LIMIT = 25


def limit_for(output: str, limit: int | None) -> int | None:
    return _TABLE_LIMIT if limit is None and output == "table" else limit


def notice(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def print_json(result: Any) -> None:
    print(json.dumps(_finite(result), allow_nan=False))


def print_csv(rows: Rows, columns: Sequence[str] = ()) -> None:
    """`columns` are the header where there are no rows, so that the output still opens."""
    header = filter(None, [list(rows[0] if rows else columns)])
    print_lines([*header, *(map(_finite, row.values()) for row in rows)])


def print_lines(lines: Iterable[Iterable[Any]]) -> None:
    """As CSV."""
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(cell, line) for line in lines)


def print_table(heading: str, rows: Rows) -> None:
    """Aligned columns. Rows are never wrapped, so that they can be searched and piped."""
    print(_printable(heading), end="\n\n")
    if not rows:
        return
    lines = [list(rows[0]), *([_printable(str(value)) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    print()


def _printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
