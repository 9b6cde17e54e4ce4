"""The form that writes a formula, and the way back from a formula to that form."""

import re
from contextlib import suppress
from itertools import product
from typing import Literal, NamedTuple

from icu_patterns.cohort.model import Cohort, Trait, Variable
from icu_patterns.study.definitions.parsing import KEYWORDS, UNIT, Misplaced, Term, parse, walk
from icu_patterns.study.settings.section import Section
from icu_patterns.study.units import in_full

MAX_CRITERIA = 8
OPERATIONS = {"/": "divided by", "-": "minus", "+": "plus", "*": "times"}


class CriterionWording(NamedTuple):
    template: str
    hours: str = "For (h)"  # what the criterion's hours mean
    usual_hours: int | None = None  # where it cannot do without them
    per_cent: int = 0  # 1 or -1 where the value is a rise or a fall in per cent


_WITHIN = "Within (h)"
_FIXED = {
    "is under": CriterionWording("{x}{kg} < {v}"),
    "is at most": CriterionWording("{x}{kg} <= {v}"),
    "is at least": CriterionWording("{x}{kg} >= {v}"),
    "is over": CriterionWording("{x}{kg} > {v}"),
}
_AVERAGES = {
    "averages under": CriterionWording("mean({x}, {h}){kg} < {v}", "Over (h)", 6),
    "averages over": CriterionWording("mean({x}, {h}){kg} > {v}", "Over (h)", 6),
}
_CHANGES = {
    "rises by": CriterionWording("{x} >= lowest({x}, {h}) + {v}", _WITHIN, 48),
    "rises by (%)": CriterionWording("{x} >= {v} * lowest({x}, {h})", _WITHIN, 48, 1),
    "falls by": CriterionWording("{x} <= highest({x}, {h}) - {v}", _WITHIN, 48),
    "falls by (%)": CriterionWording("{x} <= {v} * highest({x}, {h})", _WITHIN, 48, -1),
}
_STATES = {"is yes": CriterionWording("{x}"), "is no": CriterionWording("(not {x})")}
_CATEGORIES = {"is": CriterionWording("{x} = {c}"), "is not": CriterionWording("{x} != {c}")}
TESTS = _FIXED | _AVERAGES | _CHANGES | _STATES | _CATEGORIES


def origin_of(cohort: Cohort, name: str) -> Variable | Trait:
    return cohort.traits[name] if name in cohort.traits else cohort.series[name].variable


def _named(name: str) -> str:
    if re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in KEYWORDS:
        return name
    return f"“{name}”" if '"' in name else f'"{name}"'


class Criterion(Section):
    """One row of the form, such as "mean pressure is under 65 for 3 h"."""

    subject: str
    per_kg: bool = False
    test: str = "is under"
    value: float = 0
    unit: str = ""  # written out, so that the formula refuses data in another unit
    category: str = ""
    hours: int | None = None

    @property
    def formula(self) -> str:
        wording = TESTS[self.test]
        hours = self.hours or wording.usual_hours or 0
        stretch = f"{hours // 24}d" if hours > 48 and not hours % 24 else f"{hours}h"
        value = 1 + wording.per_cent * self.value / 100 if wording.per_cent else self.value
        text = wording.template.format(
            x=_named(self.subject),
            kg=" / weight" * self.per_kg,
            v=f"{in_full([value])[0]} {self.unit * (not wording.per_cent)}".replace(
                "−", "-"
            ).strip(),
            c=_named(self.category),
            h=stretch,
        )
        return f"{text} for {stretch}" if hours and not wording.usual_hours else text

    def tests(self, cohort: Cohort) -> list[str]:
        origin = origin_of(cohort, self.subject)
        if origin.categories:
            return list(_STATES if origin.categories == ("no", "yes") else _CATEGORIES)
        if isinstance(origin, Trait):
            return list(_FIXED)
        return list(_FIXED | _AVERAGES | ({} if self.per_kg else _CHANGES))

    def testing(self, test: str) -> "Criterion":
        """Hours and values stay only while they mean the same."""
        old, new = TESTS[self.test], TESTS[test]
        hours = self.hours if old.hours == new.hours else new.usual_hours
        alike = (old.hours == _WITHIN, abs(old.per_cent)) == (
            new.hours == _WITHIN,
            abs(new.per_cent),
        )
        return self.but(test=test, hours=hours, value=self.value if alike else new.per_cent**2 * 50)


def first_criterion(cohort: Cohort, subject: str, per_kg: bool = False) -> Criterion:
    """It starts at the edge of the normal band, if there is one."""
    origin, start = origin_of(cohort, subject), Criterion(subject=subject, per_kg=per_kg)
    if origin.categories:
        return start.but(test=start.tests(cohort)[0], category=origin.categories[0])
    if per_kg:
        return start.but(value=0.5, unit="mL/kg/h")
    start = start.but(unit=origin.unit if re.fullmatch(UNIT, origin.unit) else "")
    if isinstance(origin, Variable) and (bands := origin.clinical):
        is_low = bool(bands.usual)
        cut = bands.cuts[(bands.usual or 0) - is_low]
        return start.but(test="is under" if is_low else "is over", value=cut)
    return start.but(test="is over")


class Draft(Section):
    """A definition while it is being made. It changes no result until it is saved."""

    name: str = ""
    is_new: bool = True
    kind: Literal["Yes/no", "Number", "Formula"] = "Yes/no"
    criteria: tuple[Criterion, ...]
    joined: Literal["or", "and"] = "or"
    operands: tuple[str, str]
    operation: str = "/"
    typed: str = ""

    @property
    def formula(self) -> str:
        if self.kind == "Yes/no":
            return f" {self.joined} ".join(own.formula for own in self.criteria)
        if self.kind == "Number":
            return f" {self.operation} ".join(map(_named, self.operands))
        return self.typed

    def suits(self, cohort: Cohort) -> bool:
        """Other data may have been loaded since, or a definition changed."""
        names = {*(own.subject for own in self.criteria), *self.operands}
        if not names <= {*cohort.series, *cohort.traits}:
            return False
        exists = self.is_new or self.name in cohort.series
        return exists and all(own.test in own.tests(cohort) for own in self.criteria)


def draft_of(cohort: Cohort, name: str, blank: Draft) -> Draft:
    """In the form if that can say it, and else as a formula."""
    formula = cohort.series[name].variable.formula
    draft, term = blank.but(name=name, is_new=False, typed=formula), parse(formula)
    names = [own.text for own in term.parts if own.op == "name"]
    forms = []
    if term.op in OPERATIONS and len(names) == 2:
        forms.append(draft.but(kind="Number", operands=names, operation=term.op))
    joined = term.op in ("and", "or")
    criteria = [_criterion(cohort, part) for part in (term.parts if joined else [term])]
    if all(criteria) and len(criteria) <= MAX_CRITERIA:
        forms.append(draft.but(criteria=criteria, joined=term.op if joined else "or"))
    return next((own for own in forms if own.suits(cohort)), draft.but(kind="Formula"))


def _criterion(cohort: Cohort, term: Term) -> Criterion | None:
    """The row that writes this very term, tried with the term's own names and numbers."""
    terms = list(walk(term))
    names = [own.text for own in terms if own.op == "name"]
    if not names or names[0] not in {*cohort.series, *cohort.traits}:
        return None
    number, unit = next(((own.number, own.text) for own in terms if own.op == "number"), (0, ""))
    hours = next((int(own.number) for own in terms if own.number and own.op != "number"), None)
    start = Criterion(
        subject=names[0], per_kg="weight" in names[1:], category=names[-1], hours=hours
    )
    for test, value in product(start.tests(cohort), (number, -number, abs(number - 1) * 100)):
        row = start.but(test=test, value=round(value, 9), unit=unit)
        with suppress(Misplaced):
            if parse(row.formula) == term:
                return row
    return None
