"""Who counts in every statistic: each person once, and only if they lasted the window."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.grid import SLACK
from icu_patterns.cohort.model import Cohort, Outcome
from icu_patterns.errors import Cure, InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.defaults import last_reading_hours
from icu_patterns.study.definitions.events import defined_outcome, event_named, possible_events
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import grid_of
from icu_patterns.study.units import counted, duration

_MAX_LISTED = 5


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcome of each row of a scope's slot table."""

    name: str
    classes: tuple[str, ...]
    bad: int
    recorded: np.ndarray  # int8 class; -1 where unknown
    codes: np.ndarray  # the same, but -1 also for those who do not count
    repeats: np.ndarray  # bool: it lasted the window, but so did an earlier stay of that person

    @property
    def event(self) -> str:
        return self.classes[self.bad]

    @property
    def risk_of(self) -> str:
        return event_noun(self.event)

    @property
    def counted(self) -> np.ndarray:
        return self.codes >= 0

    @property
    def had_event(self) -> np.ndarray:
        return self.codes == self.bad

    @property
    def rarer_count(self) -> int:
        """The patients who count and had the event, or those who did not if they are fewer."""
        return int(min(self.had_event.sum(), (self.counted & ~self.had_event).sum()))

    @property
    def unknown(self) -> int:
        return int((self.recorded < 0).sum())

    @property
    def left_early(self) -> tuple[int, int]:
        """The patients, and the events among them, who are left out for not lasting the window."""
        left = self.recorded[(self.recorded >= 0) & ~self.counted & ~self.repeats]
        return len(left), int((left == self.bad).sum())

    @property
    def later_stays(self) -> int:
        return int(((self.recorded >= 0) & self.repeats).sum())


def event_noun(event: str) -> str:
    """An outcome's value as it reads after "the risk of"."""
    return {"died": "death", "outcome": "the outcome"}.get(event, f"“{event}”")


def chosen_outcome(cohort: Cohort, scope: Scope) -> Outcome | None:
    if scope.outcome is None:
        return cohort.outcomes[0] if cohort.outcomes else None
    return outcome_named(cohort, scope.outcome)


def outcome_choices(cohort: Cohort) -> dict[str, str]:
    """The label of each recorded outcome and possible event, by its name."""
    events = possible_events(cohort) if cohort.countdown_hours is None else {}
    return {own.name: own.name for own in cohort.outcomes} | events


def outcome_named(cohort: Cohort, name: str) -> Outcome:
    if event := event_named(cohort, name):
        if cohort.countdown_hours is not None:
            raise InputError(
                f"These times count back from an event, so nothing follows the window and "
                f"{event.label} cannot be the outcome. It can be a variable, or select patients."
            )
        return defined_outcome(cohort, event.name)
    for outcome in cohort.outcomes:
        if outcome.name.casefold() == name.casefold():
            return outcome
    known = ", ".join(outcome.name for outcome in cohort.outcomes) or "none"
    text = f"These data have no outcome {name!r}. Their outcomes are: {known}."
    if defined := ", ".join(list(outcome_choices(cohort))[len(cohort.outcomes) :]):
        text += f" These can be one too: {defined}."
    raise InputError(text, *_outcome_columns(cohort))


def _outcome_columns(cohort: Cohort) -> list[Cure]:
    """A column such as "arrest" is read as a trait, since its name does not say what it is."""
    labels = [own.label for own in cohort.traits.values() if own.categories == FLAG_STATES]
    words = f"If {' or '.join(labels[:_MAX_LISTED])} is the outcome, choose that column for it"
    return [Cure(words, "outcome_column")] if labels else []


def has_outcome(cohort: Cohort, scope: Scope) -> bool:
    return bool(cohort.outcomes or event_named(cohort, scope.outcome))


def how_to_add_outcome(cohort: Cohort) -> str:
    text = "Add a table with one row per patient and a column such as death"
    has_events = any(own.variable.event for own in cohort.series.values())
    text += ", or choose one of the events as the outcome" * has_events
    return ". ".join([text, *(cure.text for cure in _outcome_columns(cohort))]) + "."


def people_of(study: StudyData, scope: Scope) -> np.ndarray:
    """For each row of the slot table, a number from 0 that the stays of one person share."""
    patients, person = select(study, scope.filters).patients, study.cohort.person
    return np.unique(patients if person is None else person[patients], return_inverse=True)[1]


def first_stays(study: StudyData, scope: Scope, among: np.ndarray) -> np.ndarray:
    """Each person's earliest stay among some rows. Tests would take the others for new evidence."""
    rows, order = np.flatnonzero(among), study.cohort.stay_order
    if order is not None:
        rows = rows[np.argsort(order[select(study, scope.filters).patients[rows]], kind="stable")]
    first = np.zeros(len(among), bool)
    first[rows[np.unique(people_of(study, scope)[rows], return_index=True)[1]]] = True
    return first


@step
def lasted(study: StudyData, scope: Scope) -> np.ndarray:
    """bool per row: still in the unit, and free of the outcome, at the window's end.

    Counting the others would make late patterns look protective, and a last reading predictive.
    """
    cohort, grid = study.cohort, grid_of(study, scope)
    end = grid.end_hours + SLACK
    complete = cohort.complete and grid.end_hours <= (cohort.window_hours or 0) + SLACK
    stayed = complete | (last_reading_hours(study) >= grid.edges[-2])
    if cohort.stay_hours is not None:
        stayed = np.where(np.isnan(cohort.stay_hours), stayed, cohort.stay_hours > end)
    if (outcome := chosen_outcome(cohort, scope)) and outcome.hours is not None:
        stayed &= ~(outcome.hours <= end)
        if outcome.follow_up and event_named(cohort, scope.outcome):
            stayed &= ~(outcome.follow_up.hours <= end)  # nobody looked again, so it is no "no"
    return stayed[select(study, scope.filters).patients]


@step
def outcomes_of(study: StudyData, scope: Scope) -> Outcomes | None:
    if (outcome := chosen_outcome(study.cohort, scope)) is None:
        return None
    stayed = lasted(study, scope)
    first = first_stays(study, scope, stayed)
    recorded = outcome.codes[select(study, scope.filters).patients]
    codes = np.where(first, recorded, -1).astype(np.int8)
    return Outcomes(outcome.name, outcome.classes, outcome.bad, recorded, codes, stayed & ~first)


def usable_outcomes(study: StudyData, scope: Scope) -> Outcomes:
    """The outcomes, or an InputError that says why nothing can be compared against them."""
    outcomes = outcomes_of(study, scope)
    still = "Patterns, fuzzy patterns and the comparison of discretizations work without one."
    if outcomes is None:
        raise InputError(
            f"These data have no outcome, so there is nothing to predict. "
            f"{how_to_add_outcome(study.cohort)} {still}"
        )
    present = np.unique(outcomes.codes[outcomes.counted])
    if len(present) > 1:
        return outcomes
    found = f"No patient counts for {outcomes.name}."
    if len(present):
        patients = counted(int(outcomes.counted.sum()), "patient")
        value = outcomes.classes[present[0]]
        found = f"{outcomes.name} has only the value “{value}” in the {patients} who count."
    cure = (
        "Choose a shorter window." if outcomes.left_early[0] else "Check the outcomes and filters."
    )
    needs = "A comparison needs an outcome with two values."
    raise InputError(" ".join([found, *left_out(study, scope), needs, cure, still]))


def left_out(study: StudyData, scope: Scope) -> list[str]:
    """Sentences on the patients who do not count."""
    outcomes, notes = outcomes_of(study, scope), []
    assert outcomes is not None
    if outcomes.unknown:
        notes.append(f"Left out: {counted(outcomes.unknown, 'patient')} with no recorded outcome.")
    patients, events = outcomes.left_early
    if patients:
        window = duration(grid_of(study, scope).window_hours)
        unseen = ", or were not assessed after it" * bool(event_named(study.cohort, scope.outcome))
        notes.append(
            f"Left out: {counted(patients, 'patient')} ({events:,} “{outcomes.event}”) who left "
            f"{whereabouts(study.cohort)} or had the outcome within the window of {window}{unseen}."
        )
    if outcomes.later_stays:
        notes.append(f"Left out: {counted(outcomes.later_stays, 'later stay')} of the same people.")
    return notes
