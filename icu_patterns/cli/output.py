"""Results on standard output, notices on standard error."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pydantic_core import to_json

from icu_patterns.cli.streams import use_utf8
from icu_patterns.display.terminal import blocks_text, printable
from icu_patterns.display.text import cell
from icu_patterns.errors import InputError, Notice
from icu_patterns.features.results import Result, finite, members

_BATCH_ROWS = 500


def tell(*notices: Notice | str) -> None:
    for notice in notices:
        print(printable(str(notice)), file=sys.stderr)


def print_result(result: Result, format: str) -> None:
    if sys.stdout is None:
        raise InputError("The output cannot be written, since standard output is closed.")
    if format == "table":
        print(blocks_text(result.blocks(), "--limit lists more"))
        return
    tell(*filter(None, [*result.verdict, result.caution]))
    use_utf8()
    if format == "json":
        sys.stdout.writelines(_json_pieces(members(result)))
        print()
    elif format == "csv":
        rows, writer = iter(result.rows()), csv.writer(sys.stdout, lineterminator="\n")
        first = list(islice(rows, 1))
        writer.writerows(filter(None, [list(map(cell, first[0] if first else result.columns))]))
        writer.writerows(map(_csv_cell, row.values()) for row in chain(first, rows))


def _csv_cell(value: object) -> object:
    return cell(value) if isinstance(value, str) else finite(value)


def _json_pieces(value: Any) -> Iterator[str]:
    """An iterator's rows are written a few at a time, so memory stays level however many."""
    if isinstance(value, Iterator):
        batches = iter(lambda: list(islice(value, _BATCH_ROWS)), [])
        texts = (to_json(own, inf_nan_mode="null", ensure_ascii=True).decode() for own in batches)
        yield from _joined("[", ([text[1:-1]] for text in texts), "]")
    elif isinstance(value, dict):
        keys = (f"{json.dumps(str(key))}: " for key in value)
        members = map(chain, zip(keys), map(_json_pieces, value.values()))
        yield from _joined("{", members, "}")
    elif isinstance(value, list | tuple):
        yield from _joined("[", map(_json_pieces, value), "]")
    else:
        yield json.dumps(finite(value))


def _joined(start: str, members: Iterable[Iterable[str]], end: str) -> Iterator[str]:
    yield start
    for at, pieces in enumerate(members):
        yield ", " if at else ""
        yield from pieces
    yield end
