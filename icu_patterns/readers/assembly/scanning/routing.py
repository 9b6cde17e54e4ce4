"""Routing a batch's readings to their variables, and its traits and outcomes to their stays."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from icu_patterns.cohort.catalogue import INCLUDES, PARTS, lookup
from icu_patterns.errors import Cure, InputError

from ...layout.plan import Conventions, Layout
from ...layout.stays import NO_ID, NOT_LISTED
from ...options import ReadOptions
from ...parsing import names
from ...parsing.cells import LAB_FLAG, Labels, Values, is_missing
from ...parsing.specimens import (
    ARTERIAL_ONLY,
    SPECIMENS,
    belongs_apart,
    specimen_in,
    specimen_under,
)
from ...parsing.times import HOUR, SECONDS
from ...parsing.units import is_volume, unit_key
from ...parsing.variable_mapping import (
    VariableMapping,
    is_blood_pressure,
    mapping_of,
    names_a_volume,
)
from ...parsing.words import NO_VOLUME, NUMBERS_IN_WORDS
from .raw_readings import (
    AFTER_WINDOW,
    DETAILS,
    NO_PATIENT,
    NO_STAY,
    NO_TIME,
    Clock,
    Facts,
    RawCohort,
    RawVariable,
    ReadingBuffer,
)

MAX_VARIABLES = 5_000
SET_ASIDE = _IGNORED, _OUTCOME, _TRAIT, _LEAK, _ID = (
    "ignored on request",
    "read as the outcome",
    "read as a fixed trait",
    "known only after the stay",
    "an id, not a reading",
)
_PAIR = re.compile(r"(\d+) ?/ ?(\d+)\b")


@dataclass(frozen=True)
class LoadFilter:
    """Which readings to keep in memory; the rest are only counted."""

    variables: Collection[str] | None = None
    window_hours: float | None = None

    def wants(self, name: str, mapping: VariableMapping) -> bool:
        if self.variables is None:
            return True
        # Weight is a trait too, and turns mL/kg into mL.
        needed = ("weight", *(wanted.removeprefix("venous ") for wanted in self.variables))
        known = {entry.variable.name for entry in map(lookup, needed) if entry}
        known |= {part for whole in known for part in (PARTS | INCLUDES).get(whole, ())}
        if mapping.entry and mapping.entry.variable.name in known:
            return True
        # A flag goes by "drug: heparin", or by a value that is yet to be read.
        if names.match(name, names.CONCURRENT) and not all(map(lookup, self.variables)):
            return True
        keys = {names.normalise(name), names.normalise(mapping.label)}
        spellings = (each for wanted in self.variables for each in (wanted, wanted.split(":")[0]))
        return any(names.normalise(spelling) in keys for spelling in spellings)


@dataclass(frozen=True)
class Cells:
    """Values, each with its stay and its seconds since that stay's admission."""

    stay: np.ndarray
    seconds: np.ndarray
    values: Values
    details: np.ndarray | None = None  # of raw_readings.DETAILS, where they matter
    are_intervals: bool = False  # the details say how long each drug or event held

    def __len__(self) -> int:
        return len(self.stay)

    def __getitem__(self, rows: np.ndarray) -> "Cells":
        details = None if self.details is None else self.details[rows]
        values = self.values[rows]
        return Cells(self.stay[rows], self.seconds[rows], values, details, self.are_intervals)

    def lasting(self, seconds: np.ndarray) -> "Cells":
        """One without a credible end holds only at its start."""
        details = np.zeros(len(self), DETAILS)
        details["length"] = np.fmax(seconds, 1) / HOUR
        return replace(self, details=details, are_intervals=True)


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
        """Whatever its unit turns out to be."""
        return self.mapping(code).is_amount or names_a_volume(code)

    def is_blood_gas(self, code: str) -> bool:
        entry = self.mapping(code).entry
        return bool(entry and entry.name in ARTERIAL_ONLY)

    def by_specimen(self, variables: Labels, specimens: Labels) -> Labels:
        """The names, with the specimen in front of those that it sets apart: "venous pH"."""
        kinds = [specimen_under(self.layout.specimen, text) or text for text in specimens.texts]
        codes, texts = variables.code.astype(np.int32), list(variables.texts)
        for (name, specimen), rows in _groups(variables, replace(specimens, texts=kinds)):
            mapping = self.mapping(name)
            is_other = not name or mapping.role == "ignore" or names.is_fixed(name)
            is_named = specimen_in(name) == specimen or mapping.is_amount
            if specimen in SPECIMENS:
                is_apart = belongs_apart(specimen, name, mapping.entry)
            else:
                is_other |= is_missing(specimen)
                is_apart = self.layout.names_arterial and self.is_blood_gas(name)
            if is_apart and not (is_other or is_named):
                codes[rows] = len(texts)
                texts.append(f"{specimen} {name}")
        return Labels(codes, texts)

    def route_readings(self, cells: Cells, variables: Labels, units: Labels) -> None:
        values = cells.values
        self.scanned.readings_read += len(cells)
        self.check_variables(len(variables.texts))
        typed_units = Labels(np.where(np.isnan(values.number), 0, values.note), values.notes)
        for (name, unit, typed_unit), rows in _groups(variables, units, typed_units):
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
                last = last + cells.details["length"][known] * HOUR - 1
            self.scanned.note_readings(self.clock, cells.stay[known], last)
        if reason or not raw.wanted:
            raw.left_out[reason or "variable not chosen"] += len(rows)
            return
        raw.has_ends |= cells.are_intervals
        raw.is_revised |= bool(self.layout.revised)
        is_gas = self.layout.specimen_rows and self.is_blood_gas(raw.name)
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


def with_kinds(variables: Labels, kinds: Labels, divided: Collection[str]) -> Labels:
    """The names, with the kind after those that are divided: "sodium (dialysate)"."""
    codes, texts = variables.code.astype(np.int32), list(variables.texts)
    for (name, kind), rows in _groups(variables, kinds):
        if name in divided and not is_missing(kind):
            codes[rows] = len(texts)
            texts.append(f"{name} ({kind})")
    return Labels(codes, texts)


def _numbers_in_words(mapping: VariableMapping) -> dict[str, float]:
    if mapping.entry and mapping.entry.name in NUMBERS_IN_WORDS:
        return NUMBERS_IN_WORDS[mapping.entry.name]
    return NO_VOLUME if mapping.is_amount and is_volume(mapping.unit) else {}


def _groups(*labels: Labels) -> Iterator[tuple[list[str], np.ndarray]]:
    """Each combination of texts that occurs, with its rows."""
    if not len(labels[0].code):
        return
    key = np.ravel_multi_index([each.code for each in labels], [len(each.texts) for each in labels])
    key = key.astype(np.min_scalar_type(key.max()))  # small types are sorted in linear time
    order = np.argsort(key, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(key[order])) + 1):
        yield [each.texts[each.code[rows[0]]] for each in labels], rows
