"""A cohort with its definitions as further variables, each computed when it is first read."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, FLAG_STATES, is_vasopressor, lookup, name_key
from icu_patterns.cohort.model import Cohort, Series, Variable
from icu_patterns.errors import InputError
from icu_patterns.study.settings.scope import Definition
from mining.bands import Bands

from .checking import Checker, Typed, check_name
from .computing import computed, lead_of
from .hourly import HourClock, Hourly, hourly
from .parsing import Term, walk
from .shipped import SHIPPED, shipped_as

MAX_DEFINITIONS = 50
Remember = Callable[[Hashable, Callable[[], Any]], Any]


class DefinedSeries(Series):
    """Its arrays are results of the study, so they count towards its memory and can be freed."""

    term: Term
    _cohort: Cohort
    _remember: Remember

    def __init__(self, variable: Variable, term: Term, cohort: Cohort, remember: Remember) -> None:
        vars(self).update(variable=variable, term=term, _cohort=cohort, _remember=remember)

    def input(self, name: str) -> Hourly:
        """Not remembered: it is large and quick to make, and would push out costlier results."""
        return hourly(HourClock(self._cohort), self._cohort.series[name])

    def alternatives(self) -> list["DefinedSeries"]:
        """The criteria of which any one makes it "yes", if there are several."""
        terms = _alternatives(self.term)
        own = (DefinedSeries(self.variable, term, self._cohort, self._remember) for term in terms)
        return list(own) if len(terms) > 1 else []

    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._remember((DefinedSeries, self.term), self._compute)

    def _compute(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inputs = {name: self.input(name) for name in self.variable.inputs}
        return computed(self.term, HourClock(self._cohort), inputs)

    patient = property(lambda self: self._arrays()[0])
    hours = property(lambda self: self._arrays()[1])
    value = property(lambda self: self._arrays()[2])


def _alternatives(term: Term) -> list[Term]:
    if term.op not in ("or", "defined"):
        return [term]
    return [own for part in term.parts for own in _alternatives(part)]


def as_read(cohort: Cohort) -> Cohort:
    read = {name: own for name, own in cohort.series.items() if not isinstance(own, DefinedSeries)}
    return cohort if len(read) == len(cohort.series) else replace(cohort, series=read)


def extended(cohort: Cohort, definitions: Sequence[Definition], remember: Remember) -> Cohort:
    """Definitions that these data cannot compute are left out. `check_definitions` says why."""
    checker, defined = _checker(cohort, definitions), {}
    for name in checker.formulas:
        with suppress(InputError):
            typed = checker.definition(name)
            variable = _variable(cohort, name, checker.formulas[name], typed)
            defined[name] = DefinedSeries(variable, typed.term, cohort, remember)
    return replace(cohort, series=cohort.series | defined) if defined else cohort


def check_definitions(cohort: Cohort, definitions: Sequence[Definition]) -> None:
    """`cohort` is as it was read."""
    if definitions and cohort.preslotted:
        raise InputError("This file holds states and not values, so nothing can be defined in it.")
    if len(definitions) > MAX_DEFINITIONS:
        raise InputError(f"A study holds at most {MAX_DEFINITIONS} definitions. Remove some.")
    checker = _checker(cohort, definitions)
    for own in definitions:
        check_name(cohort, own.name)
        checker.definition(own.name)


def _checker(cohort: Cohort, definitions: Sequence[Definition]) -> Checker:
    """What the data have of their own prevails over a definition of that name."""
    if cohort.preslotted:
        return Checker(cohort, {})
    taken = {*cohort.series, *cohort.traits}
    own = {one.name: one.formula for one in definitions if one.name not in taken}
    spellings = set(map(name_key, [*taken, *own, *(outcome.name for outcome in cohort.outcomes)]))
    formulas = _any_vasopressor(cohort, spellings)
    for name, shipped in SHIPPED.items():
        known = taken | own.keys() | formulas.keys()
        for formula, needs in shipped.formulas.items() if name_key(name) not in spellings else ():
            with suppress(InputError):  # such as an input in another unit
                if needs <= known:
                    Checker(cohort, formulas | own | {name: formula}).definition(name)
                    formulas[name] = formula
                    break
    return Checker(cohort, formulas | own)


def _any_vasopressor(cohort: Cohort, spellings: set[str]) -> dict[str, str]:
    """Its formula lists the drugs that these data have, as yes-or-no variables or as doses."""
    entry = ENTRIES["vasopressors"]
    if entry in map(lookup, spellings):
        return {}
    numeric = (name for name, own in cohort.series.items() if own.variable.kind != "category")
    drugs = [f'on "{name}"' for name in numeric if is_vasopressor(name) and '"' not in name]
    return {entry.name: " or ".join(drugs)} if drugs else {}


def _variable(cohort: Cohort, name: str, formula: str, typed: Typed) -> Variable:
    names = tuple(dict.fromkeys(own.text for own in walk(typed.term) if own.op == "variable"))
    inputs = [cohort.series[own].variable for own in names]
    variable = Variable(
        name,
        name.replace("_", " "),
        formula=formula,
        inputs=names,
        treatment=any(own.treatment for own in inputs),
    )
    if family := SHIPPED.get(name):
        variable = replace(variable, label=family.label_as(formula), source_names=(family.label,))
        variable = replace(variable, system=family.system, group=family.group)
    elif name == "vasopressors":
        known = ENTRIES[name].variable
        variable = replace(variable, system=known.system, group=known.group, treatment=True)
    if typed.categories:
        bands = Bands.of_categories(FLAG_STATES, usual=0)
        return replace(variable, kind="flag", categories=FLAG_STATES, clinical=bands, limits=(0, 1))
    lead, shipped = lead_of(typed.term), shipped_as(name, formula)
    is_rate = lead and lead.op == "variable" and inputs[0].kind in ("amount", "rate")
    unit = "" if typed.unit.scaled else str(typed.unit)
    return replace(
        variable,
        unit=unit,
        kind="rate" if is_rate else "level",
        clinical=shipped.bands if shipped and unit == shipped.unit else None,
    )


def definitions_behind(cohort: Cohort, names: Iterable[str]) -> tuple[Definition, ...]:
    """Those among some variables, with those that they use, as they stand now."""
    used: set[str] = set()
    for name in names:
        if isinstance(series := cohort.series.get(name), DefinedSeries):
            used |= {name, *(own.text for own in walk(series.term) if own.op == "defined")}
    return tuple(
        Definition(name=name, formula=cohort.series[name].variable.formula) for name in sorted(used)
    )
