"""Spanish, Portuguese, French, German and Italian words, put into the English that we match."""

from functools import cache, lru_cache
from pathlib import Path

from icu_patterns.cohort.translations import read_translations

_TABLE = Path(__file__).with_name("foreign_words.csv")
_LINK = "(link)"
_LONGEST_PHRASE = 4
_ACCENTED = (("a", "á"), ("e", "éê"), ("i", "í"), ("n", "ñ"), ("u", "ü"))  # in the words for time


def foreign_words() -> list[tuple[str, str, str]]:
    """(English, language, phrase), where the phrase keeps its mark."""
    return [row for row in read_translations(_TABLE) if row[0] != _LINK]


@cache
def _dictionary() -> tuple[dict[str, str], frozenset[str]]:
    """The English of each phrase, which keeps its mark, and the words that only link others."""
    links = frozenset(form for meaning, _, form in read_translations(_TABLE) if meaning == _LINK)
    return {form: meaning for meaning, _, form in foreign_words()}, links


@lru_cache(2**14)
def english(words: str, *, is_foreign: bool = False) -> str:
    """For `names.words`. Words that are not known stay, and so does a text without any that is.

    A word that English has too, such as "dia", needs a known word beside it, or `is_foreign`.
    """
    phrases, links = _dictionary()
    rest = words.split()
    numbers = [word for word in rest if word.isdecimal()]
    rest = [word for word in rest[:-1] if word not in links] + rest[-1:]  # "Zeit d" is in days
    if alone := phrases.get("=" + " ".join(word for word in rest if word not in numbers)):
        return " ".join([alone, *numbers])
    spoken, is_changed, at = [], False, 0
    while at < len(rest):
        for size in range(min(_LONGEST_PHRASE, len(rest) - at), 0, -1):
            phrase = " ".join(rest[at : at + size])
            if found := phrases.get(phrase) or phrases.get(f"?{phrase}"):
                break
        is_foreign |= phrase in phrases
        is_changed |= bool(found)
        spoken.append(found or phrase)
        at += size
    return " ".join(spoken) if is_foreign and is_changed else words


def pattern_for(*meanings: str) -> str:
    """Matches the foreign words for these English ones, with or without their accents."""
    found = (form.lstrip("=?") for form, own in _dictionary()[0].items() if own in meanings)
    return "|".join(found).translate({ord(plain): f"[{plain}{own}]" for plain, own in _ACCENTED})
