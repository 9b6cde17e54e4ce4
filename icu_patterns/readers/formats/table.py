"""A table from any kind of file, read a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import InputError, Notice, warning

from ..options import DecimalMark
from ..parsing.cells import Values
from ..parsing.names import normalise
from ..parsing.notation import Notation
from .files import File

MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000  # of a table that is held in memory whole
# Every table has this extra column, since a patient or a day may be named nowhere else.
ORIGIN = "file or sheet name"

# A file or sheet goes by its own name, by that of its folder or workbook, or by both.
NAMINGS = (slice(-1, None), slice(-2, -1), slice(-2, None))

Batch = dict[str, pa.Array]
Scan = Callable[[Sequence[str]], Iterator[Batch]]  # yields at least these columns, and ORIGIN


@runtime_checkable
class CodingScan(Protocol):
    """The scan of a format that stores each text of a column once."""

    def coding(self, column: str) -> Scan:
        """It gives a column of texts as `dictionary_encode` would, without spelling them out."""


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of a file or sheet, or of several that have the same header."""

    name: str
    paths: tuple[str, ...]  # of its files or sheets
    columns: tuple[str, ...]
    scan: Scan
    named: bool = False  # the user gave this very file
    decimal: DecimalMark = "auto"
    semicolons: bool = False  # as saved where a point may part the thousands
    naming: slice = field(default_factory=lambda: NAMINGS[0])  # the parts of a path that name it
    skipped: str = ""  # why a file or sheet is not read; it then has no columns
    notices: tuple[Notice, ...] = ()  # what its format showed, such as hidden rows
    unread: tuple[str, ...] = ()  # further columns, which hold lists or raw bytes

    def __post_init__(self) -> None:
        check_width(self.name, len(self.columns))

    @cached_property
    def origins(self) -> tuple[str, ...]:
        return tuple(map(self._origin, self.paths))

    def _origin(self, path: str) -> str:
        return "/".join(path.split("/")[self.naming])

    def _scan(self, columns: Sequence[str], scan: Scan | None = None) -> Iterator[Batch]:
        for batch in (scan or self.scan)(columns):
            origins = pa.array(map(self._origin, batch[ORIGIN].dictionary.to_pylist()), pa.string())
            yield batch | {ORIGIN: pa.DictionaryArray.from_arrays(batch[ORIGIN].indices, origins)}

    @cached_property
    def _start(self) -> tuple[Batch, bool, list[Iterator[Batch]]]:
        """The first batch; whether it is the only one; and the rest, for the first to ask."""
        batches = self._scan(self.columns)
        empty = {column: pa.array([], pa.string()) for column in (*self.columns, ORIGIN)}
        first, second = next(batches, empty), next(batches, None)
        return first, second is None, [chain(iter([second]), batches)] if second else []

    @property
    def head(self) -> Batch:
        """The first batch, on which guesses rest. For all but very large tables it is every row."""
        return self._start[0]

    @property
    def is_one_batch(self) -> bool:
        return self._start[1]

    @property
    def is_open(self) -> bool:
        """Whether the head is in memory."""
        return "_start" in self.__dict__

    def batches(self, columns: Sequence[str], coded: str = "") -> Iterator[Batch]:
        """The `coded` column may come as a dictionary, where that is quicker."""
        scan = self.scan.coding(coded) if coded and isinstance(self.scan, CodingScan) else None
        if self.is_open:
            first, is_all, rest = self._start
            if is_all:
                return iter([first])
            if scan:
                rest.clear()
            if rest and set(self.columns) <= set(columns):  # so that no batch is parsed twice
                return chain([first], rest.pop())
        return self._scan([column for column in self.columns if column in columns], scan)

    @cached_property
    def notation(self) -> Notation:
        if self.decimal == "point":
            return Notation(settled="point")
        return Notation.of(map(self.head.get, self.columns), self.decimal, self.semicolons)

    @property
    def all_notices(self) -> list[Notice]:
        """With those about the cells that have been read so far."""
        read = self.notation.bracketed.items() if "notation" in self.__dict__ else ()
        cause = "{}: a number in brackets, such as {}, is read as negative, as in accounts. {}"
        cure = "If the brackets mean something else, remove them."
        return [*self.notices, *(warning(cause.format(*own, cure)) for own in read)]

    def values(self, batch: Batch, column: str) -> Values:
        return self.notation.read(batch[column], self.place(column))

    def place(self, column: str) -> str:
        return f"{self.name}, column “{column}”"

    def find(self, name: str) -> str:
        """The column of this name, whatever its case and spaces, or ""."""
        if name in self.columns:
            return name
        columns = (*self.columns, ORIGIN)
        return next((column for column in columns if normalise(column) == normalise(name)), "")


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has more than the limit of {MAX_COLUMNS:,} columns. Keep those that you "
            "need, or write one row per reading."
        )


def rows_in(batch: Batch) -> int:
    return len(batch[ORIGIN])


def take(batch: Batch, rows: np.ndarray) -> Batch:
    """The rows that a mask or a list of indices picks."""
    if rows.dtype == bool and rows.all():
        return batch
    picked, pick = pa.array(rows), pc.filter if rows.dtype == bool else pc.take
    return {name: pick(column, picked) for name, column in batch.items()}


def joined(batches: Sequence[Batch]) -> Batch:
    def column(parts: list[pa.Array]) -> pa.Array:
        if len({part.type for part in parts}) > 1:  # files may store one column in different ways
            parts = [part.cast(pa.string()) for part in parts]
        return pa.concat_arrays(parts)

    return {name: column([batch[name] for batch in batches]) for name in batches[0]}


def as_batch(table: pa.Table, origins: Sequence[str], origin: np.ndarray | None = None) -> Batch:
    """`origin` gives each row's place in `origins`; without it, all come from the first."""
    codes = np.zeros(len(table), np.int32) if origin is None else origin.astype(np.int32)
    columns = zip(table.column_names, table.columns, strict=True)
    # Combining would copy even a single chunk.
    batch = {n: own.chunk(0) if own.num_chunks == 1 else own.combine_chunks() for n, own in columns}
    return batch | {ORIGIN: pa.DictionaryArray.from_arrays(codes, pa.array(origins))}


def in_memory(name: str, path: str, table: pa.Table, decimal: DecimalMark = "auto") -> Table:
    batch = as_batch(table, [path])
    columns = tuple(table.column_names)
    return Table(name, (path,), columns, lambda _: iter([batch]), decimal=decimal)


def of_files(
    files: Sequence[File],
    columns: tuple[str, ...],
    scan: Scan,
    decimal: DecimalMark,
    semicolons: bool = False,
) -> Table:
    name = files[0].name + (f" and {len(files) - 1:,} more like it" if len(files) > 1 else "")
    paths, named = tuple(file.path for file in files), any(file.named for file in files)
    return Table(name, paths, columns, scan, named, decimal, semicolons)
