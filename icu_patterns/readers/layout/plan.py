"""How a set of tables is to be read: what guessing yields, and what describes a database."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from icu_patterns.errors import Notice

from ..formats.table import Batch, Table

# What a table's id column names. The roster ties the other two to its stays.
IdLevel = Literal["stay", "admission", "person"]
Drop = Callable[[Batch, np.ndarray, str], Batch]  # leaves out the rows of a mask, for a reason
Step = Callable[[Batch, Drop], Batch]

# Why a column is not used. No cell of these is shown, as it could identify someone.
NAME_OR_NOTE, OTHER_ID = PRIVATE_COLUMNS = "a name or a note", "another id"


@dataclass(frozen=True)
class Column:
    """A column of readings."""

    header: str
    variable: str
    seconds: float | None = None  # where the header gives the time
    time: "Moment | None" = None  # where it has a column of times of its own


@dataclass(frozen=True)
class Moment:
    """A column that says when something happened."""

    column: str
    unit: str  # a key of times.SECONDS, or DATES or DURATIONS
    time_of_day: str = ""  # a second column, to be added to the first
    counts_hours: bool = False  # the second holds numbers of hours, where 8.25 is not 8:25
    fill: bool = False  # an empty cell of the first is the one above
    sign: int = 1  # -1 where the numbers count down to an event, as hours before it do


@dataclass(frozen=True)
class SpecimenRows:
    """How a database names a blood gas's specimen: in a row of its own."""

    code: str  # a pattern of that row's code
    text: str  # the column with the specimen's name
    sample: tuple[str, ...]  # the columns that it shares with the sample's results


@dataclass(frozen=True)
class Layout:
    """What each column of one table is for."""

    id: str
    link: IdLevel = "stay"
    id_suffix: str = ""  # a column that numbers each person's stays
    apart: tuple[str, ...] = ()  # columns that tell apart people with one id, such as the centre
    ditto: str = ""  # a pattern of the cells that stand for the id above
    other_ids: Mapping[IdLevel, str] = field(default_factory=dict)
    time: Moment | None = None
    void: Mapping[str, str] = field(default_factory=dict)  # column: a pattern that cancels a row

    # Readings, in a long table
    variable: str = ""
    value: str = ""
    unit: str = ""
    # Pattern of a code: "entry" or "entry:unit", and for a treatment "entry@source".
    items: Mapping[str, str] | None = None
    other_items: bool = False  # codes that are not among the items are read too
    recode: Step | None = None  # prepares a database's rows before their codes are looked up
    steps: tuple[Step, ...] = ()  # and after that
    also_read: tuple[str, ...] = ()  # by those
    revised: Moment | None = None  # of results at one time, the last revision counts
    given: bool = False  # its volumes are infusions and boluses
    specimen_rows: SpecimenRows | None = None
    # or in a wide one
    columns: tuple[Column, ...] = ()
    header_unit: str = ""
    # and in either
    specimen: str = ""
    split: Mapping[str, str] = field(default_factory=dict)  # variable: a column that divides it
    names_arterial: bool = False  # so a gas from a specimen that is not understood is not arterial
    until: Moment | None = None  # a given volume is spread over the time up to this
    held: tuple[str, ...] = ()  # columns of drugs or events, which hold until then

    # Facts about the stay
    admission: Moment | None = None
    # Numbers for the start and end of the stay, on the clock of the readings' own numbers.
    clock_start: Moment | None = None
    clock_end: Moment | None = None
    time_zero: Moment | None = None
    discharge: Moment | None = None
    hospital_discharge: Moment | None = None
    event_time: Moment | None = None
    birth: Moment | None = None
    outcomes: tuple[str, ...] = ()
    dated_outcome: str = ""  # the column of `event_time`, if only those with the outcome have one
    traits: Mapping[str, str] = field(default_factory=dict)  # column: the name to read it under
    order: tuple[str, ...] = ()  # columns that sort a person's stays, where none has a date
    hospital: str = ""  # in a database to which not every hospital sent every table

    unused: Mapping[str, str] = field(default_factory=dict)  # column: why

    @property
    def has_readings(self) -> bool:
        return bool(self.value or self.columns)

    @property
    def treatments(self) -> set[str]:
        return {item.split("@")[0] for item in (self.items or {}).values() if "@" in item}

    @property
    def value_columns(self) -> list[str]:
        return [self.value] if self.value else [column.header for column in self.columns]

    def by_time(self) -> list["Layout"]:
        """One for each column of times. The first has the facts about the stay."""
        groups: dict[Moment | None, list[Column]] = {}
        for column in self.columns:
            groups.setdefault(column.time, []).append(column)
        if not any(groups):
            return [self]
        first, *others = (replace(self, time=at, columns=tuple(own)) for at, own in groups.items())
        return [first, *(replace(own, traits={}, outcomes=(), unused={}) for own in others)]

    @property
    def uses(self) -> dict[str, str]:
        """What each used column is read as, in the user's words."""
        uses = dict.fromkeys(self.columns_used, "detail of the row")
        uses |= dict.fromkeys(self.split.values(), "kind of measurement")
        uses |= dict.fromkeys(self.traits, "fixed trait") | dict.fromkeys(self.outcomes, "outcome")
        for column in self.columns:
            at = "" if column.seconds is None else f"{column.variable} at a time".strip()
            uses[column.header] = at or "variable"
        moments = {
            "time": self.time,
            "admission": self.admission,
            "time zero": self.time_zero,
            "start of stay": self.clock_start,
            "end of stay": self.discharge or self.clock_end,
            "end of hospital stay": self.hospital_discharge,
            "end of drug or event": self.until,
            "time of outcome": self.event_time,
            "age": self.birth,
        }
        for use, moment in moments.items():
            if moment:
                uses |= {moment.column: use, moment.time_of_day: use}
        uses |= dict.fromkeys((*self.apart, self.hospital), "centre")
        uses |= dict.fromkeys(self.other_ids.values(), "person")
        uses |= {self.variable: "variable's name", self.value: "value", self.unit: "unit"}
        uses |= {self.specimen: "specimen", self.id_suffix: "stay", self.id: "patient"}
        return {column: use for column, use in uses.items() if column}

    @property
    def moments(self) -> list[Moment]:
        facts = (self.admission, self.time_zero, self.discharge, self.event_time, self.birth)
        every: tuple[Moment | None, ...] = (self.time, self.until, self.hospital_discharge, *facts)
        every += (self.clock_start, self.clock_end, self.revised)
        return [moment for moment in every if moment]

    @property
    def place_columns(self) -> list[str]:
        """Those that say whose a row is, and when."""
        moments = filter(None, (self.time, self.admission))
        times = (name for moment in moments for name in (moment.column, moment.time_of_day))
        return list(filter(None, (self.id, self.id_suffix, *self.apart, *times)))

    @property
    def columns_used(self) -> list[str]:
        rows = self.specimen_rows
        named = (
            *(self.id, self.id_suffix, self.variable, self.value, self.unit, self.specimen),
            *((rows.text, *rows.sample) if rows else ()),
            *(*self.order, self.hospital, *self.also_read, *self.apart, *self.split.values()),
            *(*self.other_ids.values(), *self.void, *self.outcomes, *self.traits),
            *(column.header for column in self.columns),
            *(name for moment in self.moments for name in (moment.column, moment.time_of_day)),
        )
        return [name for name in dict.fromkeys(named) if name]


@dataclass(frozen=True)
class Conventions:
    """What a published format fixes, and a user's own tables do not."""

    name: str = ""
    roster: bool = False  # the first table lists the stays, and no others count
    unique_rows: bool = False  # its tables have keys, so no row repeats another
    missing_code: float | None = None
    window_hours: float | None = None
    complete: bool = False
    numbered_hours: bool = False  # from 1, even where no record holds the first
    outcome_classes: tuple[str, str] | None = None  # what 0 and 1 mean
    labels: Mapping[str, Mapping[float | str, str]] = field(default_factory=dict)  # of coded traits
    sums: Mapping[str, int] = field(default_factory=dict)  # entry: how many parts make a total
    copies: tuple[str, ...] = ()  # patterns of codes, each of which may repeat the earlier ones
    local_units: bool = False  # each hospital has its own, so a missing one is told from values

    @property
    def has_known_units(self) -> bool:
        return bool(self.name) and not self.local_units


@dataclass(frozen=True)
class ReadPlan:
    tables: tuple[tuple[Table, Layout], ...]
    conventions: Conventions = field(default_factory=Conventions)
    notices: tuple[Notice, ...] = ()
