"""The fixed traits that every adjusted ratio of a study holds equal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.errors import Cure, InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.giveaways import severity_scores
from icu_patterns.study.selection import select
from icu_patterns.study.settings import FeatureSettings, Scope, Settings
from icu_patterns.study.settings.syntax import Keyword, Syntax, list_of


def _names(given: Any) -> tuple[str, ...]:
    names = list_of(Syntax()).parse(given)
    return () if [name.lower() for name in names] == ["none"] else names


class Adjustment(FeatureSettings):
    section = "adjustment"

    traits: Annotated[
        tuple[str, ...] | None, Keyword("adjust", Syntax(_names, example="age,SOFA or none"))
    ] = Field(
        None,
        title="the adjusters",
        description="The fixed traits that adjusted ratios hold equal. Until chosen, they are age "
        "and the severity scores at admission.",
    )


@dataclass(frozen=True, eq=False)
class Adjusters:
    traits: tuple[Trait, ...]
    columns: np.ndarray  # float[row, column], without NaN
    incomplete: np.ndarray  # bool per row: some trait is not recorded

    @classmethod
    def of(cls, traits: Sequence[Trait], values: Sequence[np.ndarray], rows: int) -> "Adjusters":
        """Those who lack a trait form a group of their own for it, so no ratio drops a patient."""
        columns, incomplete = [np.empty((rows, 0))], np.zeros(rows, bool)
        for trait, own in zip(traits, values, strict=True):
            unknown = np.isnan(own)
            incomplete |= unknown
            if unknown.all():
                continue
            if trait.categories:
                columns += [own == code for code in np.unique(own[~unknown])[1:]]
            else:
                columns.append(np.where(unknown, np.nanmedian(own), own))
            columns += [unknown] * bool(unknown.any())
        return cls(tuple(traits), np.column_stack(columns).astype(float), incomplete)

    @property
    def labels(self) -> list[str]:
        return [trait.label for trait in self.traits]


def adjuster_names(cohort: Cohort, settings: Settings) -> tuple[str, ...]:
    """The cohort's names for the chosen traits, or else for the default ones."""
    scope, chosen = settings.scope, Adjustment.of(settings).traits
    if chosen is not None:
        return tuple(dict.fromkeys(_trait_named(cohort, name) for name in chosen))
    age = ["age"] * ("age" in cohort.traits and "age" not in scope.excluded)
    return (*age, *(trait.name for trait in severity_scores(cohort, scope)))


def _trait_named(cohort: Cohort, name: str) -> str:
    if name in cohort.traits:
        return name
    for trait in cohort.traits.values():
        if name_key(name) in (name_key(trait.name), name_key(trait.label)):
            return trait.name
    known = ", ".join(cohort.traits) or "none"
    raise InputError(
        f"These data have no fixed trait {name!r} to adjust for. Their traits are: {known}.",
        Cure("Choose other adjusters", "adjust"),
    )


def adjusters_of(study: StudyData, settings: Settings) -> Adjusters | None:
    """For the rows of any slot table with the settings' filters. None if there are none."""
    names = adjuster_names(study.cohort, settings)
    return _adjusters(study, Scope(filters=settings.scope.filters), names) if names else None


@step
def _adjusters(study: StudyData, scope: Scope, names: tuple[str, ...]) -> Adjusters:
    patients = select(study, scope.filters).patients
    traits = [study.cohort.traits[name] for name in names]
    return Adjusters.of(traits, [trait.values[patients] for trait in traits], len(patients))
