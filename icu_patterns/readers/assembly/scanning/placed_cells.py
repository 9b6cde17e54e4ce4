"""Values whose stays and times are known."""

from dataclasses import dataclass, replace

import numpy as np

from ...layout.stays import positions_within
from ...parsing.cells import Values
from ...parsing.times import DAY, HOUR
from ..raw.buffers import DETAILS


@dataclass(frozen=True)
class Cells:
    """Values, each with its stay and its seconds since that stay's admission."""

    stay: np.ndarray
    seconds: np.ndarray
    values: Values
    details: np.ndarray | None = None  # of raw_readings.DETAILS, where they matter
    are_intervals: bool = False  # the details say how long each drug or event held

    def __len__(self) -> int:
        return len(self.stay)

    def __getitem__(self, rows: np.ndarray) -> "Cells":
        details = None if self.details is None else self.details[rows]
        values = self.values[rows]
        return Cells(self.stay[rows], self.seconds[rows], values, details, self.are_intervals)

    def lasting(self, seconds: np.ndarray) -> "Cells":
        """One without a credible end holds only at its start."""
        details = np.zeros(len(self), DETAILS)
        details["length"] = np.fmax(seconds, 1) / HOUR
        return replace(self, details=details, are_intervals=True)


_BOLUS_SECONDS = 60  # MIMIC ends a bolus a minute after its start


def hour_by_hour(cells: Cells, length: np.ndarray) -> tuple[np.ndarray, Cells]:
    """Share each volume among the hours that it ran in. Also returns each piece's row."""
    start, length = cells.seconds, np.clip(np.nan_to_num(length), 1, 30 * DAY)
    first_hour = np.floor(start / HOUR)
    pieces = np.nan_to_num(np.ceil((start + length) / HOUR) - first_hour, nan=1).astype(np.int64)
    rows = np.repeat(np.arange(len(start)), pieces)
    hour = (first_hour[rows] + positions_within(pieces)) * HOUR
    begins = np.maximum(hour, start[rows])
    ran = np.minimum(hour + HOUR, (start + length)[rows]) - begins
    cells = cells[rows]
    assert cells.details is not None
    cells.details["length"] = np.where(length[rows] > _BOLUS_SECONDS, ran / HOUR, 0)
    values = replace(cells.values, number=cells.values.number * (ran / length[rows]))
    return rows, replace(cells, seconds=begins, values=values)
