"""The courses that the Overview shows, and what may be said of each."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.study.adjusters import adjusters_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.typical import TypicalCourse, TypicalCourses, typical_courses
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.groups import Groups
from icu_patterns.study.patterns.adjusted import RiskEstimate, estimate
from icu_patterns.study.patterns.pattern_set import Matches, Rate
from icu_patterns.study.settings import Settings

from .settings import CourseSettings


@dataclass(frozen=True)
class CourseCounts:
    """None where a figure is withheld, or there is no outcome."""

    course: TypicalCourse
    name: str  # the course's own, unless that would describe a small group
    patients: int | None
    outcome: Rate | None


def shown_courses(study: StudyData, settings: Settings) -> TypicalCourses:
    return typical_courses(study, settings, CourseSettings.of(settings).courses_of)


def course_counts(found: TypicalCourses, disclosure: Disclosure = EXACT) -> list[CourseCounts]:
    """In the courses' order, but those whose rate is withheld follow the others."""
    sizes = np.array([own.patients for own in found.courses])
    people = sizes
    if disclosure.first_stays is not None:
        people = np.array([(own.rows & disclosure.first_stays).sum() for own in found.courses])
    # Later stays of people who all began in other courses may still be those of very few.
    people = np.maximum(people, 1)
    unsized = _withheld(disclosure, people[None])
    names = [
        "A small group" if small else own.name
        for own, small in zip(found.courses, disclosure.is_small(people), strict=True)
    ]
    rates: list[Rate | None] = [None] * len(sizes)
    if risks := found.risks:
        events, counted = risks.events_with, risks.patients_with
        unrated = _withheld(disclosure, np.array([events, counted - events]), unsized)
        rates = [
            None if hidden else Rate(int(had), int(of))
            for had, of, hidden in zip(events, counted, unrated, strict=True)
        ]
    counts = [
        CourseCounts(course, name, None if hidden else course.patients, rate)
        for course, name, hidden, rate in zip(found.courses, names, unsized, rates, strict=True)
    ]
    # Between two rates, a withheld one could be guessed. A course's number ignores the outcome.
    ranked = counts[: len(found.found)]
    ranked.sort(key=lambda own: -1 if own.outcome else own.course.number)
    return ranked + counts[len(ranked) :]


def _withheld(
    disclosure: Disclosure, cells: np.ndarray, already: np.ndarray | bool = False
) -> np.ndarray:
    """bool per course, for int[kind of count, course].

    The totals are known, so the smallest other courses join in until the sum of the withheld
    counts is not small either.
    """
    hidden = disclosure.is_small(*cells) | already
    for course in np.argsort(cells.sum(axis=0), kind="stable"):
        if disclosure.is_small(*cells[:, hidden].sum(axis=1)):
            hidden[course] = True
    return hidden


def as_matches(found: TypicalCourses, course: TypicalCourse) -> Matches:
    """A course as a pattern without events, which all the other patients are without."""
    rows = course.rows
    groups = Groups(rows, rows, np.ones_like(rows))
    return Matches(found.context, (), np.empty((len(rows), 0, 2), int), groups, True)


def adjusted_risk(
    study: StudyData, settings: Settings, found: TypicalCourses, course: TypicalCourse
) -> tuple[list[str], RiskEstimate] | None:
    """The study's adjusters, if it has any, and the course against the others with them equal."""
    if (adjusters := adjusters_of(study, settings)) is None:
        return None
    return adjusters.labels, estimate(found.context, course.rows, ~course.rows, adjusters.columns)


def by_likeness(found: TypicalCourses, course: TypicalCourse) -> np.ndarray:
    """A course's rows, from the patient nearest to its centre to the furthest."""
    rows = np.flatnonzero(course.rows)
    if course not in found.found:
        return rows
    squares = (found.signed.points[rows] - found.centres[course.number]) ** 2
    # A gap counts as the course's mean, or those with the fewest readings would seem most typical.
    measured = found.signed.measured[rows].reshape(squares.shape)
    distances = np.where(measured, squares, squares.mean(axis=0)).sum(axis=1)
    return rows[np.argsort(distances, kind="stable")]


def telling_variables(found: TypicalCourses, course: TypicalCourse) -> list[int]:
    """The table's variables, from the one in which a course differs most from the cohort."""
    levels = found.signed.levels
    apart = np.abs(levels[course.rows].mean(axis=0) - levels.mean(axis=0)).sum(axis=1)
    return np.argsort(-apart, kind="stable").tolist()
