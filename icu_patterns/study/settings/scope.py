"""Settings that say which patients, variables and hours are studied."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.slots import Summary
from icu_patterns.study.settings.frozen import FrozenBands
from icu_patterns.study.settings.section import Hours, Section
from icu_patterns.study.settings.syntax import HOURS, Keyword, Syntax, list_of

MAX_NAME = 60


def _usable(name: str) -> str:
    """Lists of names are parted by commas, and a formula may put a name in quotes."""
    name = " ".join(name.split())
    if not (name[:1].isalpha() and len(name) <= MAX_NAME) or set(name) & set('=,"“”'):
        raise ValueError(
            f"a definition's name starts with a letter, has at most {MAX_NAME} characters, and "
            "holds no comma, quotation mark or equals sign"
        )
    return name


class Definition(Section):
    """A named formula. With the name of a shipped one, it takes that one's place."""

    name: Annotated[str, AfterValidator(_usable)]
    formula: str


def _distinct(definitions: tuple[Definition, ...]) -> tuple[Definition, ...]:
    keys = [name_key(own.name) for own in definitions]
    if twice := [own.name for own in definitions if keys.count(name_key(own.name)) > 1]:
        raise ValueError(f"two definitions are called {twice[0]}")
    return definitions


class DefinitionFilter(Section):
    """Keeps the patients who meet a yes/no definition at some time, or who are known never to."""

    definition: str
    met: bool = True
    within_hours: Hours | None = None  # None for the whole stay


class Filter(Section):
    """Keeps patients whose trait is known and within the bounds, or one of the categories."""

    trait: str
    minimum: float | None = None
    maximum: float | None = None
    categories: tuple[str, ...] = ()


class CourseFilter(Section):
    """Keeps the patients of a typical course: those who are nearer its centre than the others'.

    It holds its own slots and cuts, so no other setting, and no other filter, changes who they are.
    """

    name: str
    course: int = Field(ge=0)  # into `centres`; the number after the last is the group apart
    centres: tuple[tuple[Annotated[float, Field(ge=-2, le=2)], ...], ...] = Field(min_length=1)
    apart: bool = False  # patients with none of the variables measured form a group of their own
    cuts: tuple[FrozenBands, ...] = Field(min_length=1)
    slot_hours: Hours
    window_hours: Hours
    summary: Summary = "median"
    per_kg: bool = False
    definitions: tuple[Definition, ...] = ()  # those of its variables, as they were then

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        columns = len(self.cuts) * Grid(self.slot_hours, self.window_hours).slots
        if any(len(centre) != columns for centre in self.centres):
            raise ValueError("each centre of a course needs a number per variable and slot")
        if self.course >= len(self.centres) + self.apart:
            raise ValueError(f"there is no course {self.course}")
        return self


def _of_its_kind(rule: Any) -> Any:
    """So that a mistake is reported for the kind of filter that was meant, and not for both."""
    if not isinstance(rule, dict):
        return rule
    kind = CourseFilter if "centres" in rule else Filter
    return (DefinitionFilter if "definition" in rule else kind).model_validate(rule)


AnyFilter = Annotated[Filter | CourseFilter | DefinitionFilter, BeforeValidator(_of_its_kind)]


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
    definitions: Annotated[tuple[Definition, ...], AfterValidator(_distinct)] = ()
    variables: Annotated[tuple[str, ...] | None, Keyword(syntax=list_of(Syntax()))] = Field(
        None, description="By catalogue name, alias or the file's name; or all."
    )
    # Variables and scores that no default may pick.
    excluded: tuple[str, ...] = Field((), title="what is left out")
    slot_hours: Annotated[Hours | None, Keyword("slot", HOURS)] = Field(
        None,
        description="Each stay is cut into slots of this length, with one value per variable in "
        "each.",
    )
    window_hours: Annotated[Hours | None, Keyword("window", HOURS)] = Field(
        None, description="How much of each stay is used."
    )
    summary: Summary = Field(
        "median", title="a slot’s value", description="Which of its readings a slot's value is."
    )
    per_kg: bool = Field(
        False, title="the unit of fluids", description="Give fluids and urine in mL/kg/h."
    )
    outcome: str | None = Field(
        None,
        description="The outcome to study, by name: a recorded one, or a yes/no definition, whose "
        "first “yes” is then its time.",
    )
    filters: tuple[AnyFilter, ...] = ()
    phases: tuple[NamedPhase, ...] | None = None

    def with_definition(self, new: Definition) -> Self:
        """It takes the place of one with its name."""
        by_name = {name_key(own.name): own for own in (*self.definitions, new)}
        return self.but(definitions=tuple(by_name.values()))


class LookBackScope(Scope):
    """What a page uses whose window counts back from an event, and has a control of its own."""
