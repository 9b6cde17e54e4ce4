"""The traits, outcomes and milestones that rows state, gathered batch by batch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...parsing.cells import Values
from .clock import Clock


class Fact(NamedTuple):
    """A value that a stay has in some column, and the earliest time at which it does."""

    stay: int
    value: float | str
    seconds: float
    clock: Clock | None
    unit: str = ""  # typed after a number


class Facts:
    """The different values that stays have in one column, however many rows repeat them."""

    def __init__(self) -> None:
        self._words = {"": 0}
        self._found: dict[Clock | None, pa.Table] = {}

    def add(
        self, stay: np.ndarray, values: Values, seconds: np.ndarray, clock: Clock | None
    ) -> None:
        words = np.array([self._words.setdefault(note, len(self._words)) for note in values.notes])
        keys = {"stay": stay.astype(np.int32), "number": values.number, "word": words[values.note]}
        table = pa.table({**keys, "seconds": seconds})
        if known := self._found.get(clock):
            table = pa.concat_tables([table.filter(_adds_to(known, table)), known])
        found = table.group_by(list(keys), use_threads=False).aggregate([("seconds", "min")])
        self._found[clock] = found.rename_columns({"seconds_min": "seconds"})

    @property
    def stays(self) -> np.ndarray:
        """A stay for each of its values."""
        found = (table["stay"].to_numpy() for table in self._found.values())
        return np.concatenate([np.empty(0, np.int32), *found])

    def __iter__(self) -> Iterator[Fact]:
        for clock, found in self._found.items():
            values = Values(found["number"].to_numpy(), found["word"].to_numpy(), list(self._words))
            stays, seconds = found["stay"].to_pylist(), found["seconds"].to_pylist()
            notes = np.where(np.isnan(values.number), 0, values.note).tolist()
            for stay, value, at, note in zip(stays, values.cells(), seconds, notes, strict=True):
                yield Fact(stay, value, at, clock, values.notes[note])


def _adds_to(known: pa.Table, rows: pa.Table) -> np.ndarray:
    """False for a row that repeats, no earlier, a value of its stay. Far quicker than grouping."""
    stay, known_stay = rows["stay"].to_numpy(), known["stay"].to_numpy()
    row_of = np.full(max(stay.max(initial=0), known_stay.max()) + 1, -1)
    row_of[known_stay] = np.arange(len(known))
    seen = row_of[stay]
    adds = (seen < 0) | ~(rows["seconds"].to_numpy() >= known["seconds"].to_numpy()[seen])
    for column in ("number", "word"):  # as bits, so that NaN equals NaN
        new, old = (table[column].to_numpy().view(np.int64) for table in (rows, known))
        adds |= new != old[seen]
    return adds
