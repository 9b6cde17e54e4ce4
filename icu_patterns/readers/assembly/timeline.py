"""Who is in the cohort, in what order, and where each one's time starts."""

from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.grid import LONG_UNITS
from icu_patterns.errors import Notice, warning

from ..layout.plan import ReadPlan
from ..options import ReadOptions
from ..parsing.times import DAY, HOUR
from ..parsing.words import natural_order
from . import countdown
from .raw.clock import Clock
from .scanning.raw_readings import AFTER_WINDOW, RawCohort
from .time_zero import clock_start, date_warnings, milestone, usual_zero


@dataclass(frozen=True)
class Timeline:
    ids: tuple[str, ...]
    stays: np.ndarray  # each patient's place in RawCohort.stays
    patient_of: np.ndarray  # the reverse; -1 for a stay that no table of readings mentions
    zero: np.ndarray  # each stay's time zero, in the raw readings' seconds
    zero_name: str
    period_hours: float  # 0 where times are instants
    milestones: dict[str, np.ndarray]  # each patient's hours
    last_hours: np.ndarray  # of each patient's last reading; known only in a limited load
    notices: tuple[Notice, ...]
    admission_hour: np.ndarray  # each patient's, of the day; 0 where unknown
    unit: str  # where the files count in weeks or more
    end_hours: float | None  # later readings are not kept
    first_hours: np.ndarray  # of each patient's first row
    event_hours: float | None = None  # where times count back

    @property
    def outside(self) -> tuple[str, str]:
        """Why readings before hour 0, and those after the end, are left out."""
        if self.event_hours is None:
            return f"before {self.zero_name}", AFTER_WINDOW
        return "before the window", f"after {countdown.EVENT}"

    def __len__(self) -> int:
        return len(self.ids)

    def hours(self, stay: np.ndarray, seconds: np.ndarray, clock: Clock) -> np.ndarray:
        hours = self.zero[stay]  # worked on in place, as fresh memory is slow
        np.subtract(seconds, hours, out=hours)
        hours -= clock.shift
        hours /= HOUR
        return hours

    def stay_among_days(self, *, calendar: bool) -> np.ndarray:
        """float[(from, to), patient]: the stay, in the hours that whole days are placed at.

        Calendar days count from the midnight before the admission.
        """
        late = self.admission_hour * calendar
        ends = np.full(len(self), np.inf)
        for name in ("discharge", "hospital_discharge", "event_time"):
            # A length in whole days does not tell the hour.
            if name in self.milestones and np.nansum(self.milestones[name] % 24):
                ends = np.fmin(ends, self.milestones[name] + late)
        return np.array([np.where(late, late - self.zero[self.stays] / HOUR, 0), ends])


def make_timeline(
    plan: ReadPlan, scanned: RawCohort, options: ReadOptions, window_hours: float | None
) -> Timeline:
    names, clocks = scanned.stays.names(), scanned.clocks.values()
    present = np.isfinite(scanned.first_times()) | plan.conventions.roster
    order = sorted(np.flatnonzero(present).tolist(), key=lambda stay: natural_order(names[stay]))
    stays = np.array(order, np.intp)
    patient_of = np.full(len(names), -1, np.int32)
    patient_of[stays] = np.arange(len(stays))
    ids = tuple(names[stay] for stay in order)

    if plan.conventions.numbered_hours:
        scanned.clocks["hours"].minimum = 1
    milestones = {name: milestone(name, plan, scanned) for name in scanned.milestones}
    notices: list[Notice] = []
    start = clock_start(scanned, milestones, present)
    if "time_zero" in milestones:
        zero, zero_name = milestones["time_zero"], f"“{options.time_zero}”"
    else:
        zero, zero_name = usual_zero(scanned, plan.conventions, options, present, notices)
        zero = zero if options.time_zero else zero + start
    # Calendar dates that all precede the admission are a mistake, and no countdown.
    may_count_back = options.time_zero or not any(clock.dated for clock in clocks)
    timed = np.isfinite(scanned.first_times() - zero)
    first, last = ((scanned.times - zero) / HOUR)[:, timed]
    back = (
        may_count_back and not plan.conventions.name and countdown.counts_back(first, last, options)
    )
    if back:
        for clock in clocks:
            clock.minimum = 0  # nothing is numbered from 1
    if not plan.conventions.name:
        for period in (clock.unit[:-1] for clock in clocks if clock.shift):
            numbered = f"{period.capitalize()}s are numbered from 1"
            notices.append(Notice(f"{numbered}, so {period} 1 starts at {zero_name}."))
        notices += date_warnings(scanned, stays, zero_name)
        if len({id_.casefold().lstrip("0") for id_ in ids}) < len(ids):
            alike = "Some ids differ only in letter case or leading zeros."
            notices.append(warning(f"{alike} They count as different patients."))
    hours = {name: (seconds - zero)[stays] / HOUR for name, seconds in milestones.items()}
    period_hours = min(clock.period for clock in clocks) / HOUR
    last = np.full(len(names), -np.inf)
    for clock, seconds in scanned.last_readings.items():
        met = slice(len(seconds))
        last[met] = np.fmax(last[met], (seconds - zero[met] - clock.shift) / HOUR)
    last = np.where(last >= 0, last, -np.inf)[stays]
    of_day = np.nan_to_num(scanned.stays.admitted[stays]) % DAY / HOUR
    units = {clock.unit for clock in clocks}
    unit = min(units, key=LONG_UNITS.index) if units <= {*LONG_UNITS} else ""
    timeline = Timeline(
        ids,
        stays,
        patient_of,
        zero,
        zero_name,
        period_hours,
        hours,
        last,
        tuple(notices),
        of_day,
        unit,
        window_hours,
        (scanned.first_times() - zero - min(clock.shift for clock in clocks))[stays] / HOUR,
    )
    return _counting_back(timeline, scanned.times[:, stays]) if back else timeline


def _counting_back(timeline: Timeline, seconds: np.ndarray) -> Timeline:
    """Hours start where the earliest record does. No time in the stay is known."""
    first, last = (seconds - timeline.zero[timeline.stays]) / HOUR
    period = timeline.period_hours
    day_0 = period * bool((last > -period).any())
    event = countdown.hours_back(first[np.isfinite(first)], period)
    if timeline.end_hours is not None:  # a limited load keeps the last hours
        event = min(event, max(timeline.end_hours - day_0, period))
    return replace(
        timeline,
        zero=timeline.zero - event * HOUR,
        zero_name=countdown.EVENT,
        milestones={name: at for name, at in timeline.milestones.items() if name == "birth"},
        last_hours=np.full(len(timeline), event),
        end_hours=event + day_0,
        event_hours=event,
        first_hours=np.maximum(first + event, 0),
    )
