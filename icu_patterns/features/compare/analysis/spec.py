"""Which bases are compared: the discretizations and supports, with the defaults filled in."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from icu_patterns.errors import InputError
from icu_patterns.study.banding import (
    Recipe,
    bands_of,
    learn_bands,
    learning_outcome,
    recipes_of,
    usable_methods,
)
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.patterns.crisp import rules_of
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import grid_of, slot_table
from icu_patterns.study.units import listed, percent
from mining.bands import Bands
from mining.crisp.search import Rules, frequent_counts
from mining.events import encode

from ..settings import Comparison

PAPER_METHODS = ("clinical", "mean-sd", "entropy")
PAPER_SUPPORTS = (0.2, 0.3, 0.5)
# The default is the first of these at which no discretization has over MAX_FREQUENT patterns.
_USUAL_SUPPORTS = (
    PAPER_SUPPORTS,
    *((tenths / 10, (tenths + 1) / 10, (tenths + 2) / 10) for tenths in range(3, 8)),
    (0.8, 0.85, 0.9),
)
MAX_FREQUENT = 100_000


@dataclass(frozen=True)
class ComparisonSpec:
    """The bases to compare."""

    scope: Scope
    bandings: tuple[Banding, ...]
    supports: tuple[float, ...]  # ascending
    rules: Rules
    abnormal_only: bool
    or_worse: bool
    seed: int

    @property
    def states(self) -> dict[str, bool]:
        return {"abnormal_only": self.abnormal_only, "or_worse": self.or_worse}


@dataclass(frozen=True, eq=False)
class ComparisonData:
    """What the executor sends. It holds no ids."""

    spec: ComparisonSpec
    values: tuple[np.ndarray, ...]
    outcome: np.ndarray | None
    recipes: tuple[tuple[Recipe, ...], ...]  # per banding, per variable

    def of_rows(self, rows: np.ndarray) -> Self:
        values = tuple(column.take(rows, axis=0) for column in self.values)
        return replace(
            self, values=values, outcome=None if self.outcome is None else self.outcome[rows]
        )

    def bands(self, banding: int) -> tuple[Bands, ...]:
        return learn_bands(self.recipes[banding], self.values, self.outcome)


def methods_of(study: StudyData, settings: Settings) -> tuple[str, ...]:
    """The chosen methods, or else the paper's that these data allow, and the user's own."""
    if study.cohort.preslotted:
        return PAPER_METHODS[:1]
    banding, chosen = settings.banding, Comparison.of(settings).methods
    if chosen is None:
        usable = [name for name in PAPER_METHODS if name in usable_methods(study, settings.scope)]
        chosen = (*usable, CUSTOM) if banding.edits else tuple(usable)
    # A base must not be its own rival, and edited cuts that were reset are their method again.
    if CUSTOM in chosen and (
        not banding.edits or (banding.custom_from in chosen and _edits_are_idle(study, settings))
    ):
        chosen = tuple(banding.custom_from if name == CUSTOM else name for name in chosen)
    return tuple(dict.fromkeys(chosen))


def _edits_are_idle(study: StudyData, settings: Settings) -> bool:
    """Whether they give the variables in use the bands that they had before."""

    def drawn(method: str) -> list[object]:
        banding = settings.banding.but(method=method, hold_out=False)
        return [(b.cuts, b.stretches, b.usual) for b in bands_of(study, settings.scope, banding)]

    try:
        return drawn(CUSTOM) == drawn(settings.banding.custom_from)
    except InputError:  # the comparison itself says why, below its controls
        return False


def comparison_notices(study: StudyData, settings: Settings) -> list[str]:
    notices, supports = [], supports_of(study, settings)
    if Comparison.of(settings).supports is None and supports != PAPER_SUPPORTS:
        notices += [
            f"The usual support of {percent(PAPER_SUPPORTS[0])} gives too many patterns, so "
            f"{listed([percent(support) for support in supports])} are compared."
        ]
    if study.cohort.preslotted:
        return ["This file is discretized already, so only supports are compared.", *notices]
    notices += slot_table(study, settings.scope).notices
    if Comparison.of(settings).methods is None and "entropy" not in methods_of(study, settings):
        notices += ["The entropy discretization is skipped: it needs an outcome with two values."]
    wanted = settings.banding.edits and CUSTOM in (Comparison.of(settings).methods or (CUSTOM,))
    if wanted and CUSTOM not in methods_of(study, settings):
        notices += ["The edited cuts change no band of these variables, so they are not compared."]
    return notices


def supports_of(study: StudyData, settings: Settings) -> tuple[float, ...]:
    """The chosen supports in ascending order, or else the default for these data."""
    if (chosen := Comparison.of(settings).supports) is not None:
        return tuple(sorted(set(chosen)))
    try:
        spec = _spec_at(study, settings, PAPER_SUPPORTS)
        lowest = _lowest_support(study, spec, settings.search.limit_or(MAX_FREQUENT))
    except InputError:  # the comparison itself says why, below its controls
        return PAPER_SUPPORTS
    return next((own for own in _USUAL_SUPPORTS if own[0] >= lowest), _USUAL_SUPPORTS[-1])


@step
def _lowest_support(study: StudyData, spec: ComparisonSpec, limit: int) -> float:
    """The lowest round one, from the spec's up, at which no discretization has too many."""
    data, lowest = comparison_data(study, spec), spec.supports[0]
    rules = replace(spec.rules, limit=limit)
    for banding in range(len(spec.bandings)):
        database, _ = encode(data.values, data.bands(banding), **spec.states)
        fitting = frequent_counts(database, rules, above=math.nextafter(lowest, 0))
        lowest = min((support for support, _ in fitting), default=1.0)
    return lowest


def comparison_spec(study: StudyData, settings: Settings) -> ComparisonSpec:
    return _spec_at(study, settings, supports_of(study, settings))


def _spec_at(study: StudyData, settings: Settings, supports: tuple[float, ...]) -> ComparisonSpec:
    methods, chosen = methods_of(study, settings), Comparison.of(settings)
    if not methods or not supports:
        raise InputError("Choose at least one discretization and one support to compare.")
    own = settings.banding.but(method=CUSTOM, hold_out=False)
    bandings = tuple(own if name == CUSTOM else Banding(method=name) for name in methods)
    rules = rules_of(settings.search, grid_of(study, settings.scope))
    states = chosen.abnormal_only, chosen.or_worse
    return ComparisonSpec(settings.scope, bandings, supports, rules, *states, settings.seed)


def comparison_data(study: StudyData, spec: ComparisonSpec) -> ComparisonData:
    scope = spec.scope
    outcomes = [learning_outcome(study, scope, banding) for banding in spec.bandings]
    recipes = tuple(recipes_of(study, scope, banding) for banding in spec.bandings)
    return ComparisonData(spec, slot_table(study, scope).item_values, outcomes[0], recipes)
