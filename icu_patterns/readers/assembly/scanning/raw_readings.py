"""What scanning the tables gathers, before any of it is cleaned."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...layout.stays import StayIndex
from ...parsing.variable_mapping import VariableMapping
from ..raw.buffers import ReadingBuffer
from ..raw.clock import Clock
from ..raw.fact_values import Facts
from .tally import MAX_EXAMPLES, TableTally

AFTER_WINDOW = "after the window"
NO_PATIENT, NO_TIME, NO_STAY = "no patient id", "no readable time", "belongs to no listed stay"
MILESTONES: tuple[str, ...] = (
    "time_zero",
    "discharge",
    "hospital_discharge",
    "event_time",
    "birth",
)  # of Layout
MILESTONES += ("clock_start", "clock_end")


class Losses(Counter[str]):
    """The readings left out for each reason, and the first few as (patient, hours, cell)."""

    @cached_property
    def examples(self) -> dict[str, list[tuple[int, float, float | str]]]:
        return {}

    def note(self, reason: str, rows: np.ndarray, *columns: np.ndarray) -> None:
        """Count the readings that a mask picks. `columns` are their patients, hours and cells."""
        picked = np.flatnonzero(rows)
        self[reason] += len(picked)
        if not self.examples.get(reason):
            first = (column[picked[:MAX_EXAMPLES]].tolist() for column in columns)
            self.examples[reason] = list(zip(*first, strict=True))


@dataclass
class RawVariable:
    """The readings of one variable in one unit, as the files have them."""

    mapping: VariableMapping
    wanted: bool
    spellings: set[str] = field(default_factory=set)
    numbers: dict[Clock, ReadingBuffer] = field(default_factory=dict)
    worded: dict[Clock, ReadingBuffer] = field(default_factory=dict)  # of codes into `words`
    words: dict[str, int] = field(default_factory=dict)
    left_out: Losses = field(default_factory=Losses)
    tables: set[str] = field(default_factory=set)  # the names of those that hold it
    as_typed: dict[float, float] = field(default_factory=dict)  # of odd values, once converted
    given: bool = False  # a database lists it among infusions and boluses
    hourly_rows: bool = True  # each of its tables has a row for every hour
    has_ends: bool = False  # its rows say until when a drug or event holds
    is_revised: bool = False  # its rows say when each result was last revised
    renamed: str = ""

    @property
    def name(self) -> str:
        return self.renamed or min(self.spellings)

    def count(self, *, worded: bool) -> int:
        return sum(map(len, (self.worded if worded else self.numbers).values()))

    def values(self) -> np.ndarray:
        return np.concatenate([each.value for each in self.numbers.values()])

    def split_off(
        self, mapping: VariableMapping, picks: Callable[[np.ndarray], np.ndarray]
    ) -> "RawVariable":
        """Move the numbers that are picked by their values to a variable of their own."""
        other = RawVariable(
            mapping, self.wanted, self.spellings, tables=self.tables, renamed=mapping.label
        )
        for clock, buffer in self.numbers.items():
            rows = picks(buffer.value)
            moved = other.numbers[clock] = ReadingBuffer()
            moved.add(buffer.stay[rows], buffer.seconds[rows], buffer.value[rows])
            buffer.drop(rows)
        return other


@dataclass
class RawCohort:
    stays: StayIndex = field(default_factory=StayIndex)
    variables: dict[tuple[str, ...], RawVariable] = field(default_factory=dict)
    clocks: dict[str, Clock] = field(default_factory=dict)
    milestones: dict[str, Facts] = field(default_factory=dict)
    traits: dict[str, Facts] = field(default_factory=dict)
    outcomes: dict[str, Facts] = field(default_factory=dict)
    dated_outcomes: dict[str, Facts] = field(default_factory=dict)  # 1 for whoever has a date
    order: dict[str, Facts] = field(default_factory=dict)  # by the columns of Layout.order
    hospitals: dict[str, Facts] = field(default_factory=dict)  # by Layout.hospital
    # By treatment: the stays with any row in a table that could record it.
    in_tables_of: dict[str, set[int]] = field(default_factory=dict)
    venous_samples: list[np.ndarray] = field(default_factory=list)  # their keys
    # In a limited load, the seconds of each stay's last reading, loaded or not.
    last_readings: dict[Clock, np.ndarray] = field(default_factory=dict)
    _times: np.ndarray = field(default_factory=lambda: np.empty((2, 0)))
    tallies: list[TableTally] = field(default_factory=list)
    readings_read: int = 0
    sources: int = 0  # files and sheets numbered so far
    left_out: Counter[str] = field(default_factory=Counter)  # of readings without a variable

    @property
    def times(self) -> np.ndarray:
        """Each stay's first and last seconds; infinite where no table of readings mentions it."""
        if missing := len(self.stays) - self._times.shape[1]:
            self._times = np.hstack([self._times, np.tile([[np.inf], [-np.inf]], missing)])
        return self._times

    def first_times(self) -> np.ndarray:
        return self.times[0]

    def note_readings(self, clock: Clock, stay: np.ndarray, seconds: np.ndarray) -> None:
        last = self.last_readings.get(clock, np.empty(0))
        if missing := len(self.stays) - len(last):
            last = self.last_readings[clock] = np.append(last, np.full(missing, -np.inf))
        np.fmax.at(last, stay, seconds)
