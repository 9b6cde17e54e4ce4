"""What a page of patterns says first: one pattern, and what it means for the patients."""

from typing import NamedTuple

import numpy as np

from icu_patterns.display.pattern_tables import risk_sentence
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import rate
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.sequences import SequencePatterns

_CANDIDATES = 20
_SHORT = 100  # characters; a headline is read at a glance


class Headline(NamedTuple):
    text: str
    basis: str  # how its pattern was picked, and what its figure is


def headline_of(patterns: SequencePatterns, disclosure: Disclosure = EXACT) -> Headline | None:
    """A pattern that clearly goes with a higher risk, or else a common one, if there is any."""
    order = disclosure.listed(patterns)
    if not len(order):
        return None
    for index in _short_first(patterns, _riskiest(patterns, order)):
        if text := risk_sentence(patterns, index, disclosure):
            crude = "" if patterns.context.adjusters else "is not adjusted. It "
            basis = f"That ratio {crude}was picked for being high, and may be lower elsewhere."
            return Headline(f"{text}.", f"{basis} {patterns.caution(index)}".rstrip())
    index = _short_first(patterns, order[:_CANDIDATES])[0]
    seen = rate(int(patterns.patients[index]), len(patterns.context.table))
    words = capitalised(_words(patterns, index))
    degree = ", to some degree" * patterns.fuzzy
    return Headline(f"{words}: seen in {seen} of the patients{degree}.", "")


def _riskiest(patterns: SequencePatterns, among: np.ndarray) -> np.ndarray:
    """By the lower end of the adjusted interval, which a rare pattern cannot reach by luck."""
    if (risks := patterns.risks) is None:
        return among[:0]
    among = among[(risks.clear & (risks.low > 1))[among]]
    among = among[np.argsort(-risks.low[among], kind="stable")][:_CANDIDATES]
    low = patterns.adjusted(among).low
    return among[low > 1][np.argsort(-low[low > 1], kind="stable")]


def _short_first(patterns: SequencePatterns, indices: np.ndarray) -> list[int]:
    def effort(index: int) -> tuple[bool, int]:
        words = _words(patterns, index)
        return ";" in words, max(len(words), _SHORT)

    return sorted(indices.tolist(), key=effort)


def _words(patterns: SequencePatterns, index: int) -> str:
    return patterns.sentence(index, lambda state, _: state.text)
