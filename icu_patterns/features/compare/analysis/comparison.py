"""E, J and Q by discretization and support."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evaluation.evidence import Evidence, evaluate, ranks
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
from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.patterns.crisp import rules_of, too_large
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import grid_of, slot_table
from mining.bands import Bands
from mining.crisp.matching import matched_by_any
from mining.crisp.search import Rules, search, try_search
from mining.events import EventDatabase, encode
from mining.patterns import PatternBase, support_count
from mining.tree import SearchTooLarge

from ..settings import Comparison

PAPER_METHODS = ("clinical", "mean-sd", "entropy")
AS_GIVEN = "The file as given"  # stands for the discretization where the data are states already

BaseKey = tuple[Banding, float]  # a discretization and a support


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


@dataclass(frozen=True)
class BaseProfile:
    """A base's measures, and the figures that show what its Q rests on."""

    evidence: Evidence | None = None  # None where the search was too large
    mean_length: float = math.nan
    normal_share: float = math.nan
    coverage: float = math.nan
    refusal: str = ""


@dataclass(frozen=True)
class RankedBase:
    banding: Banding
    label: str  # of the discretization
    support: float
    profile: BaseProfile
    shuffled_q: float  # Q after shuffling each variable's values across patients and slots
    rank: int | None
    rank_at_support: int | None

    @property
    def evidence(self) -> Evidence:
        return self.profile.evidence or Evidence(0)

    @property
    def key(self) -> BaseKey:
        return self.banding, self.support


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
    if study.cohort.preslotted:
        return ["This file is discretized already, so only supports are compared."]
    notices = list(slot_table(study, settings.scope).notices)
    if Comparison.of(settings).methods is None and "entropy" not in methods_of(study, settings):
        notices += ["The entropy discretization is skipped: it needs an outcome with two values."]
    wanted = settings.banding.edits and CUSTOM in (Comparison.of(settings).methods or (CUSTOM,))
    if wanted and CUSTOM not in methods_of(study, settings):
        notices += ["The edited cuts change no band of these variables, so they are not compared."]
    return notices


def comparison_spec(study: StudyData, settings: Settings) -> ComparisonSpec:
    methods, chosen = methods_of(study, settings), Comparison.of(settings)
    if not methods or not chosen.supports:
        raise InputError("Choose at least one discretization and one support to compare.")
    own = settings.banding.but(method=CUSTOM, hold_out=False)
    bandings = tuple(own if name == CUSTOM else Banding(method=name) for name in methods)
    supports, rules = (
        tuple(sorted(set(chosen.supports))),
        rules_of(settings.search, grid_of(study, settings.scope)),
    )
    states = chosen.abnormal_only, chosen.or_worse
    return ComparisonSpec(settings.scope, bandings, supports, rules, *states, settings.seed)


def comparison_data(study: StudyData, spec: ComparisonSpec) -> ComparisonData:
    scope = spec.scope
    outcomes = [learning_outcome(study, scope, banding) for banding in spec.bandings]
    recipes = tuple(recipes_of(study, scope, banding) for banding in spec.bandings)
    return ComparisonData(spec, slot_table(study, scope).item_values, outcomes[0], recipes)


def opening(settings: Settings, base: RankedBase) -> Settings:
    """The settings under which Patterns shows exactly this base."""
    settings = settings.changed("banding", method=base.banding.method, hold_out=False)
    states = Comparison.of(settings).model_dump(include={"abnormal_only", "or_worse"})
    return settings.changed("search", support=base.support, **states)


def bases_by_support(
    database: EventDatabase, supports: Sequence[float], rules: Rules
) -> Iterator[PatternBase | SearchTooLarge]:
    """The base at each ascending support, from one search at the lowest that fits."""
    if not supports:
        return
    tree = None
    try:
        tree = search(database, supports[0], rules)
    except SearchTooLarge as error:
        refusal = SearchTooLarge(*error.args)  # without the frames, which hold large arrays
    if tree is None:
        # From the top, since a search that fails costs most.
        with suppress(SearchTooLarge):
            for support in reversed(supports[1:]):
                tree = try_search(database, support, rules)
    for min_count in (support_count(support, database.patients) for support in supports):
        yield tree.base(min_count) if tree and min_count >= tree.min_weight else refusal


@step
def compare(study: StudyData, spec: ComparisonSpec) -> tuple[RankedBase, ...]:
    """Every base, by discretization and then support."""
    methods, supports = len(spec.bandings), len(spec.supports)
    tasks = [(method, shuffled) for shuffled in (False, True) for method in range(methods)]
    runs = map_runs(_profiles, comparison_data(study, spec), tasks, "Comparing discretizations")
    profiles = [profile for run in runs for profile in run]
    real, shuffled = profiles[: methods * supports], profiles[methods * supports :]
    evidence = [profile.evidence for profile in real]
    overall, within = ranks(evidence), [ranks(evidence[s::supports]) for s in range(supports)]
    return tuple(
        RankedBase(
            spec.bandings[at // supports],
            AS_GIVEN if study.cohort.preslotted else spec.bandings[at // supports].label,
            spec.supports[at % supports],
            real[at],
            (shuffled[at].evidence or Evidence(0)).Q,
            overall[at],
            within[at % supports][at // supports],
        )
        for at in range(len(real))
    )


def by_rank(bases: Sequence[RankedBase]) -> list[RankedBase]:
    return sorted(bases, key=lambda base: base.rank or len(bases) + 1)


def leaders(bases: Sequence[RankedBase]) -> list[RankedBase]:
    """The bases with the highest Q: one, unless there is a tie or none is ranked."""
    return [base for base in bases if base.rank == 1]


def _profiles(problem: ComparisonData, task: tuple[int, bool]) -> list[BaseProfile]:
    (method, shuffled), spec = task, problem.spec
    bands = problem.bands(method)
    values = _shuffled(problem.values, spec.seed) if shuffled else problem.values
    database, items = encode(values, bands, **spec.states)
    normal = np.array([band == bands[variable].usual for variable, band in items])
    profiles = []
    bases = bases_by_support(database, spec.supports, spec.rules)
    for support, base in zip(spec.supports, bases, strict=True):
        if isinstance(base, SearchTooLarge):
            profiles.append(BaseProfile(refusal=too_large(base, support)))
        elif shuffled or not len(base):
            profiles.append(BaseProfile(evaluate(base)))
        else:
            length, share = float(base.lengths.mean()), float(normal[base.items].mean())
            coverage = float(matched_by_any(database, base).mean())
            profiles.append(BaseProfile(evaluate(base), length, share, coverage))
    return profiles


def _shuffled(values: Sequence[np.ndarray], seed: int) -> tuple[np.ndarray, ...]:
    """Each variable's values dealt anew over the slots in which it was measured."""
    random, copies = np.random.default_rng(seed), tuple(column.copy() for column in values)
    for column in copies:
        measured = ~np.isnan(column)
        measured |= (column[measured] == 1).all()  # an event has values only where it happened
        column[measured] = random.permutation(column[measured])
    return copies
