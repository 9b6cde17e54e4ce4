"""A pandas frame as the CSV that it stands for, so that it is read exactly as a file is."""

import pandas as pd

from icu_patterns.cohort.catalogue import lookup
from icu_patterns.errors import InputError

from ..parsing.names import time_unit


def as_csv(frame: pd.DataFrame | pd.Series, name: str) -> bytes:
    if frame.empty:
        raise InputError(f"{name} is empty. Check the steps that made it.")
    if isinstance(column := frame if frame.ndim == 1 else frame.squeeze("columns"), pd.Series):
        frame = _by_patient(column, name)
    headers = _headers(frame.columns)
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    # Whole numbers without a name are row numbers, also after filtering or sorting.
    wanted = [level.name is not None or level.inferred_type != "integer" for level in levels]
    kept = [at for at, level in enumerate(levels) if wanted[at] and level.name not in headers]
    table = frame.set_axis(headers, axis="columns")
    if kept:
        table = table.droplevel([at for at in range(len(levels)) if at not in kept])
    return table.to_csv(index=bool(kept), lineterminator="\n").encode(errors="replace")


def _by_patient(series: pd.Series, name: str) -> pd.DataFrame:
    frame = series.to_frame("outcome" if series.name is None else series.name)
    if series.index.names != [None]:
        return frame
    if series.index.inferred_type == "integer":  # filtered row numbers look just like ids
        raise InputError(
            f"{name} is indexed by what may be row numbers, so its patients are unknown. Index it "
            'by their ids, or if these are the ids, say so with .rename_axis("patient").'
        )
    return frame.rename_axis("patient")


def _headers(columns: pd.Index) -> list[str]:
    """One line, also for a pivot: ("value", "pH") gives "pH", and ("pH", 2) "pH day 2"."""
    levels = [columns.get_level_values(at) for at in range(columns.nlevels)]
    labels = [[_label(label, str(level.name)) for label in level] for level in levels]
    pivoted = [at for at, parts in enumerate(zip(*labels, strict=True)) if all(parts)]
    naming = [at for at, level in enumerate(levels) if not time_unit(str(level.name))]
    for at in list(naming):
        shared = {labels[at][column] for column in pivoted}
        if len(naming) > 1 and len(shared) == 1 and not lookup(label := shared.pop()):
            labels[at] = ["" if each == label else each for each in labels[at]]
            naming.remove(at)
    return [" ".join(filter(None, parts)) for parts in zip(*labels, strict=True)]


def _label(label: object, level: str) -> str:
    unit = time_unit(level)
    if unit and isinstance(label, int | float):
        return f"{label:g} min" if unit == "minutes" else f"{unit[:-1]} {label:g}"
    return str(label)
