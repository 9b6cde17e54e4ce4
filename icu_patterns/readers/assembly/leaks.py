"""Setting aside what gives the outcome away: counters, clocks, countdowns and stay lengths.

Those who die early have fewer rows and shorter stays, so all of these would seem to predict.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.cohort.model import Cohort, LeftOut, Series
from icu_patterns.cohort.slots import last_readings
from icu_patterns.errors import warning

from ..options import ReadOptions
from ..parsing import names
from ..parsing.cures import variable_cure
from ..parsing.variable_mapping import correction
from . import summaries
from .facts.stay_ends import ended_by

GIVES_AWAY = "could give the outcome away"
COUNTER, CLOCK, NEXT_TIME = "counts rows", "copies the time", "is the next row's time"
COUNTDOWN, STAY_LENGTH, SUMMARY = "counts down", "equals the stay's length", "sums up the stay"

_UNITS_PER_HOUR = (1 / 24, 1, 60, 3600)
_SAMPLE = 50_000  # readings of a variable
# With less than this, a real measurement could fit by chance.
_MIN_STEPS, _MIN_PATIENTS, _MIN_ROW_NUMBERS = 8, 10, 20


def without_leaks(cohort: Cohort, options: ReadOptions) -> Cohort:
    """Variables of the catalogue are trusted, and so is whatever the user gave a role."""

    def is_guessed(*spellings: str) -> bool:
        return all(correction(name, options).role == "auto" for name in spellings)

    suspects = {
        name: series
        for name, series in cohort.series.items()
        if series.variable.kind in ("level", "amount")
        and name not in ENTRIES
        and is_guessed(*series.variable.source_names)
    }
    traits = {
        name: trait
        for name, trait in cohort.traits.items()
        if name not in (*names.TRAITS, "weight") and is_guessed(name)
    }
    if not suspects and not traits:
        return cohort
    variables = {
        name: why
        for name, series in suspects.items()
        if series.variable.kind == "level" and (why := clock_like(series))
    }
    countdowns = [suspects[name] for name, why in variables.items() if why == COUNTDOWN]
    lengths = list(_stay_lengths(cohort, countdowns))
    charted = {names.words(series.variable.label) for series in cohort.series.values()}
    fixed = {
        name: why
        for name, trait in traits.items()
        if (why := _leak_reason(name, None if trait.categories else trait.values, lengths, charted))
    }
    # A long table gives a fixed trait as a variable that never changes.
    if any(len(series.value) > 1.5 * len(cohort) for series in cohort.series.values()):
        for name, series in suspects.items():
            values = _fixed_values(series, len(cohort))
            if values is not None and (why := _leak_reason(name, values, lengths, charted)):
                variables[name] = why
    if unsure := [name for name in traits if name not in fixed and summaries.may_be_one(name)]:
        risk = "If one sums up the whole stay, it could give the outcome away"
        cure = variable_cure(f"{risk}, so set its use to ignore", unsure[0], "role", "ignore")
        notice = warning(f"Kept as fixed traits: {', '.join(unsure)}.", cure)
        cohort = replace(cohort, notices=(*cohort.notices, notice))
    if not (variables or fixed):
        return cohort
    stay_lengths = [traits[name].values for name, why in fixed.items() if why == STAY_LENGTH]
    cohort = _set_aside(cohort, variables, fixed)
    if cohort.stay_hours is None and cohort.series:
        for hours in (values / unit for values in stay_lengths for unit in _UNITS_PER_HOUR):
            # One that is rounded down would end stays while their readings go on.
            if _is_length(hours, lengths[0]) and not (hours < last_readings(cohort)).any():
                return ended_by(cohort, hours)
    return cohort


def _set_aside(cohort: Cohort, variables: dict[str, str], traits: dict[str, str]) -> Cohort:
    found = "; ".join(f"“{name}” {why}" for name, why in (variables | traits).items())
    first, role = (next(iter(variables)), "level") if variables else (next(iter(traits)), "trait")
    cure = variable_cure(
        "To keep one, set its use to measurement or fixed trait", first, "role", role
    )
    notice = warning(f"Set aside, since they could give the outcome away: {found}.", cure)
    counted = (LeftOut(GIVES_AWAY, name, len(cohort.series[name].value)) for name in variables)
    return replace(
        cohort,
        series={name: each for name, each in cohort.series.items() if name not in variables},
        traits={name: each for name, each in cohort.traits.items() if name not in traits},
        suggested_limits={
            n: v for n, v in cohort.suggested_limits.items() if n not in variables | traits
        },
        left_out=(*cohort.left_out, *counted),
        notices=(*cohort.notices, notice),
    )


def clock_like(series: Series) -> str:
    """How a variable follows the time or the rows, or "" if it does not."""
    patient, hours, value = (x[:_SAMPLE] for x in (series.patient, series.hours, series.value))
    precision, has_next = _precision(value), np.diff(patient, append=-1) == 0

    def follows_time(rows: np.ndarray | slice, times: np.ndarray) -> bool:
        return any(
            keeps_pace(patient[rows], value[rows], times[rows] * unit, max(precision, unit / 60))
            for unit in _UNITS_PER_HOUR
        )

    if follows_time(slice(None), -hours):
        return COUNTDOWN
    if follows_time(slice(None), hours):
        return CLOCK
    if follows_time(has_next, np.roll(hours, -1)):
        return NEXT_TIME
    rows = np.arange(len(value))
    counts = precision == 1 and any(keeps_pace(patient, value, n, 1) for n in (rows, -rows))
    if counts or _are_row_numbers(series.value):
        return COUNTER
    return {-1: COUNTDOWN, 0: "", 1: CLOCK}[straight_slope(patient, hours, value, precision)]


def straight_slope(
    patient: np.ndarray, hours: np.ndarray, value: np.ndarray, precision: float
) -> int:
    """The sign of the slope if nearly every patient's values lie on a line in time, or else 0."""
    new = np.diff(patient, prepend=-1) != 0
    starts, who = np.flatnonzero(new), np.cumsum(new) - 1
    times = np.bincount(who, new | (np.diff(hours, prepend=0) != 0))
    x, y = (each - (np.bincount(who, each) / np.bincount(who))[who] for each in (hours, value))
    slope = np.bincount(who, x * y) / np.maximum(np.bincount(who, x * x), 1e-12)
    outliers = np.abs(y - slope[who] * x) > precision + np.abs(slope[who]) / 60
    turns = ~new & (np.diff(value, prepend=0) * slope[who] < 0)
    spread = np.maximum.reduceat(value, starts) - np.minimum.reduceat(value, starts)
    informative = (times > 2) & (spread > 0)  # any two points lie on a line
    fits = informative & (np.bincount(who, outliers | turns) == 0)
    clear = fits & (spread > 3.5 * precision)  # a score that moves by a point or two fits too
    patients = informative.sum()
    if fits.sum() < 0.95 * patients or clear.sum() < max(_MIN_PATIENTS, patients / 2):
        return 0
    return int(np.sign(np.median(slope[clear])))


def keeps_pace(patient: np.ndarray, value: np.ndarray, clock: np.ndarray, precision: float) -> bool:
    """Whether nearly every patient's values are the clock plus a constant, but for rounding."""
    if not len(patient):
        return False
    starts = np.flatnonzero(np.diff(patient, prepend=-1))

    def varies(values: np.ndarray) -> np.ndarray:
        spread = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
        return spread >= precision * (1 - 1e-6)

    informative = varies(clock)  # in other patients a constant would fit too
    fits = informative & ~varies(value - clock)
    if fits.sum() < max(2, 0.95 * informative.sum()):
        return False
    moves = (np.diff(value, prepend=0) != 0) & (np.diff(patient, prepend=-1) == 0)
    return bool(np.add.reduceat(moves, starts, dtype=np.intp)[fits].sum() >= _MIN_STEPS)


def _precision(values: np.ndarray) -> float:
    steps = (1, 0.5, 0.1, 0.01)
    rounded = (s for s in steps if (np.abs(values / s - np.rint(values / s)) < 1e-6).all())
    return next(rounded, 0.001)


def _are_row_numbers(values: np.ndarray) -> bool:
    """Whole numbers with hardly a gap and no repeat, however the rows were sorted."""
    return bool(
        len(values) >= _MIN_ROW_NUMBERS
        and len(values) - 1 <= np.ptp(values) < 1.25 * len(values)
        and (values == np.rint(values)).all()
        and np.diff(np.sort(values)).all()
    )


def _fixed_values(series: Series, patients: int) -> np.ndarray | None:
    """Each patient's one value, if most have one and nobody has two."""
    values = np.full(patients, np.nan)
    values[series.patient] = series.value
    is_fixed = (values[series.patient] == series.value).all() and np.isnan(values).mean() < 0.2
    return values if is_fixed else None


def _stay_lengths(cohort: Cohort, countdowns: list[Series]) -> Iterator[np.ndarray]:
    """Each patient's hours, by every sign that there is."""
    yield last_readings(cohort) + (cohort.period_hours or 0)
    known = (cohort.stay_hours, *(outcome.hours for outcome in cohort.outcomes))
    yield from (hours for hours in known if hours is not None)
    for series in countdowns:
        for unit in _UNITS_PER_HOUR:
            ends = np.full(len(cohort), np.nan)
            ends[series.patient] = series.hours + series.value / unit
            yield ends


def _leak_reason(
    name: str, values: np.ndarray | None, lengths: list[np.ndarray], charted: set[str]
) -> str:
    """Why a fixed trait cannot have been known at the start, or ""."""
    if summaries.is_one(name, charted):
        return SUMMARY
    if values is None:
        return ""
    if any(_is_length(values / unit, hours) for hours in lengths for unit in _UNITS_PER_HOUR):
        return STAY_LENGTH
    return COUNTER if _are_row_numbers(values[~np.isnan(values)]) else ""


def _is_length(hours: np.ndarray, length: np.ndarray) -> bool:
    """Equal to within a day. Records may stop at a fixed time, after which stays go on."""
    known = np.isfinite(hours) & np.isfinite(length)
    if known.sum() < _MIN_PATIENTS:
        return False
    length = length[known]
    hours, shorter = np.minimum(hours[known], length.max()), length < length.max()
    close = np.abs(hours - length) <= 24
    if shorter.sum() < _MIN_PATIENTS / 2 or min(close.mean(), close[shorter].mean()) < 0.9:
        return False
    hours, length = hours[close], length[close]
    return bool(np.ptp(hours) and np.ptp(length) and np.corrcoef(hours, length)[0, 1] > 0.8)
