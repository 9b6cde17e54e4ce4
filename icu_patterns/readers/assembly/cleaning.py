"""From raw readings to series: units, missing codes and plausible limits, all accounted for."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from icu_patterns.cohort.catalogue import INCLUDES, Entry
from icu_patterns.cohort.ledger import Example
from icu_patterns.cohort.model import Series, Variable
from icu_patterns.errors import Notice, warning

from ..layout.plan import Conventions
from ..parsing import units
from ..parsing.cells import as_text
from ..parsing.cures import variable_cure
from ..parsing.names import normalise
from ..parsing.times import DAY, HOUR
from . import intervals, running_totals, volume_entries
from .ledger.examples import note_conversion, note_words, reading_examples
from .readings import Readings
from .scanning.raw_readings import Clock, Losses, RawVariable, ReadingBuffer
from .states import StateReader
from .timeline import Timeline
from .variables import Group, group_variables

IMPLAUSIBLE = "outside the plausible range"
COPY = "already in another file or sheet"


@dataclass
class Cleaner:
    conventions: Conventions
    timeline: Timeline
    weights: np.ndarray | None = None
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], tuple[Example, ...]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    found_units: dict[str, str] = field(default_factory=dict)
    suggested_limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    extra_readings: int = 0  # from cells that list several values

    def clean(self, raw_variables: list[RawVariable]) -> dict[str, Series]:
        """Empties `raw_variables` as it goes, so that no reading is held twice."""
        series: dict[str, Series] = {}
        groups = group_variables(raw_variables, self.weights is not None, self.notices)
        treatments = self._treatments(groups)
        for variable, group in groups:
            found = treatments.get(variable.name) or self._series(variable, group)
            series |= {s.variable.name: s for s in found if len(s.value)}
            are_codes = any(s.variable.categories for s in found)
            self.examples |= reading_examples(variable, group, self.timeline, are_codes=are_codes)
            for raw in group:
                self.left_out.update({(why, variable.name): n for why, n in raw.left_out.items()})
        return series

    def _treatments(self, groups: list[Group]) -> dict[str, list[Series]]:
        """Those that a database records as on or off, in several sources."""
        recorded = [(v, g) for v, g in groups if v.treatment and all(r.mapping.source for r in g)]
        sources: dict[str, dict[str, list[Readings]]] = {v.name: {} for v, _ in recorded}
        for variable, group in recorded:
            for raw in group:
                entries = self._take(raw.numbers, raw.left_out, lengths=True)
                sources[variable.name].setdefault(raw.mapping.source, []).append(entries)
        made = {}
        for variable, group in recorded:
            own, *included = (
                list(map(Readings.joined, sources.get(name, {}).values()))
                for name in (variable.name, *INCLUDES.get(variable.name, ()))
            )
            flags, omitted = intervals.united([*chain(own, *included)], self.timeline.end_hours)
            group[0].left_out[intervals.NOTHING_NEW] += (idle := sum(omitted[: len(own)]))
            self.extra_readings += len(flags) + idle - sum(map(len, own))
            made[variable.name] = [flags.as_series(variable)]
        return made

    def _series(self, variable: Variable, group: list[RawVariable]) -> list[Series]:
        words, numbers = (sum(raw.count(worded=w) for raw in group) for w in (True, False))
        is_own = group[0].mapping.entry is None and group[0].mapping.role == "auto"
        if variable.kind in ("flag", "category") or (is_own and words > numbers):
            return self._states(variable, group)
        if variable.kind == "amount":
            return self._volumes(variable, group)
        if is_own and _only_0_and_1(group):
            return self._states(variable, group)
        readings = self._joined([self._numbers(raw) for raw in group], group)
        readings = self._add_up_parts(variable, group, readings)
        invalid = self._implausible(variable, group, readings.value)
        return [readings.without(invalid, IMPLAUSIBLE, group[0].left_out).as_series(variable)]

    def _joined(self, parts: list[Readings], group: list[RawVariable]) -> Readings:
        readings = Readings.joined(parts).sorted()
        if readings.mark.min(initial=0) < 0:
            return readings.without(readings.copies(), COPY, group[0].left_out)
        return readings

    def _volumes(self, variable: Variable, group: list[RawVariable]) -> list[Series]:
        # An entry without a usable volume stays until the end, as it still ends a stretch of time.
        unread: list[Readings] = []
        clocks = {clock for raw in group for clock in raw.numbers}
        parts = [self._volume_entries(raw, unread) for raw in group]
        given = all(map(volume_entries.is_given, group, parts))
        hourly_rows = all(raw.hourly_rows and raw.mapping.role != "running-total" for raw in group)
        entries = self._joined(parts, group)
        if not len(entries):
            return []
        if self.conventions.name and variable.name == "urine_output":
            entries = volume_entries.netted(entries, group[0].left_out)
        if unread := [replace(u, value=np.full(len(u), np.nan)) for u in unread if len(u)]:
            entries = Readings.joined([entries, *unread]).sorted()
        entries, spans = volume_entries.with_spans(entries, given=given, hourly_rows=hourly_rows)
        if not given and self.timeline.event_hours is not None:
            spans[0] = np.maximum(spans[0], self.timeline.first_hours[entries.patient])
        elif not given and all(clock.period == DAY for clock in clocks):
            stay = self.timeline.stay_among_days(calendar=all(clock.dated for clock in clocks))
            spans = volume_entries.within_stay(spans, stay[:, entries.patient])

        kept, covered = ~np.isnan(entries.value), spans[1] - spans[0]
        if not given:
            group[0].left_out[volume_entries.AT_TIME_ZERO] += int((kept & (covered == 0)).sum())
            kept &= covered > 0
        invalid = kept.copy()
        invalid[kept] = self._implausible(variable, group, entries.value[kept], covered[kept])
        group[0].left_out.note(IMPLAUSIBLE, invalid, entries.patient, entries.hours, entries.value)
        kept &= ~invalid
        if (
            len({normalise(name) for name in variable.source_names}) > 1
            and not self.conventions.name
        ):
            added = " and ".join(variable.source_names)
            self.notices.append(Notice(f"{added} are added up as {variable.label}."))
        spans = np.ascontiguousarray(spans[:, kept])
        return [replace(entries[kept].as_series(variable), spans=spans, given=given)]

    def _volume_entries(self, raw: RawVariable, unread: list[Readings]) -> Readings:
        if not self.conventions.unique_rows:
            volume_entries.drop_identical_rows(raw)
        if raw.mapping.role == "running-total":  # the next total makes up for an unread one
            return running_totals.differences(raw, self._numbers(raw).sorted())
        entries = self._numbers(raw, unread)
        unread.append(self._take(raw.worded, Losses(), volumes=True))
        if raw.mapping.role == "auto" and not self.conventions.name:
            running_totals.refuse_if_likely(raw.name, entries.sorted())
        return entries

    def _take(
        self,
        buffers: dict[Clock, ReadingBuffer],
        left_out: Losses,
        *,
        volumes: bool = False,
        lengths: bool = False,
    ) -> Readings:
        """The readings between time zero and the window's end, in the buffers' own memory."""
        parts = []
        while buffers:
            clock, buffer = buffers.popitem()
            hours = self.timeline.hours(buffer.stay, buffer.seconds, clock)
            period = clock.period / HOUR
            if period:  # a day stays whole if time zero falls within it
                hours[(hours < 0) & (hours > -period)] = 0
            buffer.stay[:], buffer.seconds[:] = self.timeline.patient_of[buffer.stay], hours
            part = Readings.of(buffer.stay, buffer.seconds, buffer.value)
            if volumes:
                details = buffer.details
                part = replace(part, mark=-details["source"], length=details["length"] + period)
            elif lengths:
                part = intervals.from_zero(replace(part, length=buffer.details["length"]))
            part = part.without(np.isnan(hours), "no time zero", left_out)
            early, late = self.timeline.outside
            part = part.without(part.hours < 0, early, left_out)
            if (end := self.timeline.end_hours) is not None:
                after = np.greater_equal if period else np.greater
                part = part.without(after(part.hours, end), late, left_out)
            parts.append(part)
        return Readings.joined(parts)

    def _numbers(self, raw: RawVariable, unread: list[Readings] | None = None) -> Readings:
        """The entries that hold a missing-value code are added to `unread`."""
        entry, code = raw.mapping.entry, self.conventions.missing_code
        if raw.count(worded=True):
            note_words(raw, "not a number", self.timeline)
            examples = ", ".join(f"“{word[:30]}”" for word in sorted(raw.words)[:3])
            self.notices.append(
                warning(f"{raw.name} holds text among its numbers ({examples}), which is left out.")
            )
        readings = self._take(raw.numbers, raw.left_out, volumes=raw.mapping.is_amount)
        codes = (code,) if code is not None else () if entry else units.MISSING_CODES
        missing = np.isin(readings.value, codes)
        if unread is not None:
            unread.append(readings[missing])
        readings = readings.without(missing, "missing-value code", raw.left_out)
        if entry is None:
            return readings
        if entry.cuff or raw.mapping.unit == "part":
            readings.mark[:] = Readings.CUFF if entry.cuff else Readings.PART
        unit = units.find_unit(entry, raw.mapping.unit)
        trusted = self.conventions.has_known_units
        if unit is None or (not trusted and units.is_told_by_values(entry, unit, readings.value)):
            return replace(readings, value=self._unlabelled(raw, entry, readings.value))
        value = units.convert(readings.value, unit)
        note_conversion(raw, readings.value, value)
        if unit in units.PER_KILOGRAM and self.weights is not None:
            value = value * self.weights[readings.patient]
        if value is not readings.value and not self.conventions.name:
            self.notices.append(Notice(f"{raw.name} was converted from {unit.name}."))
        return replace(readings, value=value).without(np.isnan(value), "no weight", raw.left_out)

    def _unlabelled(self, raw: RawVariable, entry: Entry, values: np.ndarray) -> np.ndarray:
        name, guess = raw.name, not self.conventions.has_known_units
        typed = values
        values, unit = units.convert_unlabelled(typed, entry, name, guess=guess)
        note_conversion(raw, typed, values)
        if unit and guess:
            self.found_units.update(dict.fromkeys(raw.spellings, unit.name))
            lead = f"Values of {name}" if raw.mapping.unit else f"{name} has no unit. Values"
            cause = f"{lead} that fit only {unit.name} were converted to {entry.variable.unit}."
            cure = variable_cure("If that is wrong, set its unit", name, "unit")
            self.notices.append(warning(cause, cure))
        return values

    def _add_up_parts(
        self, variable: Variable, group: list[RawVariable], readings: Readings
    ) -> Readings:
        """Where a score is charted as its parts, all of them at one time make a total."""
        needed = self.conventions.sums.get(variable.name)
        if not needed or not (is_part := readings.mark == Readings.PART).any():
            return readings
        parts = readings[is_part]
        starts = np.flatnonzero(parts.starts_of_times())
        whole = np.diff(starts, append=len(parts)) == needed
        totals = replace(parts[starts], value=np.add.reduceat(parts.value, starts))[whole]
        group[0].left_out["added into a total"] += len(totals) * (needed - 1)
        group[0].left_out["part of an incomplete score"] += len(parts) - len(totals) * needed
        return Readings.joined([readings[~is_part], totals]).sorted()

    def _implausible(
        self,
        variable: Variable,
        group: list[RawVariable],
        value: np.ndarray,
        hours: np.ndarray | None = None,
    ) -> np.ndarray:
        """A volume's limits are per hour that it covers, and for at least one hour."""
        mappings = [raw.mapping for raw in group]
        low, high = mappings[0].entry.plausible if mappings[0].entry else (-np.inf, np.inf)
        low = next((m.minimum for m in mappings if m.minimum is not None), low)
        high = next((m.maximum for m in mappings if m.maximum is not None), high)
        invalid = (value < low) | (value > high)
        if hours is not None:
            per_hour = value / np.maximum(hours, 1)
            invalid &= (per_hour < low) | (per_hour > high)
        if (low, high) == (-np.inf, np.inf) and (bulk := _range_without_extremes(value)):
            self.suggested_limits[variable.name] = bulk
        own_limits = any(m.minimum is not None or m.maximum is not None for m in mappings)
        if invalid.sum() > len(value) / 4 and not own_limits:
            share = f"{invalid.mean():.0%} of the values of {variable.label}"
            limits = f"{low:g} to {high:g} {variable.unit}".rstrip()
            cure = variable_cure("Check its unit", group[0].name, "unit")
            self.notices.append(warning(f"{share} lie outside {limits} and are left out.", cure))
        return invalid

    def _states(self, variable: Variable, group: list[RawVariable]) -> list[Series]:
        parts: list[Readings] = []
        texts: list[str] = []
        has_ends = any(raw.has_ends for raw in group)
        for raw in group:
            numbers = self._take(raw.numbers, raw.left_out, lengths=has_ends)
            words = self._take(raw.worded, raw.left_out, lengths=has_ends)
            values, codes = np.unique(numbers.value, return_inverse=True)
            parts.append(replace(numbers, value=codes + float(len(texts))))
            texts += map(as_text, values.tolist())
            parts.append(replace(words, value=words.value + len(texts)))
            texts += raw.words
        if variable.kind == "amount":
            variable = replace(variable, unit="")
        readings, timeline = Readings.joined(parts), self.timeline
        self.extra_readings -= len(readings)
        readings = intervals.repeated(readings, timeline.period_hours, timeline.end_hours)
        self.extra_readings += len(readings)
        reader = StateReader(variable, group[0].left_out, self.notices, timeline)
        may_split = variable.kind not in ("flag", "category")
        series = reader.read(readings, texts, may_split=may_split)
        self.extra_readings += reader.extra_readings
        return series


def _range_without_extremes(values: np.ndarray) -> tuple[float, float] | None:
    """The range of the values without their far extremes, if they have any."""
    if len(values) < 20:
        return None
    low, high = np.quantile(values, (0.05, 0.95), method="nearest")
    near = values[np.abs(values - np.clip(values, low, high)) <= 10 * (high - low)]
    has_extremes = low < high and len(near) < len(values)
    return (float(near.min()), float(near.max())) if has_extremes else None


def _only_0_and_1(group: list[RawVariable]) -> bool:
    buffers = (buffer for raw in group for buffer in raw.numbers.values())
    return all(((buffer.value == 0) | (buffer.value == 1)).all() for buffer in buffers)
