"""Resolving a formula's names in a cohort, and checking that its parts go together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from icu_patterns.cohort.catalogue import ENTRIES, FLAG_STATES, lookup, name_key
from icu_patterns.cohort.model import Cohort, Trait, Variable
from icu_patterns.errors import InputError

from .parsing import COMPARISONS, MAX_DEPTH, STRETCHED, TOO_DEEP, Misplaced, Term, parse, walk
from .quantities import PLAIN, UNITLESS, Quantity
from .shipped import shipped_as

MAX_TERMS = 300  # with the definitions that it uses written out
LOGIC = ("and", "or", "count")
_TOO_LONG = "It is too long once the definitions that it uses are written out. Use fewer of them."


@dataclass(frozen=True)
class Typed:
    """Its names have become terms of the kinds "variable", "trait" and "defined"."""

    term: Term
    unit: Quantity = UNITLESS
    categories: tuple[str, ...] = ()  # FLAG_STATES for a yes/no


def depth_of(term: Term) -> int:
    return 1 + max(map(depth_of, term.parts), default=0)


class Checker:
    def __init__(self, cohort: Cohort, formulas: Mapping[str, str]) -> None:
        self.cohort, self.formulas = cohort, formulas
        self._done: dict[str, Typed] = {}
        self._open: list[str] = []
        self._depth = 0

    def definition(self, name: str) -> Typed:
        """An InputError points to the first mistake, which may be in a definition that it uses."""
        if name not in self._done:
            self._open.append(name)
            try:
                self._done[name] = self._whole(name, parse(self.formulas[name]))
            except Misplaced as mistake:
                raise mistake.within(name, self.formulas[name]) from None
            finally:
                self._open.pop()
        return self._done[name]

    def _whole(self, name: str, term: Term) -> Typed:
        typed = self._typed(term)
        terms = list(walk(typed.term))
        _require(len(terms) <= MAX_TERMS, term, _TOO_LONG)
        _require(depth_of(typed.term) <= MAX_DEPTH, term, TOO_DEEP)
        named = any(own.op in ("variable", "trait") for own in terms)
        _require(named, term, "A formula needs a variable or a trait.")
        self._need_number(typed)
        shipped = shipped_as(name, self.formulas[name])
        if shipped and shipped.unit in ("", "%"):  # a ratio, which its inputs' units do not tell
            return replace(typed, unit=Quantity.of(shipped.unit))
        return typed

    def _typed(self, term: Term) -> Typed:
        _require(self._depth < MAX_DEPTH, term, TOO_DEEP)
        if term.op == "number":
            _require(term.number < 1e15, term, "This number is too large.")
            return Typed(term, Quantity.of(term.text) if term.text else PLAIN)
        self._depth += 1
        try:
            if term.op == "name":
                return self._named(term)
            first = self._typed(term.parts[0])
            may_name_one = term.op in ("==", "!=") and term.parts[1].op == "name"
            if may_name_one and first.categories and (category := self._category(first, term)):
                return category
            return self._combined(term, [first, *map(self._typed, term.parts[1:])])
        finally:
            self._depth -= 1

    def _category(self, subject: Typed, term: Term) -> Typed | None:
        """As in sex = female. None where a yes/no is compared with another."""
        given = term.parts[1]
        for spelt in (str, name_key):
            if spelt(given.text) in (known := list(map(spelt, subject.categories))):
                code = Term("number", number=known.index(spelt(given.text)))
                return Typed(replace(term, parts=(subject.term, code)), UNITLESS, FLAG_STATES)
        choices = f"Choose from: {', '.join(subject.categories)}."
        _require(subject.categories == FLAG_STATES, given, f"There is no such category. {choices}")
        return None

    def _combined(self, term: Term, parts: list[Typed]) -> Typed:
        op, first, last = term.op, parts[0], parts[-1]
        term = replace(term, parts=tuple(part.term for part in parts))
        for part in parts:
            self._need_number(part)
        for part in parts if op in (*LOGIC, "not", "for") else parts[1:] * (op == "where"):
            cause = "This is a number, and a yes/no is needed. Compare it, as in lactate > 2."
            _require(part.categories == FLAG_STATES, part.term, cause)
        if op in (*STRETCHED, "first", "for"):
            timed = any(own.op == "variable" for own in walk(term))
            _require(timed, first.term, "This does not change over time. Use a variable here.")
        if op == "on":  # a flag, or a dose above zero
            term = replace(term, op=">", parts=(first.term, Term("number")))
        elif op in (*COMPARISONS, "+", "-"):
            sums = op in ("+", "-")
            converted = (first.unit.scaled or last.unit.scaled) and (
                sums or last.term.op == "number"
            )
            _require(converted or first.unit.is_like(last.unit), term, _unlike(first, last, sums))
            if sums:
                return Typed(term, first.unit.plus(last.unit))
        elif op in ("*", "/"):
            return Typed(term, first.unit.times(last.unit, 1 if op == "*" else -1))
        elif op in ("count", "minus", "mean"):
            return Typed(term, first.unit)
        elif op in (*STRETCHED, "first", "where"):
            return replace(first, term=term)
        return Typed(term, UNITLESS, FLAG_STATES)

    def _need_number(self, typed: Typed) -> None:
        """A yes/no can stand for 1 or 0, but a category has no number."""
        if typed.categories not in ((), FLAG_STATES):
            example = f'{typed.term.text} = "{typed.categories[0]}"'
            _require(False, typed.term, f"This has categories. Name one, as in {example}.")

    def _named(self, term: Term) -> Typed:
        found = self.find(term.text)
        if found is None:
            close = get_close_matches(name_key(term.text), self._spellings, n=1, cutoff=0.7)
            meant = [self._spellings[own] for own in close]
            hint = "".join(f" Did you mean {getattr(own, 'name', own)}?" for own in meant)
            cause = f"These data have no variable, trait or definition of that name.{hint}"
            raise Misplaced(cause, term.start, term.end)
        if isinstance(found, str):
            circle = " uses ".join([*self._open, found])
            _require(found not in self._open, term, f"The definition is circular: {circle}.")
            inner = self.definition(found)
            return replace(inner, term=replace(term, op="defined", text=found, parts=(inner.term,)))
        op = "trait" if isinstance(found, Trait) else "variable"
        unitless = not found.unit and (found.categories or found.name in ENTRIES)
        unit = UNITLESS if unitless else Quantity.of(found.unit)
        return Typed(replace(term, op=op, text=found.name), unit, found.categories)

    def find(self, name: str) -> str | Trait | Variable | None:
        """A definition is given by its name. Of two called weight, the trait is meant."""
        cohort = self.cohort
        if name in self.formulas or name in cohort.traits:
            return name if name in self.formulas else cohort.traits[name]
        if name not in cohort.series:
            if found := self._spellings.get(name_key(name)):
                return found
            name = entry.variable.name if (entry := lookup(name)) else ""
        return cohort.series[name].variable if name in cohort.series else None

    @cached_property
    def _spellings(self) -> dict[str, str | Trait | Variable]:
        """Later ones prevail. "drug: heparin" can be called heparin."""
        variables = [series.variable for series in self.cohort.series.values()]
        named: list[tuple[str, str | Trait | Variable]] = [
            (name, own)
            for own in variables
            for name in (own.name.split(": ")[-1], *own.source_names)
        ]
        for group in (variables, self.cohort.traits.values()):
            named += [(name, own) for own in group for name in (own.label, own.name)]
        named += [(name, name) for name in self.formulas]
        return {name_key(name): own for name, own in named if name_key(name)}


def _require(holds: bool, term: Term, cause: str) -> None:
    if not holds:
        raise Misplaced(cause, term.start, term.end)


def _unlike(first: Typed, second: Typed, sums: bool) -> str:
    one, other = (
        f"in {own.unit}" if str(own.unit) else "without a unit" for own in (first, second)
    )
    verb = "added to or taken from" if sums else "compared with"
    return f"A value {one} cannot be {verb} one {other}."


def check_name(cohort: Cohort, name: str) -> None:
    taken = [own.name for own in cohort.outcomes if own.name.casefold() == name.casefold()]
    if taken or Checker(cohort, {}).find(name):
        raise InputError(f"These data have {name} already. Give the definition another name.")
