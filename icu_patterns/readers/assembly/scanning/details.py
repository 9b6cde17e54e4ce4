"""What is kept beside a reading, so that copies and samples can be told later."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...formats.table import ORIGIN, Batch, rows_in
from ...parsing.cells import Labels
from ..raw.buffers import DETAILS
from . import fingerprints
from .raw_readings import RawCohort
from .routing import Router
from .rows import RowReader


@dataclass
class RowDetails:
    rows: RowReader
    router: Router
    scanned: RawCohort
    last_origin: str | None = None

    @cached_property
    def may_hold_volumes(self) -> bool:
        layout = self.rows.layout
        named = (self.router.may_be_volume(column.variable) for column in layout.columns)
        return bool(layout.variable) or any(named)

    @cached_property
    def compared_columns(self) -> list[str]:
        """Those that can tell apart two volumes of one patient, time and size."""
        layout = self.rows.layout
        if self.router.conventions.unique_rows or not self.may_hold_volumes:
            return []
        known = {layout.id, layout.value, layout.time.column if layout.time else ""}
        known.add(layout.variable if layout.value else "")
        return [column for column in self.rows.table.columns if column not in known]

    def of(
        self, batch: Batch, source: np.ndarray | None, variables: Labels | None = None
    ) -> np.ndarray:
        details = np.zeros(rows_in(batch), DETAILS)
        if source is not None:
            details["source"] = source
        if self.compared_columns:
            every = np.ones(len(details), bool)
            rows = variables.where(self.router.may_be_volume) if variables else every
            details["key"][rows] = fingerprints.of_rows(batch, self.compared_columns, rows)
        if variables and (described := self.rows.layout.specimen_rows):
            rows = variables.where(lambda code: self.router.mapping(code).is_blood_gas)
            details["key"][rows] = fingerprints.of_rows(batch, described.sample, rows)
        return details

    def sources(self, batch: Batch) -> np.ndarray:
        """A number for each row's file or sheet. A batch may go on with the last one's file."""
        origins = batch[ORIGIN].dictionary.to_pylist()
        first = self.scanned.sources - (origins[0] == self.last_origin)
        self.scanned.sources, self.last_origin = first + len(origins), origins[-1]
        return first + batch[ORIGIN].indices.to_numpy()
