"""From raw readings to series, each by its kind, with every reading accounted for."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from icu_patterns.cohort.catalogue import INCLUDES
from icu_patterns.cohort.ledger import Example
from icu_patterns.cohort.model import Series, Variable
from icu_patterns.cohort.threads import side_by_side

from ..parsing.cells import as_text
from . import intervals
from .ledger.examples import reading_examples
from .numbers import IMPLAUSIBLE, NumberReader
from .placed import merged, placed
from .readings import Readings
from .scanning.raw_readings import RawVariable
from .states import StateReader
from .variables import Group, group_variables
from .volumes.volumes import volume_series


@dataclass
class Cleaner:
    numbers: NumberReader
    ages: np.ndarray | None = None
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], tuple[Example, ...]] = field(default_factory=dict)
    extra_readings: int = 0  # from cells that list several values

    def __post_init__(self) -> None:
        self.conventions, self.timeline = self.numbers.conventions, self.numbers.timeline
        self.notices = self.numbers.notices

    def clean(self, raw_variables: list[RawVariable]) -> dict[str, Series]:
        """Empties `raw_variables` as it goes, so that no reading is held twice."""
        series: dict[str, Series] = {}
        groups = group_variables(raw_variables, self.numbers.weights is not None, self.notices)
        treatments = self._treatments(groups)
        others = self._side_by_side([own for own in groups if own[0].name not in treatments])
        for variable, group in groups:
            found = treatments.get(variable.name) or others[variable.name]
            series |= {s.variable.name: s for s in found if len(s.value)}
            are_codes = any(s.variable.categories for s in found)
            self.examples |= reading_examples(variable, group, self.timeline, are_codes=are_codes)
            for raw in group:
                self.left_out.update({(why, variable.name): n for why, n in raw.left_out.items()})
        return series

    def _side_by_side(self, groups: list[Group]) -> dict[str, list[Series]]:
        """Each variable has a cleaner of its own, so that what they note keeps its order."""
        numbers = self.numbers
        cleaners = [
            Cleaner(NumberReader(self.conventions, self.timeline, numbers.weights), self.ages)
            for _ in groups
        ]
        readings = sum(raw.count(worded=False) for _, group in groups for raw in group)
        found = side_by_side(
            lambda own, group: own._series(*group), cleaners, groups, readings=readings
        )
        for own in cleaners:
            self.notices += own.notices
            self.extra_readings += own.extra_readings
            numbers.found_units |= own.numbers.found_units
            numbers.suggested_limits |= own.numbers.suggested_limits
        return {variable.name: own for (variable, _), own in zip(groups, found, strict=True)}

    def _treatments(self, groups: list[Group]) -> dict[str, list[Series]]:
        """Those that a database records as on or off, in several sources."""
        recorded = [(v, g) for v, g in groups if v.treatment and all(r.mapping.source for r in g)]
        sources: dict[str, dict[str, list[Readings]]] = {v.name: {} for v, _ in recorded}
        for variable, group in recorded:
            for raw in group:
                entries = placed(raw.numbers, self.timeline, raw.left_out, lengths=True)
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
            return volume_series(variable, group, self.numbers)
        if is_own and _only_0_and_1(group):
            return self._states(variable, group)
        readings = merged([self.numbers.read(raw) for raw in group], group[0].left_out)
        readings = self._add_up_parts(variable, group, readings)
        invalid = self.numbers.implausible(variable, group, readings.value)
        if group[0].mapping.is_weight and all(raw.mapping.minimum is None for raw in group):
            invalid |= self.numbers.too_light(readings, self.ages)
        return [readings.without(invalid, IMPLAUSIBLE, group[0].left_out).as_series(variable)]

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

    def _states(self, variable: Variable, group: list[RawVariable]) -> list[Series]:
        parts: list[Readings] = []
        texts: list[str] = []
        has_ends = any(raw.has_ends for raw in group)
        for raw in group:
            numbers = placed(raw.numbers, self.timeline, raw.left_out, lengths=has_ends)
            words = placed(raw.worded, self.timeline, raw.left_out, lengths=has_ends)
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


def _only_0_and_1(group: list[RawVariable]) -> bool:
    buffers = (buffer for raw in group for buffer in raw.numbers.values())
    return all(((buffer.value == 0) | (buffer.value == 1)).all() for buffer in buffers)
