"""States as they are said on a ward round: "coma" for "GCS very low or worse"."""

from dataclasses import replace

from icu_patterns.cohort.model import Variable
from icu_patterns.study.states import State, band_range, state_of
from mining.bands import Bands

# By level. A term stands only where it is true of the catalogue's band: a heart rate under 70 is
# "low" there, but it is no bradycardia.
_TERMS = {
    "gcs": {-2: "coma", -1: "reduced consciousness"},
    "urine_output": {-2: "severe oliguria", -1: "oliguria"},
    "ph": {-2: "severe acidaemia", -1: "acidaemia", 1: "alkalaemia", 2: "severe alkalaemia"},
    "heart_rate": {-2: "bradycardia", 1: "tachycardia", 2: "severe tachycardia"},
    "respiratory_rate": {1: "tachypnoea", 2: "severe tachypnoea"},
    "temperature": {-2: "hypothermia", 1: "fever", 2: "high fever"},
    "fluid_balance": {
        -2: "very negative fluid balance",
        -1: "negative fluid balance",
        1: "positive fluid balance",
        2: "very positive fluid balance",
    },
    "base_excess": {-2: "severe base deficit", -1: "base deficit"},
}
_NOUNS = {"urine_output": "urine output", "white_cells": "white cell count"}
_UNSPOKEN_UNITS = ("points", "fraction")


def spoken(variable: Variable, bands: Bands, band: int) -> State:
    """A band or worse. Only its `text` and `range` differ from the usual state, for sentences."""
    state, label = state_of(variable, bands, band, or_worse=True), variable.label
    if variable.kind == "flag" and state.level:
        return replace(state, name="")
    if bands.categories:
        return state
    unit = "" if variable.unit in _UNSPOKEN_UNITS else variable.unit
    values = band_range(bands, bands.or_worse(band), unit.replace("10^9", "× 10⁹"))
    if bands.method != "clinical" or variable.clinical is None:  # "high" would be no clinical word
        return replace(state, name=values, range="")
    if term := _TERMS.get(variable.name, {}).get(state.level):
        return replace(state, label="", name=term, range=f"{label} {values}")
    name = f"{bands.name(band)} {_NOUNS.get(variable.name, label)}"
    return replace(state, label="", name=name, range=values)
