"""What is asked about an event, with the defaults filled in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.grid import SLACK
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Cure, InputError
from icu_patterns.features.key_findings.analysis.search import (
    MIN_EVENTS,
)
from icu_patterns.study.adjusters import Adjustment, adjuster_names
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.variables import course_banding
from icu_patterns.study.defaults import default_slot, round_slots, with_definitions
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.slotting import variable_named, variables_of
from icu_patterns.study.units import duration

from ..settings import HORIZON_HOURS, LOOK_BACK_HOURS, Before
from .events import AtRisk, at_risk, event_called, event_choices, no_event, recorded_events
from .restating import defining_traits, restating_variables

SLOTS = 6
_AGES = 10**6  # hours; a window that limits no slot
_SPARSE_SLOTS = 3  # in the look-back, where readings are too far apart for the usual one


@dataclass(frozen=True)
class EventSpec:
    event: str
    lead_hours: float
    scope: Scope  # its window is the look-back, and its variables are those that are searched
    banding: Banding
    adjusters: tuple[str, ...]
    seed: int
    restating: tuple[str, ...] = ()  # variables that are not searched, as they define the event

    @property
    def look_back_hours(self) -> float:
        assert self.scope.window_hours
        return self.scope.window_hours

    @property
    def reach(self) -> float:
        """The history that a case needs."""
        return self.look_back_hours + self.lead_hours

    @property
    def variables(self) -> tuple[str, ...]:
        return self.scope.variables or ()

    @property
    def settings(self) -> Settings:
        """For a sample, whose rows are already filtered and have no phases."""
        fields = {"variables", "excluded", "slot_hours", "window_hours", "summary", "per_kg"}
        settings = Settings(
            seed=self.seed,
            scope=Scope(**self.scope.model_dump(include=fields)),
            banding=self.banding,
        )
        return settings.changed(Adjustment.section, traits=self.adjusters)

    @property
    def patients(self) -> Scope:
        return Scope(filters=self.scope.filters)

    def with_variables(self, names: Sequence[str]) -> "EventSpec":
        return replace(self, scope=self.scope.but(variables=tuple(names)))

    def at_risk(self, study: StudyData) -> AtRisk:
        return at_risk(study, self.event, self.patients, self.reach)


def event_spec(study: StudyData, settings: Settings) -> EventSpec:
    cohort, chosen = study.cohort, Before.of(settings)
    look_back, event = look_back_of(study, settings), event_of(study, settings)
    slot = _slot(study, settings.scope, look_back)
    scope = settings.scope.but(outcome=None, window_hours=None, slot_hours=None)
    wanted = variables_of(study, scope) if scope.variables else with_definitions(study, scope)
    restating = restating_variables(cohort, event)
    scope = scope.but(excluded=(*scope.excluded, *defining_traits(cohort, event)))
    if not (names := tuple(name for name in wanted if name not in restating)):
        raise InputError(
            f"Every chosen variable takes part in defining {event_choices(cohort)[event]}.",
            Cure("Choose other variables", "variables"),
        )
    return EventSpec(
        event,
        chosen.lead_hours,
        scope.but(variables=names, window_hours=look_back, slot_hours=slot),
        _banding(cohort, settings.banding, names),
        adjuster_names(cohort, settings),
        settings.seed,
        tuple(name for name in wanted if name in restating and name != event),
    )


def check_step(study: StudyData) -> float:
    """The time between two checks of an alarm: an hour, unless readings are far apart."""
    finest = default_slot(study, _AGES, _AGES**2)
    return finest if 2 * finest > LOOK_BACK_HOURS else max(1, study.cohort.period_hours or 1)


def horizon_of(study: StudyData, settings: Settings) -> float:
    return Before.of(settings).horizon_hours or max(HORIZON_HOURS, check_step(study))


def look_back_of(study: StudyData, settings: Settings) -> float:
    cohort, chosen = study.cohort, Before.of(settings)
    if cohort.preslotted:
        raise InputError("A file of sequences has no times, so it has no events to look back from.")
    room = (
        math.inf if cohort.countdown_hours is None else cohort.countdown_hours - chosen.lead_hours
    )
    usual = min(max(LOOK_BACK_HOURS, _SPARSE_SLOTS * check_step(study)), room)
    look_back, period = chosen.look_back_hours or usual, cohort.period_hours
    if not 0 < look_back <= room:
        raise InputError(
            f"These data reach back only {duration(cohort.countdown_hours or 0)} from the event.",
            Cure("Choose a shorter look-back or lead time", "look_back"),
        )
    if period and (look_back % period or chosen.lead_hours % period):
        raise InputError(
            f"These data have one entry per {duration(period)}, so the look-back and the lead time "
            "must be whole multiples of that."
        )
    return look_back


def event_of(study: StudyData, settings: Settings) -> str:
    """The chosen event, or the outcome if it has times, or else the first with enough cases."""
    cohort, chosen = study.cohort, Before.of(settings)
    if chosen.event is not None:
        return event_called(cohort, chosen.event)
    if not (choices := event_choices(cohort)):
        raise no_event(cohort)
    if own := [n for n in choices if n.casefold() == (settings.scope.outcome or "").casefold()]:
        return own[0]
    if cohort.countdown_hours is not None:
        return next(iter(choices))
    reach, cases = look_back_of(study, settings) + chosen.lead_hours, {}
    for name in choices:
        people = at_risk(study, name, Scope(filters=settings.scope.filters), reach)
        cases[name] = int(with_history(people, reach).sum())
        if cases[name] >= (1 if name in recorded_events(cohort) else MIN_EVENTS):
            break
    return max(cases, key=cases.__getitem__) if cases[name] < MIN_EVENTS else name


def with_history(people: AtRisk, reach: float) -> np.ndarray:
    """bool per person: had the event, after a whole look-back and after being free of it."""
    return (people.onset >= reach - SLACK) & (people.onset >= people.since)


def _slot(study: StudyData, scope: Scope, look_back: float) -> float:
    """Slots count back from the end, so a whole number of them must fill the look-back."""
    widest = scope.slot_hours or default_slot(study, look_back, SLOTS)
    period = study.cohort.period_hours or 0
    fitting = (
        hours
        for hours in (widest, look_back, *round_slots(study.cohort))
        if period <= hours <= widest and abs(math.remainder(look_back, hours)) < SLACK
    )
    return max(fitting, default=period or look_back / math.ceil(look_back / widest))


def _banding(cohort: Cohort, banding: Banding, names: tuple[str, ...]) -> Banding:
    """No cuts that were learnt from an outcome, and none for a phase of the stay."""
    banding = course_banding(banding)
    edits = [
        e for e in banding.edits if not e.phase and variable_named(cohort, e.variable) in names
    ]
    return banding.but(edits=tuple(edits), earlier=()).tidied()
