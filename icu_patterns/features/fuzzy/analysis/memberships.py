"""Every concept's labels and memberships under the chosen settings."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, PARTS, name_key
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Variable
from icu_patterns.errors import InputError
from icu_patterns.features.discretization.analysis.summaries import Banded, banded
from icu_patterns.study.banding import Recipe, learning_outcome
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context, context_of
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.slotting import variable_named
from icu_patterns.study.states import State, state_of
from mining.bands import Bands
from mining.fuzzy.concepts import Concept, grade, sum_of
from mining.fuzzy.partition import Partition, Scale, around, triangles, usual_top

from ..settings import Fuzzy
from .outline import Outline, outline_of

_WHOLE_SHARE = 0.99  # of the readings, so that a stray 13.5 does not change what GCS is
_ROOM_AIR = 0.21


@dataclass(frozen=True, eq=False)
class Graded:
    outline: Outline
    context: Context
    concepts: dict[str, Concept]
    variables: dict[str, Variable]  # the leaves and the sums
    tops: dict[str, float]  # of those that have triangles

    def state(self, name: str, label: int) -> State:
        concept, leaves = self.concepts[name], self._sources(name)
        if concept.partition is None:
            shown, text = self.outline.labels[name], concept.labels[label]
            return State(name, shown, text, label, graded=False, measured_by=leaves)
        state = state_of(self.variables[name], concept.partition.bands, label)
        return replace(state, measured_by=leaves)

    def _sources(self, name: str) -> tuple[str, ...]:
        """The variables whose measurement gives a concept a label."""
        hierarchy = self.outline.hierarchy
        heard = [child for child in hierarchy.children(name) if self.concepts[child].affects_parent]
        if self.concepts[name].partition or not heard:
            return tuple(hierarchy.leaves(name))
        return tuple(source for child in heard for source in self._sources(child))


def graded(study: StudyData, settings: Settings) -> Graded:
    shape = {"partition", "fuzziness", "triangles", "tops"}
    fuzzy = Fuzzy(**Fuzzy.of(settings).model_dump(include=shape))
    return _graded(study, outline_of(study, settings), settings.banding, fuzzy)


@step
def _graded(study: StudyData, outline: Outline, banding: Banding, fuzzy: Fuzzy) -> Graded:
    context, hierarchy = context_of(study, outline.scope, banding), outline.hierarchy
    table = context.table
    bands = dict(zip(table.names, context.bands, strict=True))
    variables = dict(zip(table.names, table.variables, strict=True))
    scales = {name: _scale(study, variable, table.grid) for name, variable in variables.items()}
    for name in sorted(hierarchy.additive):
        parts = hierarchy.leaves(name)
        scales[name] = Scale.of_sum([scales[part] for part in parts])
        unit, ends = variables[parts[0]].unit, scales[name].ends
        variables[name] = Variable(name, outline.labels[name], unit, limits=ends)
        total = sum_of([table.values[table.names.index(part)] for part in parts])
        if whole := _bands_of_whole(study, outline.scope, banding, parts, unit, total):
            bands[name] = whole

    chosen, tops = _chosen_tops(study, variables, bands.keys(), fuzzy), {}

    def partition_of(name: str, values: np.ndarray) -> Partition:
        own = bands.get(name)
        if own is not None and (fuzzy.partition == "bands" or own.categories or not own.cuts):
            return around(own, values, fuzzy.fuzziness, scales[name])
        tops[name] = chosen.get(name) or usual_top(values)
        return triangles(tops[name], fuzzy.triangles, crisp=fuzzy.fuzziness == 0)

    concepts = grade(hierarchy, dict(zip(table.names, table.values, strict=True)), partition_of)
    # A patient's readings are drawn over the bands that were mined.
    used = tuple(own.bands for name in table.names if (own := concepts[name].partition))
    return Graded(outline, replace(context, bands=used), concepts, variables, tops)


@step
def _scale(study: StudyData, variable: Variable, grid: Grid) -> Scale:
    """`variable` is the slot table's, which may be per kilogram where its readings are not."""
    series, (low, high) = study.cohort.series[variable.name], variable.limits
    if (variable.name, variable.unit) == ("fio2", "fraction"):
        low = max(low, _ROOM_AIR)  # the plausible limit is lower, to let a rounded 0.2 in
    if variable.kind != "level" or variable.unit != series.variable.unit:
        return Scale((low, high))
    readings = series.value[grid.holds(series.hours)]
    whole = np.count_nonzero(readings == np.rint(readings))
    return Scale((low, high), bool(whole >= _WHOLE_SHARE * len(readings)))


def _bands_of_whole(
    study: StudyData, scope: Scope, banding: Banding, parts: list[str], unit: str, total: np.ndarray
) -> Bands | None:
    """A sum that is also a variable of the cohort or the catalogue takes that variable's bands.

    Triangles would call an ordinary intake "small", and so its organ system deranged.
    """
    for whole, own in PARTS.items():
        if set(own) != set(parts):
            continue
        if whole in study.cohort.series:
            context = context_of(study, scope.but(variables=(whole,)), banding)
            if context.bands[0].cuts and context.table.variables[0].unit == unit:
                return context.bands[0]
        known = ENTRIES[whole].variable
        recipe = Recipe(banding.learnt_by, known.clinical if known.unit == unit else None)
        bands = recipe.learn(total, learning_outcome(study, scope, banding))
        return bands if bands.cuts else None
    return None


def _chosen_tops(
    study: StudyData, variables: dict[str, Variable], banded: Collection[str], fuzzy: Fuzzy
) -> dict[str, float]:
    """A top set on the page has a unit, and lapses once its concept or that unit has gone."""
    by_label = {name_key(variable.label): name for name, variable in variables.items()}
    chosen = {}
    for top in fuzzy.tops:
        if top.unit is None:
            name = by_label.get(name_key(top.concept)) or variable_named(study.cohort, top.concept)
            if fuzzy.partition == "bands" and name in banded:
                raise InputError(
                    f"{variables[name].label} is given a top, so choose the triangles partition."
                )
            chosen[name] = top.value
        elif top.concept in variables and variables[top.concept].unit == top.unit:
            chosen[top.concept] = top.value
    return chosen


def numeric_concepts(study: StudyData, graded: Graded, banding: Banding) -> dict[str, Banded]:
    """The variables and sums that have ramps, each with its values in its bands."""
    found = {}
    for name, variable in graded.variables.items():
        partition, values = graded.concepts[name].partition, graded.concepts[name].values
        assert partition is not None and values is not None
        bands = partition.bands
        if bands.cuts and not bands.categories and not np.isnan(values).all():
            summed = name in graded.outline.hierarchy.additive
            precision = (
                0 if summed else banded(study, graded.outline.scope, banding, name).precision
            )
            codes = bands.apply(values)
            found[name] = Banded(graded.context, variable, bands, values, codes, precision)
    return found
