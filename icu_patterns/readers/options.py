"""What the user can settle about reading. Whatever is left empty is guessed."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

TableShape = Literal["auto", "long", "wide", "time-in-headers"]
TimeUnit = Literal["auto", "seconds", "minutes", "hours", "days"]
DateOrder = Literal["auto", "day-first", "month-first", "year-first"]
Ids = Literal["auto", "shared", "per-file"]
DecimalMark = Literal["auto", "point", "comma"]
Separator = Literal["auto", "comma", "semicolon", "tab", "bar"]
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
    encoding: str = "utf-8"
    separator: Separator = "auto"
    decimal: DecimalMark = "auto"
    date_order: DateOrder = "auto"
    layout: TableShape = "auto"
    patient_column: str = ""
    ids: Ids = "auto"  # whether an id means the same patient in every file and sheet
    person_column: str = ""
    time_column: str = ""
    variable_column: str = ""
    value_column: str = ""
    unit_column: str = ""
    outcome_column: str = ""
    bad_outcome: str = ""  # the value in the outcome column that counts as the event
    time_unit: TimeUnit = "auto"
    time_zero: str = ""  # a column, such as the time of injury, or FIRST_READING
    variables: tuple[VariableOptions, ...] = ()

    def with_variable(self, name: str, **changes: Any) -> Self:
        """A copy with further corrections for one variable."""
        said = {each.name: each for each in self.variables}
        said[name] = VariableOptions(**(dict(said.get(name, {"name": name})) | changes))
        kept = (each for each in said.values() if each != VariableOptions(name=each.name))
        return self.model_copy(update={"variables": tuple(kept)})
