"""A loaded cohort: what every reader returns and every analysis starts from."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from icu_patterns.cohort.ledger import Example, Ledger
from icu_patterns.errors import Notice
from mining.bands import Bands

# level: a measurement. amount: a volume per entry, spread into a rate per hour. rate: an amount
# given per hour already. flag and category: codes into `categories`. item: an SPMF item, always 0.
VariableKind = Literal["level", "amount", "rate", "flag", "category", "item"]


@dataclass(frozen=True)
class Variable:
    name: str  # the catalogue's, or else the file's own
    label: str
    unit: str = ""  # of slot values: per hour for an amount, whose readings are plain volumes
    kind: VariableKind = "level"
    source_names: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()  # a flag has ("no", "yes")
    clinical: Bands | None = None
    system: str = ""
    group: str = ""
    limits: tuple[float, float] = (-math.inf, math.inf)  # no slot value can lie outside these
    lasting: bool = False  # a flag for a state that holds between rounds, such as ventilation
    event: bool = False  # a flag for one kind of event in a log, which happens and does not hold
    treatment: bool = False  # given to the sicker patients, so a finding about it says so
    formula: str = ""  # of a definition
    inputs: tuple[str, ...] = ()  # the charted variables that a definition is computed from


@dataclass(frozen=True, eq=False)
class Series:
    """One variable's kept readings, sorted by (patient, hours, value)."""

    variable: Variable
    patient: np.ndarray  # int32, into Cohort.ids
    hours: np.ndarray  # float64, 0 or more; a numbered period (day 1, hour 1) stands at its start
    value: np.ndarray  # float64, finite
    cuff: np.ndarray | None = None  # bool: used only in slots without a line reading
    spans: np.ndarray | None = None  # of an amount, float64[(from, to), entry]: the hours covered
    given: bool = False  # infusions, boluses or transfusions, so that time without one counts as 0


@dataclass(frozen=True, eq=False)
class FollowUp:
    """When each patient's time at risk ended, with the outcome or without it."""

    hours: np.ndarray  # float64 per patient, NaN where unknown
    # What rules the outcome out, such as "leaving the hospital". Empty where follow-up only stops.
    competing: str = ""


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    classes: tuple[str, ...]  # as shown, such as ("survived", "died")
    codes: np.ndarray  # int8 per patient, into `classes`; -1 where unknown
    bad: int  # the class that counts as the event
    # When the event happened, NaN if it did not or is unknown. A numbered period gives its end.
    hours: np.ndarray | None = None
    follow_up: FollowUp | None = None  # for curves of cumulative incidence only

    @property
    def events(self) -> np.ndarray:
        """int8 per patient: 1 with the event, 0 without, -1 unknown."""
        return np.where(self.codes < 0, -1, self.codes == self.bad).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Trait:
    """A fixed trait, such as age. Length of stay and survival time are never traits."""

    name: str
    label: str
    values: np.ndarray  # float64 per patient, NaN where unknown; codes if there are categories
    unit: str = ""
    categories: tuple[str, ...] = ()
    severity_score: bool = False


@dataclass(frozen=True)
class LeftOut:
    reason: str
    variable: str  # "" where the readings belong to no variable
    readings: int
    lost: bool = False  # they should have counted, unlike a copy or an empty row
    examples: tuple[Example, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Phase:
    name: str
    start_hours: float
    end_hours: float


@dataclass(frozen=True, eq=False)
class Cohort:
    """Patients (strictly, stays) in an order that does not depend on the files' row order."""

    name: str
    ids: tuple[str, ...]
    series: dict[str, Series]  # by Variable.name; only a definition's can be empty
    outcomes: tuple[Outcome, ...] = ()  # the first is the default
    traits: dict[str, Trait] = field(default_factory=dict)  # body weight in kg is "weight"
    # By treatment, bool per patient: their hospital sent no table of it, so no entry is not "no".
    unrecorded: dict[str, np.ndarray] = field(default_factory=dict)
    left_out: tuple[LeftOut, ...] = ()
    readings_read: int | None = None  # as counted in the files: those kept plus those left out
    ledger: Ledger = field(default_factory=Ledger)  # empty where no tables were read
    found_units: dict[str, str] = field(default_factory=dict)  # told from values, by source name
    # For variables without plausible limits: a range that would leave out only far extremes.
    suggested_limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    time_zero: str = "admission"
    # Where the files count back from an event: its hour, which is the same for everyone.
    countdown_hours: float | None = None
    person: np.ndarray | None = None  # int32 per stay, where some people have several
    stay_order: np.ndarray | None = None  # lower for a person's earlier stay; None: as in `ids`
    stay_hours: np.ndarray | None = None  # float64 per stay, NaN where unknown
    last_hours: np.ndarray | None = None  # each stay's last row, where only some were loaded
    window_hours: float | None = None  # the format's own window
    loaded_hours: float | None = None  # where later readings were not loaded
    period_hours: float | None = None  # where times are numbered periods, such as day 1 and day 2
    time_unit: str = ""  # "weeks", "months" or "years", where the files count in those
    complete: bool = False  # by design, everyone stayed for the whole of `window_hours`
    preslotted: bool = False  # SPMF: `hours` are slot numbers, and have no duration
    synthetic: bool = False
    phases: tuple[Phase, ...] = ()
    # Clinical cuts that differ in a phase, by (variable, phase name); as many as the usual ones.
    phase_cuts: dict[tuple[str, str], tuple[float, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def records(self, name: str) -> np.ndarray:
        """bool per patient: whether a variable would have been recorded."""
        return ~self.unrecorded.get(name, np.zeros(len(self), bool))

    @property
    def charted(self) -> dict[str, Series]:
        """The series without the definitions, which a study adds to them."""
        return {name: own for name, own in self.series.items() if not own.variable.formula}
