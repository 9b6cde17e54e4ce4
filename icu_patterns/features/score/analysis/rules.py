"""Items as users type them, such as "highest late lactate > 4", to ban or force them."""

import math
import operator
import re
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.study.slotting import variable_named

from .measures import Measure, MeasureKind, Origin

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt}
_KINDS = "|".join(kind for kind in get_args(MeasureKind) if kind != "trait")
_SUMMARY = re.compile(rf"({_KINDS})(?: in)? (late )?(.+)", re.IGNORECASE)
_SIGN = re.compile(r" ?(<=|>=|!=|[<>=≤≥]) ?")


@dataclass(frozen=True)
class Item:
    """A measure against a threshold. With a category, "at least 1" means that it is that one."""

    measure: Measure
    comparison: str
    threshold: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        return COMPARISONS[self.comparison](values, self.threshold)

    @property
    def above(self) -> bool:
        return self.comparison.startswith(">")

    @property
    def rule(self) -> str:
        """As it is typed."""
        if category := self.measure.category:
            return f"{measure_rule(self.measure)} {'=' if self.above else '!='} {category}"
        return f"{measure_rule(self.measure)} {self.comparison} {self.threshold:.15g}"


def measure_rule(measure: Measure) -> str:
    kind = {"trait": "", "change": "change in "}.get(measure.kind, f"{measure.kind} ")
    return f"{kind}{'late ' * measure.late}{measure.name}"


@dataclass(frozen=True)
class ItemRule:
    """A variable or trait, perhaps one summary of it, and perhaps an exact test of that."""

    name: str
    kind: MeasureKind | None = None
    late: bool = False
    comparison: str = ""
    threshold: float = 1.0
    category: str = ""

    def covers(self, measure: Measure) -> bool:
        summary = self.kind is None or (self.kind, self.late) == (measure.kind, measure.late)
        category = not self.category or self.category.casefold() == measure.category.casefold()
        is_test_of = not self.comparison or bool(self.category) == bool(measure.category)
        return measure.name == self.name and summary and category and is_test_of


def read_rule(text: str, cohort: Cohort) -> ItemRule:
    """Names and categories may hold signs themselves, so the longest known subject is taken."""
    whole = " ".join(text.split())
    signs = [own for own in _SIGN.finditer(whole) if own.start() and own.end() < len(whole)]
    splits = [(whole[: own.start()], own[1], whole[own.end() :]) for own in reversed(signs)]
    for subject, sign, value in [(whole, "", ""), *splits]:  # noqa: B007
        kind, late, name = None, False, _named(subject, cohort)
        if not name and (summary := _SUMMARY.fullmatch(subject)):
            kind, late = cast(MeasureKind, summary[1].lower()), bool(summary[2])
            name = _named(subject := summary[3], cohort)
        if name:
            break
    name = name or variable_named(cohort, subject)
    comparison = sign.replace("≥", ">=").replace("≤", "<=")
    if comparison and kind is None and name in cohort.traits:
        kind = "trait"
    if comparison in ("=", "!="):
        return ItemRule(name, kind, late, ">=" if comparison == "=" else "<", category=value)
    if not comparison:
        return ItemRule(name, kind, late)
    try:
        if math.isfinite(threshold := float(value.replace("−", "-"))):
            return ItemRule(name, kind, late, comparison, threshold)
    except ValueError:
        pass
    raise InputError(f"“{whole}” does not end in a number. Write it as highest lactate > 4.")


def _named(text: str, cohort: Cohort) -> str | None:
    if text in cohort.series or text in cohort.traits:
        return text
    if _SIGN.search(text):  # other spellings are compared without their signs
        known: list[Origin] = [series.variable for series in cohort.series.values()]
        for own in (*known, *cohort.traits.values()):
            if text.split() in (own.name.split(), own.label.split()):
                return own.name
        return None
    for trait in cohort.traits.values():
        if name_key(text) in (name_key(trait.name), name_key(trait.label)):
            return trait.name
    try:
        return variable_named(cohort, text)
    except InputError:
        return None
