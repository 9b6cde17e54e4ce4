"""Parquet. Files with the same columns, such as shards, form one table."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from icu_patterns.errors import InputError

from ..options import ReadOptions
from .files import File, check_unpacked
from .table import Batch, Table, as_batch, of_files

BATCH_CELLS = 2**22


def open_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    groups: dict[tuple[str, ...], list[File]] = {}
    for file in files:
        with _open(file) as parquet:
            columns = tuple(field.name for field in parquet.schema_arrow if _is_plain(field))
            if not file.streamed:
                check_unpacked(file.name, parquet.metadata.num_rows * len(columns) * 4)
        groups.setdefault(columns, []).append(file)
    return [
        of_files(group, columns, partial(_scan, group), options.decimal)
        for columns, group in groups.items()
    ]


def _is_plain(field: pa.Field) -> bool:
    """Not a list, a blob, or the row numbers that pandas saves."""
    unusable = pa.types.is_nested(field.type) or pa.types.is_binary(field.type)
    return not unusable and not field.name.startswith("__index_level_")


@contextmanager
def _open(file: File) -> Iterator[pq.ParquetFile]:
    with file.open() as stream:
        try:
            # Parquet is read from its end, which is slow in anything that is being unzipped.
            direct = isinstance(stream, io.BufferedReader | io.BytesIO)
            yield pq.ParquetFile(stream if direct else io.BytesIO(file.read()), pre_buffer=False)
        except pa.ArrowException as error:
            raise InputError(
                f"{file.name} is not a whole Parquet file. Download or export it again."
            ) from error


def _scan(files: Sequence[File], columns: Sequence[str]) -> Iterator[Batch]:
    rows = max(BATCH_CELLS // max(len(columns), 4), 2**16)
    for file in files:
        with _open(file) as parquet:
            for batch in parquet.iter_batches(rows, columns=columns):
                yield as_batch(pa.Table.from_batches([batch]), [file.path])
