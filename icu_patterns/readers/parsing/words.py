"""Words in cells: yes and no, alive and dead, and other categories."""

import re
from collections.abc import Sequence

import numpy as np

from .names import in_english

MAX_CATEGORIES = 30
_NO = "0|no|n|false|f|off|absent|negative|neg"
_YES = "1|yes|y|true|t|on|present|positive|pos|x|j"
_YES_OR_NO = dict.fromkeys(_NO.split("|"), 0) | dict.fromkeys(_YES.split("|"), 1)
_SEXES = dict.fromkeys(("f", "w", "female"), "female") | dict.fromkeys(
    ("m", "h", "v", "male"), "male"
)
NO_VOLUME = {"nil": 0.0, "none": 0.0}
# By catalogue entry. Leaving these out would lose the worst and the best readings.
NUMBERS_IN_WORDS = {
    "urine_output": NO_VOLUME | {"anuric": 0.0, "anuria": 0.0, "anurie": 0.0},
    "fio2": dict.fromkeys(("ra", "air", "room air"), 0.21),
    # T marks an intubated patient, whose lowest score some write as 2T.
    "gcs": {
        f"{score}{end}": max(score, 3.0)
        for score in range(2, 16)
        for end in ("/15", " / 15", "t", " t", "t/15")
    },
}
_DIED = re.compile(r"\b(died|dead|death|deceased|expired|exitus|rip|mortality|fatal|passed away)\b")
_SURVIVED = re.compile(r"\b(alive|surviv\w+|lived|living)\b")
_DENIED = re.compile(r"\b(no|not|non-?) ?(?=surviv|alive|dead|death|deceased|fatal)")
_BAD_NEWS = re.compile(r"(d|bad|poor|unfavou?rable|worse)\b")


def word_key(text: str) -> str:
    return text.casefold().rstrip(".")


def yes_or_no(text: str) -> int | None:
    return _YES_OR_NO.get(_english_key(text))


def _english_key(text: str) -> str:
    """A code such as "no 2" or "<si>" keeps its signs, and so is no plain word."""
    key = word_key(text)
    return in_english(key) if key not in _YES_OR_NO and key.isalpha() else key


def sexes(texts: Sequence[str]) -> list[str]:
    """As "female" and "male". M is a woman ("mujer") beside H or V, unless there is an F."""
    keys = {text: _english_key(text) for text in set(texts)}
    used = set(keys.values())
    known = _SEXES | ({"m": "female"} if used & {"h", "v"} and "f" not in used else {})
    return [known.get(keys[text], text) for text in texts]


def died(text: str) -> bool | None:
    """Whether a word says that the patient died; None if it says neither that nor the opposite."""
    key, denials = _DENIED.subn("", in_english(text))
    dead, alive = bool(_DIED.search(key)), bool(_SURVIVED.search(key))
    return None if dead == alive else dead != bool(denials)


def sounds_bad(text: str) -> bool:
    return bool(_BAD_NEWS.match(_english_key(text)))


def categorise(texts: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The categories in order, whatever their case, and each text's code."""
    spelling = {word_key(text): text for text in sorted(set(texts), reverse=True)}
    keys = sorted(spelling, key=natural_order)
    code = {key: number for number, key in enumerate(keys)}
    code_of = {text: code[word_key(text)] for text in set(texts)}
    codes = np.array([code_of[text] for text in texts], np.float64)
    return tuple(spelling[key] for key in keys), codes


def natural_order(text: str) -> tuple[str, str]:
    """A sort key that puts P2 before P10."""
    padded = text.zfill(24) if text.isdigit() else re.sub(r"\d+", lambda m: m[0].zfill(24), text)
    return padded, text
