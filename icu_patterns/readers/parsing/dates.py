"""Dates as files write them, in seconds since 1970."""

import re
import warnings
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import Cure, InputError, choice

from ..options import DateOrder
from .cells import distinct, is_text, matching
from .months import MONTH, WEEKDAY, date_in_english, dates_in_english
from .times import DAY, possible

_ORDERS = {"Day first": "day-first", "Month first": "month-first"}
_DAY_AND_MONTH = r"^(?P<a>\d{1,2})[-/. ]+(?P<b>\d{1,2})[-/. ]+(?P<year>\d{4}|\d\d\b)"
_SHORT_DATE = r"^(?P<first>\d\d)[-/. ]+(?P<month>0?\d|1[0-2])[-/. ]+(?P<last>[0-2]?\d|3[01])\b"
_IN_FIGURES = rf"^({WEEKDAY})?({_DAY_AND_MONTH[1:]}|\d{{4}}[-/.]\d\d?[-/.]\d)"
DATE = rf"{_IN_FIGURES}|^\d{{8}}T|{MONTH}.*\d\d"
_IN_WORDS = rf"({WEEKDAY})?(\d\d?[- ]{MONTH}[a-z]*[- ]\d\d|{MONTH}[a-z]* \d\d?,? \d{{4}})"
_ONLY_A_DATE = re.compile(rf"({_IN_FIGURES}|{_IN_WORDS})[\d :.T]*([ap]m)?", re.IGNORECASE)
_ZONED = r":\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$"
_SPREADSHEET_1970 = 25569


def is_date(text: str) -> bool:
    return bool(_ONLY_A_DATE.fullmatch(date_in_english(text)))


@dataclass
class Calendar:
    """Reads the dates of one load, whose files must agree on the order of day and month."""

    order: DateOrder
    _seen: dict[str, str] = field(default_factory=dict)  # a style, and a place that shows it

    def learn(self, column: pa.Array, place: str) -> None:
        """Take note of any date that shows the order."""
        if self.order == "auto" and is_text(column):
            self._ambiguous(_without_weekday(distinct(column)[1]), place)

    def read(self, column: pa.Array, place: str) -> np.ndarray:
        """Seconds since 1970, NaN where there is no date."""
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            zoned = getattr(column.type, "tz", None)
            self._note("with a time zone" if zoned else "without a time zone", place)
            return _since_1970(column.to_numpy(zero_copy_only=False))
        codes, labels = distinct(column)
        labels = _without_weekday(pc.utf8_normalize(labels, "NFKC"))
        seconds = np.full(len(labels), np.nan)
        counted = matching(labels, r"^\d+([.,]\d+)?$")
        if counted.any():
            numbers = pc.replace_substring(labels.filter(counted), ",", ".").cast(pa.float64())
            seconds[counted] = _counted_dates(possible(numbers.to_numpy()))
        written = matching(labels, rf"{DATE}|^(19|2\d)\d{{6}}(\d{{4}}|\d{{6}})?$")
        if written.any():
            seconds[written] = self._parse(labels.filter(written), place)
        return seconds[codes]

    def _parse(self, texts: pa.Array, place: str) -> np.ndarray:
        import pandas as pd

        if self.order == "year-first":
            texts = _with_century(pc.replace_substring_regex(texts, _SHORT_DATE, r"\1-\2-\3"))
        elif self.order == "auto":
            _check_year_is_last(texts, place)
        _check_not_swapped(texts, place)
        zoned = matching(texts, _ZONED)
        if zoned.any():
            self._note("with a time zone", place)
        if not zoned.all():
            self._note("without a time zone", place)
        # With the year first, no parser can swap day and month, and pandas takes its fast path.
        texts = pc.replace_substring_regex(
            texts, _DAY_AND_MONTH, r"\3-\2-\1" if self._day_first(texts, place) else r"\3-\1-\2"
        )
        texts = pc.replace_substring_regex(_with_century(texts), r" (\d\d?)\.(\d\d)$", r" \1:\2")
        midnight = matching(texts, "[ T]24:00")
        texts = pc.replace_substring_regex(texts, "([ T])24:00", r"\100:00")
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(texts.to_pylist(), format="mixed", utc=True, errors="coerce")
        if (yearless := np.asarray(dates.year == 1)).any():
            raise InputError(f"{place}: {texts[yearless.argmax()]} has no year. Add it.")
        return _since_1970(dates.tz_localize(None).to_numpy()) + midnight * DAY

    def _day_first(self, texts: pa.Array, place: str) -> bool:
        example = self._ambiguous(texts, place)
        shown = [order for order in ("day-first", "month-first") if order in self._seen]
        if self.order != "auto" and shown not in ([], [self.order]):
            other = next(order for order in shown if order != self.order)
            raise InputError(
                f"{self._seen[other]} is not a {self.order} date.",
                Cure("Correct it, or change the date order", "date_order"),
            )
        if len(shown) > 1:
            raise InputError(
                f"Dates are written both day first ({self._seen['day-first']}) and month first "
                f"({self._seen['month-first']}). Write them all in one order."
            )
        if example and not shown and self.order in ("auto", "year-first"):
            raise InputError(
                f"{place}: {example} could have the day or the month first, "
                "and no date settles it.",
                choice("Set the date order", "date_order", _ORDERS),
            )
        return "day-first" in (*shown, self.order)

    def _ambiguous(self, texts: pa.Array, place: str) -> str:
        """A date that reads differently in the two orders, or ""."""
        texts = texts.filter(matching(texts, _DAY_AND_MONTH))
        parts = pc.extract_regex(texts, _DAY_AND_MONTH)
        a, b = (parts.field(name).cast(pa.int8()).to_numpy() for name in "ab")
        for order, day, month in (("day-first", a, b), ("month-first", b, a)):
            for row in np.flatnonzero((day > 12) & (day <= 31) & (month <= 12))[:1]:
                self._seen.setdefault(order, f"{place}: {texts[row]}")
        return next((texts[row].as_py() for row in np.flatnonzero(a != b)[:1]), "")

    def _note(self, style: str, place: str) -> None:
        self._seen.setdefault(style, place)
        zoned, local = self._seen.get("with a time zone"), self._seen.get("without a time zone")
        if zoned and local:
            raise InputError(
                f"Some dates have a time zone ({zoned}) and some have none ({local}), so the "
                "hours between them are unknown. Write them all in the same way."
            )


def _without_weekday(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(dates_in_english(texts), f"^{WEEKDAY}", "")


def _with_century(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring_regex(texts, r"^([7-9]\d-\d\d?-\d\d?\b)", r"19\1")
    return pc.replace_substring_regex(texts, r"^(\d\d-\d\d?-\d\d?\b)", r"20\1")


def _check_year_is_last(texts: pa.Array, place: str) -> None:
    """Days vary more than years do, so 21-03-13 beside 21-03-14 is hardly 21 March."""
    typed = texts.filter(matching(texts, _DAY_AND_MONTH))
    if len(typed) and matching(typed, _SHORT_DATE).mean() > 0.9:
        parts = pc.extract_regex(typed, _SHORT_DATE).drop_null()
        first, last = (parts.field(name).cast(pa.int8()).to_numpy() for name in ("first", "last"))
        if np.ptp(last) > np.ptp(first):
            raise InputError(
                f"{place}: dates such as {typed[0]} seem to have the year first.",
                choice("Set the date order", "date_order", {"Year first": "year-first"} | _ORDERS),
            )


def _check_not_swapped(texts: pa.Array, place: str) -> None:
    """A spreadsheet set to the other order turns 11/03 into November, and leaves 13/03 as text."""
    typed = texts.filter(matching(texts, _DAY_AND_MONTH))
    if not len(typed) or matching(typed, r"^(0?\d|1[0-2])\D+(0?\d|1[0-2])\D").any():
        return
    true = texts.filter(matching(texts, r"^\d{4}-\d\d-"))
    months = pc.utf8_slice_codeunits(true, 5, 7).unique()
    if len(months) > 1 and matching(true, r"^.{8}(0\d|1[0-2])").all():
        raise InputError(
            f"{place}: the spreadsheet seems to have swapped day and month in dates such as "
            f"{true[0]}, and left {typed[0]} as text. Import the dates again, as text."
        )


def _since_1970(dates: np.ndarray) -> np.ndarray:
    return np.rint(
        (dates.astype("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "s")
    )


def _counted_dates(numbers: np.ndarray) -> np.ndarray:
    """Dates saved as a spreadsheet's day count, or as Unix seconds or milliseconds."""
    ranges = [(numbers > 2e4) & (numbers < 2e5), numbers > 1e11, numbers > 1e8]
    return np.rint(
        np.select(ranges, [(numbers - _SPREADSHEET_1970) * DAY, numbers / 1000, numbers], np.nan)
    )
