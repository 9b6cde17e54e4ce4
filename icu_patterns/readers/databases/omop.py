"""Tables of the OMOP Common Data Model, version 5."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch, Table, rows_in
from ..layout.plan import Conventions, Drop, Layout, ReadPlan
from ..layout.stays import read_ids
from ..parsing.cells import rows_matching
from . import omop_concepts as concepts
from .description import Database, DatabaseTable, as_published, date
from .omop_stays import stays_of, tables_with, texts_of

_CONCEPT, _VALUE = "measurement_concept_id", "value_as_number"
_TIMES = ("measurement_datetime", "measurement_date")
_UNITS = ("unit_concept_id", "unit_source_value")
_SOURCE, _ANSWER, _TEXT = "measurement_source_value", "value_as_concept_id", "value_source_value"
_CONVENTIONS = Conventions("OMOP", roster=True, unique_rows=True, local_units=True)
_MEASUREMENTS = DatabaseTable(
    Layout("person_id", "person", variable=_CONCEPT, value=_VALUE, other_items=True),
    required=True,
    optional=(*_TIMES, *_UNITS, _SOURCE, _ANSWER, _TEXT),
)


@dataclass(frozen=True)
class _Vocabulary:
    ids: pa.Array
    names: pa.Array

    @classmethod
    def of(cls, tables: Sequence[Table]) -> "_Vocabulary":
        """Without the drugs and the like, which are most of its millions of rows."""
        ids, names = [pa.array([], pa.string())], [pa.array([], pa.string())]
        for table in tables:
            columns = [table.find(name) for name in ("concept_id", "concept_name", "domain_id")]
            for batch in table.batches(columns):
                id_, name, domain = columns
                rows = np.ones(rows_in(batch), bool)
                if domain:
                    rows = rows_matching(batch[domain], "^(Meas.*|Observation|Unit)?$")
                ids.append(texts_of(batch[id_].filter(rows)))
                names.append(texts_of(batch[name].filter(rows)))
        return cls(pa.concat_arrays(ids), pa.concat_arrays(names))

    def name(self, ids: pa.Array) -> pa.Array:
        """Null where a concept is not listed, and for concept 0, which stands for none."""
        found = self.names.take(pc.index_in(ids, self.ids))
        return pc.if_else(pc.equal(ids, "0"), None, found)

    def labels(self, ids: pa.Array) -> pa.Array:
        """A concept without a name goes by its number."""
        numbered = pc.binary_join_element_wise("concept ", ids, "")
        return pc.if_else(
            pc.is_in(ids, pa.array(["0", ""])), None, self.name(ids).fill_null(numbered)
        )

    def __call__(self, batch: Batch, drop: Drop) -> Batch:
        """Concepts become their names, and an empty cell is filled from its twin column."""

        def cells(column: str) -> pa.Array:
            return texts_of(batch[column]) if column in batch else pa.nulls(rows, pa.string())

        codes, ids = read_ids(batch[_CONCEPT])
        rows = len(codes)
        changed = {_CONCEPT: pc.coalesce(self.labels(ids).take(codes), cells(_SOURCE))}
        time, *day = filter(batch.__contains__, _TIMES)
        if day and batch[time].null_count:
            changed[time] = pc.coalesce(*map(cells, _TIMES))
        if unit := next(filter(batch.__contains__, _UNITS), ""):
            known = pc.index_in(cells(_UNITS[0]), pa.array(concepts.UNITS))
            standard = pa.array(concepts.UNITS.values()).take(known)
            changed[unit] = pc.coalesce(standard, cells(_UNITS[1]), self.name(cells(_UNITS[0])))
        if batch[_VALUE].null_count:
            changed[_VALUE] = pc.coalesce(cells(_VALUE), self.name(cells(_ANSWER)), cells(_TEXT))
        return batch | changed


def _plan(tables: Sequence[Table]) -> tuple[ReadPlan, list[Table]] | None:
    measurements = tables_with(tables, *_MEASUREMENTS.layout.columns_used)
    if not (measurements := [table for table in measurements if any(map(table.find, _TIMES))]):
        return None
    listed = tables_with(tables, "concept_id", "concept_name")
    vocabulary = _Vocabulary.of(listed)
    labels = vocabulary.labels(pa.array(concepts.MEASURED)).to_pylist()
    items = dict(zip(map(re.escape, labels), concepts.MEASURED.values(), strict=True))
    stays, layout, used = stays_of(tables, measurements)
    paths = tuple(path for table in (*used, *listed) for path in table.paths)
    planned = [(replace(stays, paths=paths or stays.paths), layout)]
    for table in measurements:
        layout = replace(
            _MEASUREMENTS.layout,
            time=date(next(filter(table.find, _TIMES))),
            unit=next(filter(table.find, _UNITS), ""),
            items=items | concepts.NAMED,
            recode=vocabulary,
        )
        planned.append(as_published(table, replace(_MEASUREMENTS, layout=layout)))
    unused = [table for table in tables if table not in (*used, *listed, *measurements)]
    return ReadPlan(tuple(planned), _CONVENTIONS), unused


OMOP = Database(_CONVENTIONS, [_MEASUREMENTS], plan=_plan)
