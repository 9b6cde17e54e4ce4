"""Who is in the cohort, in what order, and where each one's time starts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.grid import LONG_UNITS
from icu_patterns.errors import Cure, InputError, Notice, choice, warning

from ..layout.plan import Conventions, ReadPlan
from ..options import FIRST_READING, ReadOptions
from ..parsing.times import AS_READINGS, DATES, DAY, HOUR, LONGEST_STAY, SECONDS
from ..parsing.words import natural_order
from . import countdown
from .scanning.raw_readings import AFTER_WINDOW, Clock, RawCohort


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

    def hours(
        self, stay: np.ndarray | int, seconds: np.ndarray | float, clock: Clock
    ) -> np.ndarray:
        return (seconds - self.zero[stay] - clock.shift) / HOUR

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
    milestones = {name: _milestone(name, plan, scanned) for name in scanned.milestones}
    notices: list[Notice] = []
    start = _clock_start(scanned, milestones, present)
    if "time_zero" in milestones:
        zero, zero_name = milestones["time_zero"], f"“{options.time_zero}”"
    else:
        zero, zero_name = _usual_zero(scanned, plan.conventions, options, present, notices)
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
        notices += _date_warnings(scanned, stays, zero_name)
        if len({id_.casefold() for id_ in ids}) < len(ids):
            notices.append(
                warning("Some ids differ only in letter case. They count as different patients.")
            )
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


def _clock_start(
    scanned: RawCohort, milestones: dict[str, np.ndarray], present: np.ndarray
) -> np.ndarray | float:
    """Where each stay begins on a clock that all share, or 0 if the readings count from there.

    The milestones are brought onto the readings' clock.
    """
    start, end = (milestones.pop(name, None) for name in ("clock_start", "clock_end"))
    clock, *others = scanned.clocks.values()
    if start is None or others or clock.unit not in SECONDS:
        return 0
    if end is not None:
        milestones["discharge"] = end - start
    first, known = scanned.first_times(), present & ~np.isnan(start)
    if not np.abs(first - start)[known].sum() < np.abs(first)[known].sum() / 4:
        return 0
    clock.minimum = 0  # a shared clock numbers no periods of the stay
    for name in milestones.keys() - {"time_zero"}:
        milestones[name] += start
    return start


def _date_warnings(scanned: RawCohort, stays: np.ndarray, zero_name: str) -> Iterator[Notice]:
    first, last = scanned.times[:, stays]
    dated = any(clock.dated for clock in scanned.clocks.values())
    if dated and (long := np.count_nonzero(last - first > LONGEST_STAY)):
        yield warning(
            f"The dates of {long:,} patients lie over 300 days apart. Check for a mistyped year, "
            "or for several stays without their admission dates."
        )
    bare = not np.nansum(scanned.stays.admitted % DAY)
    if DATES in scanned.clocks and zero_name == "admission" and bare:
        yield warning(
            "The admissions have no time of day, so time starts at midnight on that date.",
            Cure("Time zero can be set to the first reading instead", "time_zero", FIRST_READING),
        )


def _check_years(scanned: RawCohort, unadmitted: np.ndarray) -> None:
    """Where the first reading is time zero, one wrong year would move all the others.

    A late one, such as a return to hospital, moves nothing.
    """
    first, last = scanned.times
    is_long = unadmitted & (last - first > LONGEST_STAY)
    if is_long.any() and len(long := np.flatnonzero(is_long & ~_starts_with_most(scanned))):
        start, end = scanned.times[:, long[0]].astype("datetime64[s]").astype("datetime64[D]")
        others = f" (one of {len(long):,} such patients)" if len(long) > 1 else ""
        raise InputError(
            f"The dates of patient “{scanned.stays.names()[long[0]]}” run from {start} to {end}"
            f"{others}, so the start of the stay is in doubt. Correct any mistyped year, or add "
            "admission dates if these are several stays.",
            choice(
                "If the dates are right, set time zero to the first reading",
                "time_zero",
                {"The dates are right": FIRST_READING},
            ),
        )


def _starts_with_most(scanned: RawCohort) -> np.ndarray:
    """Whether most of each stay's readings lie in the first half of the longest possible stay."""
    lead, first = np.zeros(len(scanned.stays)), scanned.first_times()
    for raw in scanned.variables.values():
        for buffer in (*raw.numbers.values(), *raw.worded.values()):
            early = buffer.seconds - first[buffer.stay] < LONGEST_STAY / 2
            lead += np.bincount(buffer.stay, 2 * early - 1, len(lead))
    return lead > 0


def _milestone(name: str, plan: ReadPlan, scanned: RawCohort) -> np.ndarray:
    """Each stay's time of discharge, say, on the same scale as its readings."""
    seconds = np.full(len(scanned.stays), np.nan)
    for fact in scanned.milestones[name]:
        seconds[fact.stay] = np.fmin(seconds[fact.stay], fact.value)
    moments = (getattr(layout, name) for _, layout in plan.tables)
    units = {moment.unit for moment in moments if moment}
    if AS_READINGS in units:
        return seconds * SECONDS.get(next(iter(scanned.clocks)), np.nan)
    dated = DATES in units
    if dated == all(clock.dated for clock in scanned.clocks.values()):
        return seconds
    # Without an admission time, dates and times since admission cannot be lined up.
    unadmitted = np.isnan(scanned.stays.admitted)
    return np.where(unadmitted, np.nan if dated else seconds + scanned.first_times(), seconds)


def _usual_zero(
    scanned: RawCohort,
    conventions: Conventions,
    options: ReadOptions,
    present: np.ndarray,
    notices: list[Notice],
) -> tuple[np.ndarray, str]:
    clocks = scanned.clocks.values()
    first = scanned.first_times() - min(clock.shift for clock in clocks)
    unadmitted = np.isnan(scanned.stays.admitted) & present & any(clock.dated for clock in clocks)
    if unadmitted.any() and not all(clock.dated for clock in clocks):
        raise InputError(
            "One table has dates and another has times since admission, and "
            f"{unadmitted.sum():,} patients have no admission time to line them up. Add it."
        )
    if not (options.time_zero or conventions.name):
        _check_years(scanned, unadmitted)
    if options.time_zero == FIRST_READING or unadmitted.sum() == present.sum():
        return np.where(np.isfinite(first), first, np.nan), "the first reading"
    if unadmitted.any():
        who = f"{unadmitted.sum():,} patients"
        notices.append(warning(f"{who} have no admission time; their first reading stands in."))
    return np.where(unadmitted, first, 0), "admission"
