"""Words in cells: yes and no, alive and dead, and other categories."""

import re
from collections.abc import Sequence

import numpy as np

MAX_CATEGORIES = 30
_NO = "0|no|n|false|f|off|absent|negative|neg|nein|non"
_YES = "1|yes|y|true|t|on|present|positive|pos|x|ja|oui|sí|si"
_YES_OR_NO = dict.fromkeys(_NO.split("|"), 0) | dict.fromkeys(_YES.split("|"), 1)
NO_VOLUME = {"nil": 0.0, "none": 0.0}
# By catalogue entry. Leaving these out would lose the worst and the best readings.
NUMBERS_IN_WORDS = {
    "urine_output": NO_VOLUME | {"anuric": 0.0, "anuria": 0.0},
    "fio2": dict.fromkeys(("ra", "air", "room air"), 0.21),
    # T marks an intubated patient, whose lowest score some write as 2T.
    "gcs": {
        f"{score}{end}": max(score, 3.0)
        for score in range(2, 16)
        for end in ("/15", " / 15", "t", " t", "t/15")
    },
}
_DIED = re.compile(
    r"\b(died|dead|death|deceased|expired|exitus|rip|mortality|fatal|passed away"
    r"|muert[oa]|fallecid[oa]|verstorben|décédée?)\b"
)
_SURVIVED = re.compile(r"\b(alive|surviv\w+|lived|living|viv[oa]|vivante?)\b")
_DENIED = re.compile(r"\b(no|not|non-?) ?(?=surviv|alive|dead|death|deceased|fatal)")
_BAD_NEWS = re.compile(r"(d|bad|poor|unfavou?rable|worse)\b")


def word_key(text: str) -> str:
    return text.casefold().rstrip(".")


def yes_or_no(text: str) -> int | None:
    return _YES_OR_NO.get(word_key(text))


def died(text: str) -> bool | None:
    """Whether a word says that the patient died; None if it says neither that nor the opposite."""
    key, denials = _DENIED.subn("", text.casefold().replace("_", " "))
    dead, alive = bool(_DIED.search(key)), bool(_SURVIVED.search(key))
    return None if dead == alive else dead != bool(denials)


def sounds_bad(text: str) -> bool:
    return bool(_BAD_NEWS.match(word_key(text)))


def categorise(texts: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The categories in order, whatever their case, and each text's code."""
    spelling = {word_key(text): text for text in sorted(set(texts), reverse=True)}
    keys = sorted(spelling, key=natural_order)
    code = {key: number for number, key in enumerate(keys)}
    codes = np.array([code[word_key(text)] for text in texts], np.float64)
    return tuple(spelling[key] for key in keys), codes


def natural_order(text: str) -> tuple[str, str]:
    """A sort key that puts P2 before P10."""
    padded = text.zfill(24) if text.isdigit() else re.sub(r"\d+", lambda m: m[0].zfill(24), text)
    return padded, text
