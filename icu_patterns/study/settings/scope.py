"""Settings that say which patients, variables and hours are studied."""

from typing import Self

from pydantic import Field, model_validator

from icu_patterns.cohort.slots import Summary
from icu_patterns.study.settings.section import Hours, Section


class Filter(Section):
    """Keeps patients whose trait is known and within the bounds, or one of the categories."""

    trait: str
    minimum: float | None = None
    maximum: float | None = None
    categories: tuple[str, ...] = ()


class NamedPhase(Section):
    name: str = Field(min_length=1)
    start_hours: float = Field(ge=0)
    end_hours: Hours

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end_hours <= self.start_hours:
            raise ValueError(f"the phase {self.name} must end after it starts")
        return self


class Scope(Section):
    variables: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()  # variables and scores that no default may pick
    slot_hours: Hours | None = None
    window_hours: Hours | None = None
    summary: Summary = "median"
    per_kg: bool = False
    outcome: str | None = None
    filters: tuple[Filter, ...] = ()
    phases: tuple[NamedPhase, ...] | None = None
