"""Results on standard output, notices on standard error."""

import csv
import json
import sys

from icu_patterns.cli.streams import use_utf8
from icu_patterns.display.terminal import blocks_text, printable
from icu_patterns.display.text import cell
from icu_patterns.errors import InputError, Notice
from icu_patterns.features.results import Result, finite


def tell(*notices: Notice | str) -> None:
    for notice in notices:
        print(printable(str(notice)), file=sys.stderr)


def print_result(result: Result, format: str) -> None:
    if sys.stdout is None:
        raise InputError("The output cannot be written, since standard output is closed.")
    if format == "table":
        print(blocks_text(result.blocks(), "--limit lists more"))
        return
    tell(*filter(None, result.verdict))
    use_utf8()
    if format == "json":
        print(json.dumps(result.to_dict(), allow_nan=False))
    elif format == "csv":
        rows, writer = result.rows(), csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows(filter(None, [list(map(cell, rows[0] if rows else result.columns))]))
        writer.writerows(map(cell, map(finite, row.values())) for row in rows)
