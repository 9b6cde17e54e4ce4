"""One number per patient, in each way that a clinician could read it off the chart."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Series, Trait, Variable
from icu_patterns.cohort.slots import Summary
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import fresh_values, grid_of, last_measured, slot_table
from icu_patterns.study.units import in_full
from icu_patterns.study.validation.second_cohort import SecondCohort, recoded, trait_in
from mining.control import current

MeasureKind = Literal["last", "lowest", "highest", "median", "average", "change", "any", "trait"]
Origin = Variable | Trait


class Measure(NamedTuple):
    name: str  # of its variable or trait
    kind: MeasureKind
    late: bool = False  # over the second half of the window, and not all of it
    category: str = ""  # if it has one, the measure is 1 with that category and else 0


@dataclass(frozen=True, eq=False)
class MeasureTable:
    """For the patients who count."""

    measures: tuple[Measure, ...]
    origins: tuple[Origin, ...]  # per measure
    values: np.ndarray  # float[measure, patient], NaN where unmeasured
    grid: Grid

    def origin_of(self, measure: Measure) -> Origin:
        return self.origins[self.measures.index(measure)]

    def values_of(self, measure: Measure) -> np.ndarray:
        return self.values[self.measures.index(measure)]


def late_slot(grid: Grid) -> int:
    """The first slot of the window's second half. In an odd number of days, it starts a day."""
    half = -(-grid.slots // 2)
    starts = grid.edges[half:-1] - grid.start_hours
    new_day = np.flatnonzero(starts == 24 * math.ceil(grid.window_hours / 48))
    return half + (int(new_day[0]) if len(new_day) and grid.window_hours >= 48 else 0)


def is_rate(origin: Origin) -> bool:
    """Whether its values are amounts per hour over a stretch, and not readings."""
    return isinstance(origin, Variable) and origin.kind in ("amount", "rate")


def traits_of(study: StudyData, scope: Scope) -> list[Trait]:
    return [own for own in study.cohort.traits.values() if own.name not in scope.excluded]


@step
def measure_table(study: StudyData, scope: Scope) -> MeasureTable:
    table, counted = slot_table(study, scope), usable_outcomes(study, scope).counted
    patients = table.patients[counted]
    found = _of_variables(study, scope, table.variables, patients)
    for trait in traits_of(study, scope):
        found += _of_trait(trait, trait.values[patients])
    measures, origins, values = zip(*found, strict=True)
    return MeasureTable(measures, origins, np.array(values), table.grid)


def second_values(test: StudyData, second: SecondCohort, first: MeasureTable) -> np.ndarray:
    """The first cohort's measures, for the patients of the second who count."""
    counted = second.outcomes.counted
    variables = tuple(own for own in second.table.variables if own not in second.missing)
    return values_like(first, test, second.scope, variables, second.table.patients[counted])


def values_like(
    first: MeasureTable,
    study: StudyData,
    scope: Scope,
    variables: tuple[Variable, ...],
    patients: np.ndarray,
) -> np.ndarray:
    """float[measure, patient] in other patients. Measures of any other variable are NaN."""
    found = _of_variables(study, scope, variables, patients)
    traits = {own.name: own for own in first.origins if isinstance(own, Trait)}
    for trait in traits.values():
        if (values := trait_in(study.cohort, trait)) is not None:
            found += _of_trait(trait, values[patients])
    by_measure = {measure: values for measure, _, values in found}
    unmeasured = np.full(len(patients), np.nan)
    return np.array([by_measure.get(measure, unmeasured) for measure in first.measures])


_Found = tuple[Measure, Origin, np.ndarray]


def _of_trait(trait: Trait, values: np.ndarray) -> list[_Found]:
    codes: dict[str, float] = {name: code for code, name in enumerate(trait.categories)}
    if not codes and len(two := np.unique(trait.values[~np.isnan(trait.values)])) == 2:
        codes = dict(zip(in_full(two.tolist()), two, strict=True))  # such as a sex of 1 or 2
    if not codes:
        return [(Measure(trait.name, "trait"), trait, values)]
    return [
        (Measure(trait.name, "trait", category=name), trait, _is(values, code))
        for name, code in codes.items()
    ]


def _of_variables(
    study: StudyData, scope: Scope, variables: tuple[Variable, ...], patients: np.ndarray
) -> list[_Found]:
    grid, control = grid_of(study, scope), current()

    def measured(variable: Variable) -> list[_Found]:
        control.check()
        found = _of_variable(study, scope, variable, grid)
        return [(measure, variable, values[patients]) for measure, values in found]

    with ThreadPoolExecutor(control.threads) as pool:
        return [one for own in pool.map(measured, variables) for one in own]


def _of_variable(
    study: StudyData, scope: Scope, variable: Variable, grid: Grid
) -> Iterator[tuple[Measure, np.ndarray]]:
    """Simpler measures come first, since the first of two equal items is the one picked."""
    name, half = variable.name, late_slot(grid)
    starts = {False: 0, True: half} if half < grid.slots else {False: 0}

    def slots(summary: Summary, hours: float = grid.slot_hours) -> np.ndarray:
        own = replace(grid, slot_hours=hours)
        return fresh_values(study, scope, name, own, summary)

    last = slots("last")
    if variable.categories:
        is_flag = variable.kind == "flag"
        seen = slots("greatest") if is_flag else last
        own = study.cohort.series[name].variable.categories
        last, seen = (recoded(codes, own, variable.categories) for codes in (last, seen))
        for code, category in list(enumerate(variable.categories))[is_flag:]:
            for late, start in starts.items():
                ever = np.fmax.reduce(_is(seen[:, start:], code), axis=1)
                yield Measure(name, "any", late, category), ever
            yield Measure(name, "last", False, category), _is(last_measured(last), code)
        return
    per_hour = is_rate(variable)
    least, greatest = (last, last) if per_hour else (slots("least"), slots("greatest"))
    whole = slots("median", grid.window_hours)
    halves = slots("median", grid.edges[half] - grid.start_hours)
    yield Measure(name, "last"), last_measured(last)
    for late, start in starts.items():
        yield Measure(name, "lowest", late), np.fmin.reduce(least[:, start:], axis=1)
        yield Measure(name, "highest", late), np.fmax.reduce(greatest[:, start:], axis=1)
        middle = halves[:, -1] if late else whole[:, 0]
        yield Measure(name, "average" if per_hour else "median", late), middle
    if not per_hour:
        yield Measure(name, "change"), _change(study.cohort.series[name], grid, len(last))
    elif half < grid.slots:
        yield Measure(name, "change"), np.round(halves[:, -1] - halves[:, 0], 9)


def _change(series: Series, grid: Grid, patients: int) -> np.ndarray:
    """The last reading less the first, where they were taken at different times."""
    inside = np.flatnonzero(grid.holds(series.hours))
    who = series.patient[inside]
    first, last = inside[np.diff(who, prepend=-1) != 0], inside[np.diff(who, append=-1) != 0]
    change, apart = np.full(patients, np.nan), series.hours[last] > series.hours[first]
    change[series.patient[first[apart]]] = (series.value[last] - series.value[first])[apart]
    return np.round(change, 9)


def _is(values: np.ndarray, code: float) -> np.ndarray:
    return np.where(np.isnan(values), np.nan, values == code)
