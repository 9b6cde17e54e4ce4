"""Cures that change one variable's unit, role, catalogue entry or limits."""

from icu_patterns.errors import Cure


def variable_cure(text: str, variable: str, setting: str, value: str = "") -> Cure:
    return Cure(text, setting, value and f"{variable}={value}", variable)
