"""Fixed traits. One that is a number is cleaned as a variable with one reading per patient."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.model import Trait
from icu_patterns.errors import Notice

from ...layout.plan import Conventions
from ...options import ReadOptions
from ...parsing import names
from ...parsing.cells import as_text
from ...parsing.notation import LAB_FLAG
from ...parsing.trait_entries import TRAIT_ENTRIES, trait_mapping
from ...parsing.variable_mapping import mapping_of
from ...parsing.words import MAX_CATEGORIES, categorise, sexes, yes_or_no
from ..cleaning import Cleaner
from ..numbers import NumberReader
from ..raw.buffers import ReadingBuffer
from ..raw.clock import Clock
from ..raw.fact_values import Fact, Facts
from ..scanning.raw_readings import RawVariable
from ..states import MAX_FLAGS
from ..timeline import Timeline

_HOURS_A_YEAR = 365.25 * 24
_MASKED_AGE = 90  # MIMIC-III puts the births of the oldest 300 years back
_AGE = re.compile(r"[<>≤≥~]?\s*(\d+(?:[.,]\d+)?)\s*([^\W\d_]+)(?:[/.]o| old)?\.?", re.IGNORECASE)
# Whole numbers under these names are codes, and no quantities.
_CODED = (
    r"(.* )?(unit|ward|icu|site|cent(re|er)|hospital|type|group|category|arm|race|ethnicity"
    r"|source|sex|gender)"
)
_MAX_DIFFERENT = 0.8  # the share of patients; words that repeat less than this are free text


@dataclass
class TraitReader:
    timeline: Timeline
    conventions: Conventions
    options: ReadOptions
    notices: list[Notice] = field(default_factory=list)
    found_units: dict[str, str] = field(default_factory=dict)
    suggested_limits: dict[str, tuple[float, float]] = field(default_factory=dict)

    def read(self, facts: Mapping[str, Facts]) -> dict[str, Trait]:
        found = (self._trait(column, own) for column, own in facts.items())
        traits = {trait.name: trait for trait in found if trait}
        age = np.floor(-self.timeline.milestones.get("birth", np.array(np.nan)) / _HOURS_A_YEAR)
        if "age" not in traits and not np.isnan(age).all():
            # A two-digit year of birth may have been put in the wrong century.
            age = np.select([age < 0, age > 120], [age + 100, _MASKED_AGE], age)
            traits["age"] = Trait("age", "age", age, "years")
        return traits

    def _trait(self, column: str, facts: Facts) -> Trait | None:
        mapping, cells = mapping_of(column, "", self.options), earliest(facts, self.timeline)
        name = "weight" if mapping.is_weight else names.trait_name(column) or column
        label = mapping.label if name == column else name
        label = TRAIT_ENTRIES[name].variable.label if name in TRAIT_ENTRIES else label
        if labels := self.conventions.labels.get(column):
            known = ((who, fact) for who, fact in cells.items() if fact.value in labels)
            cells = {who: fact._replace(value=labels[fact.value]) for who, fact in known}
        if name == "age":
            cells = {who: _as_age(fact) for who, fact in cells.items()}
        trait = Trait(name, label, np.full(len(self.timeline), np.nan))
        values = [fact.value for fact in cells.values()]
        if mapping.role == "category" or (mapping.role != "level" and _are_codes(name, values)):
            categories, trait.values[list(cells)] = _categories(
                name, list(map(cache(as_text), values))
            )
            most = np.clip(_MAX_DIFFERENT * len(cells), MAX_CATEGORIES, MAX_FLAGS)
            return replace(trait, categories=categories) if 0 < len(categories) <= most else None
        return self._measured(trait, column, list(cells.values()))

    def _measured(self, trait: Trait, column: str, facts: list[Fact]) -> Trait | None:
        timeless = replace(self.timeline, zero=np.zeros(len(self.timeline.zero)), end_hours=None)
        cleaner = Cleaner(NumberReader(self.conventions, timeless))
        by_unit: dict[str, list[Fact]] = {}
        for fact in facts:
            by_unit.setdefault("" if LAB_FLAG.fullmatch(fact.unit) else fact.unit, []).append(fact)
        found = cleaner.clean([self._raw(column, *each) for each in by_unit.items()])
        if not self.conventions.name:
            self.notices += cleaner.notices
            self.found_units |= cleaner.numbers.found_units
            for limits in cleaner.numbers.suggested_limits.values():
                self.suggested_limits[trait.name] = limits
        # Values in a unit that cannot be converted form a series of their own.
        series = max(found.values(), key=lambda own: len(own.value), default=None)
        if series is None:
            return None
        trait.values[series.patient] = series.value
        is_score = names.match(column, names.SEVERITY)
        return replace(trait, unit=series.variable.unit, severity_score=is_score)

    def _raw(self, column: str, unit: str, facts: list[Fact]) -> RawVariable:
        raw = RawVariable(trait_mapping(column, unit, self.options), True, {column})
        words = [fact for fact in facts if isinstance(fact.value, str)]
        codes = [raw.words.setdefault(str(fact.value), len(raw.words)) for fact in words]
        numbers = [fact for fact in facts if not isinstance(fact.value, str)]
        for buffers, own, values in (
            (raw.worded, words, codes),
            (raw.numbers, numbers, [fact.value for fact in numbers]),
        ):
            if own:
                buffer = buffers[Clock("")] = ReadingBuffer()
                buffer.add(
                    np.array([fact.stay for fact in own]), np.zeros(len(own)), np.array(values)
                )
        return raw


def earliest(facts: Facts, timeline: Timeline) -> dict[int, Fact]:
    def order(fact: Fact) -> tuple[float, str]:
        return (fact.seconds if fact.seconds == fact.seconds else np.inf), str(fact.value)

    patient_of, stays = timeline.patient_of.tolist(), facts.stays
    several = np.bincount(stays).max(initial=0) > 1
    ordered = sorted(facts, key=order, reverse=True) if several else facts
    cells = {patient_of[fact.stay]: fact for fact in ordered}
    cells.pop(-1, None)
    return cells


def _as_age(fact: Fact) -> Fact:
    """From "52 yrs", "52 y/o" or "8 months old"."""
    has_words = fact.unit or isinstance(fact.value, str)
    typed = has_words and _AGE.fullmatch(f"{as_text(fact.value)}{fact.unit}")
    if typed and (
        unit := "years" if typed[2].lower() in ("y", "yo") else names.time_unit(typed[2])
    ):
        return fact._replace(value=float(typed[1].replace(",", ".")), unit=unit)
    return fact


def _are_codes(name: str, values: list[float | str]) -> bool:
    numbers = [value for value in values if not isinstance(value, str)]
    different = set(numbers)
    if len(numbers) <= len(values) / 2 or (different == {0, 1} and name != "age"):
        return True
    few = len(different) <= MAX_CATEGORIES and not any(number % 1 for number in different)
    return few and names.match(name, _CODED)


def _categories(name: str, texts: list[str]) -> tuple[tuple[str, ...], np.ndarray]:
    if name == "sex":
        return categorise(sexes(texts))
    flags = list(map(cache(yes_or_no), texts))
    return (
        categorise(texts) if None in flags or not flags else (FLAG_STATES, np.array(flags, float))
    )
