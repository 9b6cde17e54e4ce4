"""The stays met so far, and which of them a row belongs to."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch
from ..parsing import names
from ..parsing.cells import distinct, is_text, matching, rows_matching
from .plan import IdLevel, Layout

NO_ID = -1
NOT_LISTED = -2
_MAX_DIGITS = 18  # that always fit in 64 bits
_LETTERED = "(?-i)^[A-Z]{1,3}$"


def read_ids(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Codes and their ids as text. A row without one, such as a row of totals, has ""."""
    codes, ids = distinct(column)
    if not pa.types.is_integer(column.type):
        ids = _with_plain_digits(ids)
        ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
        nobody = matching(ids, names.SUMMARY_ROW)
        if nobody.any() and (lettered := matching(ids, _LETTERED))[~nobody].sum() > len(ids) / 2:
            nobody &= ~lettered  # NA comes between MZ and OA
        ids = pc.if_else(nobody, "", ids)
    return codes, ids


def _with_plain_digits(ids: pa.Array) -> pa.Array:
    """East Asian keyboards type full-width digits, which would make another patient."""
    if not matching(ids, "[\uff10-\uff19]").any():
        return ids
    return pa.array([unicodedata.normalize("NFKC", id_) for id_ in ids.to_pylist()], pa.string())


def ditto_of(column: pa.Array, rows: int) -> str:
    """Which cells stand for the id above. Blanks do if each id is typed once, as when merged."""
    codes, ids = distinct(column)
    typed = np.bincount(codes, minlength=len(ids))[~matching(ids, names.DITTO_OR_BLANK)]
    if 0 < typed.sum() <= rows * 2 / 3 and typed.max() == 1:
        return names.DITTO_OR_BLANK
    return names.DITTO if matching(ids, names.DITTO).any() else ""


def filled_down(column: pa.Array, ditto: str) -> pa.Array:
    if not ditto:
        return column
    typed = pa.array(np.arange(len(column)), mask=rows_matching(column, ditto))
    return column.take(pc.fill_null_forward(typed))


def ids_of(batch: Batch, layout: Layout, link: IdLevel = "stay") -> tuple[np.ndarray, pa.Array]:
    """The rows' own ids or one of their `other_ids`, joined to what tells them apart: "7/north"."""
    if link == "stay":
        column, suffixes = filled_down(batch[layout.id], layout.ditto), (layout.id_suffix,)
    else:
        column, suffixes = batch[layout.other_ids[link]], ("",)
    codes, ids = read_ids(column)
    if not (parts := [read_ids(batch[name]) for name in (*suffixes, *layout.apart) if name]):
        return codes, ids
    texts = (labels.take(rows) for rows, labels in ((codes, ids), *parts))
    joined = pc.binary_join_element_wise(*texts, "/")
    for centre in set(layout.apart) & set(layout.traits):  # without one, an id names nobody
        rows, centres = read_ids(batch[centre])
        joined = pc.if_else(pc.equal(centres.take(rows), ""), "", joined)
    return distinct(pc.replace_substring_regex(joined, "^/.*|/+$", ""))


def keys_of(batch: Batch, layout: Layout) -> tuple[np.ndarray, pa.Array]:
    """As `ids_of`, but ids that are plain numbers stay so, since those are far quicker to find."""
    column = batch[layout.id]
    is_plain = not (layout.ditto or layout.id_suffix or layout.apart or column.null_count)
    if not (is_plain and pa.types.is_signed_integer(column.type) and len(column)):
        return ids_of(batch, layout)
    numbers = column.to_numpy()
    lowest, highest = int(numbers.min()), int(numbers.max())
    if highest - lowest > len(numbers):
        coded = column.dictionary_encode()
        return coded.indices.to_numpy(), coded.dictionary
    offsets = np.subtract(numbers, lowest, dtype=np.intp)
    occurs = np.zeros(highest - lowest + 1, bool)
    occurs[offsets] = True
    return (np.cumsum(occurs) - 1).take(offsets), pa.array(np.flatnonzero(occurs) + lowest)


@dataclass(frozen=True)
class _Index:
    """For each id, its stays in order of admission: `stays[first : first + count]`."""

    ids: pa.Array
    first: np.ndarray
    count: np.ndarray
    stays: np.ndarray

    def find(self, ids: pa.Array) -> np.ndarray:
        """Each id's place in `self.ids`. They may be given as text or as numbers."""
        if not (pa.types.is_integer(ids.type) and self._numbers):
            return pc.index_in(ids.cast(pa.string()), self.ids).fill_null(NOT_LISTED).to_numpy()
        (numbers, places), wanted = self._numbers, ids.to_numpy()
        at = np.searchsorted(numbers[:-1], wanted)
        return np.where(numbers[at] == wanted, places[at], NOT_LISTED)

    @cached_property
    def _numbers(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The ids in ascending order and their places, if all are written as plain numbers."""
        if not pc.all(pc.ascii_is_decimal(self.ids)).as_py():
            return None
        if pc.max(pc.binary_length(self.ids)).as_py() > _MAX_DIGITS:
            return None
        numbers = self.ids.cast(pa.int64())
        if not numbers.cast(pa.string()).equals(self.ids):  # 007 is not 7
            return None
        places = np.argsort(numbers.to_numpy())
        return numbers.to_numpy()[places], places


class StayIndex:
    def __init__(self) -> None:
        self.ids: dict[IdLevel, list[str]] = {"stay": [], "admission": [], "person": []}
        self.admitted = np.empty(0)  # seconds since 1970, NaN where unknown
        self._indexes: dict[IdLevel, _Index] = {}

    def __len__(self) -> int:
        return len(self.admitted)

    def add(self, ids: dict[IdLevel, list[str]], admitted: np.ndarray) -> None:
        for link, known in self.ids.items():
            known.extend(ids.get(link, [""] * len(admitted)))
        self.admitted = np.concatenate([self.admitted, admitted])
        self._indexes.clear()

    def add_unknown(self, ids: pa.Array) -> None:
        new = ids.filter(self._index("stay").find(ids) < 0).unique().cast(pa.string()).to_pylist()
        if new := [id_ for id_ in new if id_]:
            self.add({"stay": new}, np.full(len(new), np.nan))

    def admissions(self, stay: np.ndarray) -> np.ndarray:
        """When each row's stay began; 0 where that, or the stay, is unknown."""
        return np.nan_to_num(np.append(self.admitted, [0, 0]))[stay]

    def has_repeats(self, link: IdLevel) -> bool:
        return bool((self._index(link).count > 1).any())

    def locate(
        self, link: IdLevel, codes: np.ndarray, ids: pa.Array, when: np.ndarray | None
    ) -> np.ndarray:
        """Each row's stay. Of several with its id, the last that had begun by `when`."""
        index = self._index(link)
        found = index.find(ids)
        stay_of = np.full(len(ids), NOT_LISTED, np.intp)
        if is_text(ids):
            stay_of[pc.equal(ids, "").to_numpy(zero_copy_only=False)] = NO_ID
        stay_of[found >= 0] = index.stays[index.first[found[found >= 0]]]
        stay = stay_of[codes]
        if when is not None and self.has_repeats(link):
            rows = np.flatnonzero(stay >= 0)
            for later in range(1, index.count.max()):
                rows = rows[index.count[found[codes[rows]]] > later]
                candidate = index.stays[index.first[found[codes[rows]]] + later]
                begun = when[rows] >= self.admitted[candidate]
                stay[rows[begun]] = candidate[begun]
        return stay

    def every(
        self, link: IdLevel, codes: np.ndarray, ids: pa.Array
    ) -> tuple[np.ndarray, np.ndarray]:
        """All pairs of a row and a stay with its id."""
        index = self._index(link)
        found = index.find(ids)[codes]
        rows = np.flatnonzero(found >= 0)
        count = index.count[found[rows]]
        rows = np.repeat(rows, count)
        return rows, index.stays[index.first[found[rows]] + positions_within(count)]

    def names(self) -> list[str]:
        """The ids, numbered in order of admission where one stands for several stays."""
        ids, seen = list(self.ids["stay"]), Counter[str]()
        if not self.has_repeats("stay"):
            return ids
        repeats = Counter(ids)
        for stay in np.argsort(self.admitted, kind="stable").tolist():
            if repeats[ids[stay]] > 1:
                seen[ids[stay]] += 1
                ids[stay] += f" (stay {seen[ids[stay]]})"
        return ids

    def _index(self, link: IdLevel) -> _Index:
        if link not in self._indexes:
            ids = pa.array(self.ids[link], pa.string())
            stays = np.flatnonzero(pc.not_equal(ids, "").to_numpy(zero_copy_only=False))
            coded = ids.take(stays).dictionary_encode()
            codes = coded.indices.to_numpy()
            count = np.bincount(codes)
            order = np.lexsort((self.admitted[stays], codes))
            self._indexes[link] = _Index(
                coded.dictionary, np.cumsum(count) - count, count, stays[order]
            )
        return self._indexes[link]


def distinct_rows(batch: Batch) -> Batch:
    codes = {name: distinct(column)[0] for name, column in batch.items()}
    rows = np.arange(len(next(iter(codes.values()))))
    table = pa.table({**codes, "": rows}).group_by(list(codes)).aggregate([("", "min")])
    first = table["_min"].combine_chunks()
    return {name: column.take(first) for name, column in batch.items()}


def first_occurrences(values: np.ndarray) -> np.ndarray:
    first = np.zeros(len(values), bool)
    first[np.unique(values, return_index=True)[1]] = True
    return first


def positions_within(counts: np.ndarray) -> np.ndarray:
    """0, 1, … within each of several runs: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
