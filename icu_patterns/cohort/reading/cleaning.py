"""From raw readings to series: units, missing codes and plausible limits, all accounted for."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES, Entry
from icu_patterns.cohort.model import Series, Variable
from icu_patterns.cohort.reading import units
from icu_patterns.cohort.reading.cells import as_text
from icu_patterns.cohort.reading.harvest import AFTER_WINDOW, Clock, Pile, Raw
from icu_patterns.cohort.reading.names import own_key
from icu_patterns.cohort.reading.plan import Conventions
from icu_patterns.cohort.reading.readings import Readings
from icu_patterns.cohort.reading.timeline import Timeline
from icu_patterns.cohort.reading.times import HOUR
from icu_patterns.cohort.reading.variables import group_raws
from icu_patterns.cohort.reading.words import MAX_CATEGORIES, categorise, yes_or_no
from icu_patterns.cohort.volumes import charted_spans
from mining.bands import Bands

IMPLAUSIBLE = "outside the plausible range"
COPY = "already in another file or sheet"


@dataclass
class Cleaner:
    conventions: Conventions
    timeline: Timeline
    window_hours: float | None
    weights: np.ndarray | None = None
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)
    found_units: dict[str, str] = field(default_factory=dict)

    suggested_limits: dict[str, tuple[float, float]] = field(default_factory=dict)

    def clean(self, raws: list[Raw]) -> dict[str, Series]:
        """Empties `raws` as it goes, so that no reading is held twice."""
        series = {}
        weights_known = self.weights is not None
        for variable, group in group_raws(raws, weights_known=weights_known, notices=self.notices):
            if cleaned := self._series(variable, group):
                series[cleaned.variable.name] = cleaned
            for raw in group:
                self.left_out.update({(why, variable.name): n for why, n in raw.left_out.items()})
        return series

    def _series(self, variable: Variable, group: list[Raw]) -> Series | None:
        words, numbers = (sum(raw.count(worded=w) for raw in group) for w in (True, False))
        is_own = group[0].meaning.entry is None
        if variable.kind in ("flag", "category") or (
            is_own and group[0].meaning.role == "auto" and (words > numbers or _only_0_and_1(group))
        ):
            variable, readings = self._states(variable, group)
        else:
            readings = Readings.joined([self._numbers(raw) for raw in group]).sorted()
            if readings.mark.min(initial=0) < 0:
                readings = readings.without(readings.copies(), COPY, group[0].left_out)
            readings = self._add_up_parts(variable, group, readings)
            readings = self._within_limits(variable, group, readings)
        if not len(readings):
            return None
        if variable.kind == "amount" and not self.conventions.name:
            self._remark_on_sums(variable, readings)
        cuff = readings.mark == Readings.CUFF
        series = Series(
            variable, readings.patient, readings.hours, readings.value, cuff if cuff.any() else None
        )
        if variable.kind != "amount":
            return series
        spans = charted_spans(series.patient, series.hours, self.timeline.period_hours)
        return replace(series, spans=spans)

    def _remark_on_sums(self, variable: Variable, readings: Readings) -> None:
        if len({own_key(name) for name in variable.source_names}) > 1:
            added = " and ".join(variable.source_names)
            self.notices.append(f"{added} are added up as {variable.label}.")
        same = ~readings.starts_of_times() & (np.diff(readings.value, prepend=0) == 0)
        if repeats := np.count_nonzero(same & (readings.value != 0)):
            self.notices.append(
                f"{repeats:,} entries of {variable.label} repeat another exactly, and all are "
                "added up. Check that no rows were exported twice."
            )

    def _take(self, piles: dict[Clock, Pile], left_out: Counter[str]) -> Readings:
        """The readings between time zero and the window's end, in the piles' own memory."""
        parts = []
        while piles:
            clock, pile = piles.popitem()
            hours, period = self.timeline.hours(pile.stay, pile.seconds, clock), clock.period / HOUR
            if period:  # a day stays whole if time zero falls within it
                hours[(hours < 0) & (hours > -period)] = 0
            pile.stay[:], pile.seconds[:] = self.timeline.patient_of[pile.stay], hours
            part = Readings.of(pile.stay, pile.seconds, pile.value)
            if pile.sources:
                part = replace(part, mark=-1 - np.concatenate(pile.sources))
            part = part.without(np.isnan(hours), "no time zero", left_out)
            part = part.without(part.hours < 0, f"before {self.timeline.zero_name}", left_out)
            if self.window_hours is not None:
                late = np.greater_equal if period else np.greater
                part = part.without(late(part.hours, self.window_hours), AFTER_WINDOW, left_out)
            parts.append(part)
        return Readings.joined(parts)

    def _numbers(self, raw: Raw) -> Readings:
        entry, code = raw.meaning.entry, self.conventions.missing_code
        if words := raw.count(worded=True):
            raw.left_out["not a number"] += words
            examples = ", ".join(f"“{word[:30]}”" for word in sorted(raw.words)[:3])
            self.notices.append(
                f"{raw.name} holds text among its numbers ({examples}), which is left out."
            )
        readings = self._take(raw.numbers, raw.left_out)
        codes = (code,) if code is not None else () if entry else units.MISSING_CODES
        readings = readings.without(
            np.isin(readings.value, codes), "missing-value code", raw.left_out
        )
        if entry is None:
            return readings
        if entry.cuff or raw.meaning.unit == "part":
            readings.mark[:] = Readings.CUFF if entry.cuff else Readings.PART
        unit = units.find_unit(entry, raw.meaning.unit)
        trusted = self.conventions.name
        if unit is None or (not trusted and units.is_told_by_values(entry, unit, readings.value)):
            return replace(readings, value=self._unlabelled(raw, entry, readings.value))
        value = units.convert(readings.value, unit)
        if unit in units.PER_KILOGRAM and self.weights is not None:
            value = value * self.weights[readings.patient]
        if value is not readings.value and not self.conventions.name:
            self.notices.append(f"{raw.name} was converted from {unit.name}.")
        return replace(readings, value=value).without(np.isnan(value), "no weight", raw.left_out)

    def _unlabelled(self, raw: Raw, entry: Entry, values: np.ndarray) -> np.ndarray:
        values, unit = units.convert_unlabelled(
            values, entry, raw.name, guess=not self.conventions.name
        )
        if unit and not self.conventions.name:
            self.found_units.update(dict.fromkeys(raw.spellings, unit.name))
            lead = (
                f"{raw.name} has no unit. Values"
                if not raw.meaning.unit
                else f"Values of {raw.name}"
            )
            self.notices.append(
                f"{lead} that fit only {unit.name} were converted to {entry.variable.unit}."
            )
        return values

    def _add_up_parts(self, variable: Variable, group: list[Raw], readings: Readings) -> Readings:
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

    def _within_limits(self, variable: Variable, group: list[Raw], readings: Readings) -> Readings:
        meanings = [raw.meaning for raw in group]
        low, high = meanings[0].entry.plausible if meanings[0].entry else (-np.inf, np.inf)
        low = next((m.minimum for m in meanings if m.minimum is not None), low)
        high = next((m.maximum for m in meanings if m.maximum is not None), high)
        value = readings.value
        unfit = (value < low) | (value > high)
        if variable.kind == "amount" and unfit.any():
            per_hour = value / np.maximum(
                readings.hours_covered(), max(self.timeline.period_hours, 1)
            )
            unfit &= (per_hour < low) | (per_hour > high)
        if (low, high) == (-np.inf, np.inf) and (bulk := _bulk(value)):
            self.suggested_limits[variable.name] = bulk
        own_limits = any(m.minimum is not None or m.maximum is not None for m in meanings)
        if unfit.sum() > len(readings) / 4 and not own_limits:
            self.notices.append(
                f"{unfit.mean():.0%} of the values of {variable.label} lie outside {low:g} to "
                f"{high:g} {variable.unit}".rstrip()
                + " and are left out. Check its unit."
            )
        return readings.without(unfit, IMPLAUSIBLE, group[0].left_out)

    def _states(self, variable: Variable, group: list[Raw]) -> tuple[Variable, Readings]:
        parts: list[Readings] = []
        texts: list[str] = []
        for raw in group:
            numbers, words = (
                self._take(raw.numbers, raw.left_out),
                self._take(raw.worded, raw.left_out),
            )
            values, codes = np.unique(numbers.value, return_inverse=True)
            parts.append(replace(numbers, value=codes + float(len(texts))))
            texts += map(as_text, values.tolist())
            parts.append(replace(words, value=words.value + len(texts)))
            texts += raw.words
        readings, left_out = Readings.joined(parts), group[0].left_out
        flags = [yes_or_no(text) for text in texts]
        categories, states = categorise(texts)
        answered = np.array([flag is not None for flag in flags], bool)[
            readings.value.astype(np.intp)
        ]
        if answered.all() or (variable.kind == "flag" and answered.mean() > 0.9):
            categories, states = FLAG_STATES, np.array(flags, np.float64)
        elif len(categories) > MAX_CATEGORIES:
            left_out["free text"] += len(readings)
            return variable, readings[:0]
        is_flag = categories == FLAG_STATES
        variable = replace(
            variable,
            kind="flag" if is_flag else "category",
            categories=categories,
            clinical=Bands.of_categories(categories, 0 if is_flag else None),
        )
        readings = replace(readings, value=states[readings.value.astype(np.intp)])
        return variable, readings.without(
            np.isnan(readings.value), "neither yes nor no", left_out
        ).sorted()


def _bulk(values: np.ndarray) -> tuple[float, float] | None:
    """The range of the values without their far extremes, if they have any."""
    if len(values) < 20:
        return None
    low, high = np.quantile(values, (0.05, 0.95), method="nearest")
    near = values[np.abs(values - np.clip(values, low, high)) <= 10 * (high - low)]
    return (
        (float(near.min()), float(near.max())) if low < high and len(near) < len(values) else None
    )


def _only_0_and_1(group: list[Raw]) -> bool:
    piles = (pile for raw in group for pile in raw.numbers.values())
    return all(((pile.value == 0) | (pile.value == 1)).all() for pile in piles)
