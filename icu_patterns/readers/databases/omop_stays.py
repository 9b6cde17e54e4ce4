"""OMOP has no table of stays, so one is made from its people, visits and deaths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Table, in_memory
from ..layout.plan import Layout
from ..layout.stays import read_ids
from ..parsing.dates import Calendar
from . import omop_concepts as concepts
from .description import date, same

if TYPE_CHECKING:
    import pandas as pd

_PERSON, _VISIT = "person_id", "visit_occurrence_id"
_MAX_MOVE_HOURS = 6  # between two visits to intensive care that are one stay


def tables_with(tables: Sequence[Table], *columns: str) -> list[Table]:
    return [table for table in tables if all(map(table.find, columns))]


def texts_of(column: pa.Array) -> pa.Array:
    """Null for an empty cell, and without the ".0" that an export may add to an id."""
    codes, texts = read_ids(column)
    return pc.if_else(pc.equal(texts, ""), None, texts).take(codes)


def stays_of(
    tables: Sequence[Table], measurements: Sequence[Table]
) -> tuple[Table, Layout, list[Table]]:
    """The stays in intensive care, or else one row for each person; and the tables behind them."""
    people = tables_with(tables, _PERSON, "gender_concept_id")
    deaths = [*tables_with(tables, _PERSON, "death_date"), *tables_with(tables, "death_datetime")]
    details = tables_with(tables, _PERSON, "visit_detail_concept_id")
    visits = tables_with(tables, _PERSON, "visit_concept_id")
    used = [*people, *dict.fromkeys(deaths)]
    layout = Layout("stay", other_ids={"person": _PERSON}, birth=date("born"), traits=same("sex"))
    admissions = _visits(visits, "visit")
    stays = _in_intensive_care(_visits(details, "visit_detail"))
    if stays.empty:
        stays = _in_intensive_care(admissions).assign(**{_VISIT: None})
    if stays.empty:
        stays, outcome = _frame(people, {_PERSON: ()}), "death"
        if not people:
            measured = _frame(measurements, {_PERSON: (), "measurement_concept_id": ()})
            stays = measured.dropna()[[_PERSON]].drop_duplicates()
    else:
        used += [*details, *visits]
        ends = admissions.dropna(subset=_VISIT).groupby(_VISIT)["end"].max()
        stays["left hospital"] = ends.reindex(stays[_VISIT]).to_numpy()
        layout = replace(layout, admission=date("start"), discharge=date("end"))
        outcome = "death in the unit"
        if stays["left hospital"].notna().any():
            layout = replace(layout, hospital_discharge=date("left hospital"))
            outcome = "hospital death"
    stays = stays.dropna(subset=_PERSON).merge(_people(people), how="left", on=_PERSON)
    if deaths:
        died = _frame(deaths, {_PERSON: (), "at": ("death_datetime", "death_date")})
        stays["died at"] = died.groupby(_PERSON)["at"].min().reindex(stays[_PERSON]).to_numpy()
        stays[outcome] = stays[_PERSON].isin(died[_PERSON]).astype(float)
        if "end" in stays:  # a death's time is often only its date
            end = stays["left hospital"].fillna(stays["end"]).dt.normalize()
            stays[outcome] = stays[outcome].mask(stays["died at"].dt.normalize() > end, 0)
        layout = replace(layout, outcomes=(outcome,), event_time=date("died at"))
    stays["stay"] = stays[_PERSON]
    made = pa.Table.from_pandas(stays[layout.columns_used], preserve_index=False)
    return in_memory("OMOP's people and visits", "stays", made), layout, used


def _frame(tables: Sequence[Table], columns: dict[str, tuple[str, ...]]) -> "pd.DataFrame":
    """The different rows. A column of dates names its sources, best first; others are text."""
    import pandas as pd

    schema = pa.schema({n: pa.timestamp("s") if c else pa.string() for n, c in columns.items()})
    parts = [schema.empty_table()]
    for table in tables:
        found = {
            name: list(filter(None, map(table.find, c or [name]))) for name, c in columns.items()
        }
        for batch in table.batches([column for own in found.values() for column in own]):
            rows, cells = len(next(iter(batch.values()))), []
            for name, own in found.items():
                texts = pc.coalesce(*(texts_of(batch[c]) for c in own), pa.nulls(rows, pa.string()))
                if columns[name]:
                    seconds = Calendar("auto").read(texts, table.name)
                    texts = pa.array(pd.to_datetime(seconds, unit="s").as_unit("s"))
                cells.append(texts)
            parts.append(pa.table(cells, schema=schema).group_by(list(columns)).aggregate([]))
    return pa.concat_tables(parts).to_pandas().drop_duplicates()


def _people(tables: Sequence[Table]) -> "pd.DataFrame":
    import pandas as pd

    parts = ("year_of_birth", "month_of_birth", "day_of_birth")
    columns = dict.fromkeys((_PERSON, "gender_concept_id", *parts), ())
    people = _frame(tables, {**columns}).drop_duplicates(_PERSON)
    year, month, day = (pd.to_numeric(people[part], errors="coerce") for part in parts)
    # Where only the year is known, its middle is never more than half a year off.
    born = pd.DataFrame({"year": year, "month": month.fillna(7), "day": day.fillna(1)})
    sex = people["gender_concept_id"].map(concepts.SEXES)
    return people[[_PERSON]].assign(sex=sex, born=pd.to_datetime(born, errors="coerce"))


def _visits(tables: Sequence[Table], kind: str) -> "pd.DataFrame":
    times = {at: (f"{kind}_{at}_datetime", f"{kind}_{at}_date") for at in ("start", "end")}
    visits = _frame(tables, {_PERSON: (), _VISIT: (), f"{kind}_concept_id": (), **times})
    return visits.rename(columns={f"{kind}_concept_id": "concept"})


def _in_intensive_care(visits: "pd.DataFrame") -> "pd.DataFrame":
    """A move to another bed or unit starts a new visit, but no new stay."""
    visits = visits[visits["concept"].isin(concepts.INTENSIVE_CARE)]
    visits = visits.dropna(subset=[_PERSON, "start"]).sort_values([_PERSON, "start"])
    so_far = visits["end"].groupby(visits[_PERSON]).cummax().groupby(visits[_PERSON]).shift()
    goes_on = (visits["start"] - so_far).dt.total_seconds() <= _MAX_MOVE_HOURS * 3600
    merged = {_PERSON: "first", _VISIT: "last", "start": "min", "end": "max"}
    return visits.groupby((~goes_on).cumsum()).agg(merged).reset_index(drop=True)
