"""Editing the named stretches of the stay."""

from dataclasses import asdict
from itertools import count
from typing import Any

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Cohort
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import NamedPhase
from icu_patterns.study.slotting import check_phases, phases_of


def with_phase_added(cohort: Cohort, settings: Settings, grid: Grid) -> Settings:
    """A new phase takes the rest of the window, or else the second half of the last phase."""
    phases = _current(cohort, settings)
    start = phases[-1].end_hours if phases else max(grid.start_hours, 0)
    end = max(start, grid.end_hours)
    if start == end:
        start = (phases[-1].start_hours + end) / 2
        phases[-1] = phases[-1].but(end_hours=start)
    names = (f"phase {number}" for number in count(len(phases) + 1))
    name = next(name for name in names if all(name != phase.name for phase in phases))
    return _with(settings, [*phases, NamedPhase(name=name, start_hours=start, end_hours=end)])


def with_phase_changed(cohort: Cohort, settings: Settings, at: int, **changes: Any) -> Settings:
    """A neighbour that touches a moved edge moves with it, and edited cuts follow a new name."""
    phases = _current(cohort, settings)
    old = phases[at]
    phases[at] = new = old.but(**changes)
    if at and phases[at - 1].end_hours == old.start_hours:
        phases[at - 1] = phases[at - 1].but(end_hours=new.start_hours)
    if at + 1 < len(phases) and phases[at + 1].start_hours == old.end_hours:
        phases[at + 1] = phases[at + 1].but(start_hours=new.end_hours)
    edits = [e.but(phase=new.name) if e.phase == old.name else e for e in settings.banding.edits]
    return _with(settings.changed("banding", edits=edits), phases)


def without_phase(cohort: Cohort, settings: Settings, at: int) -> Settings:
    phases = _current(cohort, settings)
    return _with(settings, phases[:at] + phases[at + 1 :])


def _current(cohort: Cohort, settings: Settings) -> list[NamedPhase]:
    return [NamedPhase(**asdict(phase)) for phase in phases_of(cohort, settings.scope)]


def _with(settings: Settings, phases: list[NamedPhase]) -> Settings:
    check_phases(phases)
    return settings.changed("scope", phases=sorted(phases, key=lambda phase: phase.start_hours))
