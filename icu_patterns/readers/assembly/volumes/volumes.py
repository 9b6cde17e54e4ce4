"""From a volume's raw entries to a series with spans."""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.model import Series, Variable
from icu_patterns.errors import Notice

from ...parsing.names import normalise
from ...parsing.times import DAY
from ..numbers import IMPLAUSIBLE, NumberReader
from ..placed import merged, placed
from ..readings import Readings
from ..scanning.raw_readings import Losses, RawVariable
from . import running_totals, volume_entries


def volume_series(
    variable: Variable, group: list[RawVariable], numbers: NumberReader
) -> list[Series]:
    # An entry without a usable volume stays until the end, as it still ends a stretch of time.
    unread: list[Readings] = []
    clocks = {clock for raw in group for clock in raw.numbers}
    parts = [_entries(raw, unread, numbers) for raw in group]
    given = all(map(volume_entries.is_given, group, parts))
    hourly_rows = all(raw.hourly_rows and raw.mapping.role != "running-total" for raw in group)
    entries = merged(parts, group[0].left_out)
    if not len(entries):
        return []
    if numbers.conventions.name and variable.name == "urine_output":
        entries = volume_entries.netted(entries, group[0].left_out)
    if unread := [replace(u, value=np.full(len(u), np.nan)) for u in unread if len(u)]:
        entries = Readings.joined([entries, *unread]).sorted()
    entries, spans = volume_entries.with_spans(entries, given=given, hourly_rows=hourly_rows)
    if not given and numbers.timeline.event_hours is not None:
        spans[0] = np.maximum(spans[0], numbers.timeline.first_hours[entries.patient])
    elif not given and all(clock.period == DAY for clock in clocks):
        stay = numbers.timeline.stay_among_days(calendar=all(clock.dated for clock in clocks))
        spans = volume_entries.within_stay(spans, stay[:, entries.patient])

    kept, covered = ~np.isnan(entries.value), spans[1] - spans[0]
    if not given:
        group[0].left_out[volume_entries.AT_TIME_ZERO] += int((kept & (covered == 0)).sum())
        kept &= covered > 0
    invalid = kept.copy()
    invalid[kept] = numbers.implausible(variable, group, entries.value[kept], covered[kept])
    group[0].left_out.note(IMPLAUSIBLE, invalid, entries.patient, entries.hours, entries.value)
    kept &= ~invalid
    if (
        len({normalise(name) for name in variable.source_names}) > 1
        and not numbers.conventions.name
    ):
        added = " and ".join(variable.source_names)
        numbers.notices.append(Notice(f"{added} are added up as {variable.label}."))
    spans = np.ascontiguousarray(spans[:, kept])
    return [replace(entries[kept].as_series(variable), spans=spans, given=given)]


def _entries(raw: RawVariable, unread: list[Readings], numbers: NumberReader) -> Readings:
    if not numbers.conventions.unique_rows:
        volume_entries.drop_identical_rows(raw)
    if raw.mapping.role == "running-total":  # the next total makes up for an unread one
        return running_totals.differences(raw, numbers.read(raw).sorted())
    entries = numbers.read(raw, unread)
    if raw.worded:
        unread.append(placed(raw.worded, numbers.timeline, Losses(), volumes=True))
    if raw.mapping.role == "auto" and not numbers.conventions.name:
        running_totals.refuse_if_likely(raw.name, entries.sorted())
    return entries
