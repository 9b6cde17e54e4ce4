"""Cells as people type them. Each different text is read once, however many rows hold it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.cohort.translations import unaccented
from icu_patterns.errors import InputError, choice

from ..options import DecimalMark
from .languages import english
from .units import looks_like_unit

_MISSING = re.compile(
    r"[-–—.?*_/=\s]*|n[/.]?[adrk]\.?|nan|nat|null|<na>|\\n|unk(nown)?|missing|pending|[-+]?inf(inity)?"
    r"|not (done|known|measured|recorded|available|applicable)|#.*[!?]|#n/a",
    re.IGNORECASE,
)
_PLAIN = r"^-?[0-9]+(\.[0-9]+)?$"
_NUMBER = re.compile(
    r"(?:[<>≤≥~]=?)?\s*(?P<sign>[-+(]?)\s*(?P<digits>[.,]?\d(?:[\d.,]|[ '’]\d{3}\b)*)"
    r"(?P<power>[eE][-+]?\d+)?(?P<after>[-)]?)\s*(?P<unit>.*?)\**"
)
LAB_FLAG = re.compile(r"[(\[]?(H|HH|L|LL|(?i:high|low)|[↑↓!]+)[)\]]?")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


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

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(self.code[rows], self.texts)

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        return np.array([bool(test(text)) for text in self.texts], bool)[self.code]


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(column.type)


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text)) or (
        text[0].isalpha() and english(unaccented(text)) == "unknown"
    )


def is_number(text: str) -> bool:
    match = _NUMBER.fullmatch(text)
    return bool(match and not match["unit"])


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


@dataclass(frozen=True)
class Notation:
    """Which marks a table uses for decimals, and so what `1,234` and `1.234` mean in it."""

    point: bool = True
    comma: bool = False
    settled: DecimalMark = "auto"
    ambiguous_points: bool = False
    bracketed: dict[str, str] = field(default_factory=dict, compare=False)  # an example by place

    @classmethod
    def of(cls, columns: Iterable[pa.Array], settled: DecimalMark, semicolons: bool) -> "Notation":
        texts = [column for column in columns if pa.types.is_string(column.type)]

        def shows(mark: str, other: str) -> bool:
            decimal = rf"[\d{other}]*{mark}(\d\d?|\d{{4,}})|(0|\d{{4,}}|\d+{other}\d+){mark}\d+"
            pattern = rf"^[-−+<>\s]*({decimal}|\d+({other}\d{{3}}){{2,}})(\s|%|$)"
            return any(
                matching(text.filter(pc.match_substring(text, mark[-1])).unique(), pattern).any()
                for column in texts
                for text in (column[:1000], column)
            )

        point, comma = shows(r"\.", ","), shows(",", r"\.")
        return cls(point, comma, settled, semicolons and settled == "auto" and not (point or comma))

    @property
    def points_group_thousands(self) -> bool:
        return not self.point and (
            self.settled == "comma" or (self.comma and self.settled == "auto")
        )

    def read(self, column: pa.Array, place: str) -> Values:
        if not is_text(column):
            return _typed_values(column)
        if self.ambiguous_points:
            labels = distinct(column)[1]
            grouped = labels.filter(matching(labels, f"^{_GROUPED['.'].pattern}$"))
            if len(grouped) and matching(labels, r"^\d{3}$").any():
                raise _ambiguous(grouped[0].as_py(), ".", place)
        if not self.points_group_thousands:
            try:
                column[:100].cast(pa.float64())  # a cast that fails is slow, so try a little first
                return _typed_values(column.cast(pa.float64()))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                pass
        codes, labels = distinct(column)
        plain = matching(labels, r"^-?[0-9]+$" if self.points_group_thousands else _PLAIN)
        plain = plain & (pc.utf8_length(labels).to_numpy() < 300)  # more digits overflow
        number, note = np.full(len(labels), np.nan), np.zeros(len(labels), np.int32)
        number[plain] = labels.filter(plain).cast(pa.float64()).to_numpy()
        notes = {"": 0}
        others = np.flatnonzero(~plain)
        for code, text in zip(others, labels.take(others).to_pylist(), strict=True):
            number[code], word = self._cell(text, place)
            note[code] = notes.setdefault(word, len(notes))
        return Values(number[codes], note[codes], list(notes))

    def _cell(self, text: str, place: str) -> tuple[float, str]:
        text = " ".join(unicodedata.normalize("NFKC", text).split())
        if is_missing(text):
            return np.nan, ""
        match = _NUMBER.fullmatch(text.replace("−", "-").replace("–", "-"))
        if not match or not _may_follow_a_number(match["unit"]):
            return np.nan, text
        digits = self._with_point(re.sub("[ '’]", "", match["digits"]), place)
        sign = "-" if match["sign"] in ("-", "(") or match["after"] == "-" else ""
        try:
            number = float(sign + digits + (match["power"] or ""))
        except ValueError:
            return np.nan, text
        if match["sign"] == "(":
            self.bracketed.setdefault(place, text)
        return (number, match["unit"]) if np.isfinite(number) else (np.nan, text)

    def _with_point(self, digits: str, place: str) -> str:
        if "," in digits and "." in digits:
            thousands = min(",.", key=digits.rindex)
            return digits.replace(thousands, "").replace(",", ".")
        if _GROUPED["."].fullmatch(digits):
            grouped = digits.count(".") > 1 or self.points_group_thousands
            return digits.replace(".", "") if grouped else digits
        if _GROUPED[","].fullmatch(digits) and self._comma_groups_thousands(digits, place):
            return digits.replace(",", "")
        return digits.replace(",", ".")

    def _comma_groups_thousands(self, digits: str, place: str) -> bool:
        if digits.count(",") > 1:
            return True
        if self.settled != "auto":
            return self.settled == "point"
        if self.point == self.comma:
            raise _ambiguous(digits, ",", place)
        return self.point


def _may_follow_a_number(text: str) -> bool:
    return not text or looks_like_unit(text) or bool(LAB_FLAG.fullmatch(text))


def _ambiguous(digits: str, mark: str, place: str) -> InputError:
    whole, fraction = digits.replace(mark, ""), digits.replace(mark, ".")
    marks = ("comma", "point") if mark == "." else ("point", "comma")
    meanings = {f"It means {whole}": marks[0], f"It means {fraction}": marks[1]}
    return InputError(
        f"{place}: {digits} could mean {whole} or {fraction}.",
        choice("Set the decimal mark", "decimal", meanings),
    )


def _typed_values(column: pa.Array) -> Values:
    if pa.types.is_temporal(column.type) or pa.types.is_nested(column.type):
        return Values.of_numbers(np.full(len(column), np.nan))
    number = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if np.isinf(number).any():
        number = np.where(np.isinf(number), np.nan, number)
    if pa.types.is_float32(column.type):
        # Widened as it is, 7.33 would be 7.3299999 and fall below a cut at 7.33.
        digits = np.floor(np.log10(np.maximum(np.abs(number), 1e-9)))
        scale = 10.0 ** np.maximum(6 - digits, 0)
        number = np.rint(number * scale) / scale
    return Values.of_numbers(number)
