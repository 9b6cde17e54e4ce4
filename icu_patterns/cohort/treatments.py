"""What a finding says when it names a treatment."""

from collections.abc import Iterable

from icu_patterns.cohort.model import Variable


def caution(variables: Iterable[Variable]) -> str:
    """The sentence for a finding about these variables; "" if none of them is a treatment."""
    named = ", ".join(dict.fromkeys(_name(own) for own in variables if own.treatment))
    return named and (
        f"Treatment ({named}) marks the sicker patients, so this does not show that it helps or "
        "harms."
    )


def _name(variable: Variable) -> str:
    """A drug goes by its own name, without its column's."""
    return f"as part of {variable.label}" if variable.formula else variable.label.split(": ")[-1]
