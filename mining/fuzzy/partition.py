"""Fuzzy partitions: bands whose cuts are ramps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mining.bands import Bands

FULL = 100
_TOP_PERCENTILE = 95
# Binary fractions leave a decimal that lies on half a per cent just short of it.
_NUDGE = 1e-9


class _Amounts(Bands):
    """The bands of the triangles, under the paper's names."""

    def name(self, band: int) -> str:
        if band == self.usual:
            return "middle" if len(self) > 2 else "small"
        return super().name(band).replace("low", "small").replace("high", "large")


@dataclass(frozen=True)
class Scale:
    """The values that a variable can take.

    Attributes
    ----------
    ends : (float, float)
        The lowest and the highest.
    whole : bool
        Its readings are whole numbers, though a slot's median need not be.

    Examples
    --------
    >>> eyes, motor = Scale((1, 4), whole=True), Scale((1, 6), whole=True)
    >>> Scale.of_sum([eyes, motor])
    Scale(ends=(1, 10), whole=True)
    """

    ends: tuple[float, float] = (-np.inf, np.inf)
    whole: bool = False

    @classmethod
    def of_sum(cls, parts: Sequence["Scale"]) -> "Scale":
        """Give the scale of a sum of the parts that were measured, which may be any one of them.

        Parameters
        ----------
        parts : sequence of Scale
            The scale of each part.

        Returns
        -------
        Scale
        """
        lows, highs = zip(*(part.ends for part in parts), strict=True)
        low = sum(end for end in lows if end < 0) or min(lows)
        high = sum(end for end in highs if end > 0) or max(highs)
        return cls((low, high), all(part.whole for part in parts))


UNBOUNDED = Scale()


@dataclass(frozen=True)
class Partition:
    """Bands whose cuts are ramps. Build one with `around` or `triangles`.

    Attributes
    ----------
    bands : Bands
        The crisp bands.
    fuzziness : float
        Each ramp is this many times as wide as the least of `spread` and the gaps beside it.
    spread : float
        In the variable's unit.
    scale : Scale
        A ramp is narrower where it would pass an end of the scale, which so stays wholly in its
        band.

    Examples
    --------
    >>> fever = Partition(Bands((38.0,), 0, "normal", "clinical"), fuzziness=1, spread=1.0)
    >>> fever.grades(np.array([[37.0, 37.8, 38.0, 39.0]]))[1].tolist()
    [[0, 30, 50, 100]]
    """

    bands: Bands
    fuzziness: float
    spread: float = np.inf
    scale: Scale = UNBOUNDED

    def _centres(self, cuts: np.ndarray) -> np.ndarray:
        """On a whole-number scale, midway between the two numbers that each cut parts."""
        if not self.scale.whole:
            return cuts
        goes_up = [self.bands.goes_up(cut) for cut in range(cuts.shape[-1])]
        return np.where(goes_up, np.ceil(cuts) - 0.5, np.floor(cuts) + 0.5)

    def _half_widths(self, centres: np.ndarray) -> np.ndarray:
        # Ramps with one centre must be equally wide, or the band between them would go negative.
        gaps = np.abs(centres[..., None] - centres[..., None, :])
        room = gaps.min(axis=-1, where=gaps > 0, initial=self.spread)
        to_end = np.abs(centres[..., None] - self.scale.ends).min(axis=-1)
        return np.minimum(self.fuzziness / 2 * np.where(np.isfinite(room), room, 0), to_end)

    def grades(self, values: np.ndarray) -> np.ndarray:
        """Give each value's membership in each band.

        Parameters
        ----------
        values : float[patient, slot]
            NaN where unmeasured.

        Returns
        -------
        uint8[label, patient, slot]
            Per cents that add up to 100 over the labels, or all 0 for NaN.
        """
        centres = self._centres(self.bands.cuts_by_slot(values.shape[-1]))
        half_widths, crisp = self._half_widths(centres), self.bands.apply(values)
        ramps = np.zeros((len(self.bands) + 1, *values.shape), np.uint8)
        ramps[0] = FULL * ~np.isnan(values)
        for cut in range(centres.shape[1]):
            sloping = half_widths[:, cut] > 0
            width = np.where(sloping, 2 * half_widths[:, cut], 1)
            up = np.floor(FULL * (0.5 + (values - centres[:, cut]) / width) + 0.5 + _NUDGE)
            ramps[cut + 1] = np.where(sloping, np.fmin(np.fmax(up, 0), FULL), FULL * (crisp > cut))
        return ramps[:-1] - ramps[1:]


def around(
    bands: Bands, values: np.ndarray, fuzziness: float, scale: Scale = UNBOUNDED
) -> Partition:
    """Put ramps around the cuts of bands. Categories get none.

    Parameters
    ----------
    bands : Bands
        The crisp bands.
    values : float array
        The variable's values. No ramp is wider than their interquartile range.
    fuzziness : float
        From 0, for crisp bands, to 1, for ramps as wide as there is room for.
    scale : Scale, optional
        The values that the variable can take.

    Returns
    -------
    Partition

    Examples
    --------
    Here a pulse of 102 is high, but still partly normal.

    >>> pulse = np.array([[70.0, 80.0, 90.0, 100.0, 110.0]])
    >>> partition = around(Bands((60, 100), 1, "normal", "clinical"), pulse, fuzziness=0.5)
    >>> partition.grades(np.array([[102.0]])).ravel().tolist()  # low, normal, high
    [0, 30, 70]
    """
    if not 0 <= fuzziness <= 1:
        raise ValueError(f"fuzziness must be from 0 to 1, got {fuzziness}")
    measured = values[~np.isnan(values)]
    if bands.categories or not len(measured):
        return Partition(bands, 0)
    lower, upper = np.percentile(measured, [25, 75])
    return Partition(bands, fuzziness, float(upper - lower) or np.inf, scale)


def triangles(top: float, count: int = 3, *, crisp: bool = False) -> Partition:
    """Make the partition of Chen and Ye (2004): triangles that peak evenly from 0 to `top`.

    Parameters
    ----------
    top : float
        Where the last one peaks; see `usual_top`.
    count : int, default 3
        How many triangles; at least 2.
    crisp : bool, default False
        Give each value wholly to its nearest peak.

    Returns
    -------
    Partition

    Examples
    --------
    >>> triangles(top=1000).grades(np.array([[600.0]])).ravel().tolist()  # small, middle, large
    [0, 80, 20]
    """
    if count < 2 or top <= 0:
        raise ValueError(f"count must be at least 2 and top above 0, got {count} and {top}")
    cuts = tuple(top * (2 * cut + 1) / (2 * (count - 1)) for cut in range(count - 1))
    bands = _Amounts(cuts, (count - 1) // 2, "typical", "triangles")
    return Partition(bands, 0 if crisp else 1, top / (count - 1))


def usual_top(values: np.ndarray) -> float:
    """Choose a top for `triangles` that no outlier stretches.

    Parameters
    ----------
    values : float array
        NaN where unmeasured.

    Returns
    -------
    float
        The 95th percentile if it is above 0, or else the maximum; 1 if no value is above 0.

    Examples
    --------
    >>> usual_top(np.array([250.0] * 20 + [500.0] * 20 + [9000.0]))
    500.0
    """
    measured = values[~np.isnan(values)]
    if not (measured > 0).any():
        return 1.0
    top = np.percentile(measured, _TOP_PERCENTILE)
    return float(top if top > 0 else measured.max())
