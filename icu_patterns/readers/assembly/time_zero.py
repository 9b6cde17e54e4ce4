"""Where each stay's time starts, and its milestones on the same clock as its readings."""

from collections.abc import Iterator

import numpy as np

from icu_patterns.errors import Cure, InputError, Notice, choice, warning

from ..layout.plan import Conventions, ReadPlan
from ..options import FIRST_READING, ReadOptions
from ..parsing.times import AS_READINGS, DATES, DAY, LONGEST_STAY, SECONDS
from .scanning.raw_readings import RawCohort


def clock_start(
    scanned: RawCohort, milestones: dict[str, np.ndarray], present: np.ndarray
) -> np.ndarray | float:
    """Where each stay begins on a clock that all share, or 0 if the readings count from there.

    The milestones are brought onto the readings' clock.
    """
    start, end = (milestones.pop(name, None) for name in ("clock_start", "clock_end"))
    clock, *others = scanned.clocks.values()
    if start is None or others or clock.unit not in SECONDS:
        return 0
    (first, last), known = scanned.times, present & ~np.isnan(start)
    runs_on = np.abs(first - start)[known].sum() < np.abs(first)[known].sum() / 4
    # Codes for where a patient came from and went would end most stays before their readings do.
    if end is not None and 2 * (last - runs_on * start <= end - start)[known].sum() > known.sum():
        milestones["discharge"] = end - start
    if not runs_on:
        return 0
    clock.minimum = 0  # a shared clock numbers no periods of the stay
    for name in milestones.keys() - {"time_zero"}:
        milestones[name] += start
    return start


def date_warnings(scanned: RawCohort, stays: np.ndarray, zero_name: str) -> Iterator[Notice]:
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


def milestone(name: str, plan: ReadPlan, scanned: RawCohort) -> np.ndarray:
    """Each stay's time of discharge, say, on the same scale as its readings."""
    seconds = np.full(len(scanned.stays), np.nan)
    np.fmin.at(seconds, scanned.milestones[name].stays, scanned.milestones[name].numbers)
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


def usual_zero(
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
