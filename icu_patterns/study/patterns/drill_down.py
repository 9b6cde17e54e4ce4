"""From a pattern to its patients and their curves."""

import numpy as np

from icu_patterns.study.patterns.pattern_set import Matches


def variables_in(matches: Matches) -> list[int]:
    """The slot table's variables that a pattern speaks of."""
    names = {name for state in matches.states for name in state.sources}
    return [number for number, name in enumerate(matches.context.table.names) if name in names]


def quartiles(values: np.ndarray) -> np.ndarray:
    """float[(lower quartile, median, upper quartile), slot] of float[patient, slot]."""
    found = np.full((3, values.shape[1]), np.nan)
    for slot, column in enumerate(values.T):
        if len(measured := column[~np.isnan(column)]):
            found[:, slot] = np.percentile(measured, [25, 50, 75])
    return found


def onsets(matches: Matches) -> np.ndarray:
    """How many patients' first occurrence starts in each slot."""
    starts = matches.slots[matches.groups.shown, :, 0].min(axis=1)
    return np.bincount(starts, minlength=matches.context.table.grid.slots)
