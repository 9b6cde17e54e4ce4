"""The rows of some ids in one table, and the ways in which they cannot be one patient's."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..assembly.scanning.rows import RowReader
from ..formats.table import ORIGIN, Batch, rows_in, take
from ..layout.plan import Layout
from ..layout.stays import StayIndex, ids_of
from ..parsing import names
from ..parsing.cells import is_missing, row_texts
from ..parsing.times import DAY
from ..parsing.variable_mapping import may_be_volume
from .pauses import unnamed_traits
from .suspects import IDENTIFYING

_YEAR = 365.25 * DAY
_COLUMNS_TRIED = 12


class Clashes(NamedTuple):
    """Each holds ids."""

    traits: dict[str, list[str]]  # with the columns that differ
    doubled: set[str]  # two values of a variable at most of their times
    restarted: set[str]  # a second run of rows over the same times

    @property
    def ids(self) -> set[str]:
        return {*self.traits, *self.doubled, *self.restarted}


@dataclass
class DoubtedRows:
    """Both frames are indexed by the row's number in the table."""

    reader: RowReader
    cells: pd.DataFrame  # as text
    places: pd.DataFrame  # id, stay, seconds and admitted
    numbers: pd.DataFrame  # of the columns of readings

    @classmethod
    def of(cls, reader: RowReader, stays: StayIndex, ids: Collection[str]) -> Self:
        table, layout, wanted = reader.table, reader.layout, pa.array(ids, pa.string())
        parts, first = [], 0
        for batch, stay, seconds in reader.located(stays, table.columns, np.ones(len(stays), bool)):
            codes, labels = ids_of(batch, layout)
            rows = np.flatnonzero(pc.is_in(labels, wanted).to_numpy(zero_copy_only=False)[codes])
            places = {"id": labels.take(codes[rows]).to_pylist(), "stay": stay[rows]}
            places |= {"seconds": seconds[rows], "admitted": stays.admissions(stay[rows])}
            own = take(batch, rows)
            texts = {column: row_texts(own[column]) for column in own}
            frames = texts, places, _numbers(reader, own)
            parts.append([pd.DataFrame(frame, index=first + rows) for frame in frames])
            first += rows_in(batch)
        return cls(reader, *map(pd.concat, zip(*parts, strict=True)))

    @property
    def layout(self) -> Layout:
        return self.reader.layout

    @cached_property
    def unnamed(self) -> list[str]:
        return unnamed_traits(self.reader).columns

    @cached_property
    def traits(self) -> pd.DataFrame:
        """Those that identify, carried down from the row on which they were typed."""
        found = {c: self.cells[c].mask(self.cells[c].map(cache(is_missing))) for c in self.unnamed}
        for column in self.layout.traits:
            cells = self.cells[column].mask(self.cells[column].map(cache(is_missing)))
            if (name := names.trait_name(column)) == "sex":
                found[column] = cells.str[0].str.lower()
            elif name in IDENTIFYING and names.time_unit(column) in ("", "years"):
                found[column] = cells.map(cache(_years), na_action="ignore").astype(float)
        if birth := self.layout.birth:
            found[birth.column] = self.cells[birth.column].replace("", None)
        return pd.DataFrame(found, index=self.cells.index).groupby(self.places["id"]).ffill()

    @cached_property
    def readings(self) -> pd.DataFrame:
        """The measurements, with a number for each stay, file and variable as their `series`."""
        layout = self.layout
        found = self.numbers.rename_axis(columns="column").stack().dropna()
        found = found.rename("value").reset_index("column")
        found = found.join(self.places).dropna(subset="seconds")
        described = (layout.variable, layout.unit, layout.specimen, *layout.split.values(), ORIGIN)
        for number, column in enumerate(keys := list(filter(None, described))):
            found[f"key {number}"] = self.cells[column]
        if layout.variable:
            found = found[~found["key 0"].map(cache(may_be_volume)).astype(bool)]
        by = ["id", "stay", "column", *(f"key {number}" for number in range(len(keys)))]
        return found.assign(series=found.groupby(by).ngroup()).rename_axis("row").reset_index()

    def clashes(self, apart: "pd.Series | None" = None) -> Clashes:
        """Those that remain if rows with different values of `apart` are not compared."""
        part = pd.Series(0, self.cells.index) if apart is None else apart
        readings = self.readings.assign(part=part.loc[self.readings["row"]].to_numpy())
        if apart is not None:  # the column itself may have been read as a variable
            readings = readings[readings["column"] != apart.name]
        restarted = _restarted(readings) & self._together if self.layout.time else set()
        return Clashes(self._differing(part), self._doubled(readings), restarted)

    @cached_property
    def _together(self) -> set[str]:
        """The ids whose rows mostly follow one another. Elsewhere their order says nothing."""
        id_ = self.places["id"]
        follows = (self.cells.index.to_series().groupby(id_).diff() == 1).groupby(id_).mean()
        return set(follows.index[follows > 0.6])

    def _differing(self, part: "pd.Series") -> dict[str, list[str]]:
        id_, places = self.places["id"], self.places
        since = places["admitted"] * (not self.reader.is_dated)
        when = (places["seconds"] + since).groupby([id_, part])
        years = (when.max() - when.min()) / _YEAR

        def differ(values: "pd.Series") -> set[str]:
            groups = values.groupby([id_, part])
            if values.dtype != float:
                differs = groups.nunique() > 1
            else:  # a birthday may fall within the stay
                differs = groups.max() - groups.min() > 1 + years.fillna(0)
            return set(differs[differs].index.get_level_values(0))

        found: dict[str, list[str]] = {}
        sure: set[str] = set()
        for column, values in self.traits.items():
            for own in differ(values):
                found.setdefault(own, []).append(str(column))
            # One odd row among a patient's many is a slip, unless two traits differ.
            rows = values.groupby([id_, part, values]).transform("size")
            sure |= differ(values.where(rows > bool(self.layout.time)))
        return {own: found[own] for own in found if own in sure or len(found[own]) > 1}

    def _doubled(self, readings: pd.DataFrame) -> set[str]:
        values = readings.groupby(["id", "part", "series", "seconds"])["value"].nunique()
        if not self.layout.time:
            return set(values[values > 1].index.get_level_values("id"))
        # Each part is judged by itself, and one variable that has two sets is enough.
        twice = (values > 1).groupby(["id", "part", "series"]).agg(["sum", "mean"])
        twice = twice[(twice["sum"] > 1) & (twice["mean"] >= 0.5)]
        return set(twice.index.get_level_values("id"))

    @cached_property
    def wholly_doubled(self) -> set[str]:
        """Ids with two values of nearly everything, from their first time until one set ends."""
        values = self.readings.groupby(["id", "seconds", "series"])["value"].nunique()
        times = (values > 1).groupby(["id", "seconds"]).mean() > 0.5
        start = times.groupby("id").cummin().groupby("id").agg(["sum", "mean"])
        return set(start.index[(start["sum"] >= 3) & (start["mean"] >= 0.25)])

    def numberings(self) -> Iterator["pd.Series"]:
        """Ways to number the people within each id, the surest first."""
        id_, row = self.places["id"], self.cells.index.to_series()
        if by := sorted(self.traits, key=names.trait_name):  # alike in every table
            yield self.traits.groupby(by, dropna=False).ngroup()
        yield (row.groupby(id_).diff() != 1).cumsum()
        if not self.layout.variable:
            steps = self.places["seconds"].groupby(id_).diff()
            yield (steps < 0 if self.layout.time else steps == 0).groupby(id_).cumsum()


def _numbers(reader: RowReader, batch: Batch) -> dict[str, np.ndarray]:
    """The fullest columns of measurements. Two bags of fluid at one time are no clash."""
    columns = [column for column in reader.layout.value_columns if not may_be_volume(column)]
    columns.sort(key=lambda column: reader.table.head[column].null_count)
    return {name: reader.table.values(batch, name).number for name in columns[:_COLUMNS_TRIED]}


def _years(age: str) -> float:
    return float(found[0]) if (found := re.search(r"\d+", age)) else np.nan


def _restarted(readings: pd.DataFrame) -> set[str]:
    """Rows that are in order, but for going back to the start with other values."""
    keys = ["series", "part"]
    readings = readings.drop_duplicates([*keys, "seconds", "value"])
    own = [readings[key] for key in keys]
    steps = np.sign(readings["seconds"].groupby(own).diff())
    times = readings["seconds"] * (-1 if steps.sum() < 0 else 1)
    back = times.groupby(own).diff() < 0
    if back.sum() > steps.count() / 3:
        return set()
    run = back.groupby(own).cumsum()
    first = times.where(run == 0).groupby(own)
    start, end = first.transform("min"), first.transform("max")
    again = (run == 1) & (times <= end)
    is_early = times.where(again).groupby(own).transform("min") <= start + (end - start) / 3
    is_long = again.groupby(own).transform("sum") >= 3
    is_ordered = back.groupby(own).transform("mean") <= 1 / 4
    return set(readings["id"][again & is_early & is_long & is_ordered])
