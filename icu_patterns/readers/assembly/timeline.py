"""Who is in the cohort, in what order, and where each one's time starts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from icu_patterns.errors import InputError

from ..layout.plan import Conventions, Plan
from ..options import FIRST_READING, ReadOptions
from ..parsing.times import DATES, DAY, HOUR, LONGEST_STAY
from ..parsing.words import natural_order
from .scanning.raw_readings import Clock, Harvest


@dataclass(frozen=True)
class Timeline:
    ids: tuple[str, ...]
    stays: np.ndarray  # each patient's place among the harvest's stays
    patient_of: np.ndarray  # the reverse; -1 for a stay that no table of readings mentions
    zero: np.ndarray  # each stay's time zero, in the harvest's seconds
    zero_name: str
    period_hours: float  # 0 where times are instants
    milestones: dict[str, np.ndarray]  # each patient's hours
    last_hours: np.ndarray  # of each patient's last reading; known only in a limited load
    notices: tuple[str, ...]
    admission_hour: np.ndarray  # each patient's, of the day; 0 where unknown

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


def make_timeline(plan: Plan, harvest: Harvest, options: ReadOptions) -> Timeline:
    names, clocks = harvest.stays.names(), harvest.clocks.values()
    present = np.isfinite(harvest.first_times()) | plan.conventions.roster
    order = sorted(np.flatnonzero(present).tolist(), key=lambda stay: natural_order(names[stay]))
    stays = np.array(order, np.intp)
    patient_of = np.full(len(names), -1, np.int32)
    patient_of[stays] = np.arange(len(stays))
    ids = tuple(names[stay] for stay in order)

    if plan.conventions.numbered_hours:
        harvest.clocks["hours"].least = 1
    milestones = {name: _milestone(name, plan, harvest) for name in harvest.milestones}
    notices: list[str] = []
    if "time_zero" in milestones:
        zero, zero_name = milestones["time_zero"], f"“{options.time_zero}”"
    else:
        zero, zero_name = _usual_zero(harvest, plan.conventions, options, present, notices)
    if not plan.conventions.name:
        notices += [
            f"{c.unit.capitalize()} are numbered from 1, so {c.unit[:-1]} 1 starts at {zero_name}."
            for c in clocks
            if c.shift
        ]
        notices += _doubts_about_dates(harvest, stays, zero_name)
        if unread := sorted(harvest.without_readings - {""}):
            notices.append(
                f"Ids with an outcome but no readings are not in the cohort: {len(unread):,}, "
                f"such as “{unread[0]}”."
            )
        if len({id_.casefold() for id_ in ids}) < len(ids):
            notices.append("Some ids differ only in letter case. They count as different patients.")
    hours = {name: (seconds - zero)[stays] / HOUR for name, seconds in milestones.items()}
    period_hours = min(clock.period for clock in clocks) / HOUR
    last = np.full(len(names), -np.inf)
    for clock, seconds in harvest.last_readings.items():
        met = slice(len(seconds))
        last[met] = np.fmax(last[met], (seconds - zero[met] - clock.shift) / HOUR)
    last = np.where(last >= 0, last, -np.inf)[stays]
    of_day = np.nan_to_num(harvest.stays.admitted[stays]) % DAY / HOUR
    return Timeline(
        ids, stays, patient_of, zero, zero_name, period_hours, hours, last, tuple(notices), of_day
    )


def _doubts_about_dates(harvest: Harvest, stays: np.ndarray, zero_name: str) -> Iterator[str]:
    first, last = harvest.times[:, stays]
    dated = any(clock.dated for clock in harvest.clocks.values())
    if dated and (long := np.count_nonzero(last - first > LONGEST_STAY)):
        yield (
            f"The dates of {long:,} patients lie over 300 days apart. Check for a mistyped year, "
            "or for several stays without their admission dates."
        )
    bare = not np.nansum(harvest.stays.admitted % DAY)
    if DATES in harvest.clocks and zero_name == "admission" and bare:
        yield (
            "The admissions have no time of day, so time starts at midnight on that date. "
            "Time zero can be set to the first reading instead."
        )


def _check_years(harvest: Harvest, unadmitted: np.ndarray) -> None:
    """Where the first reading is time zero, one wrong year would move all the others."""
    first, last = harvest.times
    if len(long := np.flatnonzero(unadmitted & (last - first > LONGEST_STAY))):
        start, end = harvest.times[:, long[0]].astype("datetime64[s]").astype("datetime64[D]")
        others = f" (one of {len(long):,} such patients)" if len(long) > 1 else ""
        raise InputError(
            f"The dates of patient “{harvest.stays.names()[long[0]]}” run from {start} to {end}"
            f"{others}, so the start of the stay is in doubt. Correct any mistyped year, or add "
            "admission dates if these are several stays. If the dates are right, set time zero "
            f"(--time-zero) to “{FIRST_READING}”."
        )


def _milestone(name: str, plan: Plan, harvest: Harvest) -> np.ndarray:
    """Each stay's time of discharge, say, on the same scale as its readings."""
    seconds = np.full(len(harvest.stays), np.nan)
    for fact in harvest.milestones[name]:
        seconds[fact.stay] = np.fmin(seconds[fact.stay], fact.value)
    moments = (getattr(layout, name) for _, layout in plan.tables)
    dated = any(moment and moment.unit == DATES for moment in moments)
    if dated == all(clock.dated for clock in harvest.clocks.values()):
        return seconds
    # Without an admission time, dates and times since admission cannot be lined up.
    unadmitted = np.isnan(harvest.stays.admitted)
    return np.where(unadmitted, np.nan if dated else seconds + harvest.first_times(), seconds)


def _usual_zero(
    harvest: Harvest,
    conventions: Conventions,
    options: ReadOptions,
    present: np.ndarray,
    notices: list[str],
) -> tuple[np.ndarray, str]:
    clocks = harvest.clocks.values()
    first = harvest.first_times() - min(clock.shift for clock in clocks)
    unadmitted = np.isnan(harvest.stays.admitted) & present & any(clock.dated for clock in clocks)
    if unadmitted.any() and not all(clock.dated for clock in clocks):
        raise InputError(
            "One table has dates and another has times since admission, and "
            f"{unadmitted.sum():,} patients have no admission time to line them up. Add it."
        )
    if not (options.time_zero or conventions.name):
        _check_years(harvest, unadmitted)
    if options.time_zero == FIRST_READING or unadmitted.sum() == present.sum():
        return np.where(np.isfinite(first), first, np.nan), "the first reading"
    if unadmitted.any():
        notices.append(
            f"{unadmitted.sum():,} patients have no admission time; their first reading stands in."
        )
    return np.where(unadmitted, first, 0), "admission"
