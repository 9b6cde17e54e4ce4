"""A note such as "see 132539" must not take a patient's id out of the hospital."""

import re

from icu_patterns.study.cache import StudyData

_WORD = re.compile(r"[^\W_]+")
_MIN_ID = 5  # letters; a shorter id cannot be told from a word, a year or a count
_MAX_WORDS = 8  # in an id, such as "2024-ICU-017" or "Bed 12"
_DECIMAL_POINT = re.compile(r"(?<!\w)\d{1,3}\.$")
_COMPARISON = re.compile(r"([<>≤≥=]|\b(under|over|below|above|than|least|most))\s*$", re.I)
_UNIT = re.compile(r"\s*(%|(/|per )\s*(mm3|mm³|[µμumd]?l)\b|([mµμn]?g|ml|i?u|units|cells)\b)", re.I)


def without_ids(study: StudyData, text: str) -> str:
    """Where the text could mean either a patient or something else, it is taken for a patient."""
    ids, terms = study.remember(without_ids, lambda: _vocabulary(study))
    words, pieces, done = list(_WORD.finditer(text)), [], 0
    for at, first in enumerate(words):
        start = first.start()
        for end in (last.end() for last in reversed(words[at : at + _MAX_WORDS])):
            found = text[start:end].casefold()
            if (
                start >= done
                and found in ids
                and not _is_clinical(text[:start], found, text[end:], terms)
            ):
                pieces += [text[done:start], "[a patient]"]
                done = end
    return "".join([*pieces, text[done:]])


def _vocabulary(study: StudyData) -> tuple[frozenset[str], frozenset[str]]:
    """The ids, less any marks around them, and the words that name variables."""
    cohort = study.cohort
    ids = (
        re.sub(r"^[\W_]+|[\W_]+$", "", own.casefold()) for own in cohort.ids if len(own) >= _MIN_ID
    )
    labels = " ".join(own.variable.label for own in cohort.series.values())
    return frozenset(own for own in ids if len(own) >= _MIN_ID), frozenset(
        _WORD.findall(labels.casefold())
    )


def _is_clinical(before: str, found: str, after: str, terms: frozenset[str]) -> bool:
    """Such as "white cells", "p = 0.13254", "13254 U/L", "under 140000" or "platelets 140000"."""
    if not found.isdigit():
        return found in terms
    if _DECIMAL_POINT.search(before) or _UNIT.match(after):
        return True
    is_named = terms.intersection(before.casefold().split()[-1:])
    return found.endswith("000") and bool(is_named or _COMPARISON.search(before))
