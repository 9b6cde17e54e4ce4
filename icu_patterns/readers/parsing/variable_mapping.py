"""From a variable's name in a file to its catalogue entry, unit and role."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from icu_patterns.cohort.catalogue import Entry, lookup
from icu_patterns.errors import InputError

from ..options import OWN_VARIABLE, ReadOptions, Role, VariableOptions
from . import names
from .cures import variable_cure
from .languages import pattern_for
from .local_names import local_meaning
from .specimens import ARTERIAL_ONLY, VENOUS, belongs_apart, specimen_in
from .units import find_unit, is_volume, looks_like_unit, units_of

_BRACKETED = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")
_HOURLY = re.compile(rf"{names.HOURLY}|(?<=[a-z][ _])({pattern_for('hourly')})\b", re.IGNORECASE)
_SPECIMEN = re.compile(rf"\b(serum|plasma|arterial|abg|level|{VENOUS})\b", re.IGNORECASE)
# A column of such a name may as well hold doses, the names of drugs, or a fixed trait.
_NOT_TOLD_BY_NAME = ("vasopressors", "noradrenaline", "dialysis")


@dataclass(frozen=True)
class VariableMapping:
    label: str  # the file's name for it, less any unit
    entry: Entry | None = None
    unit: str = ""
    role: Role = "auto"
    minimum: float | None = None
    maximum: float | None = None
    source: str = ""  # of a database's treatment: the drug or record that says it is on or off

    @property
    def is_weight(self) -> bool:
        return bool(self.entry and self.entry.name == "weight")

    @property
    def is_blood_gas(self) -> bool:
        return bool(self.entry and self.entry.name in ARTERIAL_ONLY)

    @property
    def is_amount(self) -> bool:
        if self.role in ("amount", "running-total"):
            return True
        if self.entry:
            return self.entry.variable.kind == "amount"
        return self.role == "auto" and is_volume(self.unit) and _names_a_volume(self.label)


def _names_a_volume(name: str) -> bool:
    """One that is collected or given, and so unlike a tidal volume."""
    return names.match(name, names.VOLUME) and not names.match(name, names.NO_VOLUME)


def may_be_volume(name: str, mapping: VariableMapping | None = None) -> bool:
    """Whatever its unit turns out to be."""
    return (mapping or guess_mapping(name)).is_amount or _names_a_volume(name)


def is_blood_pressure(name: str, options: ReadOptions) -> bool:
    """Whether a cell such as 120/80 holds two pressures."""
    is_local = local_meaning(name, options.language) == "blood_pressure"
    return is_local or names.match(name, names.BLOOD_PRESSURE)


@lru_cache(2**14)
def guess_mapping(name: str) -> VariableMapping:
    """Read names such as `pH`, `Creatinine (µmol/L)`, `temp_f` and `FiO2 %`."""
    if len(name) > names.MAX_LENGTH:
        return VariableMapping(name)
    bracketed = _BRACKETED.fullmatch(name)
    splits = [bracketed.groups()] if bracketed else []
    splits += [
        (name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"[\s_,]+|(?=%)", name)
    ]
    for label, unit in splits:
        if (entry := _entry_of(label)) and (known := find_unit(entry, unit)):
            return VariableMapping(label, entry, known.name)
    if entry := _entry_of(name):
        return VariableMapping(name, entry)
    if bracketed and looks_like_unit(bracketed[2]):
        entry = _entry_of(bracketed[1])
        if belongs_apart(specimen_in(bracketed[2]), name, entry):  # "ven/cap" looks like a unit
            return VariableMapping(name)
        return VariableMapping(bracketed[1], entry, bracketed[2])
    volumes = (VariableMapping(label, None, unit) for label, unit in splits if is_volume(unit))
    return next((mapping for mapping in volumes if mapping.is_amount), VariableMapping(name))


def _entry_of(label: str) -> Entry | None:
    if entry := lookup(label):
        return None if entry.name in _NOT_TOLD_BY_NAME else entry
    if (entry := lookup(_HOURLY.sub("", label))) and entry.variable.kind == "amount":
        return entry
    entry, specimen = lookup(_SPECIMEN.sub("", label.replace("_", " "))), specimen_in(label)
    if entry and specimen == "venous" and entry.variable.group == "blood pressure":
        return None
    is_other = entry and (entry.name in _NOT_TOLD_BY_NAME or belongs_apart(specimen, label, entry))
    return None if is_other else entry


def correction(name: str, options: ReadOptions, entry: Entry | None = None) -> VariableOptions:
    """What the user has said about a variable, by its name in the file or in the catalogue."""
    guess = guess_mapping(name)
    entry = entry or guess.entry
    for spelling in (name, guess.label, entry.variable.name if entry else name):
        for chosen in options.variables:
            if names.normalise(chosen.name) == names.normalise(spelling):
                return chosen
    return VariableOptions(name=name)


def mapping_of(name: str, unit: str, options: ReadOptions, item: str = "") -> VariableMapping:
    """`unit` is the one beside the value, and `item` a database's "entry:unit" for the name."""
    item, _, source = item.partition("@")
    entry_name, _, item_unit = item.partition(":")
    mapping = VariableMapping(name, lookup(entry_name), item_unit, source=source)
    mapping = mapping if item else guess_mapping(name)
    if local := local_meaning(mapping.label, options.language):
        mapping = replace(mapping, entry=lookup(local))
    chosen = correction(name, options, mapping.entry)
    if chosen.entry:
        mapping = replace(mapping, entry=_chosen_entry(chosen))
    if chosen.unit and mapping.entry and not find_unit(mapping.entry, chosen.unit):
        known = ", ".join(unit.name for unit in units_of(mapping.entry)) or "no unit"
        raise InputError(
            f"{name} cannot be converted from “{chosen.unit}”.",
            variable_cure(f"It takes: {known}", name, "unit"),
        )
    known_beside = mapping.entry and find_unit(mapping.entry, unit)
    unit = unit if known_beside else chosen.unit or unit or mapping.unit
    if not mapping.is_amount and is_volume(unit) and _names_a_volume(mapping.label):
        mapping = replace(mapping, entry=None)  # platelets in mL are a transfusion
    mapping = replace(
        mapping, unit=unit, role=chosen.role, minimum=chosen.minimum, maximum=chosen.maximum
    )
    if chosen.role == "auto" and mapping.is_amount and not item and _HOURLY.search(mapping.label):
        return replace(mapping, role="rate", unit=f"{unit}/h" if is_volume(unit) else unit)
    return mapping


def _chosen_entry(chosen: VariableOptions) -> Entry | None:
    entry = lookup(chosen.entry)
    if entry is None and chosen.entry != OWN_VARIABLE:
        raise InputError(
            f"The catalogue has no “{chosen.entry}” to read {chosen.name} as.",
            variable_cure(
                f"Choose one of its variables, or “{OWN_VARIABLE}”", chosen.name, "entry"
            ),
        )
    return entry
