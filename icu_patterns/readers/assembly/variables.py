"""Which of the files' columns, names and units make up each of the cohort's variables."""

from dataclasses import replace

from icu_patterns.cohort.catalogue import CLINICAL_ORDER, ENTRIES, INCLUDES, Entry
from icu_patterns.cohort.model import Variable, VariableKind
from icu_patterns.errors import Notice, warning

from ..parsing import names, units
from ..parsing.cures import variable_cure
from ..parsing.names import normalise
from ..parsing.variable_mapping import VariableMapping
from .scanning.raw_readings import RawVariable
from .sifting.ionised_calcium import without_ionised
from .sifting.urine_ph import without_urine

Group = tuple[Variable, list[RawVariable]]
_PLACES = {name: CLINICAL_ORDER.index(name) for name in CLINICAL_ORDER}


def group_variables(
    raw_variables: list[RawVariable], weights_known: bool, notices: list[Notice]
) -> list[Group]:
    """The variables in the clinical order, unknown ones last, each with a name of its own."""
    known: dict[Variable, list[RawVariable]] = {}
    unknown: dict[str, list[RawVariable]] = {}
    for sift in (without_urine, without_ionised):
        raw_variables = [part for raw in raw_variables for part in sift(raw, notices)]
    numeric = {raw.mapping.entry for raw in raw_variables if raw.numbers}
    for raw in sorted(raw_variables, key=lambda raw: (raw.name, raw.mapping.unit)):
        if not raw.numbers and names.match(raw.name, names.CONCURRENT):  # "Drug 1" and "Drug 2"
            _rename(raw, names.unnumbered(raw.name))
        entry = _usable_entry(raw, weights_known, notices)
        if entry and entry.variable.kind != "flag" and raw.words and entry not in numeric:
            entry = None  # only words, such as "high"
        raw.mapping = replace(raw.mapping, entry=entry)
        if entry:
            known.setdefault(_known_variable(raw, entry), []).append(raw)
        else:
            unknown.setdefault(normalise(raw.mapping.label), []).append(raw)
    for whole, parts in INCLUDES.items():  # those on noradrenaline are on vasopressors
        recorded = (v.name for v, group in known.items() if group[0].mapping.source)
        if set(recorded) & set(parts):
            entry = ENTRIES[whole]
            empty = RawVariable(VariableMapping(whole, entry, source=whole), True, {whole})
            known.setdefault(entry.variable, [empty])
    groups = sorted(known.items(), key=lambda g: (_PLACES.get(g[0].name, 0), g[0].kind))
    groups += [group for key in sorted(unknown) for group in _own_variables(unknown[key])]

    named: dict[str, Group] = {}
    for variable, group in groups:
        name, label = variable.name, variable.label
        if any(other.label == label for other, _ in named.values()):
            label += f" ({group[0].mapping.unit or variable.kind})"
        while name in named:
            name += f" ({group[0].mapping.unit or variable.kind})"
        spellings = tuple(sorted({spelling for raw in group for spelling in raw.spellings}))
        named[name] = replace(variable, name=name, label=label, source_names=spellings), group
    return list(named.values())


def _rename(raw: RawVariable, name: str) -> None:
    if name != raw.name:
        raw.renamed, raw.mapping = name, replace(raw.mapping, label=name, entry=None)


def _usable_entry(raw: RawVariable, weights_known: bool, notices: list[Notice]) -> Entry | None:
    """Its catalogue entry, unless the values cannot be brought into the entry's unit."""
    entry, unit = raw.mapping.entry, raw.mapping.unit
    if entry is None or raw.mapping.role == "category":
        return None
    if not unit or entry.variable.unit in ("", "points"):
        return entry
    known = units.find_unit(entry, unit)
    if known and (weights_known or known not in units.PER_KILOGRAM):
        return entry
    cause = (
        f"{raw.mapping.label} in {unit} cannot be converted to {entry.variable.unit}"
        f"{' without a weight' if known else ''}, so it is kept apart, without clinical bands."
    )
    notices.append(warning(cause, variable_cure("Check its unit", raw.name, "unit")))
    return None


def _known_variable(raw: RawVariable, entry: Entry) -> Variable:
    unit = units.find_unit(entry, raw.mapping.unit)
    is_rate = raw.mapping.role in ("rate", "level") or (unit and units.is_rate(unit))
    if entry.variable.kind == "amount" and is_rate:
        return replace(entry.variable, kind="rate")
    return entry.variable


def _own_variables(raw_variables: list[RawVariable]) -> list[Group]:
    """A variable that the catalogue lacks: one for each unit, since we cannot convert them."""
    several = len({units.unit_key(raw.mapping.unit) for raw in raw_variables} - {""}) > 1
    by_unit: dict[str, list[RawVariable]] = {}
    for raw in raw_variables:
        by_unit.setdefault(units.unit_key(raw.mapping.unit) if several else "", []).append(raw)
    groups = []
    for group in by_unit.values():
        main = max(group, key=lambda raw: raw.count(worded=False))
        role, unit = main.mapping.role, max(raw.mapping.unit for raw in group)
        kind: VariableKind = role if role in ("rate", "category") else "level"
        if main.mapping.is_amount:
            kind = "amount"
        unit = f"{unit}/h" if kind == "amount" and unit else unit
        variable = Variable(main.name, main.mapping.label, unit, kind)
        groups.append((replace(variable, treatment=names.is_treatment(variable.label)), group))
    return groups
