"""The typical courses of a cohort, found without looking at the outcome."""

import math
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from evaluation.outcomes import Risks, risks
from evaluation.steadiness import MAX_GROUPS, MIN_SHARE, steady_groups
from icu_patterns.cohort.catalogue import name_key
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context, context_of
from icu_patterns.study.outcomes import people_of
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.settings.scope import CourseFilter
from icu_patterns.study.units import capitalised

from .membership import SignedBands, frozen, signed_bands
from .names import course_names
from .variables import course_banding, course_scope

MIN_PEOPLE = 5  # 3% of a small cohort is one patient, and one patient is not typical


@dataclass(frozen=True, eq=False)
class TypicalCourse:
    name: str
    number: int  # of its centre; the group apart has the number after the last
    rows: np.ndarray  # bool per row of the slot table
    stability: float  # NaN for the group apart, and where there is only one course

    @property
    def patients(self) -> int:
        return int(self.rows.sum())


@dataclass(frozen=True, eq=False)
class TypicalCourses:
    """From the lowest outcome rate to the highest, or else from the most normal course."""

    context: Context
    signed: SignedBands
    courses: tuple[TypicalCourse, ...]
    centres: np.ndarray  # float[centre, variable × slot]; only one, if no grouping was steady
    apart: bool  # the last course holds the patients with none of the variables measured
    risks: Risks | None  # of each course, against all the other patients

    @property
    def steady(self) -> bool:
        return len(self.centres) > 1

    @property
    def found(self) -> tuple[TypicalCourse, ...]:
        """Without the group apart."""
        return self.courses[: len(self.centres)]

    def named(self, name: str) -> TypicalCourse:
        names = {own.name: own for own in self.courses}
        for own in self.courses:
            if name_key(own.name) == name_key(name):
                return own
        close = [f"Did you mean “{own}”?" for own in get_close_matches(name, names, n=1)]
        cure = close[0] if close else f"The courses are: {'; '.join(names)}."
        raise InputError(f"There is no course “{name}”. {cure}")

    def filter(self, course: TypicalCourse) -> CourseFilter:
        return frozen(self.context, self.centres.tolist(), self.apart, course.number, course.name)


def typical_courses(
    study: StudyData, settings: Settings, variable: str | None = None
) -> TypicalCourses:
    """Of the cohort, or of one variable."""
    scope = course_scope(study, settings.scope, variable)
    return _courses(study, scope, course_banding(settings.banding), settings.seed)


@step
def _courses(study: StudyData, scope: Scope, banding: Banding, seed: int) -> TypicalCourses:
    context = context_of(study, scope, banding)
    signed = signed_bands(context)
    never = signed.never_measured
    if never.all():
        raise InputError(
            "None of these patients has a reading of the chosen variables within the window. "
            "Choose other variables, or a longer window."
        )
    # Counted as normal, a large share of unmeasured patients would pass for a course.
    apart = bool(never.any() and (len(context.bands) == 1 or never.mean() >= MIN_SHARE))
    grouped = ~(never & apart)
    points, people = signed.points[grouped], people_of(study, scope)[grouped]
    groups = steady_groups(points, people, seed, MIN_PEOPLE, MAX_GROUPS - apart)
    mean = points.mean(axis=0, keepdims=True)
    centres, stability = (groups.centres, groups.jaccard) if groups else (mean, [math.nan])
    labels = signed.courses(centres, apart)
    members = labels == np.arange(len(centres) + apart)[:, None]
    names = ["all measured patients" if apart else "all patients"]
    if groups:
        names = course_names(context, signed, members[: len(centres)])
    if apart:
        only = context.table.variables[0].label if len(context.bands) == 1 else ""
        names, stability = [*names, f"{only} not measured".strip()], [*stability, math.nan]
    order, outcome_risks = _by_outcome(context, members, len(centres))
    courses = tuple(
        TypicalCourse(capitalised(names[at]), at, members[at], float(stability[at])) for at in order
    )
    return TypicalCourses(context, signed, courses, centres, apart, outcome_risks)


def _by_outcome(
    context: Context, members: np.ndarray, found: int
) -> tuple[list[int], Risks | None]:
    order, outcomes = list(range(len(members))), context.outcomes
    if outcomes is None:
        return order, None
    events, patients = (
        (members & own).sum(axis=1) for own in (outcomes.had_event, outcomes.counted)
    )
    order[:found] = sorted(order[:found], key=lambda at: events[at] / max(patients[at], 1))
    events, patients = events[order], patients[order]
    return order, risks(events, patients, events.sum() - events, patients.sum() - patients)
