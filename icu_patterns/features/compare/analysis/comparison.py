"""E, J and Q by discretization and support."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from evaluation.evidence import Evidence, evaluate, ranks
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.patterns.crisp import too_large
from icu_patterns.study.settings import Banding, Settings
from mining.crisp.matching import matched_by_any
from mining.crisp.search import Rules, search, try_search
from mining.events import EventDatabase, encode
from mining.patterns import PatternBase, support_count
from mining.tree import PatternTree, SearchTooLarge

from ..settings import Comparison
from .spec import ComparisonData, ComparisonSpec, comparison_data

AS_GIVEN = "The file as given"  # stands for the discretization where the data are states already

BaseKey = tuple[Banding, float]  # a discretization and a support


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


def opening(settings: Settings, base: RankedBase) -> Settings:
    """The settings under which Patterns shows exactly this base."""
    settings = settings.changed("banding", method=base.banding.method, hold_out=False)
    states = Comparison.of(settings).model_dump(include={"abnormal_only", "or_worse"})
    return settings.changed("search", support=base.support, **states)


def bases_by_support(
    database: EventDatabase,
    supports: Sequence[float],
    rules: Rules,
    search: Callable[[EventDatabase, float, Rules], PatternTree] = try_search,
) -> Iterator[PatternBase | SearchTooLarge]:
    """The base at each ascending support, from one search at the lowest that fits.

    Refusals are those of `search`. Only one that is shown needs to name a support that fits.
    """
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
    bases = bases_by_support(database, spec.supports, spec.rules, search)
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
