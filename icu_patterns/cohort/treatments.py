"""What a finding says when it names a treatment."""

from collections.abc import Iterable

from icu_patterns.cohort.model import Variable


def caution(variables: Iterable[Variable]) -> str:
    """The sentence for a finding about these variables; "" if none of them is a treatment."""
    labels = list(dict.fromkeys(variable.label for variable in variables if variable.treatment))
    if not labels:
        return ""
    *others, last = labels
    if others:
        named = f"{', '.join(others)} and {last}"
        return (
            f"As treatments, {named} mark the sicker patients: this does not show that they help "
            "or harm."
        )
    return (
        f"Treatment with {last} marks the sicker patients: this does not show that it helps or "
        "harms."
    )
