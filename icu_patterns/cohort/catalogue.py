"""The variables that the product knows: names, units, plausible limits and clinical bands.

The table was compiled by a language model and has not been reviewed by a clinician.
Its rows are in the clinical order, from which the default variables are taken.
"""

import csv
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import cast

from icu_patterns.cohort.model import Variable, VariableKind
from icu_patterns.cohort.translations import read_translations, unaccented
from mining.bands import Bands

PARTS = {"fluid_intake": ("crystalloid", "colloid", "blood")}
INCLUDES = {"vasopressors": ("noradrenaline",)}
FLAG_STATES = ("no", "yes")
_CUFF = "_cuff"
_VASOPRESSOR = re.compile(
    r"(iv |on )?((nor ?)?(adrenalin|epine(ph|f)rin)|vasopress?in|argipressin|dopamin|phenylephrin"
    r"|fenilefrin|norad|norepi|levophed|neo ?synephrin|metaraminol)[ea]?\b"
    r"(?!.*\b(neb\w*|inhal\w+|topical|nasal|eye|spray|\w+caine|bolus|im|start\w*|stop\w*|end|off"
    r"|level|plasma|serum|urine|total|cumulative|days|hours|duration)\b)"
)


@dataclass(frozen=True)
class Unit:
    """A unit that a file may use: value × factor + offset is in the catalogue's unit."""

    name: str
    factor: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Entry:
    name: str  # differs from `variable.name` only for a cuff pressure
    variable: Variable
    aliases: tuple[str, ...]
    plausible: tuple[float, float]  # for an amount, per hour that the entry covers
    typical: tuple[float, float] | None  # where a cohort's median lies, which tells its unit
    units: tuple[Unit, ...]  # the catalogue's own comes first
    sources: tuple[str, ...]  # keys of `citations()`
    checked: str
    note: str

    @property
    def cuff(self) -> bool:
        return self.name.endswith(_CUFF)


def name_key(name: str) -> str:
    """What two spellings of a name share, whatever their case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def label_of(name: str) -> str:
    """How to show a variable's name where its cohort is not at hand, or lacks it."""
    return ENTRIES[name].variable.label if name in ENTRIES else name


def lookup(name: str) -> Entry | None:
    """The entry with this name, label or alias, in any language."""
    key = name_key(name)
    return _BY_KEY.get(key) or _by_foreign_key().get(unaccented(key))


def is_vasopressor(name: str) -> bool:
    """Whether a column or a listed drug, such as "drug: Noradrenaline 4 mg", is one that runs."""
    words = re.findall(r"[^\W_]+", unaccented(name.rpartition(": ")[2]))
    return bool(_VASOPRESSOR.match(" ".join(words)))


def foreign_names() -> tuple[tuple[str, str, str], ...]:
    """(entry, language, name). A name that starts with "?" means something else in English."""
    return read_translations(Path(__file__).with_name("catalogue_names.csv"))


@cache
def _by_foreign_key() -> dict[str, Entry]:
    plain = ((entry, name) for entry, _, name in foreign_names() if name[0] != "?")
    return {name_key(name): ENTRIES[entry] for entry, name in plain if entry in ENTRIES}


def citations() -> dict[str, str]:
    """The publication behind each key in `Entry.sources`, and what was opened of it."""
    rows = _rows("catalogue_sources.csv")
    return {row["key"]: f"{row['citation']} {row['read_in']}" for row in rows}


def _rows(file_name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(file_name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _split(cell: str) -> tuple[str, ...]:
    return tuple(part for part in cell.split("|") if part)


def _unit(text: str) -> Unit:
    if text == "°F":
        return Unit(text, 1 / 1.8, -32 / 1.8)
    name, factor = text.split("*")
    return Unit(name, float(factor))


def _bands(row: dict[str, str]) -> Bands | None:
    if row["kind"] == "flag":
        return Bands.of_categories(FLAG_STATES, usual=0)
    low = [float(row[cut]) for cut in ("very_low_below", "low_below") if row[cut]]
    high = [float(row[cut]) for cut in ("high_above", "very_high_above") if row[cut]]
    return Bands((*low, *high), len(low), "normal", "clinical") if low or high else None


def _entry(row: dict[str, str]) -> Entry:
    variable = Variable(
        name=row["variable"],
        label=row["label"],
        unit=row["unit"],
        kind=cast(VariableKind, row["kind"]),
        categories=FLAG_STATES if row["kind"] == "flag" else (),
        clinical=_bands(row),
        system=row["system"],
        group=row["group"],
        limits=(float(row["plausible_min"]), float(row["plausible_max"])),
        lasting=row["kind"] == "flag",
        treatment=row["kind"] == "flag",
    )
    low, _, high = row["typical_median"].partition("|")
    return Entry(
        name=variable.name,
        variable=variable,
        aliases=(variable.label, *_split(row["aliases"])),
        plausible=variable.limits,
        typical=(float(low), float(high)) if low else None,
        units=(Unit(variable.unit), *map(_unit, _split(row["other_units"]))),
        sources=_split(row["source"]),
        checked=row["checked"],
        note=row["note"],
    )


def _entries() -> dict[str, Entry]:
    entries = {entry.name: entry for entry in map(_entry, _rows("catalogue.csv"))}
    return {
        name: replace(entry, variable=entries[name.removesuffix(_CUFF)].variable)
        for name, entry in entries.items()
    }


ENTRIES = _entries()
CLINICAL_ORDER = tuple(name for name, entry in ENTRIES.items() if not entry.cuff)
_BY_KEY = {
    name_key(name): entry for entry in ENTRIES.values() for name in (entry.name, *entry.aliases)
}
