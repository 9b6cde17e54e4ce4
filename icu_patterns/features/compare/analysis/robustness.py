"""How far a ranking by Q can be trusted: other patients, fewer variables, other supports."""

from dataclasses import dataclass, replace

import numpy as np

from evaluation.evidence import Evidence, evaluate, ranks
from evaluation.prediction import Performance
from evaluation.resampling import Spread, resample, spreads
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.outcomes import people_of
from icu_patterns.study.settings import Banding
from icu_patterns.study.slotting import slot_table
from mining.control import Control, current
from mining.events import encode
from mining.tree import SearchTooLarge

from .base_auroc import base_auroc
from .comparison import BaseKey, RankedBase, bases_by_support, compare
from .spec import ComparisonData, ComparisonSpec, comparison_data

CLEAR_WINS = 0.95  # the share of resamples that a leader must win to be clearly the highest
_CURVE_SUPPORTS = tuple(n / 100 for n in range(10, 91, 5))


@dataclass(frozen=True)
class Bootstrap:
    resamples: int
    spreads: dict[BaseKey, Spread]

    def of(self, base: RankedBase) -> Spread:
        return self.spreads[base.key]

    def wins(self, banding: Banding) -> float:
        """The share of resamples in which a discretization has the highest Q, at any support."""
        return round(sum(own.wins for key, own in self.spreads.items() if key[0] == banding), 12)


@dataclass(frozen=True)
class Omission:
    """The comparison without one variable. Both tuples follow the order of `compare`."""

    variable: str  # as shown
    evidence: tuple[Evidence | None, ...]
    ranks: tuple[int | None, ...]


@dataclass(frozen=True, eq=False)
class _Replay:
    problem: ComparisonData
    refused: tuple[int, ...]  # per banding, how many of the lowest supports were too large
    people: np.ndarray


@step
def bootstrap(study: StudyData, spec: ComparisonSpec, resamples: int) -> Bootstrap:
    """Replay a comparison, cuts and all, on resamples of the people that every base shares."""
    replay = _replay_of(study, spec)
    runs = map_runs(_on_resample, replay, range(resamples), "Resampling the patients")
    keys = (base.key for base in compare(study, spec))
    return Bootstrap(resamples, dict(zip(keys, spreads(runs), strict=True)))


@step
def omissions(study: StudyData, spec: ComparisonSpec) -> tuple[Omission, ...]:
    """Replay a comparison without each variable in turn."""
    variables = slot_table(study, spec.scope).variables
    if len(variables) < 2:
        raise InputError("Only one variable is chosen, so none can be dropped. Add another.")
    replay = _replay_of(study, spec)
    runs = map_runs(_without, replay, range(len(variables)), "Dropping each variable")
    return tuple(
        Omission(variable.label, tuple(run), tuple(ranks(run)))
        for variable, run in zip(variables, runs, strict=True)
    )


def across_supports(study: StudyData, spec: ComparisonSpec) -> tuple[RankedBase, ...]:
    """The comparison at every round support from its lowest up, which needs no deeper search."""
    higher = (support for support in _CURVE_SUPPORTS if support > spec.supports[0])
    return compare(study, replace(spec, supports=tuple(sorted({*spec.supports, *higher}))))


def aurocs(study: StudyData, spec: ComparisonSpec) -> dict[BaseKey, Performance]:
    """The held-out performance of each base that has patterns."""
    bases = [base for base in compare(study, spec) if base.evidence.patterns]
    control, found = current(), {}
    control.begin("Cross-validating each base", len(bases))
    for base in bases:
        with Control(threads=control.threads, stop=control.stop).active():
            found[base.key] = base_auroc(study, spec, base.banding, base.support)
        control.advance()
    return found


def _replay_of(study: StudyData, spec: ComparisonSpec) -> _Replay:
    refusals = [bool(base.profile.refusal) for base in compare(study, spec)]
    refused = np.reshape(refusals, (len(spec.bandings), -1)).sum(axis=1).tolist()
    return _Replay(comparison_data(study, spec), tuple(refused), people_of(study, spec.scope))


def _on_resample(replay: _Replay, number: int) -> list[Evidence | None]:
    rows = resample(replay.people, replay.problem.spec.seed, number)
    return _evidence(replay.problem.of_rows(rows), replay.refused)


def _without(replay: _Replay, variable: int) -> list[Evidence | None]:
    problem = replay.problem
    values = problem.values[:variable] + problem.values[variable + 1 :]
    recipes = tuple(own[:variable] + own[variable + 1 :] for own in problem.recipes)
    return _evidence(replace(problem, values=values, recipes=recipes), replay.refused)


def _evidence(problem: ComparisonData, refused: tuple[int, ...]) -> list[Evidence | None]:
    found: list[Evidence | None] = []
    for banding, skipped in enumerate(refused):
        database, _ = encode(problem.values, problem.bands(banding), **problem.spec.states)
        bases = bases_by_support(database, problem.spec.supports[skipped:], problem.spec.rules)
        found += [None] * skipped
        found += [None if isinstance(base, SearchTooLarge) else evaluate(base) for base in bases]
    return found
