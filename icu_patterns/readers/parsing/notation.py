"""Numbers as people type them: decimal marks, thousands, signs, units and flags."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import InputError, choice

from ..options import DecimalMark
from .cells import Values, distinct, is_missing, is_text, matching
from .units import looks_like_unit

_PLAIN = r"^-?[0-9]+(\.[0-9]+)?$"
_NUMBER = re.compile(
    r"(?:[<>≤≥~]=?)?\s*(?P<sign>[-+(]?)\s*(?P<digits>[.,]?\d(?:[\d.,]|[ '’]\d{3}\b)*)"
    r"(?P<power>[eE][-+]?\d+)?(?P<after>[-)]?)\s*(?P<unit>.*?)\**"
)
LAB_FLAG = re.compile(r"[(\[]?(H|HH|L|LL|(?i:high|low)|[↑↓!]+)[)\]]?")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


def is_number(text: str) -> bool:
    match = _NUMBER.fullmatch(text)
    return bool(match and not match["unit"])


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
