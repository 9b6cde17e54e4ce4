"""A variable's numbers: units, missing-value codes and plausible limits."""

from dataclasses import dataclass, field, replace

import numpy as np

from icu_patterns.cohort.catalogue import Entry
from icu_patterns.cohort.model import Variable
from icu_patterns.errors import Notice, warning

from ..layout.plan import Conventions
from ..parsing import units
from ..parsing.cures import variable_cure
from .ledger.examples import note_conversion, note_words
from .placed import placed
from .readings import Readings
from .scanning.raw_readings import RawVariable
from .timeline import Timeline

IMPLAUSIBLE = "outside the plausible range"
_ADULT_YEARS, _LIGHTEST_ADULT = 18, 20


def _range_without_extremes(values: np.ndarray) -> tuple[float, float] | None:
    """The range of the values without their far extremes, if they have any."""
    if len(values) < 20:
        return None
    low, high = np.quantile(values, (0.05, 0.95), method="nearest")
    near = values[np.abs(values - np.clip(values, low, high)) <= 10 * (high - low)]
    has_extremes = low < high and len(near) < len(values)
    return (float(near.min()), float(near.max())) if has_extremes else None


@dataclass
class NumberReader:
    conventions: Conventions
    timeline: Timeline
    weights: np.ndarray | None = None
    notices: list[Notice] = field(default_factory=list)
    found_units: dict[str, str] = field(default_factory=dict)
    suggested_limits: dict[str, tuple[float, float]] = field(default_factory=dict)

    def read(self, raw: RawVariable, unread: list[Readings] | None = None) -> Readings:
        """The entries that hold a missing-value code are added to `unread`."""
        entry, code = raw.mapping.entry, self.conventions.missing_code
        if raw.count(worded=True):
            note_words(raw, "not a number", self.timeline)
            examples = ", ".join(f"“{word[:30]}”" for word in sorted(raw.words)[:3])
            self.notices.append(
                warning(f"{raw.name} holds text among its numbers ({examples}), which is left out.")
            )
        readings = placed(raw.numbers, self.timeline, raw.left_out, volumes=raw.mapping.is_amount)
        codes = (code,) if code is not None else () if entry else units.MISSING_CODES
        if codes:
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
        if value is readings.value:
            return readings
        if not self.conventions.name:
            now = "" if entry.variable.kind == "amount" else f" to {entry.variable.unit}"
            self.notices.append(Notice(f"{raw.name} was converted from {unit.name}{now}."))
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

    def too_light(self, weights: Readings, ages: np.ndarray | None) -> np.ndarray:
        """A child's weight in an adult. Without an age, the patient's other weights tell."""
        light, patients = weights.value < _LIGHTEST_ADULT, len(self.timeline)
        age = (np.full(patients, np.nan) if ages is None else ages)[weights.patient]
        heavy = np.bincount(weights.patient, weights.value >= 2 * _LIGHTEST_ADULT, patients)
        is_heavy = (2 * heavy >= np.bincount(weights.patient, minlength=patients))[weights.patient]
        return light & np.where(np.isnan(age), is_heavy, age >= _ADULT_YEARS)

    def implausible(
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
