"""How often each pattern occurs in two subgroups of the patients."""

from dataclasses import dataclass, replace

import numpy as np

from evaluation.outcomes import SIGNIFICANT, Risks, risks
from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.courses.membership import follows
from icu_patterns.study.outcomes import first_stays, lasted
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.selection import trait_named
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import CourseFilter
from icu_patterns.study.units import figures

_CUSTOMARY = {"burned_area": 40.0}


@dataclass(frozen=True, eq=False)
class Subgroups:
    patterns: SequencePatterns
    support: float
    names: tuple[str, str]
    patients: tuple[int, int]
    unknown: int  # patients in neither, as the trait is not recorded
    left_out: int  # stays that ended within the window, or that repeat a person
    rates: Risks  # "events" show the pattern; "with" is the first subgroup, "without" the second
    rows: np.ndarray  # bool[subgroup, row of the slot table]
    by_course: bool = False

    @property
    def labels(self) -> list[str]:
        """For a legend."""
        return [
            name.removeprefix("the course ").strip("“”") if self.by_course else name
            for name in self.names
        ]

    @property
    def differing(self) -> int:
        return int((self.rates.adjusted_p < SIGNIFICANT).sum())


def usual_trait(cohort: Cohort) -> str:
    return next(name for name in (*_CUSTOMARY, *cohort.traits) if name in cohort.traits)


def usual_split(trait: Trait) -> float:
    """The last category, a customary threshold, or else the median."""
    if trait.categories:
        return len(trait.categories) - 1
    known = trait.values[~np.isnan(trait.values)]
    return _CUSTOMARY.get(trait.name, round(float(np.median(known)), 2) if len(known) else 0.0)


def trait_split(cohort: Cohort, trait_name: str, category: str) -> float:
    """The number of a category, which other data may give to another."""
    trait = trait_named(cohort, trait_name)
    if category not in trait.categories:
        raise InputError(f"In these data, {trait.label} lacks the category that it was split by.")
    return trait.categories.index(category)


@step
def subgroups(study: StudyData, settings: Settings, trait_name: str, at: float) -> Subgroups:
    """Those at or over `at` against those under it; or category number `at` against the others."""
    trait = trait_named(study.cohort, trait_name)
    first = trait.values == at if trait.categories else trait.values >= at
    sides = np.array([first, ~first & ~np.isnan(trait.values)])
    return _compared(study, settings, sides, _names(trait, at))


@step
def course_subgroups(
    study: StudyData, settings: Settings, course: CourseFilter, other: CourseFilter | None
) -> Subgroups:
    """The patients of a course against those of another, or against all the others."""
    first = follows(study, course)
    sides = np.array([first, follows(study, other) & ~first if other else ~first])
    names = (
        f"the course “{course.name}”",
        f"the course “{other.name}”" if other else "any other course",
    )
    return replace(_compared(study, settings, sides, names), unknown=0, by_course=True)


def _compared(
    study: StudyData, settings: Settings, sides: np.ndarray, names: tuple[str, str]
) -> Subgroups:
    """`sides` is bool[subgroup, patient of the cohort].

    The patterns are mined in everyone, since picking them in one subgroup would favour it.
    """
    result = mined(study, settings)
    patterns = result.patterns
    counted = first_stays(study, settings.scope, lasted(study, settings.scope))
    groups = sides[:, patterns.context.table.patients] & counted
    sizes = groups.sum(axis=1).tolist()
    if 0 in sizes:
        raise InputError(
            f"No patient who lasted the window has {names[sizes.index(0)]}. Split the patients "
            "another way, or choose a shorter window."
        )
    counts = patterns.counts(groups)
    shown, compared = counts.shown.T, (counts.shown + counts.without).T
    rates = risks(shown[0], compared[0], shown[1], compared[1])
    unknown, left_out = int(counted.sum()) - sum(sizes), int((~counted).sum())
    return Subgroups(
        patterns, result.support, names, tuple(sizes), unknown, left_out, rates, groups
    )


def _names(trait: Trait, at: float) -> tuple[str, str]:
    if not trait.categories:
        bound = f"{figures([at])[0]} {trait.unit}".strip().replace(" %", "%")
        return f"{trait.label} ≥ {bound}", f"{trait.label} < {bound}"
    others = list(trait.categories)
    chosen = others.pop(int(at))
    return (
        f"{trait.label}: {chosen}",
        f"{trait.label}: {others[0] if len(others) == 1 else 'other'}",
    )
