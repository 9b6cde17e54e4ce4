"""The traits, outcomes and milestones that rows state, gathered batch by batch."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...parsing.cells import Values, rows_by_key
from .clock import Clock


class Fact(NamedTuple):
    """A value that a stay has in some column, and the earliest time at which it does."""

    stay: int
    value: float | str
    seconds: float
    clock: Clock | None
    unit: str = ""  # typed after a number


class SharedFact(NamedTuple):
    """The stays that have one value, and the earliest time at which each does."""

    stays: np.ndarray
    value: float | str
    seconds: np.ndarray
    clock: Clock | None


class Facts:
    """The different values that stays have in one column, however many rows repeat them."""

    def __init__(self) -> None:
        self._words = {"": 0}
        self._grouped: dict[Clock | None, pa.Table] = {}
        self._pending: dict[Clock | None, list[pa.Table]] = {}

    def add(
        self, stay: np.ndarray, values: Values, seconds: np.ndarray, clock: Clock | None
    ) -> None:
        words = np.array([self._words.setdefault(note, len(self._words)) for note in values.notes])
        if known := self._grouped.get(clock):
            rows = np.flatnonzero(_adds_to(known, stay, values, words, seconds))
            stay, values, seconds = stay[rows], values[rows], seconds[rows]
        keys = {"stay": stay.astype(np.int32), "number": values.number, "word": words[values.note]}
        table = pa.table({**keys, "seconds": seconds})
        known = self._grouped.setdefault(clock, table[:0])
        (pending := self._pending.setdefault(clock, [])).append(table)
        if sum(map(len, pending)) > len(known):  # so that few rows are grouped again and again
            self._group(clock)

    def _group(self, clock: Clock | None) -> None:
        table = pa.concat_tables([*self._pending.pop(clock), self._grouped[clock]])
        found = table.group_by(["stay", "number", "word"], use_threads=False)
        found = found.aggregate([("seconds", "min")]).combine_chunks()
        self._grouped[clock] = found.rename_columns({"seconds_min": "seconds"})

    def _found(self) -> Iterator[tuple[np.ndarray, Values, np.ndarray, Clock | None]]:
        for clock in list(self._pending):
            self._group(clock)
        for clock, found in self._grouped.items():
            values = Values(found["number"].to_numpy(), found["word"].to_numpy(), list(self._words))
            yield found["stay"].to_numpy(), values, found["seconds"].to_numpy(), clock

    @property
    def stays(self) -> np.ndarray:
        """A stay for each of its values."""
        return np.concatenate([np.empty(0, np.int32), *(stays for stays, *_ in self._found())])

    @property
    def numbers(self) -> np.ndarray:
        """In the order of `stays`; NaN for a word."""
        return np.concatenate([[], *(values.number for _, values, *_ in self._found())])

    @property
    def ranks(self) -> np.ndarray:
        """In the order of `stays`. Words come after all numbers."""
        alphabetical = np.argsort(np.argsort(list(self._words)))
        notes = np.concatenate([np.empty(0, int), *(own.note for _, own, *_ in self._found())])
        different, rank = np.unique(numbers := self.numbers, return_inverse=True)
        return np.where(np.isnan(numbers), len(different) + alphabetical[notes], rank)

    def __iter__(self) -> Iterator[Fact]:
        for stays, values, seconds, clock in self._found():
            notes = np.where(np.isnan(values.number), 0, values.note)
            units = np.array(values.notes, object)[notes]
            columns = stays.tolist(), values.cells(), seconds.tolist(), repeat(clock), units
            yield from map(Fact._make, zip(*columns, strict=False))

    def by_value(self, wanted: np.ndarray) -> Iterator[SharedFact]:
        """Of the stays that a mask picks. Far quicker than fact by fact, where values are few."""
        for stays, values, seconds, clock in self._found():
            kept = np.flatnonzero(wanted[stays])
            number = np.unique(values.number[kept], return_inverse=True)[1]
            for rows in rows_by_key(number * len(values.notes) + values.note[kept]):
                own = kept[rows]
                yield SharedFact(stays[own], values[own[:1]].cells()[0], seconds[own], clock)


def _adds_to(
    known: pa.Table, stay: np.ndarray, values: Values, words: np.ndarray, seconds: np.ndarray
) -> np.ndarray:
    """False for a row that repeats, no earlier, a value of its stay. Far quicker than grouping."""
    known_stay = known["stay"].to_numpy().astype(np.intp)
    by_stay = np.full(max(stay.max(initial=0), known_stay.max()) + 1, np.nan)

    def of_stay(column: str) -> np.ndarray:
        by_stay[known_stay] = known[column].to_numpy()
        return by_stay[stay]

    adds = ~(seconds >= of_stay("seconds"))
    # As bits, so that NaN equals NaN.
    adds |= values.number.view(np.int64) != of_stay("number").view(np.int64)
    if words.any() or known["word"].to_numpy().any():
        adds |= words[values.note] != of_stay("word")
    return adds
