"""Which of an outcome's values stand for which class, and which class is the bad one."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from icu_patterns.errors import Cure, InputError, choice

from ...options import NO_COLUMN
from ...parsing import names
from ...parsing.cells import is_missing
from ...parsing.words import died, sounds_bad, word_key, yes_or_no

DEATH = ("survived", "died")
# "1=alive", or "alive=1".
_LEGEND = re.compile(r"\b(\w) ?[=:] ?([^\W\d](?:[^\W\d]|[ -])*)|([^\W\d]+) ?= ?(\d)")
UNKNOWN_CODE = re.compile(r"-1|-?9+")


class Unexplained(InputError):
    """Nothing tells which of an outcome's values is the bad one."""


@dataclass(frozen=True)
class OutcomeCoding:
    classes: tuple[str, ...]
    class_of: dict[str, int]  # a text that is not here is an unknown outcome
    bad: int


def unexplained(column: str, values: Collection[str]) -> Unexplained:
    return Unexplained(
        f"“{column}” has the values {', '.join(values)}, and nothing says which is the bad one.",
        choice("Set the bad outcome", "bad_outcome", {f"“{v}” is the bad one": v for v in values}),
        Cure("Or explain the codes in the header, as in “Outcome (1=alive, 2=dead)”"),
        choice("Or use no outcome", "outcome_column", {"It is no outcome": NO_COLUMN}),
    )


def from_legend(column: str, counts: Counter[str]) -> OutcomeCoding | None:
    """The codes that a header explains, as in "Outcome (1=alive, 0=dead)"."""
    explained = {word_key(m[1] or m[4]): m[2] or m[3] for m in _LEGEND.finditer(column)}
    explained = {code: word for code, word in explained.items() if not is_missing(word.strip())}
    yes = died(names.words(_LEGEND.sub("", column)))
    events = {
        code: died(word) if yes is None else is_event(word.strip(), good_news=not yes)
        for code, word in explained.items()
    }
    legend = {code: int(event) for code, event in events.items() if event is not None}
    classes = DEATH
    if not legend and (bad := next(filter(sounds_bad, explained.values()), "").strip()):
        legend = {code: int(sounds_bad(word)) for code, word in explained.items()}
        classes = (f"not {bad}", bad)
    class_of = {text: legend[word_key(text)] for text in counts if word_key(text) in legend}
    others = [text for text in counts if text not in class_of and not UNKNOWN_CODE.fullmatch(text)]
    if len(legend) == 1 and len(others) == 1:
        class_of[others.pop()] = 1 - max(legend.values())
    elif 1 in legend.values():  # other codes that it explains, such as a transfer, are no death
        class_of |= {text: 0 for text in others if word_key(text) in explained}
    return OutcomeCoding(classes, class_of, 1) if class_of else None


def is_event(text: str, *, good_news: bool) -> bool | None:
    flag = yes_or_no(text)
    return died(text) if flag is None else bool(flag) != good_news


def class_named(chosen: str, column: str, coding: OutcomeCoding) -> int:
    known = {name: code for code, name in enumerate(coding.classes)} | coding.class_of
    for text, code in known.items():
        if word_key(text) == word_key(chosen):
            return code
    raise InputError(
        f"“{column}” never holds “{chosen}”.",
        Cure(f"Set the bad outcome to one of: {', '.join(coding.class_of)}", "bad_outcome"),
    )
