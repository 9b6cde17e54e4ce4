"""Fixed traits, from the values that each stay has in their columns."""

from collections.abc import Mapping

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.model import Trait

from ..layout.plan import Conventions
from ..options import ReadOptions
from ..parsing import names, units
from ..parsing.cells import as_text
from ..parsing.variable_mapping import VariableMapping, mapping_of
from ..parsing.words import MAX_CATEGORIES, categorise, word_key, yes_or_no
from .scanning.raw_readings import Fact, Facts
from .timeline import Timeline

_SEXES = {"f": "female", "m": "male", "female": "female", "male": "male"}
_LABELS = {"age": ("age", "years"), "bmi": ("BMI", "kg/m²"), "tbsa": ("burned area", "%")}
_HOURS_A_YEAR = 365.25 * 24
_MASKED_AGE = 90  # MIMIC-III puts the births of the oldest 300 years back


def read_traits(
    facts: Mapping[str, Facts], timeline: Timeline, conventions: Conventions, options: ReadOptions
) -> dict[str, Trait]:
    traits = {}
    for column, found in facts.items():
        cells = earliest(found, timeline)
        if labels := conventions.labels.get(column):
            cells = {patient: labels[cell] for patient, cell in cells.items() if cell in labels}
        if trait := _trait(column, mapping_of(column, "", options), cells, len(timeline)):
            traits[trait.name] = trait
    age = np.floor(-timeline.milestones.get("birth", np.array(np.nan)) / _HOURS_A_YEAR)
    if "age" not in traits and not np.isnan(age).all():
        # A two-digit year of birth may have been put in the wrong century.
        age = np.select([age < 0, age > 120], [age + 100, _MASKED_AGE], age)
        traits["age"] = Trait("age", "age", age, "years")
    return traits


def earliest(facts: Facts, timeline: Timeline) -> dict[int, float | str]:
    def order(fact: Fact) -> tuple[float, str]:
        return (fact.seconds if fact.seconds == fact.seconds else np.inf), str(fact.value)

    patient_of = timeline.patient_of.tolist()
    cells = {patient_of[fact.stay]: fact.value for fact in sorted(facts, key=order, reverse=True)}
    cells.pop(-1, None)
    return cells


def _trait(
    column: str, mapping: VariableMapping, cells: dict[int, float | str], patients: int
) -> Trait | None:
    name = "weight" if mapping.is_weight else names.trait_name(column) or column
    label, unit = _LABELS.get(name, (mapping.label if name == column else name, ""))
    values = np.full(patients, np.nan)
    numbers = {patient: cell for patient, cell in cells.items() if not isinstance(cell, str)}
    if len(numbers) <= len(cells) / 2 or (set(numbers.values()) == {0, 1} and name != "age"):
        categories, values[list(cells)] = _categories(name, [as_text(c) for c in cells.values()])
        usable = 0 < len(categories) <= MAX_CATEGORIES
        return Trait(name, label, values, categories=categories) if usable else None
    values[list(numbers)] = list(numbers.values())
    values[np.isin(values, units.MISSING_CODES)] = np.nan
    unit = mapping.unit or unit
    if mapping.is_weight and mapping.entry:
        values = units.convert(
            values, units.find_unit(mapping.entry, unit) or mapping.entry.units[0]
        )
        # No lower limit: children weigh less than the catalogue's adults.
        values[(values <= 0) | (values > mapping.entry.plausible[1])] = np.nan
        unit = "kg"
    return Trait(name, label, values, unit, severity_score=names.match(column, names.SEVERITY))


def _categories(name: str, texts: list[str]) -> tuple[tuple[str, ...], np.ndarray]:
    if name == "sex":
        return categorise([_SEXES.get(word_key(text), text) for text in texts])
    flags = [yes_or_no(text) for text in texts]
    return (
        categorise(texts) if None in flags or not flags else (FLAG_STATES, np.array(flags, float))
    )
