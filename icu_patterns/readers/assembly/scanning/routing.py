"""Routing a batch's readings to their variables, and its traits and outcomes to their stays."""

import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from icu_patterns.errors import Cure, InputError

from ...layout.plan import Conventions, Layout
from ...layout.stays import NO_ID, NOT_LISTED
from ...options import ReadOptions
from ...parsing import names
from ...parsing.cells import Labels, Values, groups
from ...parsing.notation import LAB_FLAG
from ...parsing.times import HOUR, SECONDS
from ...parsing.units import is_volume, unit_key
from ...parsing.variable_mapping import (
    VariableMapping,
    is_blood_pressure,
    mapping_of,
    may_be_volume,
)
from ...parsing.words import NO_VOLUME, NUMBERS_IN_WORDS
from ..raw.buffers import ReadingBuffer
from ..raw.clock import Clock
from ..raw.fact_values import Facts
from .load_filter import LoadFilter
from .placed_cells import Cells
from .raw_readings import AFTER_WINDOW, NO_PATIENT, NO_STAY, NO_TIME, RawCohort, RawVariable

MAX_VARIABLES = 5_000
SET_ASIDE = _IGNORED, _OUTCOME, _TRAIT, _LEAK, _ID = (
    "ignored on request",
    "read as the outcome",
    "read as a fixed trait",
    "known only after the stay",
    "an id, not a reading",
)
_PAIR = re.compile(r"(\d+) ?/ ?(\d+)\b")


@dataclass
class Router:
    table_name: str
    layout: Layout
    conventions: Conventions
    options: ReadOptions
    scope: LoadFilter
    scanned: RawCohort
    clock: Clock

    def __post_init__(self) -> None:
        items = self.layout.items or {}
        self._item_pattern = re.compile("|".join(f"({code})" for code in items), re.IGNORECASE)
        # Groups make a match slow, and most codes have none.
        self._any_item = re.compile("|".join(items), re.IGNORECASE)
        self._items = ["", *items.values()]
        self.item = cache(self._item)
        self.mapping = cache(self._mapping)
        self.variables: dict[tuple[str, str], RawVariable] = {}

    def _item(self, code: str) -> str:
        """What a database's code stands for, as "entry:unit", or ""."""
        match = self._any_item.fullmatch(code) and self._item_pattern.fullmatch(code)
        return self._items[match.lastindex or 0] if match else ""

    def _mapping(self, code: str, unit: str = "") -> VariableMapping:
        return mapping_of(self._name(code), unit, self.options, self.item(code))

    def _name(self, code: str) -> str:
        return code.rpartition("|")[2] if self.item(code) else code  # eICU's codes are paths

    def may_be_volume(self, code: str) -> bool:
        return may_be_volume(code, self.mapping(code))

    def route_readings(self, cells: Cells, variables: Labels, units: Labels) -> None:
        values = cells.values
        self.scanned.readings_read += len(cells)
        self.check_variables(len(variables.texts))
        typed_units = Labels(values.note * ~np.isnan(values.number), values.notes)
        for (name, unit, typed_unit), rows in groups(variables, units, typed_units):
            if not name:
                self.scanned.left_out["no variable name"] += len(rows)
            elif is_blood_pressure(name, self.options) and any(map(_PAIR.match, values.notes)):
                self._route_pressures(name, unit, cells, rows)
            else:
                is_unit = typed_unit and not self._is_lab_flag(typed_unit, name, unit)
                self._store(self._raw(name, typed_unit if is_unit else unit), cells, rows)

    def _is_lab_flag(self, typed: str, name: str, unit: str) -> bool:
        """As in "5.9 H". An L after a volume means litres."""
        if typed != "L":
            return bool(LAB_FLAG.fullmatch(typed))
        mapping = mapping_of(name, unit, self.options)
        return mapping.entry.variable.kind != "amount" if mapping.entry else "/" in mapping.unit

    def _route_pressures(self, name: str, unit: str, cells: Cells, rows: np.ndarray) -> None:
        """A cell such as 120/80 holds two readings."""
        self.scanned.readings_read += len(rows)
        pairs = [_PAIR.match(note) for note in cells.values.notes]
        method = "NIBP" if names.words(name).startswith("n") else "BP"
        for part, pressure in enumerate(("systolic", "diastolic"), 1):
            number = np.array([float(pair[part]) if pair else np.nan for pair in pairs])
            values = Values.of_numbers(number[cells.values.note])
            self._store(
                self._raw(f"{method} {pressure}", unit), replace(cells, values=values), rows
            )

    def route_facts(self, facts: dict[str, Facts], name: str, cells: Cells) -> None:
        values = cells.values
        rows = (cells.stay >= 0) & values.filled
        if self.conventions.missing_code is not None:
            rows &= values.number != self.conventions.missing_code
        cells = cells if rows.all() else cells[rows]
        key = names.normalise(name)
        name = next((known for known in facts if names.normalise(known) == key), name)
        clock = self.clock if self.layout.time else None
        facts.setdefault(name, Facts()).add(cells.stay, cells.values, cells.seconds, clock)

    def check_variables(self, count: int) -> None:
        if count > MAX_VARIABLES and self.layout.items is None:
            raise InputError(
                f"{self.table_name} names more than the limit of {MAX_VARIABLES:,} variables.",
                Cure("Check which column holds their names", "variable_column"),
            )

    def _raw(self, code: str, unit: str) -> RawVariable:
        if (code, unit) not in self.variables:
            name, mapping = self._name(code), self.mapping(code, unit)
            key = (names.normalise(name), unit_key(unit), self.item(code))
            new = RawVariable(mapping, self.scope.wants(name, mapping))
            raw = self.scanned.variables.setdefault(key, new)
            raw.spellings.add(name)
            raw.tables.add(self.table_name)
            raw.given |= self.layout.given
            self.variables[code, unit] = raw
            self.check_variables(len(self.scanned.variables))
        return self.variables[code, unit]

    def _store(self, raw: RawVariable, cells: Cells, rows: np.ndarray) -> None:
        reason = self._set_aside(raw, cells, rows)
        if not reason and self.scope != LoadFilter():
            known = rows[(cells.stay[rows] >= 0) & cells.values[rows].filled]
            last = cells.seconds[known]
            if cells.are_intervals and cells.details is not None:
                last = last + np.nan_to_num(cells.details["length"][known] * HOUR - 1, posinf=0)
            self.scanned.note_readings(self.clock, cells.stay[known], last)
        if reason or not raw.wanted:
            raw.left_out[reason or "variable not chosen"] += len(rows)
            return
        raw.has_ends |= cells.are_intervals
        raw.is_revised |= bool(self.layout.revised)
        is_gas = self.layout.specimen_rows and self.mapping(raw.name).is_blood_gas
        has_details = raw.mapping.is_amount or is_gas or raw.has_ends or raw.is_revised
        cells = (cells if has_details else replace(cells, details=None))[rows]
        if meant := _numbers_in_words(raw.mapping):
            cells = replace(cells, values=cells.values.with_words(meant))
        keep = np.ones(len(cells), bool)
        for reason, invalid in (
            (NO_PATIENT, cells.stay == NO_ID),
            (NO_TIME, np.isnan(cells.seconds)),
            (NO_STAY, cells.stay == NOT_LISTED),
            ("no value", ~cells.values.filled),
            (AFTER_WINDOW, self._surely_late(cells)),
        ):
            raw.left_out[reason] += int(np.count_nonzero(keep & invalid))
            keep &= ~invalid
        worded = np.isnan(cells.values.number)
        numbers = cells if keep.all() and not worded.any() else cells[keep & ~worded]
        if len(numbers):
            buffer = raw.numbers.setdefault(self.clock, ReadingBuffer())
            buffer.add(numbers.stay, numbers.seconds, numbers.values.number, numbers.details)
        if len(words := cells[keep & worded]):
            notes, note = np.unique(words.values.note, return_inverse=True)
            codes = [raw.words.setdefault(words.values.notes[n], len(raw.words)) for n in notes]
            buffer = raw.worded.setdefault(self.clock, ReadingBuffer())
            details = words.details if cells.are_intervals else None
            buffer.add(words.stay, words.seconds, np.array(codes)[note], details)

    def _set_aside(self, raw: RawVariable, cells: Cells, rows: np.ndarray) -> str:
        """Why these are no readings, if so: a long table may hold traits and outcomes too."""
        name, mapping = raw.name, raw.mapping
        unknown = bool(self.layout.value) and mapping.role == "auto" and not mapping.entry
        chosen = names.normalise(name) == names.normalise(self.options.outcome_column)
        if mapping.role == "ignore":
            return _IGNORED
        if chosen or (unknown and names.match(name, (names.OUTCOME[0], "outcome|survived"))):
            self.route_facts(self.scanned.outcomes, name, cells[rows])
            return _OUTCOME
        if unknown and names.match(name, names.LEAK):
            return _LEAK
        if unknown and names.match(name, names.PATIENT):
            return _ID
        is_trait = name in self.conventions.labels or names.trait_name(name)
        if mapping.role == "trait" or (unknown and is_trait):
            self.route_facts(self.scanned.traits, name, cells[rows])
            return _TRAIT
        return ""

    def _surely_late(self, cells: Cells) -> np.ndarray:
        """Past the window wherever time zero turns out to be. Cleaning makes the exact cut."""
        if self.scope.window_hours is None or self.options.time_zero or self.clock.shared:
            return np.zeros(len(cells), bool)
        latest = self.scope.window_hours * HOUR + max(SECONDS.get(self.clock.unit, 0), HOUR)
        if self.clock.dated:
            zero = np.where(np.isnan(self.scanned.stays.admitted), self.scanned.first_times(), 0)
            return cells.seconds > np.append(zero, [0, 0])[cells.stay] + latest
        return cells.seconds > latest


def _numbers_in_words(mapping: VariableMapping) -> dict[str, float]:
    if mapping.entry and mapping.entry.name in NUMBERS_IN_WORDS:
        return NUMBERS_IN_WORDS[mapping.entry.name]
    return NO_VOLUME if mapping.is_amount and is_volume(mapping.unit) else {}
