"""What a discretization learns from, and the rule that names the bands it learns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mining.bands import Bands

MAX_CUTS = 4


@dataclass(frozen=True, eq=False)
class Sample:
    """One variable's slot values, for `learn` to learn from.

    Attributes
    ----------
    values : float64[patient, slot]
        NaN where unmeasured.
    outcome : int8[patient] or None
        Class codes from 0, and -1 where unknown.
    clinical : Bands or None
        The clinical ranges. Methods with no middle band use them to tell which band is usual.
    order : int[measured] or None
        What `ascending` gives. It saves sorting again where many outcomes are tried.

    Examples
    --------
    >>> lactate = Sample(np.array([[4.1, 2.5], [0.9, np.nan]]), outcome=np.array([1, 0]))
    >>> lactate.pooled(), lactate.varies()
    (array([0.9, 2.5, 4.1]), True)
    """

    values: np.ndarray
    outcome: np.ndarray | None = None
    clinical: Bands | None = None
    order: np.ndarray | None = None

    def ascending(self) -> np.ndarray:
        """The measured cells of the flattened values, from the lowest value up."""
        if self.order is not None:
            return self.order
        cells = np.flatnonzero(~np.isnan(self.values))
        return cells[np.argsort(self.values.take(cells))]

    def pooled(self) -> np.ndarray:
        """The measured values, sorted, so that no sum depends on the order of the patients."""
        if self.order is not None:
            return self.values.take(self.order)
        values = self.values[~np.isnan(self.values)]
        values.sort()
        return values

    def varies(self) -> bool:
        if self.order is not None and len(self.order):
            return bool(self.values.flat[self.order[0]] < self.values.flat[self.order[-1]])
        lowest = np.fmin.reduce(self.values, axis=None, initial=np.inf)
        return bool(lowest < np.fmax.reduce(self.values, axis=None, initial=-np.inf))


def min_band_size(total: int) -> int:
    """A method that searches for its cuts leaves at least 5% of the total in every band."""
    return max(-(-total // 20), 1)


def merged(cuts: Iterable[float]) -> tuple[float, ...]:
    return tuple(sorted({float(cut) for cut in cuts}))


def uncentred(cuts: Iterable[float], sample: Sample, method: str, note: str = "") -> Bands:
    """The bands of a method that has no middle band of its own."""
    bands = Bands(merged(cuts), None, "none", method, note)
    return replace(bands, usual=int(np.searchsorted(bands.cuts, _usual_value(sample), "right")))


def _usual_value(sample: Sample) -> float:
    """The middle of the clinical normal range, or else the median."""
    clinical = sample.clinical
    if clinical is None or clinical.usual is None:
        return _median(sample.pooled())
    if 0 < clinical.usual < len(clinical.cuts):
        return (clinical.cuts[clinical.usual - 1] + clinical.cuts[clinical.usual]) / 2
    # A range that is open at one end has no midpoint; the values inside it have a median.
    values = sample.pooled()
    normal = values[replace(clinical, stretches=()).apply(values) == clinical.usual]
    return _median(normal if len(normal) else values)


def _median(ascending: np.ndarray) -> float:
    return float(ascending[(len(ascending) - 1) // 2 : len(ascending) // 2 + 1].mean())
