"""Learning each variable's bands, with the user's edits and the cuts of each phase."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.model import Variable
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import outcomes_of, people_of
from icu_patterns.study.settings import Banding, Scope
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import SlotTable, slot_table, variable_named
from mining.bands import Bands, PhaseCuts
from mining.discretization import METHODS, Sample, edited, learn

_HOLD_OUT_SEED = 0  # fixed, so that nobody can shop for a lucky half


@dataclass(frozen=True)
class Recipe:
    """How to band one variable. It holds no data, so that any resample or fold can follow it."""

    method: str
    clinical: Bands | None
    fixed: Bands | None = None  # categories, which nothing has to learn
    cuts: tuple[float, ...] | None = None
    stretches: tuple[PhaseCuts, ...] = ()
    limits: tuple[float, float] = (-math.inf, math.inf)

    def learn(
        self, values: np.ndarray, outcome: np.ndarray | None, order: np.ndarray | None = None
    ) -> Bands:
        if self.fixed is not None:
            return self.fixed
        bands = learn(self.method, Sample(values, outcome, self.clinical, order))
        if self.cuts is not None:
            bands = edited(bands, self.cuts)
        stretches = tuple(s for s in self.stretches if len(s.cuts) == len(bands.cuts))
        if stretches or self.cuts is not None:
            return replace(bands, stretches=stretches)
        return bands.within(*self.limits)  # mean − SD can lie below zero


def learn_bands(
    recipes: Sequence[Recipe],
    values: Sequence[np.ndarray],
    outcome: np.ndarray | None,
    orders: Sequence[np.ndarray | None] = (),
) -> tuple[Bands, ...]:
    """`outcome` is each patient's class, -1 where unknown or held out. `orders` save sorting."""
    variables = zip(recipes, values, orders or [None] * len(values), strict=True)
    return tuple(recipe.learn(column, outcome, order) for recipe, column, order in variables)


def usable_methods(study: StudyData, scope: Scope) -> list[str]:
    """Some learn from the outcome, and so need one with two values."""
    outcomes = outcomes_of(study, scope)
    supervised = outcomes and len(np.unique(outcomes.recorded[outcomes.recorded >= 0])) > 1
    return [name for name, method in METHODS.items() if supervised or not method.needs_outcome]


def held_out(study: StudyData, scope: Scope) -> np.ndarray:
    """The half of the patients whose outcome `Banding.hold_out` keeps from the cuts."""
    people = people_of(study, scope)
    return np.random.default_rng(_HOLD_OUT_SEED).permutation(people.max() + 1)[people] % 2 == 1


def learning_outcome(study: StudyData, scope: Scope, banding: Banding) -> np.ndarray | None:
    """The classes that the cuts may be learnt from."""
    outcomes = outcomes_of(study, scope)
    if banding.learnt_by not in usable_methods(study, scope):
        found = "only one outcome value" if outcomes else "no outcome"
        raise InputError(
            f"The {METHODS[banding.learnt_by].label} discretization learns its cuts from the "
            f"outcome, and these patients have {found}. Add an outcomes table, or choose another "
            "discretization."
        )
    if outcomes is None:
        return None
    if banding.hold_out:
        return np.where(held_out(study, scope), -1, outcomes.recorded).astype(np.int8)
    return outcomes.recorded


@step
def recipes_of(study: StudyData, scope: Scope, banding: Banding) -> tuple[Recipe, ...]:
    table = slot_table(study, scope)
    return tuple(_recipe(study, table, variable, banding) for variable in table.variables)


@step
def bands_of(study: StudyData, scope: Scope, banding: Banding) -> tuple[Bands, ...]:
    """The bands of each variable of the scope's slot table."""
    table, recipes = slot_table(study, scope), recipes_of(study, scope, banding)
    learnt = learn_bands(recipes, table.values, learning_outcome(study, scope, banding))
    for variable, bands in zip(table.variables, learnt, strict=True):
        for phase, cuts in _edits(study, variable, banding).items():
            if phase and bands.cuts and len(cuts) != len(bands.cuts):
                raise InputError(
                    f"{variable.label} has {len(bands.cuts)} cuts, but {len(cuts)} in the phase "
                    f"{phase}. Give each phase as many cuts as the whole stay."
                )
    return for_reading(learnt, table)


def for_reading(learnt: Sequence[Bands], table: SlotTable) -> tuple[Bands, ...]:
    """Learnt cuts are shortened, so that a range as printed holds exactly its band's values."""
    return tuple(
        bands if bands.categories or bands.method in ("clinical", CUSTOM) else bands.rounded(values)
        for bands, values in zip(learnt, table.values, strict=True)
    )


def category_bands(variable: Variable) -> Bands:
    return Bands.of_categories(variable.categories, 0 if variable.kind == "flag" else None)


def _recipe(study: StudyData, table: SlotTable, variable: Variable, banding: Banding) -> Recipe:
    if variable.categories:
        return Recipe(banding.learnt_by, None, category_bands(variable))
    cuts = _edits(study, variable, banding)
    if banding.learnt_by == "clinical" and "" not in cuts:
        preset = study.cohort.phase_cuts.items()
        cuts = {phase: own for (name, phase), own in preset if name == variable.name} | cuts
    stretches = []
    for phase in table.phases:
        slots = table.grid.slots_between(phase.start_hours, phase.end_hours)
        if phase.name in cuts and slots:
            stretches.append(PhaseCuts(phase.name, slots.start, slots.stop, cuts[phase.name]))
    edits = cuts.get(""), tuple(stretches)
    return Recipe(banding.learnt_by, variable.clinical, None, *edits, variable.limits)


def _edits(study: StudyData, variable: Variable, banding: Banding) -> dict[str, tuple[float, ...]]:
    """A variable's edited cuts by phase, "" for the whole stay."""
    cuts = {}
    for edit in banding.edits if banding.method == CUSTOM else ():
        if variable_named(study.cohort, edit.variable) != variable.name:
            continue
        if edit.unit not in (None, variable.unit):
            raise InputError(
                f"The edited cuts of {variable.label} are in {edit.unit}, but its values are in "
                f"{variable.unit}. Reset those cuts, or change the unit back."
            )
        cuts[edit.phase] = edit.cuts
    return cuts
