"""The table from total points to risk, and what unseen patients with those totals showed."""

import math
from dataclasses import dataclass

import numpy as np

from icu_patterns.study.disclosure import EXACT, Disclosure

from .learning import LearntScore
from .testing import ScoreTest

_MAX_ROWS = 10
_MIN_PATIENTS = 20  # the rate among fewer says little
_RARE = 0.02  # totals that fewer patients reach share the last row


@dataclass(frozen=True, eq=False)
class TotalsTable:
    """Per row, for the unseen patients."""

    starts: np.ndarray  # its lowest total
    patients: np.ndarray
    events: np.ndarray
    predicted: np.ndarray  # the mean risk

    @property
    def reaching(self) -> tuple[np.ndarray, np.ndarray]:
        """The patients and the events in each row or a higher one."""
        return self.patients[::-1].cumsum()[::-1], self.events[::-1].cumsum()[::-1]


def row_starts(score: LearntScore) -> np.ndarray:
    """The lowest total in each row of the card's risk table."""
    totals = np.sort(score.card.totals(score.conditions))
    top = max(1, int(totals[-max(_MIN_PATIENTS, int(_RARE * len(totals)))]))
    return np.arange(0, top + 1, math.ceil((top + 1) / _MAX_ROWS))


def totals_table(
    score: LearntScore, test: ScoreTest, disclosure: Disclosure = EXACT
) -> TotalsTable:
    """Rows are pooled until each has enough patients, and describes no small group.

    Each fold has a card of its own, so a patient's total is the one with the nearest risk.
    """
    starts, risk = row_starts(score), test.risks[0]
    row = np.searchsorted(starts, score.card.nearest_totals(risk), "right") - 1
    sums = np.array([np.bincount(row, own, len(starts)) for own in (None, test.event, risk)])
    kept = [0]
    for end in range(1, len(starts)):
        parts = sums[:2, kept[-1] : end].sum(axis=1), sums[:2, end:].sum(axis=1)
        if all(n >= _MIN_PATIENTS and not disclosure.splits(events, n) for n, events in parts):
            kept.append(end)
    patients, events, risks = np.add.reduceat(sums, kept, axis=1)
    return TotalsTable(starts[kept], patients.astype(int), events.astype(int), risks / patients)
