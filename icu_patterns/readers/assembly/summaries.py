"""Names of fixed traits that sum up the whole stay, such as "Max SOFA"."""

import re
from itertools import combinations

from icu_patterns.cohort.catalogue import lookup

from ..parsing import names
from ..parsing.variable_mapping import guess_mapping


def is_one(name: str, charted: set[str]) -> bool:
    """`charted` holds the words of each of the cohort's variables."""
    if _is_exempt(name):
        return False
    if names.match(name, names.TOTAL) and _adds_up(name):  # the total of a score is the score
        return True
    rest, found = re.subn(names.EXTREME, " ", names.in_english(name))
    if not found:
        # "min" is more often minutes, so it counts only at one end, and outside a unit.
        rest, found = re.subn(r"^min | min$", "", names.words(name.partition("/")[0]))
        return bool(found and (lookup(rest) or rest in charted or names.match(rest, names.VARYING)))
    words = rest.split()
    phrases = (" ".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2))
    return (
        any(lookup(phrase) or phrase in charted for phrase in phrases)
        or names.match(rest, names.VARYING)
        or _adds_up(rest)
        or "/" in guess_mapping(name).unit  # a concentration or a rate
        or names.match(name, r".*\b(peak|nadir)\b.*")  # only a course has these
    )


def may_be_one(name: str) -> bool:
    """It has the word for a summary, of something that is not known to vary."""
    return bool(re.search(names.EXTREME, names.in_english(name))) and not _is_exempt(name)


def _is_exempt(name: str) -> bool:
    entry = guess_mapping(name).entry
    return bool(entry and entry.variable.kind != "amount") or names.match(name, names.NO_SUMMARY)


def _adds_up(name: str) -> bool:
    return names.match(name, (names.ADDS_UP, *names.VOLUME, names.LASTING))
