"""A limited load: which readings it keeps, and whether the files have what it names."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches

from icu_patterns.cohort.catalogue import INCLUDES, PARTS, is_vasopressor, lookup
from icu_patterns.errors import InputError

from ...parsing import names
from ...parsing.names import normalise
from ...parsing.variable_mapping import VariableMapping
from .raw_readings import RawCohort, RawVariable


@dataclass(frozen=True)
class LoadFilter:
    """Which readings to keep in memory; the rest are only counted."""

    variables: Collection[str] | None = None
    window_hours: float | None = None

    def wants(self, name: str, mapping: VariableMapping) -> bool:
        if self.variables is None:
            return True
        # Weight is a trait too, and turns mL/kg into mL.
        needed = ("weight", *(wanted.removeprefix("venous ") for wanted in self.variables))
        known = {entry.variable.name for entry in map(lookup, needed) if entry}
        known |= {part for whole in known for part in (PARTS | INCLUDES).get(whole, ())}
        if mapping.entry and mapping.entry.variable.name in known:
            return True
        if "vasopressors" in known and (
            is_vasopressor(name) or names.match(name, names.CONCURRENT)
        ):
            return True
        # A flag goes by "drug: heparin", or by a value that is yet to be read.
        if names.match(name, names.CONCURRENT) and not all(map(lookup, self.variables)):
            return True
        keys = {names.normalise(name), names.normalise(mapping.label)}
        spellings = (each for wanted in self.variables for each in (wanted, wanted.split(":")[0]))
        return any(names.normalise(spelling) in keys for spelling in spellings)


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
    if name == "vasopressors" and any(map(is_vasopressor, (raw.name, *raw.words))):
        return True
    # A drug goes by "drug: heparin" or "heparin", and may be one of several in a cell.
    value = normalise(name.rpartition(":")[2])
    is_listed = any(value in normalise(word) for word in raw.words)
    return is_listed or normalise(name) in map(normalise, (*raw.spellings, raw.mapping.label))
