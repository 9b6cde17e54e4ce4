"""Another way to cut a cohort into slots: back from a "now" of each row's own.

The result is an ordinary cohort that counts back from an event, so every search runs on it as it
is. It holds nothing from "now" or later, so none of them can look ahead.
"""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.flags import LASTING_HOURS, bridges, only_yes
from icu_patterns.cohort.grid import SLACK
from icu_patterns.cohort.model import Cohort, Outcome, Series, Variable
from icu_patterns.study.cache import StudyData
from icu_patterns.study.validation.second_cohort import check_alike, recoded, trait_in

from .events import WHOLE_STAY
from .spec import EventSpec

_TICKS, _TICK_BITS = 36_000, 36  # tenths of a second, so that equal times compare as equal
_CLASSES = ("control", "case")
# A countdown takes a patient to be there from their first reading. This one says when that was.
_PRESENT = Variable("\0present", "")


def looked_back(
    cohort: Cohort,
    spec: EventSpec,
    stays: np.ndarray,
    now: np.ndarray,
    case: np.ndarray,
    like: Cohort | None = None,
) -> StudyData:
    """A row for each stay and "now". A second cohort takes the variables and codes of `like`."""
    hours, like = spec.look_back_hours, like or cohort
    rows = np.arange(len(stays), dtype=np.int32)
    series = {
        _PRESENT.name: Series(_PRESENT, rows, np.maximum(hours - now, 0), np.zeros(len(rows)))
    }
    for name in spec.variables:
        variable = like.series[name].variable
        if name in cohort.series:
            own = cohort.series[name]
            check_alike(variable, own.variable)
            found = _before(own, stays, now, hours)
            value = recoded(found.value, own.variable.categories, variable.categories)
            series[name] = _where(replace(found, variable=variable, value=value), ~np.isnan(value))
        else:
            series[name] = Series(variable, rows[:0], now[:0], now[:0], spans=np.empty((2, 0)))
    unknown = np.full(len(cohort), np.nan)
    traits = {
        name: replace(trait, values=(unknown if values is None else values)[stays])
        for name, trait in like.traits.items()
        for values in [trait_in(cohort, trait)]
    }
    return StudyData(
        Cohort(
            cohort.name,
            ("",) * len(stays),
            series,
            (Outcome("case", _CLASSES, case.astype(np.int8), 1),),
            traits,
            unrecorded={name: own[stays] for name, own in cohort.unrecorded.items()},
            time_zero="the event",
            window_hours=hours,
            countdown_hours=spec.reach,
            period_hours=cohort.period_hours,
            time_unit=cohort.time_unit,
            complete=True,
            synthetic=cohort.synthetic,
        )
    )


def _before(series: Series, stays: np.ndarray, now: np.ndarray, hours: float) -> Series:
    """The readings from `hours` before each row's "now", counted from there."""
    variable, start = series.variable, now - hours
    earlier = LASTING_HOURS * variable.lasting
    if series.given and series.spans is not None:
        earlier = np.diff(series.spans, axis=0).max(initial=0)
    row, at = _between(series, stays, start - earlier, now)
    cuff = None if series.cuff is None else series.cuff[at]
    found = Series(variable, row, series.hours[at] - start[row], series.value[at], cuff)
    if series.spans is not None:
        found = _clipped(replace(found, spans=series.spans[:, at] - start[row]), hours)
    elif variable.kind == "flag":
        found = _bridged(found, hours, only_yes(series, WHOLE_STAY))
    return replace(found, hours=np.maximum(found.hours, 0), given=series.given)


def _between(
    series: Series, stays: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For every reading from a row's start and strictly before its stop: the row, and its place."""

    def key(patient: np.ndarray, hours: np.ndarray) -> np.ndarray:
        ticks = np.rint(np.maximum(hours, 0) * _TICKS).astype(np.int64)
        return (patient.astype(np.int64) << _TICK_BITS) + ticks

    low, high = np.searchsorted(series.patient, [stays.min(), stays.max() + 1])
    keys = key(series.patient[low:high], series.hours[low:high])
    first, last = (np.searchsorted(keys, key(stays, hours)) for hours in (start, stop))
    counts = last - first
    row = np.repeat(np.arange(len(stays), dtype=np.int32), counts)
    return row, np.arange(len(row)) + np.repeat(low + last - counts.cumsum(), counts)


def _clipped(volumes: Series, hours: float) -> Series:
    """The part of each volume that falls in the look-back, such as an infusion's so far."""
    assert volumes.spans is not None
    spans = np.clip(volumes.spans, 0, hours)
    whole, inside = np.diff(volumes.spans, axis=0)[0], spans[1] - spans[0]
    share = np.divide(inside, whole, out=np.ones(len(whole)), where=whole > 0)
    kept = np.where(whole > 0, inside > SLACK, volumes.hours >= -SLACK)
    return _where(replace(volumes, value=volumes.value * share, spans=spans), kept)


def _bridged(flag: Series, hours: float, is_only_yes: bool) -> Series:
    """A "yes" from before the look-back stays only if it lasts into it, judged by "now"."""
    lasts, until = bridges(flag.patient, flag.hours, flag.value > 0, hours)
    flag = _where(flag, (flag.hours >= -SLACK) | (lasts & (until > SLACK)))
    # The end of something that began earlier must not make it look like a charted "no".
    stray = (flag.value == 0) & (np.diff(flag.patient, prepend=-1) != 0)
    return _where(flag, ~(stray & is_only_yes))


def _where(series: Series, kept: np.ndarray) -> Series:
    if kept.all():
        return series
    cuff, spans = (None if own is None else own[..., kept] for own in (series.cuff, series.spans))
    arrays = series.patient[kept], series.hours[kept], series.value[kept]
    return Series(series.variable, *arrays, cuff, spans, series.given)
