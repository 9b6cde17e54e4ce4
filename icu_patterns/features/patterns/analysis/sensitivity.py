"""Whether a pattern is still frequent when the bands are drawn another way."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.study.banding import usable_methods
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context, context_of
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings import Banding, Settings
from icu_patterns.study.states import State
from mining.crisp.matching import patients_of
from mining.patterns import support_count

from .builder import Choice, build, choices


@dataclass(frozen=True, eq=False)
class Sensitivity:
    banding: Banding
    patterns: SequencePatterns | None  # of this one pattern; None where a state has no counterpart
    missing: tuple[State, ...] = ()
    shared: int = 0  # patients who show it under both discretizations
    frequent: bool = False


def sensitivities(
    study: StudyData, settings: Settings, patterns: SequencePatterns, index: int, support: float
) -> list[Sensitivity]:
    """A pattern mined under `settings`, under each other discretization that the data allow."""
    others = (
        name for name in usable_methods(study, settings.scope) if name != settings.banding.method
    )
    base, results = patterns.base, []
    events = [(position, patterns.states[item]) for position, item in base[index]]
    matched = patterns.groups(np.array([index])).shown[0]
    for banding in (Banding(method=name) for name in others):
        context = context_of(study, settings.scope, banding)
        found = {state: _counterpart(context, state) for _, state in events}
        known = {state: choice for state, choice in found.items() if choice}
        if missing := tuple(state for state in found if state not in known):
            results.append(Sensitivity(banding, None, missing))
            continue
        there = build(context, [(at, known[s]) for at, s in events], base.kind, base.maxspan)
        patients = patients_of(there.database, there.base)[0]
        frequent = bool(patients.sum() >= support_count(support, len(patients)))
        results.append(Sensitivity(banding, there, (), int((patients & matched).sum()), frequent))
    return results


def _counterpart(context: Context, state: State) -> Choice | None:
    """The band of the same name or, where there are fewer, the furthest on the same side."""
    distances = {
        choice: (abs(other.level - state.level), not choice[2])
        for choice, other in choices(context).items()
        if other.variable == state.variable and choice[2] <= state.or_worse
        if _same_side(state, other)
    }
    return min(distances, key=distances.__getitem__, default=None)


def _same_side(state: State, other: State) -> bool:
    if not state.graded:
        return state.name == other.name
    return state.level * other.level > 0 or state.level == other.level
