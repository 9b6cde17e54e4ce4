"""Keeping apart a database's venous blood gases, whose specimen is named in a row of its own."""

import numpy as np

from ...formats.table import Batch
from ...layout.plan import SpecimenRows
from ...parsing.cells import Labels, rows_matching
from ...parsing.specimens import specimen_in
from ...parsing.variable_mapping import VariableMapping
from ..raw.buffers import ReadingBuffer
from ..scanning import fingerprints
from ..scanning.raw_readings import RawCohort, RawVariable

_VENOUS = {
    "ph": VariableMapping("venous pH", minimum=6.3, maximum=8),
    "pao2": VariableMapping("venous pO2", unit="mmHg", minimum=5, maximum=700),
    "paco2": VariableMapping("venous pCO2", unit="mmHg", minimum=5, maximum=200),
    "sao2": VariableMapping("venous sO2", unit="%", minimum=5, maximum=100),
}


def venous_samples(batch: Batch, code_column: str, described: SpecimenRows) -> np.ndarray:
    """The keys of the samples that this batch calls venous."""
    rows = rows_matching(batch[code_column], f"^({described.code})$")
    specimens = Labels.of(batch[described.text].filter(rows))
    rows[rows] = specimens.where(lambda text: specimen_in(text) == "venous")
    return fingerprints.of_rows(batch, described.sample, rows)


def separate_venous_gases(scanned: RawCohort) -> None:
    if not scanned.venous_samples:
        return
    samples = np.concatenate(scanned.venous_samples)
    for name, mapping in _VENOUS.items():
        buffers = [
            (clock, buffer)
            for raw in scanned.variables.values()
            if raw.mapping.entry and raw.mapping.entry.name == name
            for clock, buffer in raw.numbers.items()
        ]
        venous = scanned.variables[mapping.label,] = RawVariable(mapping, True, {mapping.label})
        for clock, buffer in buffers:
            rows = np.isin(buffer.details["key"], samples)
            moved = buffer.stay[rows], buffer.seconds[rows], buffer.value[rows]
            venous.numbers.setdefault(clock, ReadingBuffer()).add(*moved)
            buffer.drop(rows)
