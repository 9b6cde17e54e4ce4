"""Narrowing the cohort by fixed traits, by a yes/no definition, or to a typical course."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.definitions.events import event_named, ever_met, yes_no_definitions
from icu_patterns.study.settings.scope import AnyFilter, CourseFilter, DefinitionFilter, Filter
from icu_patterns.study.units import duration, in_full


@dataclass(frozen=True)
class Exclusion:
    label: str  # of the trait
    condition: str
    outside: int  # patients who do not meet it
    unknown: int  # patients for whom the trait is not recorded


@dataclass(frozen=True, eq=False)
class Selection:
    patients: np.ndarray  # into Cohort.ids
    exclusions: tuple[Exclusion, ...]


@step
def select(study: StudyData, filters: tuple[AnyFilter, ...]) -> Selection:
    kept, exclusions = np.ones(len(study.cohort), bool), []
    for rule in filters:
        label, words, meets, unknown = _applied(study, rule)
        outside = int((kept & ~meets & ~unknown).sum())
        unrecorded = int((kept & unknown).sum())
        exclusions.append(Exclusion(label, words, outside, unrecorded))
        kept &= meets
        if not kept.any():
            raise InputError(f"No patient is left with {words}. Widen the filter.")
    return Selection(np.flatnonzero(kept), tuple(exclusions))


def _applied(study: StudyData, rule: AnyFilter) -> tuple[str, str, np.ndarray, np.ndarray]:
    """Its subject and its condition in words, who meets it, and for whom that is unknown."""
    if isinstance(rule, CourseFilter):
        # Imported late: a course is read from the slot table of all patients, which selects too.
        from icu_patterns.study.courses.membership import follows

        meets = follows(study, rule)
        return "the course", f"the course “{rule.name}”", meets, np.zeros_like(meets)
    if isinstance(rule, DefinitionFilter):
        return _by_definition(study.cohort, rule)
    trait = trait_named(study.cohort, rule.trait)
    return trait.label, condition(trait, rule), _meets(trait, rule), np.isnan(trait.values)


def _by_definition(
    cohort: Cohort, rule: DefinitionFilter
) -> tuple[str, str, np.ndarray, np.ndarray]:
    if (event := event_named(cohort, rule.definition)) is None:
        known = ", ".join(yes_no_definitions(cohort)) or "none"
        raise InputError(
            f"These data have no yes/no definition {rule.definition!r} to select patients by. "
            f"They have: {known}."
        )
    met, unknown = ever_met(cohort, event.name, rule.within_hours)
    which = "first" if cohort.countdown_hours is None else "last"
    when = f"in the {which} {duration(rule.within_hours)}" if rule.within_hours else "at any time"
    words = f"{'no ' * (not rule.met)}{event.label} {when * bool(event.inputs)}".strip()
    return f"what defines {event.label}", words, (met == rule.met) & ~unknown, unknown


def trait_named(cohort: Cohort, name: str) -> Trait:
    if name not in cohort.traits:
        known = ", ".join(cohort.traits) or "none"
        raise InputError(f"These data have no trait {name!r}. Their traits are: {known}.")
    return cohort.traits[name]


def condition(trait: Trait, rule: Filter) -> str:
    if rule.categories:
        return f"{trait.label}: {' or '.join(rule.categories)}"
    bounds = [(sign, b) for sign, b in (("≥", rule.minimum), ("≤", rule.maximum)) if b is not None]
    text = " and ".join(f"{sign} {in_full([bound])[0]}" for sign, bound in bounds)
    return f"{trait.label} {text} {trait.unit}".strip() if bounds else f"{trait.label} recorded"


def _meets(trait: Trait, rule: Filter) -> np.ndarray:
    meets = ~np.isnan(trait.values)
    if rule.categories:
        codes = [code for code, name in enumerate(trait.categories) if name in rule.categories]
        meets &= np.isin(trait.values, codes)
    if rule.minimum is not None:
        meets &= trait.values >= rule.minimum
    if rule.maximum is not None:
        meets &= trait.values <= rule.maximum
    return meets
