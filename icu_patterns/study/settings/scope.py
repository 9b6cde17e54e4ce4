"""Settings that say which patients, variables and hours are studied."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from icu_patterns.cohort.slots import Summary
from icu_patterns.study.settings.section import Hours, Section
from icu_patterns.study.settings.syntax import HOURS, Keyword, Syntax, list_of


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
    variables: Annotated[tuple[str, ...] | None, Keyword(syntax=list_of(Syntax()))] = Field(
        None, description="By catalogue name, alias or the file's name; or all."
    )
    excluded: tuple[str, ...] = ()  # variables and scores that no default may pick
    slot_hours: Annotated[Hours | None, Keyword("slot", HOURS)] = Field(
        None,
        description="Each stay is cut into slots of this length, with one value per variable in "
        "each.",
    )
    window_hours: Annotated[Hours | None, Keyword("window", HOURS)] = Field(
        None, description="How much of each stay is used."
    )
    summary: Summary = Field("median", description="Which of its readings a slot's value is.")
    per_kg: bool = Field(False, description="Give fluids and urine in mL/kg/h.")
    outcome: str | None = None
    filters: tuple[Filter, ...] = ()
    phases: tuple[NamedPhase, ...] | None = None
