"""Units as files write them, and which one a variable's values are in."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, Entry, Unit
from icu_patterns.errors import Cure, InputError, choice

from .cures import variable_cure

MISSING_CODES = (-999, -9999, -99999)  # for variables without plausible limits
VOLUMES = (Unit("mL"), Unit("L", 1000))
RATES = (Unit("mL/h"), Unit("L/h", 1000), Unit("mL/day", 1 / 24), Unit("L/day", 1000 / 24))
PER_KILOGRAM = (Unit("mL/kg"), Unit("mL/kg/h"))
# No value is plausible in both of their units, and charts mix them freely.
_TOLD_APART_BY_VALUE = ("temperature", "fio2")
_SPELLINGS = {
    "c": "degc|cel|degreesc|celsius|oc",
    "f": "degf|degreesf|fahrenheit|of",
    "%": "percent|pct|perc",
    "min": "bpm|beatsmin|breathsmin|inspmin|bmin|1min|rpm|brmin|beatsminute|breathsminute"
    "|lpm|latmin|smin|battmin|irpm|ipm",
    "ml": "cc|mls|millilitres|milliliters",
    "l": "litres|liters|litre|liter",
    "mlh": "mlhr|mlhour|cchr|mlshr",
    "mlkgh": "mlkghr|mlkghour",
    "mlday": "mld|ml24h|ml24hr",
    "mmhg": "torr",
    "mmoll": "mm",
    "umoll": "micromoll|mcmoll|umol|um",
    "109l": "x109l|10e9l|x10e9l|nl|kmcl|kmm3|x103ul|103mm3|x103mm3|10e3ul|thouul|gptl|tsdul",
    "ul": "mm3|cellsul|cellsmm3|unitsl",
    "s": "secs|seconds",
    "lb": "lbs|pounds|lbav|lbus",
    "ngl": "pgml",
    "kg": "kgs",
}
_USUAL = {other: key for key, others in _SPELLINGS.items() for other in others.split("|")}


@lru_cache(2**14)
def unit_key(text: str) -> str:
    """What two spellings of a unit share."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")
    key = re.sub(r"[^a-z0-9%]", "", re.sub(r"[ _]per[ _]|^per ?(?=min)", "", text))
    return _USUAL.get(key, key)


def units_of(entry: Entry) -> tuple[Unit, ...]:
    """The units that can be converted; the first is assumed where nothing says otherwise."""
    return (*VOLUMES, *RATES, *PER_KILOGRAM) if entry.variable.kind == "amount" else entry.units


def find_unit(entry: Entry, text: str) -> Unit | None:
    key = unit_key(text)
    return next((unit for unit in units_of(entry) if key and unit_key(unit.name) == key), None)


def is_volume(text: str) -> bool:
    return "/" not in text and unit_key(text) in ("ml", "l")


def is_rate(unit: Unit) -> bool:
    return unit.name.endswith(("/h", "/day"))


_KNOWN = {unit_key(unit.name) for entry in ENTRIES.values() for unit in units_of(entry)} - {""}
_KNOWN |= {"mg", "g", "mcg", "ug", "cm", "m", "cmh2o", "years", "units", "kcal", "mmol"}


@lru_cache(2**14)
def looks_like_unit(text: str) -> bool:
    return unit_key(text) in _KNOWN or bool(re.fullmatch(r"[^\W\d]{1,5}(/[^\W\d]\w{0,3})+", text))


def convert(values: np.ndarray, unit: Unit) -> np.ndarray:
    if (unit.factor, unit.offset) == (1, 0):
        return values
    # Rounded, so that 96.8 °F is 36 °C and not a hair below that cut.
    return np.round(values * unit.factor + unit.offset, 9)


def is_told_by_values(entry: Entry, stated: Unit, values: np.ndarray) -> bool:
    """Whether the values overrule a stated unit. A spreadsheet stores a cell of 95% as 0.95."""
    return entry.name in _TOLD_APART_BY_VALUE or (stated.name == "%" and values.max(initial=0) <= 1)


def convert_unlabelled(
    values: np.ndarray, entry: Entry, name: str, *, guess: bool
) -> tuple[np.ndarray, Unit | None]:
    """Bring values without a unit into the catalogue's; also returns the unit they were in."""
    if entry.name in _TOLD_APART_BY_VALUE:
        converted = convert(values, entry.units[1])
        fits = _plausible(converted, entry)
        return np.where(fits, converted, values), entry.units[1] if fits.any() else None
    if guess and entry.variable.kind == "amount":
        _check_millilitres(values, name)
    if not guess or entry.typical is None or not len(values):
        return values, None
    unit = _unit_that_fits(values, entry, name)
    converted = convert(values, unit)
    # A PaCO2 of 5.3 kPa is just plausible in mmHg.
    far_below = (values < entry.typical[0] / 2.5) & (unit == entry.units[0])
    outliers = values[(~_plausible(converted, entry) | far_below) & (values > 0)]
    if len(outliers) >= max(3, len(values) / 20):
        others = [other for other in _fitting(outliers, entry) if other != unit]
        if others and len(np.unique(outliers)) > 1:
            raise InputError(
                f"{name} has no unit, and seems to mix {unit.name} with {others[0].name} (such as "
                f"{outliers[0]:g}).",
                variable_cure(
                    "Add a unit column, or set its unit to keep one of them", name, "unit"
                ),
            )
    return converted, None if unit == entry.units[0] else unit


def _check_millilitres(values: np.ndarray, name: str) -> None:
    sizes = np.abs(values[values != 0])
    if (sizes % 1).any() and np.quantile(sizes, 0.95) < 15:
        raise InputError(
            f"{name} has no unit, and its values (median {np.median(sizes):g}) are too small "
            "for mL.",
            choice("Set its unit", "unit", {unit: unit for unit in ("L", "mL/kg/h", "mL")}, name),
            Cure("Or put it in the header"),
        )


def _plausible(values: np.ndarray, entry: Entry) -> np.ndarray:
    return (values >= entry.plausible[0]) & (values <= entry.plausible[1])


def _fitting(values: np.ndarray, entry: Entry) -> list[Unit]:
    """The units in which the median is typical. The catalogue's own gets twice the room."""
    assert entry.typical
    (low, high), median = entry.typical, float(np.median(values))
    own, *others = entry.units
    fitting = {1.0: own} if low / 2 <= median <= high * 2 else {}
    for unit in others:
        # Values cannot tell apart units that are close, nor urea from its nitrogen.
        distinct = not 2 / 3 < unit.factor < 3 / 2 and " " not in unit.name
        if distinct and low <= median * unit.factor <= high:
            fitting.setdefault(unit.factor, unit)
    return list(fitting.values())


def _unit_that_fits(values: np.ndarray, entry: Entry, name: str) -> Unit:
    positive = values > 0
    measured = values[positive] if positive.any() and not positive.all() else values
    fitting = _fitting(measured, entry)
    if len(fitting) > 1:
        raise InputError(
            f"{name} has no unit, and its values (median {np.median(measured):g}) fit both "
            f"{fitting[0].name} and {fitting[1].name}.",
            choice("Set its unit", "unit", {unit.name: unit.name for unit in fitting}, name),
            Cure("Or write the unit in the header"),
        )
    if fitting:
        return fitting[0]
    plausible = (u for u in entry.units if _plausible(convert(measured, u), entry).mean() >= 0.5)
    return next(plausible, entry.units[0])
