"""What the user can settle about reading. Whatever is left empty is guessed."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from icu_patterns.errors import Answer, Cure

TableShape = Literal["auto", "long", "wide", "time-in-headers"]
TimeUnit = Literal["auto", "seconds", "minutes", "hours", "days", "weeks", "months", "years"]
TimeDirection = Literal["auto", "forward", "back"]
DateOrder = Literal["auto", "day-first", "month-first", "year-first"]
Ids = Literal["auto", "shared", "per-file"]
RepeatedIds = Literal["auto", "different-people", "same-patient"]
DecimalMark = Literal["auto", "point", "comma"]
Separator = Literal["auto", "comma", "semicolon", "tab", "bar"]
BlankOutcome = Literal["auto", "no", "unknown"]
Language = Literal["auto", "english", "spanish", "portuguese", "french", "german", "italian"]
Role = Literal["auto", "level", "amount", "running-total", "rate", "category", "trait", "ignore"]

NO_COLUMN = "none"  # as a column's name: there is no such column, so do not guess one
OWN_VARIABLE = "none"  # as a catalogue entry: keep the variable as the file has it
FIRST_READING = "first reading"  # as time zero


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class VariableOptions(_Frozen):
    """Corrections for one column of a wide table, or one variable of a long one."""

    name: str  # as the file writes it
    entry: str = ""  # its name in the catalogue
    unit: str = ""  # the unit that the file's values are in
    role: Role = "auto"
    minimum: float | None = None  # plausible limits, in the unit shown after loading
    maximum: float | None = None


class ReadOptions(_Frozen):
    encoding: str = Field("auto", description="The encoding of text files, such as windows-1250.")
    language: Language = Field("auto", description="Whose abbreviations are used, such as HF.")
    separator: Separator = Field("auto", description="What parts the cells of a text file.")
    decimal: DecimalMark = Field("auto", description="The decimal mark.")
    date_order: DateOrder = Field("auto", description="What 03/04/2021 means.")
    layout: TableShape = Field("auto", description="Long has a row per reading, wide one per time.")
    patient_column: str = Field("", description="The column of stays' ids.")
    ids: Ids = Field("auto", description="Whether an id means one patient in every file and sheet.")
    person_column: str = Field("", description="The column of who each stay belongs to, or none.")
    centre_column: str = Field("", description="The column of centres that each number patients.")
    stay_column: str = Field("", description="The column that numbers each patient's stays.")
    repeated_ids: RepeatedIds = Field(
        "auto", description="Who the rows of an id are, if they clash."
    )
    time_column: str = Field("", description="The column of times or dates.")
    variable_column: str = Field("", description="The column of variables' names.")
    value_column: str = Field("", description="The column of values.")
    unit_column: str = Field("", description="The column of units, or none.")
    split_column: str = Field("", description="A column that tells measurements apart, or none.")
    outcome_column: str = Field("", description="The column of the outcome, or none.")
    bad_outcome: str = Field("", description="The outcome's value that counts as the event.")
    blank_outcome: BlankOutcome = Field("auto", description="What a blank among ticks means.")
    time_unit: TimeUnit = Field("auto", description="What bare numbers count.")
    time_zero: str = Field("", description=f"A column, such as the injury, or “{FIRST_READING}”.")
    time_direction: TimeDirection = Field("auto", description="Back where times end at an event.")
    variables: tuple[VariableOptions, ...] = ()

    def with_corrections(self, other: "ReadOptions") -> Self:
        """A copy with all that the other options settle."""
        variables = {each.name: each for each in (*self.variables, *other.variables)}
        settled = other.model_dump(exclude_defaults=True) | {"variables": tuple(variables.values())}
        return self.model_copy(update=settled)

    def with_answer(self, cure: Cure, answer: Answer) -> Self:
        if cure.variable:
            return self.with_variable(cure.variable, **{cure.setting: answer.value})
        return self.model_validate(dict(self) | {cure.setting: answer.value})

    def with_variable(self, name: str, **changes: Any) -> Self:
        """A copy with further corrections for one variable."""
        said = {each.name: each for each in self.variables}
        said[name] = VariableOptions(**(dict(said.get(name, {"name": name})) | changes))
        kept = (each for each in said.values() if each != VariableOptions(name=each.name))
        return self.model_copy(update={"variables": tuple(kept)})
