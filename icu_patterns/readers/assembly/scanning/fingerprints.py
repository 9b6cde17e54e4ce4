"""64-bit hashes of rows, so that rows can be compared across batches without being kept."""

from collections.abc import Iterable

import numpy as np

from ...formats.table import Batch, rows_in
from ...parsing.cells import distinct

_ODD = np.uint64(0x9E3779B97F4A7C15)


def of_rows(batch: Batch, columns: Iterable[str], rows: np.ndarray) -> np.ndarray:
    """uint64 for each row that a mask picks. Hashes are comparable only within one process."""
    hashes = np.zeros(np.count_nonzero(rows), np.uint64)
    for name in columns:
        column = batch[name] if len(hashes) == rows_in(batch) else batch[name].filter(rows)
        codes, texts = distinct(column)
        hashed = np.fromiter(map(hash, texts.to_pylist()), np.int64, len(texts))
        hashes *= _ODD
        hashes += hashed.view(np.uint64)[codes]
    return hashes


def mixed(hashes: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """The hashes with further numbers stirred in, by the finaliser of SplitMix64."""
    for column in columns:
        bits = column.view(np.uint64) if column.itemsize == 8 else column.astype(np.uint64)
        hashes = hashes + bits + _ODD
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            hashes ^= hashes >> np.uint64(shift)
            hashes *= np.uint64(factor)
    return hashes


def repeats(hashes: np.ndarray) -> np.ndarray:
    """True for all but one of each set of equal hashes."""
    order = np.argsort(hashes)
    repeated = np.zeros(len(hashes), bool)
    repeated[order[1:]] = np.diff(hashes[order]) == 0
    return repeated
