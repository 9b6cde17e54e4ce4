"""What scanning the tables gathers, before any of it is cleaned."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from icu_patterns.cohort.grid import UNIT_HOURS

from ...layout.stays import StayIndex
from ...parsing.cells import Values
from ...parsing.times import DATES, DAY, SECONDS
from ...parsing.variable_mapping import VariableMapping
from .tally import MAX_EXAMPLES, TableTally

AFTER_WINDOW = "after the window"
NO_PATIENT, NO_TIME, NO_STAY = "no patient id", "no readable time", "belongs to no listed stay"
CALENDAR_DAYS = "calendar days"  # dates without a time of day
MILESTONES: tuple[str, ...] = (
    "time_zero",
    "discharge",
    "hospital_discharge",
    "event_time",
    "birth",
)  # of Layout
MILESTONES += ("clock_start", "clock_end")
# What is kept beside some readings: the file or sheet, the seconds at which a result was revised,
# a hash of the rest of its row or of its sample's id, and the hours for which it ran or held.
DETAILS = np.dtype(
    [("source", np.int32), ("revised", np.float32), ("key", np.uint64), ("length", np.float64)]
)


@dataclass(eq=False)
class Clock:
    """Follows the times given in one unit, to tell whether they number periods from 1."""

    unit: str
    instants: bool = False  # a time of day is added to each day
    shared: bool = False  # it may run on from stay to stay, so that each has its own zero
    whole: bool = True
    minimum: float = np.inf  # of those that are not negative

    def see(self, seconds: np.ndarray) -> None:
        if self.whole and self.unit in UNIT_HOURS:
            counts = seconds[~np.isnan(seconds)] / SECONDS[self.unit]
            onward = counts[counts >= 0]
            judged = onward if self.unit == "hours" else counts
            self.whole = bool((judged == np.floor(judged)).all())
            self.minimum = min(self.minimum, onward.min(initial=np.inf))

    @property
    def dated(self) -> bool:
        return self.unit in (DATES, CALENDAR_DAYS)

    @property
    def period(self) -> float:
        """The seconds that each time stands for; 0 where times are instants."""
        return 0 if self.instants else self._step

    @property
    def _step(self) -> float:
        if self.whole and self.unit in ("days", CALENDAR_DAYS):
            return DAY
        return SECONDS[self.unit] if self.whole and self.minimum == 1 else 0

    @property
    def shift(self) -> float:
        return self._step if 1 <= self.minimum < np.inf else 0


class ReadingBuffer:
    """Readings in buffers that grow. Thousands of small arrays would take twice the memory."""

    def __init__(self) -> None:
        self._stay, self._seconds, self._value = bytearray(), bytearray(), bytearray()
        self._details = bytearray()

    def __len__(self) -> int:
        return len(self._stay) // 4

    def add(
        self,
        stay: np.ndarray,
        seconds: np.ndarray,
        value: np.ndarray,
        details: np.ndarray | None = None,
    ) -> None:
        if details is not None:
            self._pad_details()
            self._details += details.tobytes()
        self._stay += np.ascontiguousarray(stay, np.int32).data
        self._seconds += np.ascontiguousarray(seconds, np.float64).data
        self._value += np.ascontiguousarray(value, np.float64).data

    @property
    def stay(self) -> np.ndarray:
        return np.frombuffer(self._stay, np.int32)

    @property
    def seconds(self) -> np.ndarray:
        """Since admission, or since 1970 for a dated stay without one."""
        return np.frombuffer(self._seconds)

    @property
    def value(self) -> np.ndarray:
        return np.frombuffer(self._value)

    @property
    def details(self) -> np.ndarray:
        """Zeros for readings that came without any."""
        self._pad_details()
        return np.frombuffer(self._details, DETAILS)

    def _pad_details(self) -> None:
        if missing := len(self) * DETAILS.itemsize - len(self._details):
            self._details += bytes(missing)

    def drop(self, rows: np.ndarray) -> int:
        """Remove the readings that a mask picks, and return their number."""
        if count := int(np.count_nonzero(rows)):
            kept = (each[~rows] for each in (self.stay, self.seconds, self.value, self.details))
            self._stay, self._seconds, self._value, self._details = (
                bytearray(each.tobytes()) for each in kept
            )
        return count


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


def moments_of(buffer: ReadingBuffer) -> np.ndarray:
    """int64 that sorts by stay and second, and whose differences within a stay are seconds."""
    return (buffer.stay.astype(np.int64) << 36) + np.round(buffer.seconds).astype(np.int64)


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

    def median(self) -> float:
        return float(np.median(np.concatenate([each.value for each in self.numbers.values()])))


class Fact(NamedTuple):
    """A value that a stay has in some column, and the earliest time at which it does."""

    stay: int
    value: float | str
    seconds: float
    clock: Clock | None
    unit: str = ""  # typed after a number


class Facts:
    """The different values that stays have in one column, however many rows repeat them."""

    def __init__(self) -> None:
        self._words = {"": 0}
        self._found: dict[Clock | None, pa.Table] = {}

    def add(
        self, stay: np.ndarray, values: Values, seconds: np.ndarray, clock: Clock | None
    ) -> None:
        words = np.array([self._words.setdefault(note, len(self._words)) for note in values.notes])
        keys = {"stay": stay.astype(np.int32), "number": values.number, "word": words[values.note]}
        table = pa.table({**keys, "seconds": seconds})
        if known := self._found.get(clock):
            table = pa.concat_tables([table.filter(_adds_to(known, table)), known])
        found = table.group_by(list(keys), use_threads=False).aggregate([("seconds", "min")])
        self._found[clock] = found.rename_columns({"seconds_min": "seconds"})

    @property
    def stays(self) -> np.ndarray:
        """A stay for each of its values."""
        found = (table["stay"].to_numpy() for table in self._found.values())
        return np.concatenate([np.empty(0, np.int32), *found])

    def __iter__(self) -> Iterator[Fact]:
        for clock, found in self._found.items():
            values = Values(found["number"].to_numpy(), found["word"].to_numpy(), list(self._words))
            stays, seconds = found["stay"].to_pylist(), found["seconds"].to_pylist()
            notes = np.where(np.isnan(values.number), 0, values.note).tolist()
            for stay, value, at, note in zip(stays, values.cells(), seconds, notes, strict=True):
                yield Fact(stay, value, at, clock, values.notes[note])


def _adds_to(known: pa.Table, rows: pa.Table) -> np.ndarray:
    """False for a row that repeats, no earlier, a value of its stay. Far quicker than grouping."""
    stay, known_stay = rows["stay"].to_numpy(), known["stay"].to_numpy()
    row_of = np.full(max(stay.max(initial=0), known_stay.max()) + 1, -1)
    row_of[known_stay] = np.arange(len(known))
    seen = row_of[stay]
    adds = (seen < 0) | ~(rows["seconds"].to_numpy() >= known["seconds"].to_numpy()[seen])
    for column in ("number", "word"):  # as bits, so that NaN equals NaN
        new, old = (table[column].to_numpy().view(np.int64) for table in (rows, known))
        adds |= new != old[seen]
    return adds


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
