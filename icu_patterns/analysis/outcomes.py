"""Whose outcome counts in outcome statistics."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.analysis.defaults import last_reading_hours
from icu_patterns.analysis.selection import select
from icu_patterns.analysis.settings import Scope
from icu_patterns.analysis.slotting import grid_of
from icu_patterns.analysis.study import Study, step
from icu_patterns.cohort.model import Cohort, Outcome
from icu_patterns.errors import InputError


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcome of each row of a scope's slot table."""

    name: str
    classes: tuple[str, ...]
    bad: int
    recorded: np.ndarray  # int8 class; -1 where unknown
    codes: np.ndarray  # the same, but -1 also for those who do not count
    people: np.ndarray  # equal for the stays of one person

    @property
    def event(self) -> str:
        return self.classes[self.bad]

    @property
    def counted(self) -> np.ndarray:
        return self.codes >= 0

    @property
    def had_event(self) -> np.ndarray:
        return self.codes == self.bad

    @property
    def unknown(self) -> int:
        return int((self.recorded < 0).sum())

    @property
    def left_early(self) -> tuple[int, int]:
        """The patients, and the events among them, who are left out for not lasting the window."""
        left = self.recorded[(self.recorded >= 0) & ~self.counted]
        return len(left), int((left == self.bad).sum())


def chosen_outcome(cohort: Cohort, scope: Scope) -> Outcome | None:
    if scope.outcome is None:
        return cohort.outcomes[0] if cohort.outcomes else None
    for outcome in cohort.outcomes:
        if outcome.name.casefold() == scope.outcome.casefold():
            return outcome
    known = ", ".join(outcome.name for outcome in cohort.outcomes) or "none"
    raise InputError(f"{cohort.name} has no outcome {scope.outcome!r}. Its outcomes are: {known}.")


def people_of(study: Study, scope: Scope) -> np.ndarray:
    """For each row of the slot table, a number from 0 that the stays of one person share."""
    patients, person = select(study, scope.filters).patients, study.cohort.person
    return np.unique(patients if person is None else person[patients], return_inverse=True)[1]


@step
def outcomes_of(study: Study, scope: Scope) -> Outcomes | None:
    """Only those still in the unit, and free of the outcome, in the window's last slot count.

    Otherwise early deaths would make every late pattern look protective.
    """
    cohort, outcome = study.cohort, chosen_outcome(study.cohort, scope)
    if outcome is None:
        return None
    grid = grid_of(study, scope)
    last_slot = grid.edges[-2]
    lasted = np.ones(len(cohort), bool)
    if not (cohort.complete and grid.window_hours <= (cohort.window_hours or 0)):
        lasted = last_reading_hours(study) >= last_slot
        if cohort.stay_hours is not None:
            lasted = np.where(np.isnan(cohort.stay_hours), lasted, cohort.stay_hours > last_slot)
        if outcome.hours is not None:
            lasted &= ~(outcome.hours < grid.window_hours)
    patients = select(study, scope.filters).patients
    recorded = outcome.codes[patients]
    codes = np.where(lasted[patients], recorded, -1).astype(np.int8)
    people = people_of(study, scope)
    return Outcomes(outcome.name, outcome.classes, outcome.bad, recorded, codes, people)
