"""Parquet. Files with the same columns, such as shards, form one table."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

from icu_patterns.errors import InputError

from ..options import ReadOptions
from .files import File, check_unpacked
from .table import Batch, Scan, Table, as_batch, of_files

BATCH_CELLS = 2**22
_MIN_BATCH_ROWS = 2**16


def open_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    groups: dict[tuple[str, ...], list[File]] = {}
    unread: dict[tuple[str, ...], tuple[str, ...]] = {}
    for file in files:
        with _open(file) as reader:
            parquet = reader()
            # Without the row numbers that pandas saves.
            fields = [f for f in parquet.schema_arrow if not f.name.startswith("__index_level_")]
            columns = tuple(field.name for field in fields if _is_plain(field.type))
            if not file.streamed:
                check_unpacked(file.name, parquet.metadata.num_rows * len(columns) * 4)
        groups.setdefault(columns, []).append(file)
        unread[columns] = tuple(field.name for field in fields if field.name not in columns)
    return [
        replace(of_files(group, columns, _Scan(group), options.decimal), unread=unread[columns])
        for columns, group in groups.items()
    ]


def _is_plain(kind: pa.DataType) -> bool:
    """Not a list or a blob."""
    if isinstance(kind, pa.BaseExtensionType):
        return kind == pa.uuid() or _is_plain(kind.storage_type)
    return not pa.types.is_nested(kind) and "binary" not in str(kind)


@contextmanager
def _open(file: File) -> Iterator[Callable[..., pq.ParquetFile]]:
    with file.open() as stream:
        try:
            # Parquet is read from its end, which is slow in anything that is being unzipped.
            direct = isinstance(stream, io.BufferedReader | io.BytesIO)
            source = stream if direct else io.BytesIO(file.read())
            yield partial(pq.ParquetFile, source, pre_buffer=False)
        except pa.ArrowException as error:
            raise InputError(
                f"{file.name} is not a whole Parquet file. Download or export it again."
            ) from error


@dataclass(frozen=True)
class _Scan:
    files: Sequence[File]
    coded: str = ""

    def coding(self, column: str) -> Scan:
        return replace(self, coded=column)

    def __call__(self, columns: Sequence[str]) -> Iterator[Batch]:
        rows = max(BATCH_CELLS // max(len(columns), 4), _MIN_BATCH_ROWS)
        for file in self.files:
            with _open(file) as reader:
                may_code = self.coded and _may_code(reader().schema_arrow, self.coded)
                coded = [self.coded] if may_code else []
                batches = reader(read_dictionary=coded).iter_batches(rows, columns=columns)
                for parts in _of_size(batches, rows) if coded else zip(batches):
                    batch = as_batch(pa.Table.from_batches(parts), [file.path])
                    batch = {name: _in_usual_type(column) for name, column in batch.items()}
                    yield batch | {name: _as_encoded(batch[name]) for name in coded}


def _in_usual_type(column: pa.Array) -> pa.Array:
    """Arrow stores its newer types, but cannot yet compute with them."""
    kind = column.type
    if kind == pa.uuid():
        ids = column.storage.dictionary_encode()
        texts = (str(UUID(bytes=own)) for own in ids.dictionary.to_pylist())
        return pa.array(texts, pa.string()).take(ids.indices)
    if isinstance(kind, pa.BaseExtensionType):
        return _in_usual_type(column.storage)
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        return column.cast(pa.decimal128(kind.precision, kind.scale))
    return column.cast(pa.string()) if pa.types.is_string_view(kind) else column


def _may_code(schema: pa.Schema, column: str) -> bool:
    """The batches of a file that has dictionaries of its own cannot always be joined."""
    types = {field.name: field.type for field in schema}
    is_text = types.get(column) in (pa.string(), pa.large_string())
    return is_text and not any(map(pa.types.is_dictionary, types.values()))


def _of_size(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[list[pa.RecordBatch]]:
    """Arrow ends a batch with each row group if a column is read as a dictionary."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= rows:
            table = pa.Table.from_batches(waiting)
            waiting = table[rows:].to_batches()
            yield table[:rows].to_batches()
    if any(waiting):
        yield waiting


def _as_encoded(column: pa.Array) -> pa.Array:
    """With only the texts that occur, in that order. The file lists those of whole row groups."""
    used = column.indices.dictionary_encode()
    return pa.DictionaryArray.from_arrays(used.indices, column.dictionary.take(used.dictionary))
