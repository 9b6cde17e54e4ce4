"""The units and plausible limits of the well-known fixed traits. Model-compiled, for all ages."""

from dataclasses import replace

from icu_patterns.cohort.catalogue import ENTRIES, Entry, Unit
from icu_patterns.cohort.grid import UNIT_HOURS
from icu_patterns.cohort.model import Variable

from ..options import OWN_VARIABLE, ReadOptions
from . import names
from .units import find_unit
from .variable_mapping import VariableMapping, correction, mapping_of


def _entry(
    name: str,
    label: str,
    plausible: tuple[float, float],
    *units: Unit,
    typical: tuple[float, float] | None = None,
) -> Entry:
    variable = Variable(name, label, units[0].name)
    return Entry(name, variable, (label,), plausible, typical, units, (), "", "")


_AGES = (Unit(unit, hours / UNIT_HOURS["years"]) for unit, hours in reversed(UNIT_HOURS.items()))
_HEIGHTS = (Unit("cm"), Unit("m", 100), Unit("in", 2.54))
TRAIT_ENTRIES = {
    entry.name: entry
    for entry in (
        _entry("age", "age", (0, 120), *_AGES),
        _entry("height", "height", (20, 250), *_HEIGHTS, typical=(90, 190)),
        _entry("bmi", "BMI", (5, 150), Unit("kg/m²")),
        _entry("tbsa", "burned area", (0, 100), Unit("%")),
        ENTRIES["weight"],
    )
}


def trait_mapping(column: str, unit: str, options: ReadOptions) -> VariableMapping:
    """As `mapping_of`, for a column that holds one measurement of each patient."""
    mapping = mapping_of(column, unit, options)
    entry = TRAIT_ENTRIES.get("weight" if mapping.is_weight else names.trait_name(column))
    if entry and correction(column, options).entry != OWN_VARIABLE:
        in_header = names.time_unit(column) or names.words(column).rpartition(" ")[2]
        unit = mapping.unit or in_header * bool(find_unit(entry, in_header))
        unit = names.time_unit(unit) or unit if entry.name == "age" else unit
        return replace(mapping, entry=entry, unit=unit, role="level")
    # Neither a day's urine nor the days of ventilation is what the catalogue means.
    if mapping.is_amount or (mapping.entry and mapping.entry.variable.kind != "level"):
        return replace(mapping, entry=None, role="level")
    return replace(mapping, role="level")
