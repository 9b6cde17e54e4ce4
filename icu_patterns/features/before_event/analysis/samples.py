"""Cases with their controls: matched among everyone, or within folds of the people."""

from dataclasses import dataclass, replace

import numpy as np

from evaluation.matching import risk_sets
from evaluation.prediction import FOLDS, folds
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.validation.second_cohort import defined_alike, in_both

from .events import AtRisk, event_called, recorded_events
from .looking_back import looked_back
from .spec import EventSpec, with_history

SPLITS = 3  # with 200 cases, the luck of one split and its controls moves the AUROC by 0.02


@dataclass(frozen=True, eq=False)
class CaseControl:
    """Each row is a stay at a "now". Only these arrays are kept, and the readings cut anew."""

    cohort: Cohort
    like: Cohort  # the cohort that things are learnt from, which may be the same
    spec: EventSpec
    people: AtRisk
    person: np.ndarray  # into `people`
    now: np.ndarray
    case: np.ndarray
    sets: np.ndarray | None  # ascending; None where the data give no times to match on
    fold: np.ndarray  # per person

    @property
    def cases(self) -> int:
        return int(self.case.sum())

    @property
    def controls(self) -> int:
        return len(self.case) - self.cases

    @property
    def too_early(self) -> int:
        """The events that came before a whole look-back had passed."""
        events = ~np.isnan(self.people.onset)
        return int((events & ~with_history(self.people, self.spec.reach)).sum())

    @property
    def without_controls(self) -> int:
        return int((~np.isnan(self.people.onset)).sum()) - self.too_early - self.cases

    def distinct(self, rows: np.ndarray) -> int:
        """The people in some rows. One can be a control in several sets."""
        return len(np.unique(self.person[rows]))

    def where(self, rows: np.ndarray) -> "CaseControl":
        sets = None if self.sets is None else self.sets[rows]
        return replace(
            self, person=self.person[rows], now=self.now[rows], case=self.case[rows], sets=sets
        )

    def data(self, *variables: str) -> StudyData:
        """As a cohort, with some variables or else those that are searched."""
        spec = self.spec.with_variables(variables or self.spec.variables)
        stays = self.people.stay[self.person]
        return looked_back(self.cohort, spec, stays, self.now, self.case, self.like)


@step
def sample_of(study: StudyData, spec: EventSpec, split: int = 0) -> CaseControl:
    """A `split` from 1 up numbers a way to deal the people into folds, which no set spans."""
    return _matched(study.cohort, study.cohort, spec, spec.at_risk(study), split)


@step
def second_sample(test: StudyData, study: StudyData, spec: EventSpec) -> CaseControl:
    """Kept with the second cohort, so that it goes when that does."""
    test = defined_alike(test, study)
    try:
        there = replace(spec, event=_same_event(test.cohort, study.cohort, spec.event))
        if not set(spec.variables) & set(test.cohort.series):
            raise InputError("It has none of the variables. Give its columns the same names.")
        people = there.at_risk(test)
        seen = in_both(test, study, spec.patients)[people.stay]
        if seen.all():
            raise InputError("It holds no other patients than the first, so it is no test.")
        kept = {name: own[~seen] for name, own in vars(people).items() if np.ndim(own)}
        people = replace(people, **kept, seen_before=int(seen.sum()))
        sample = _matched(test.cohort, study.cohort, there, people, split=0)
        if not (sample.cases and sample.controls):
            raise InputError("It has no case with a whole look-back and a control.")
        sample.data()  # which refuses other units
    except InputError as error:
        raise InputError(f"Second cohort. {error.notice.words()}") from None
    return sample


def _same_event(second: Cohort, first: Cohort, event: str) -> str:
    """Two exports may head the column of their one outcome differently."""
    there = list(recorded_events(second))
    if list(recorded_events(first)) == [event] and len(there) == 1:
        return there[0]
    return event_called(second, event)


def _matched(
    cohort: Cohort, like: Cohort, spec: EventSpec, people: AtRisk, split: int
) -> CaseControl:
    is_case = with_history(people, spec.reach)
    random = np.random.default_rng([spec.seed, split])
    fold = folds(is_case, int(random.integers(2**32)))
    if cohort.countdown_hours is not None:
        person = np.flatnonzero(is_case | np.isnan(people.onset))
        now = np.full(len(person), cohort.countdown_hours - spec.lead_hours)
        return CaseControl(cohort, like, spec, people, person, now, is_case[person], None, fold)
    onset, found = np.where(is_case, people.onset, np.nan), []
    for part in [fold == number for number in range(FOLDS)] if split else [fold >= 0]:
        own = np.flatnonzero(part)
        found.append(
            own[np.array(risk_sets(onset[own], people.since[own], people.until[own], random))]
        )
    person, sets = np.hstack(found)
    order = np.argsort(sets, kind="stable")
    person, sets = person[order], sets[order]
    now = onset[sets] - spec.lead_hours
    return CaseControl(cohort, like, spec, people, person, now, person == sets, sets, fold)
