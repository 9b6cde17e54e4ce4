"""A cleaned cohort as members of a study file: cohort.json, and a .npy file for each array."""

import io
import json
import math
from dataclasses import fields, is_dataclass
from functools import cache
from tokenize import TokenError
from typing import Any
from zipfile import ZipFile

import numpy as np
from pydantic import BaseModel, ConfigDict

from icu_patterns.cohort.grid import LONG_UNITS
from icu_patterns.cohort.ledger import Example
from icu_patterns.cohort.model import Cohort, Series
from icu_patterns.readers.parsing.names import is_treatment

_DESCRIPTION = "cohort.json"


class _Stored(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    cohort: Cohort


def cohort_members(cohort: Cohort) -> dict[str, bytes]:
    members: dict[str, bytes] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            np.save(content := io.BytesIO(), value, allow_pickle=False)
            members[name := f"{len(members)}.npy"] = content.getvalue()
            return {"array": name}
        if isinstance(value, tuple) and value and isinstance(value[0], Example):
            return []  # these cells are no part of the cleaned data
        if is_dataclass(value):
            return {own.name: plain(getattr(value, own.name)) for own in fields(value)}
        if isinstance(value, dict):  # whose keys may be pairs, or any text from a file
            return {"entries": plain(list(value.items()))}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        value = value.item() if isinstance(value, np.generic) else value
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    return {_DESCRIPTION: json.dumps(plain(cohort), indent=1).encode()} | members


def read_cohort_members(archive: ZipFile, folder: str) -> Cohort:
    """Raises ValueError or KeyError if they are damaged."""

    def member(name: str) -> bytes:
        return archive.read(f"{folder}/{name}")

    @cache
    def array(name: str) -> np.ndarray:
        return np.lib.format.read_array(io.BytesIO(member(name)), allow_pickle=False)

    def restored(value: dict[str, Any]) -> Any:
        if list(value) == ["entries"]:
            return {tuple(k) if isinstance(k, list) else k: own for k, own in value["entries"]}
        if "source_names" in value and "treatment" not in value:  # a variable of format 1
            return value | {"treatment": is_treatment(value["label"])}
        return array(value["array"]) if list(value) == ["array"] else value

    try:
        cohort = _Stored(cohort=json.loads(member(_DESCRIPTION), object_hook=restored)).cohort
    except (TypeError, MemoryError, SyntaxError, TokenError):  # an array's header can say anything
        raise ValueError from None
    _check(cohort)
    return cohort


def _check(cohort: Cohort) -> None:
    """The kernels trust a cohort's arrays, and would read outside them."""
    patients = len(cohort)
    _require(patients and cohort.series)
    lengths = cohort.window_hours, cohort.loaded_hours, cohort.period_hours, cohort.countdown_hours
    _require(cohort.time_unit in ("", *LONG_UNITS))
    _require(all(hours is None or 0 < hours < math.inf for hours in lengths))
    for name, series in cohort.series.items():
        _require(name == series.variable.name)
        _check_series(series, patients)
    hours = [cohort.stay_hours, cohort.last_hours]
    for outcome in cohort.outcomes:
        _check_array(outcome.codes, np.int8, (patients,), -1, len(outcome.classes) - 1)
        _require(0 <= outcome.bad < len(outcome.classes))
        hours += [outcome.hours, outcome.follow_up.hours if outcome.follow_up else None]
    for trait in cohort.traits.values():
        _check_array(trait.values, np.float64, (patients,), *_codes(trait.categories))
    for own in hours:
        _check_array(own, np.float64, (patients,))
    for own in cohort.unrecorded.values():
        _check_array(own, np.bool_, (patients,))
    _check_array(cohort.person, np.integer, (patients,), 0)
    _check_array(cohort.stay_order, np.number, (patients,))


def _check_series(series: Series, patients: int) -> None:
    shape, variable = (series.patient.size,), series.variable
    _check_array(series.patient, np.int32, shape, 0, patients - 1)
    _check_array(series.hours, np.float64, shape, 0)
    _check_array(series.value, np.float64, shape, *_codes(variable.categories))
    _check_array(series.cuff, np.bool_, shape)
    _check_array(series.spans, np.float64, (2, *shape), 0)
    _require(shape[0] and (series.spans is not None or variable.kind != "amount"))
    numbers = (own for own in (series.hours, series.value, series.spans) if own is not None)
    _require(all(np.isfinite(own).all() for own in numbers))
    steps = np.diff(series.patient)
    _require(((steps > 0) | ((steps == 0) & (np.diff(series.hours) >= 0))).all())


def _codes(categories: tuple[str, ...]) -> tuple[float, float]:
    return (0, len(categories) - 1) if categories else (-math.inf, math.inf)


def _check_array(
    array: np.ndarray | None,
    kind: type,
    shape: tuple[int, ...],
    low: float = -math.inf,
    high: float = math.inf,
) -> None:
    if array is not None:
        _require(np.issubdtype(array.dtype, kind) and array.dtype.isnative and array.shape == shape)
        _require(not ((array < low) | (array > high)).any())


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("the arrays do not agree")
