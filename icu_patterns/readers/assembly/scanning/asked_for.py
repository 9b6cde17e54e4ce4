"""Refusing a limited load that names a variable which the files do not have."""

from collections.abc import Collection
from difflib import get_close_matches

from icu_patterns.cohort.catalogue import lookup
from icu_patterns.errors import InputError

from ...parsing.names import normalise
from .raw_readings import RawCohort, RawVariable


def check_variables_exist(scanned: RawCohort, asked: Collection[str]) -> None:
    every = scanned.variables.values()
    if not (missing := [name for name in asked if not any(_is(raw, name) for raw in every)]):
        return
    labels = (raw.mapping.entry.variable.label if raw.mapping.entry else raw.name for raw in every)
    known = {label.casefold(): label for label in labels}
    close = [known[own] for name in missing for own in get_close_matches(name.casefold(), known, 1)]
    hint = f"Did you mean {' and '.join(close)}?" if close else "Check the spelling."
    raise InputError(f"The files have no variable “{'” or “'.join(missing)}”. {hint}")


def _is(raw: RawVariable, name: str) -> bool:
    if (entry := lookup(name)) and raw.mapping.entry:
        return entry.variable.name == raw.mapping.entry.variable.name
    # A drug goes by "drug: heparin" or "heparin", and may be one of several in a cell.
    value = normalise(name.rpartition(":")[2])
    is_listed = any(value in normalise(word) for word in raw.words)
    return is_listed or normalise(name) in map(normalise, (*raw.spellings, raw.mapping.label))
