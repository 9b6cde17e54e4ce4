"""Dates with the names of months or weekdays in other languages. Babel knows the names."""

import calendar
import re
from collections.abc import Iterable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.cohort.translations import unaccented

from .cells import matching

_LOCALES = ("en", "es", "es_PE", "pt", "fr", "de", "de_AT", "it")
_WINDOWS = {"mrz": 3}  # its German short form is not the standard one
MONTH = f"({'|'.join(calendar.month_abbr[1:]).lower()})"
WEEKDAY = f"(?i:{'|'.join(calendar.day_abbr)})[a-zA-Z]*[.,]* +"
# Such dates need no translation, and so no time to load Babel.
_NAME = f"({'|'.join((*calendar.month_name[1:], *calendar.month_abbr[1:]))})"
_IN_ENGLISH = rf"^({WEEKDAY})?(\d+[- ]{_NAME}[- ]|{_NAME} \d+,? )?\d+[-/. ]?[\d :./-]*([ap]m)?$"
# A word between a day and a year, or before a date. The names decide whether it is a date.
_PERHAPS = r"^(\d{1,4}[-/.º ]{0,2}\pL{2}|\pL{2}[\pL.,-]* (den |le )?\d+[-/.,ºe ]).{0,40}\d\d"
_WEEKDAY = re.compile(
    r"([a-z-]+)[.,]* +(den |le )?(?=\d+[-/.]\d+[-/.]\d|\d\d?[-/.ero ]*(de )?[a-z]{3,}\D+\d\d)"
)
_GAP = r"[-/., ]*(?:del? )?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<day>\d\d?)(?:er|o)?{_GAP}(?P<month>[a-z]+){_GAP}(?P<year>\d{{4}}|\d\d)\b",
        rf"(?P<year>\d{{4}}){_GAP}(?P<month>[a-z]+){_GAP}(?P<day>\d\d?)\b",
        rf"(?P<month>[a-z]+){_GAP}(?P<day>\d\d?)[, ]+(?P<year>\d{{4}})\b",
    )
]


def _by_start(names: Iterable[tuple[int, str]], shortest: int) -> dict[str, int]:
    """Each name's number, under every start of it that means only that."""
    numbers: dict[str, set[int]] = {}
    for number, name in names:
        key = unaccented(name).rstrip(".")
        for size in range(shortest, len(key) + 1):
            numbers.setdefault(key[:size], set()).add(number)
    return {start: found.pop() for start, found in numbers.items() if len(found) == 1}


@cache
def _names() -> tuple[dict[str, int], dict[str, int]]:
    from babel.dates import get_day_names, get_month_names

    months = (pair for locale in _LOCALES for pair in get_month_names(locale=locale).items())
    days = ((0, name) for locale in _LOCALES for name in get_day_names(locale=locale).values())
    return _by_start(months, 3) | _WINDOWS, _by_start(days, 2)


def _in_english(text: str) -> str:
    months, weekdays = _names()
    key = unaccented(text)
    # "mar" is a Tuesday in "mar 13 ago 2024", and a month in "mar 13 2024".
    if (weekday := _WEEKDAY.match(key)) and weekday[1] in weekdays:
        text = key = key[weekday.end() :]
    date = next(filter(None, (form.match(key) for form in _FORMS)), None)
    if not date or date["month"] not in months:
        return text
    clock = re.sub(r"^[-,: ]*(a las|as|a|um|alle|ore)? *| *uhr$", "", key[date.end() :])
    clock = re.sub(r"(?<=\d) ?h ?(?=\d\d)", ":", clock)
    month = calendar.month_abbr[months[date["month"]]]
    return f"{date['day']} {month} {date['year']} {clock.upper()}".strip()


def date_in_english(text: str) -> str:
    """For one text."""
    may_be = re.search(r"\d\W*[^\W\d]{2}.*\d\d|^[^\W\d]{2}.* \d+\W+\d", text[:60])
    return dates_in_english(pa.array([text]))[0].as_py() if may_be else text


def dates_in_english(texts: pa.Array) -> pa.Array:
    """Such as "13 Dec 2024" for "13. Dez. 2024". Any other text stays as it is."""
    foreign = matching(texts, _PERHAPS)
    if foreign.any():
        foreign = foreign & ~matching(texts, _IN_ENGLISH)
    if not foreign.any():
        return texts
    english = pa.array(map(_in_english, texts.filter(foreign).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, pa.array(foreign), english)
