"""The user's own cuts, on top of any method."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from mining.bands import Bands


def checked_cuts(cuts: Sequence[float]) -> tuple[float, ...]:
    """Check cuts that a user typed.

    Parameters
    ----------
    cuts : sequence of float
        The cuts, from the lowest.

    Returns
    -------
    tuple of float

    Raises
    ------
    ValueError
        Unless there is at least one cut, and they are finite and rising.

    Examples
    --------
    >>> checked_cuts([60, 100])
    (60.0, 100.0)
    >>> checked_cuts([100, 60])
    Traceback (most recent call last):
    ValueError: Cuts must rise from first to last, but 100 is followed by 60.
    """
    if len(cuts) == 0:
        raise ValueError("Give at least one cut.")
    if not all(math.isfinite(cut) for cut in cuts):
        raise ValueError("Every cut must be an ordinary number.")
    for lower, upper in pairwise(cuts):
        if lower >= upper:
            raise ValueError(
                f"Cuts must rise from first to last, but {lower:g} is followed by {upper:g}."
            )
    return tuple(float(cut) for cut in cuts)


def edited(bands: Bands, cuts: Sequence[float]) -> Bands:
    """Give bands other cuts, keeping track of which band is the usual one.

    Parameters
    ----------
    bands : Bands
        Not of categories. Their cuts by phase stay only if the number of cuts does.
    cuts : sequence of float
        Finite and rising.

    Returns
    -------
    Bands
        With the method "custom".

    Examples
    --------
    >>> pulse = edited(Bands((60, 100), 1, "normal", "clinical"), [40, 60, 100])
    >>> [pulse.name(band) for band in range(len(pulse))]
    ['very low', 'low', 'normal', 'high']
    """
    if bands.categories:
        raise ValueError("This variable has categories, not cuts.")
    cuts = checked_cuts(cuts)
    stretches = bands.stretches if len(cuts) == len(bands.cuts) else ()
    return Bands(cuts, _usual_among(cuts, bands), bands.centre, "custom", stretches=stretches)


def _usual_among(cuts: tuple[float, ...], old: Bands) -> int:
    """The new band that keeps most of the old usual band's limits.

    Failing that, it is the one in the same place, or the one that holds the old one's middle.
    """
    usual = old.usual or 0
    low, high = (-math.inf, *old.cuts, math.inf)[usual : usual + 2]
    fallback = usual
    if old.cuts and len(cuts) != len(old.cuts):
        fallback = bisect_right(cuts, (low + high) / 2)
    limits = (None, *cuts, None)
    kept = [(lower == low) + (upper == high) for lower, upper in pairwise(limits)]
    return max(range(len(kept)), key=lambda band: (kept[band], band == fallback))
