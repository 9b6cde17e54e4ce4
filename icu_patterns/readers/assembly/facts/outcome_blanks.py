"""Outcomes that are filled in only for those who had them: a tick, or a date of death."""

import numpy as np

from icu_patterns.errors import InputError, choice

from ...options import BlankOutcome


class OpenBlanks(InputError):
    """A blank may be the other answer, or an outcome that nobody looked up."""


def blanks_say_no(column: str, other: str, blank: np.ndarray, chosen: BlankOutcome) -> bool:
    """`other` is the class that no cell gives, and `blank` marks the patients without a cell."""
    if chosen != "auto" or not blank.any():
        return chosen == "no"
    is_death = other in ("survived", "died")
    meaning = f"that the patient {other}" if is_death else "no"
    answers = {f"Blank means {other if is_death else 'no'}": "no", "Blank means unknown": "unknown"}
    raise OpenBlanks(
        f"“{column}” is filled in for {(~blank).sum():,} of {len(blank):,} patients. Does a blank "
        f"mean {meaning}?",
        choice("Say what a blank means", "blank_outcome", answers),
    )
