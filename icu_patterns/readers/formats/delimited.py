"""CSV and its kin. Files with the same header, such as one per patient, form one table."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from icu_patterns.errors import Cure, InputError, Notice

from ..options import ReadOptions
from .decoding import WESTERN
from .files import File, check_unpacked
from .headers import ROWS_SEARCHED, find_header
from .table import Batch, Table, as_batch, check_width, of_files, take

BATCH_CHARACTERS = 2**24
MAX_LINE = 2**20
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
# Starts a row that we put between files, so that thousands of them are parsed in one call.
_NEXT_FILE = "\x1e"


@dataclass(frozen=True)
class _Shape:
    preamble: str  # everything before the data
    separator: str
    columns: tuple[str, ...]


def open_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    groups: dict[_Shape, list[File]] = {}
    latest = None
    for file in files:
        with file.open_text(options.encoding) as text:
            if not (
                latest and latest.columns and text.read(len(latest.preamble)) == latest.preamble
            ):
                text.seek(0)
                latest = _shape(file, text, options)
        groups.setdefault(latest, []).append(file)
    return [_table(group, shape, options) for shape, group in groups.items()]


def _table(files: Sequence[File], shape: _Shape, options: ReadOptions) -> Table:
    scan = partial(_scan, files, shape, options.encoding)
    table = of_files(files, shape.columns, scan, options.decimal, shape.separator == ";")
    if options.encoding != "auto" or files[0].is_frame or files[0].encoding != WESTERN:
        return table
    # Nearly any bytes are valid Western text, so the user is shown how they came out.
    words = re.findall(
        r"\w*[^\x00-\x7f][^\s,;|\"]*", files[0].start(2**14).decode(WESTERN, "ignore")
    )
    example = "".join(f", as in “{word[:40]}”" for word in words[:1])
    cause = f"{table.name} does not state its encoding, and was read as Western European{example}."
    cure = Cure("If those letters are wrong, set the encoding", "encoding")
    return replace(table, notices=(Notice(cause, (cure,)),))


def _lines(file: File, text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(
                f"{file.name} has a line of over a million characters, so it is no table."
            )
        yield line


def _shape(file: File, text: TextIO, options: ReadOptions) -> _Shape:
    lines = list(islice(_lines(file, text), ROWS_SEARCHED))
    separator, rows = split_lines(file, lines, options)
    skipped, columns = find_header(list(rows.values()))
    preamble = "".join(lines[: list(rows)[skipped - 1]]) if columns else file.name
    return _Shape(preamble, separator, columns)


def split_lines(
    file: File, lines: list[str], options: ReadOptions
) -> tuple[str, dict[int, list[str]]]:
    """The separator, and each row's cells by the number of its last line."""
    sample = "".join(lines)
    file.refuse_other_formats()
    if "\0" in sample:
        raise file.not_text(options.encoding, " It holds NUL characters, which no text has.")
    separator = "," if file.is_frame else _SEPARATORS.get(options.separator) or _sniff(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = {reader.line_num: row for row in reader}  # noqa: B035
    except csv.Error:
        rows = {}
    check_width(file.name, max(map(len, rows.values()), default=0))
    return separator, rows


def _sniff(lines: list[str]) -> str:
    sample = "".join(line[:2000].rstrip("\n") + "\n" for line in lines if line.strip())
    present = [mark for mark in _SEPARATORS.values() if mark in sample]
    if len(present) < 2:  # nothing to choose from, and the library is slow to load
        return "".join(present) or ","
    import clevercsv

    dialect = clevercsv.Sniffer().detect(sample, delimiters=list(_SEPARATORS.values()))
    return (dialect and dialect.delimiter) or ","


def _scan(
    files: Sequence[File], shape: _Shape, encoding: str, columns: Sequence[str]
) -> Iterator[Batch]:
    pieces: list[str] = []
    sources: list[File] = []
    size = 0
    for file in files if shape.columns else ():
        for piece in _pieces(file, shape, encoding):
            pieces.append(piece)
            sources.append(file)
            size += len(piece)
            if size >= BATCH_CHARACTERS:
                yield _parse(pieces, sources, shape, columns)
                pieces, sources, size = [], [], 0
    if pieces:
        yield _parse(pieces, sources, shape, columns)


def _pieces(file: File, shape: _Shape, encoding: str) -> Iterator[str]:
    """The text below the header, cut between rows."""
    size = 0
    with file.open_text(encoding) as text:
        text.read(len(shape.preamble))
        while piece := text.read(BATCH_CHARACTERS):
            piece += next(_lines(file, text), "")
            if '"' in piece and piece.count('"') % 2:  # the cut may lie within a quoted cell
                for line in islice(_lines(file, text), 1000):
                    piece += line
                    if line.count('"') % 2:
                        break
            size += len(piece)
            if not file.streamed:
                check_unpacked(file.name, size)
            # Exports that were joined end to end repeat their header.
            yield re.sub(f"\n\ufeff?{re.escape(shape.preamble)}", "\n", piece)


def _parse(
    pieces: Sequence[str], files: Sequence[File], shape: _Shape, columns: Sequence[str]
) -> Batch:
    first = shape.columns[0]
    between = f"\n{_NEXT_FILE}{shape.separator * (len(shape.columns) - 1)}\n"
    wanted = list(dict.fromkeys((first, *columns)))
    table = _read_regular(between.join(pieces), shape, wanted)
    if table is None:
        table = _read_irregular(pieces, files, shape, wanted)
    origins = [file.path for file in files]
    if len(pieces) == 1:
        return as_batch(table, origins)
    is_between = pc.equal(table[first], _NEXT_FILE).fill_null(False).to_numpy()
    return take(as_batch(table, origins, np.cumsum(is_between)), ~is_between)


def _read_regular(text: str, shape: _Shape, columns: list[str]) -> pa.Table | None:
    """The table, unless some row has another length than the header, or an open quote."""
    # A quote after a space opens a cell, unless it is a doubled one within a cell.
    spaced = re.escape(shape.separator) + r' "(?!"\w)'
    if '"' in text and (text.count('"') % 2 or re.search(spaced, text)):
        return None
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(f"{text}\n".encode()),
            pyarrow.csv.ReadOptions(column_names=shape.columns, block_size=4 * MAX_LINE),
            pyarrow.csv.ParseOptions(delimiter=shape.separator, newlines_in_values='"' in text),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.string()),
                include_columns=columns,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _read_irregular(
    pieces: Sequence[str], files: Sequence[File], shape: _Shape, columns: list[str]
) -> pa.Table:
    """PyArrow can only skip a short row or stop at it, and cannot read a quote after a space."""
    width = len(shape.columns)
    cells = chain.from_iterable(chain.from_iterable(map(partial(_rows, shape), pieces, files)))
    chunks = iter(lambda: list(islice(cells, 2**16)), [])  # Python's strings take far more memory
    flat = pa.chunked_array(chunks, pa.string())[:-width].combine_chunks()
    flat = pc.if_else(pc.equal(flat, ""), None, flat)
    return pa.table({name: flat[shape.columns.index(name) :: width] for name in columns})


def _rows(shape: _Shape, text: str, file: File) -> Iterator[list[str]]:
    """Each as wide as the header. The last is the row that goes between files."""
    width = len(shape.columns)
    # A quote that is never closed swallows the rest of the file, this last row included.
    rows = csv.reader(
        io.StringIO(f"{text}\n{_NEXT_FILE}"), delimiter=shape.separator, skipinitialspace=True
    )
    try:
        for row in rows:
            if len(row) != width and "".join(row[:1]).startswith("#"):
                continue
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{file.name}: the row “{shape.separator.join(row)[:60]}” has {len(row)} "
                    f"cells, but the header has {width}.",
                    Cure(
                        f"Put quotes round any cell that holds “{shape.separator}”, or set the "
                        "separator",
                        "separator",
                    ),
                )
            yield row[:width] + [""] * (width - len(row))
            if row == [_NEXT_FILE]:
                return
    except csv.Error:
        pass
    raise InputError(f'{file.name} has a quotation mark (") that is never closed. Remove it.')
