"""Round numbers to compare a measure with."""

import math
from itertools import pairwise

import numpy as np

# One threshold lies between each two of these quantiles. They are closer in the tails, where
# risk changes fastest.
_QUANTILES = np.array([0.5, 2, 4, 7, 12, 20, 30, 40, 50, 60, 70, 80, 88, 93, 96, 98, 99.5]) / 100
_MIN_MEASURED = 10
_MOSTLY = 0.8
_DIGITS = 9
_SLACK = 10**-_DIGITS


def round_thresholds(values: np.ndarray) -> np.ndarray:
    """Choose up to 16 round numbers that spread over a measure's values.

    Parameters
    ----------
    values : float[patient]
        NaN where unmeasured.

    Returns
    -------
    float[threshold]
        Ascending. Each has values under it, and values at or above it. A scale of whole numbers
        gets whole numbers.

    Examples
    --------
    >>> round_thresholds(np.linspace(18, 95, 500)).tolist()[3:12]
    [25.0, 30.0, 40.0, 45.0, 50.0, 60.0, 70.0, 75.0, 80.0]
    """
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < _MIN_MEASURED:
        return np.zeros(0)
    finest = 1.0 if (ordered == ordered.round()).mean() > _MOSTLY else 0.0
    marks = np.unique(ordered[(_QUANTILES * (len(ordered) - 1)).astype(int)]).tolist()
    found = (_roundest(low, high, finest) for low, high in pairwise(marks))
    return np.unique([number for number in found if number is not None])


def _roundest(low: float, high: float, finest: float) -> float | None:
    """The number with the fewest digits that is above `low` and at most `high`."""
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(largest, largest - 4, -1):
        for multiple in (10, 5, 2):
            step = 10.0**power * multiple
            first, last = math.floor(low / step + _SLACK), math.floor(high / step + _SLACK)
            if first < last and step >= finest:
                return round((first + 1 + last) // 2 * step, _DIGITS)
    return None
