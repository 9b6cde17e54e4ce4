"""Cells as people type them. Each different text is read once, however many rows hold it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.cohort.translations import unaccented

from .languages import english

_MISSING = re.compile(
    r"[-–—.?*_/=\s]*|n[/.]?[adrk]\.?|nan|nat|null|<na>|\\n|unk(nown)?|missing|pending|[-+]?inf(inity)?"
    r"|not (done|known|measured|recorded|available|applicable)|#.*[!?]|#n/a",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Values:
    """A column read as numbers.

    A row's note is the word that it holds in place of a number, or the unit typed after its number.
    """

    number: np.ndarray  # float64, NaN where there is none
    note: np.ndarray  # into `notes`
    notes: list[str]  # the first is ""

    @classmethod
    def of_numbers(cls, number: np.ndarray) -> "Values":
        return cls(number, np.zeros(len(number), np.int8), [""])

    @property
    def filled(self) -> np.ndarray:
        return ~np.isnan(self.number) | (self.note > 0)

    def __getitem__(self, rows: np.ndarray) -> "Values":
        return Values(self.number[rows], self.note[rows], self.notes)

    def with_words(self, numbers: Mapping[str, float]) -> "Values":
        """With these words, in lower case, read as their numbers."""
        meant = np.array([numbers.get(note.casefold(), np.nan) for note in self.notes])[self.note]
        return replace(self, number=np.where(np.isnan(self.number), meant, self.number))

    def cells(self) -> list[float | str]:
        """Each row's number, or else its word; "" where it is missing."""
        return [
            number if number == number else self.notes[note]
            for number, note in zip(self.number.tolist(), self.note.tolist(), strict=True)
        ]


@dataclass(frozen=True)
class Labels:
    code: np.ndarray  # of each cell, into `texts`
    texts: list[str]

    @classmethod
    def of(cls, column: pa.Array) -> "Labels":
        codes, texts = distinct(column)
        return cls(codes, texts.to_pylist())

    @classmethod
    def same(cls, text: str, count: int) -> "Labels":
        return cls(np.zeros(count, np.int8), [text])

    def __getitem__(self, rows: np.ndarray | slice) -> "Labels":
        return Labels(self.code[rows], self.texts)

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        return np.array([bool(test(text)) for text in self.texts], bool)[self.code]


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(column.type)


def is_missing(text: str) -> bool:
    if text[:1].isdigit():  # as most are
        return False
    return bool(_MISSING.fullmatch(text)) or (
        text[0].isalpha() and english(unaccented(text)) == "unknown"
    )


def as_text(cell: float | str) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:.0f}" if 1e15 <= cell < 2**53 else f"{cell:.15g}"


def _plain(text: str) -> str:
    """With ordinary spaces, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def _as_texts(numbers: pa.Array) -> pa.Array:
    """As `as_text`. Arrow writes short decimals alike, and far sooner."""
    sizes = np.abs(numbers.to_numpy(zero_copy_only=False))
    odd = ~((sizes < 1e9) & (np.round(np.minimum(sizes, 1e9), 4) == sizes))
    texts = pa.array(map(as_text, numbers.filter(odd).to_pylist()), pa.string())
    return pc.replace_with_mask(numbers.cast(pa.string()), pa.array(odd), texts)


def distinct(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each row's code, and the trimmed text of each code; "" stands for an empty cell."""
    coded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    labels = coded.dictionary
    if pa.types.is_floating(labels.type):  # Arrow would write a long id with an exponent
        labels = _as_texts(labels.cast(pa.float64()))
    labels = pc.utf8_trim_whitespace(labels.cast(pa.string()).fill_null(""))
    codes = coded.indices
    if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():  # what looks alike is alike
        plain = pa.array(map(_plain, labels.to_pylist()), pa.string()).dictionary_encode()
        codes, labels = plain.indices.take(codes), plain.dictionary
    if codes.null_count:
        codes = codes.cast(pa.int32()).fill_null(len(labels))
        labels = pa.concat_arrays([labels, pa.array([""])])
    return codes.to_numpy(), labels


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern, ignore_case=True)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def rows_matching(column: pa.Array, pattern: str) -> np.ndarray:
    codes, labels = distinct(column)
    return matching(labels, pattern)[codes]


def row_texts(column: pa.Array) -> list[str]:
    codes, labels = distinct(column)
    return labels.take(codes).to_pylist()


def groups(*labels: Labels) -> Iterator[tuple[list[str], np.ndarray]]:
    """Each combination of texts that occurs, with its rows."""
    key = labels[0].code
    for each in labels[1:]:
        if len(each.texts) > 1:
            key = key.astype(np.int64) * len(each.texts) + each.code
    for rows in rows_by_key(key):
        yield [each.texts[each.code[rows[0]]] for each in labels], rows


def rows_by_key(key: np.ndarray) -> list[np.ndarray]:
    """The rows of each key, from the lowest. Keys are whole numbers from 0."""
    if not len(key):
        return []
    key = key.astype(np.min_scalar_type(key.max()))  # small types are sorted in linear time
    order = np.argsort(key, kind="stable")
    key = key[order]
    return np.split(order, np.flatnonzero(key[1:] != key[:-1]) + 1)
