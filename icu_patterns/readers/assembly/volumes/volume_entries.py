"""A volume's entries while they are cleaned: which count, and the time that each covers."""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.volumes import charted_spans

from ...parsing import names
from ...parsing.times import DAY
from ..readings import Readings
from ..scanning import fingerprints
from ..scanning.raw_readings import Losses, RawVariable

IDENTICAL = "identical to another row"
SUBTRACTED = "subtracted from another entry"
AT_TIME_ZERO = "a volume at time zero"


def drop_identical_rows(raw: RawVariable) -> None:
    """Rows of a bare day are all kept, since two bags of 500 mL on one day look alike."""
    for clock, buffer in raw.numbers.items():
        if clock.period != DAY:
            details = buffer.details
            parts = buffer.stay, buffer.seconds, buffer.value, details["source"]
            repeated = fingerprints.repeats(fingerprints.mixed(details["key"], *parts))
            raw.left_out[IDENTICAL] += buffer.drop(repeated)


def is_given(raw: RawVariable, entries: Readings) -> bool:
    """Whether it is charted only when it is given, so that time without an entry counts as 0."""
    mapping = raw.mapping
    if mapping.role == "running-total":
        return False
    if raw.given or names.match(mapping.label, names.GIVEN_VOLUME):
        return True
    name = mapping.entry.name if mapping.entry else mapping.label
    return names.match(name, names.BLOOD_PRODUCT) and bool(entries.value.all())


def netted(entries: Readings, left_out: Losses) -> Readings:
    """Sorted entries at one time become their sum if one is negative, as bladder irrigant is."""
    if entries.value.min() >= 0:
        return entries
    starts = entries.starts_of_times()
    time = np.cumsum(starts) - 1
    has_negative = (entries.value[starts] < 0)[time]  # it would be sorted first
    entries.value[starts & has_negative] = np.bincount(time, entries.value)[
        time[starts & has_negative]
    ]
    return entries.without(has_negative & ~starts, SUBTRACTED, left_out)


def with_spans(entries: Readings, *, given: bool, hourly_rows: bool) -> tuple[Readings, np.ndarray]:
    """The sorted entries, and float[(from, to), entry]."""
    if given:
        return entries, np.array([entries.hours, entries.ends])
    assert entries.length is not None
    period = float(entries.length.max(initial=0))
    if (entries.length != period).any():  # its tables count time in different ways
        period = 0
        entries = replace(entries, hours=entries.ends, length=np.zeros(len(entries))).sorted()
    hourly = entries.value if hourly_rows else None
    return entries, charted_spans(entries.patient, entries.hours, period, hourly)


def within_stay(spans: np.ndarray, stay: np.ndarray) -> np.ndarray:
    """The days of admission and discharge cover only their hours within the stay."""
    cuts_the_day = (spans[0] < stay) & (stay < spans[1])
    cut = np.where(cuts_the_day, stay, spans)
    return np.where(cut[0] < cut[1], cut, spans)
