"""Abbreviations that depend on the language: HF is heart failure, but in German the heart rate."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from icu_patterns.cohort.catalogue import ENTRIES, foreign_names, name_key
from icu_patterns.cohort.translations import unaccented

from .languages import foreign_words
from .names import words

_VOTES_NEEDED = 3  # one word such as "fecha", or three names of variables


def _key(name: str) -> str:
    return name_key(unaccented(re.sub(r"[(\[].*", "", name)))


@cache
def _local() -> dict[tuple[str, str], str]:
    return {(tongue, name[1:]): own for own, tongue, name in foreign_names() if name[0] == "?"}


def local_meaning(name: str, language: str) -> str:
    """The catalogue's name for such an abbreviation, "blood_pressure" for a pair, or ""."""
    return "" if language in ("auto", "english") else _local().get((language, _key(name)), "")


def language_of(headers: Iterable[str]) -> str:
    headers = set(headers)
    used = {word for header in headers for word in words(header).split()}
    used |= {f"={words(header)}" for header in headers}
    votes = Counter(tongue for _, tongue, form in foreign_words() if form in used)
    votes = Counter({tongue: count * _VOTES_NEEDED for tongue, count in votes.items()})
    keys = set(map(_key, headers))
    keys -= {name_key(alias) for entry in ENTRIES.values() for alias in entry.aliases}
    named = [
        (tongue, name[0] != "?")
        for _, tongue, name in foreign_names()
        if name.lstrip("?").replace(" ", "") in keys
    ]
    sure = {*votes, *(tongue for tongue, is_plain in named if is_plain)}
    votes.update(tongue for tongue, _ in named if tongue in sure)
    return next((tongue for tongue, n in votes.most_common(1) if n >= _VOTES_NEEDED), "english")
