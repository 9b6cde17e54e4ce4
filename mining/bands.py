"""A variable's bands: what a discretization learns, and how it applies to values."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from typing import Literal

import numpy as np

UNMEASURED = -1
_DEGREES = ("{}", "very {}", "extremely {}", "{}est")


@dataclass(frozen=True)
class PhaseCuts:
    """Other cuts for some slots, such as a phase of treatment.

    Attributes
    ----------
    name : str
        What the phase is called.
    first_slot, stop_slot : int
        It covers the slots in `range(first_slot, stop_slot)`.
    cuts : tuple of float
        As many as the usual ones.

    Examples
    --------
    >>> early = PhaseCuts("resuscitation", 0, 2, cuts=(4.0,))
    >>> lactate = Bands((2.0,), 0, "normal", "clinical", stretches=(early,))
    >>> lactate.apply(np.array([3.0, 3.0, 3.0]))  # high only after the first two slots
    array([0, 0, 1], dtype=int8)
    """

    name: str
    first_slot: int
    stop_slot: int
    cuts: tuple[float, ...]


@dataclass(frozen=True)
class Bands:
    """A variable's cuts, which make bands numbered from 0.

    Attributes
    ----------
    cuts : tuple of float
        In ascending order.
    usual : int or None
        The band that abnormal-only drops, and from which the others are named.
    centre : {"normal", "typical", "none"}
        What `usual` is: clinically normal, or a method's middle band. With "none" the method has no
        such band, so a value on a cut goes up and not towards `usual`.
    method : str
        The discretization that gave the cuts.
    note : str
        A caveat on how they were learnt.
    categories : tuple of str
        The name of each code, for a categorical variable.
    stretches : tuple of PhaseCuts
        Other cuts for some slots.

    Examples
    --------
    >>> pulse = Bands((60, 100, 130), usual=1, centre="normal", method="clinical")
    >>> [pulse.name(band) for band in range(len(pulse))]
    ['low', 'normal', 'high', 'very high']
    >>> pulse.level(3), list(pulse.or_worse(2))
    (2, [2, 3])
    >>> pulse.goes_up(0), pulse.goes_up(1)  # both 60 and 100 are normal
    (True, False)
    >>> pulse.cuts_by_slot(2).tolist()
    [[60.0, 100.0, 130.0], [60.0, 100.0, 130.0]]
    """

    cuts: tuple[float, ...]
    usual: int | None
    centre: Literal["normal", "typical", "none"]
    method: str
    note: str = ""
    categories: tuple[str, ...] = ()
    stretches: tuple[PhaseCuts, ...] = ()

    @classmethod
    def of_categories(cls, names: tuple[str, ...], usual: int | None = None) -> "Bands":
        """Make each of the codes 0, 1, 2 … its own state.

        Parameters
        ----------
        names : tuple of str
            The name of each code.
        usual : int, optional
            The code that is normal, if one is.

        Returns
        -------
        Bands

        Examples
        --------
        >>> Bands.of_categories(("sinus", "fibrillation", "paced"), usual=0).name(1)
        'fibrillation'
        """
        cuts = tuple(code + 0.5 for code in range(len(names) - 1))
        return cls(cuts, usual, "none", "categories", categories=names)

    def __len__(self) -> int:
        return len(self.cuts) + 1

    @property
    def states(self) -> int:
        """How many states a pattern can name. A variable with no cuts says nothing, so has none."""
        return len(self) if self.cuts or self.categories else 0

    def level(self, band: int) -> int:
        """Count the steps from the usual band.

        Parameters
        ----------
        band : int
            Its number, from 0.

        Returns
        -------
        int
            Positive above it and negative below it. Any category but the usual one is 1.
        """
        if self.categories or self.usual is None:
            return int(band != self.usual)
        return band - self.usual

    def or_worse(self, band: int) -> range:
        """Give a band with those further from the usual one.

        Parameters
        ----------
        band : int
            Its number, from 0.

        Returns
        -------
        range
            The usual band, or a category, stands alone.
        """
        level = 0 if self.categories else self.level(band)
        return range(0 if level < 0 else band, len(self) if level > 0 else band + 1)

    def name(self, band: int) -> str:
        """Name a band by its place from the usual one, or by its category.

        Parameters
        ----------
        band : int
            Its number, from 0.

        Returns
        -------
        str
        """
        if self.categories:
            return self.categories[band]
        level = self.level(band)
        if level == 0:
            return "normal" if self.centre == "normal" else "typical"
        side = "high" if level > 0 else "low"
        steps = abs(level)
        return _DEGREES[steps - 1].format(side) if steps <= len(_DEGREES) else f"{side} {steps}"

    def goes_up(self, cut: int) -> bool:
        """Tell whether a value exactly on a cut joins the band above it.

        Parameters
        ----------
        cut : int
            An index into `cuts`.

        Returns
        -------
        bool
        """
        return self.centre == "none" or self.usual is None or cut < self.usual

    def within(self, low: float, high: float) -> "Bands":
        """Drop the outer bands that no possible value can fall in.

        Parameters
        ----------
        low, high : float
            The ends of the variable's scale.

        Returns
        -------
        Bands

        Examples
        --------
        >>> Bands((88, 92, 100, 104), 2, "typical", "mean-sd").within(0, 100).cuts  # SpO2
        (88, 92)
        """
        if self.categories or self.stretches or self.usual is None:
            return self
        first, last = self.apply(np.array([low, high], np.float64)).tolist()
        first, last = min(first, self.usual), max(last, self.usual)
        return replace(self, cuts=self.cuts[first:last], usual=self.usual - first)

    def rounded(self, values: np.ndarray) -> "Bands":
        """Round the cuts to as few figures, from four, as leave every value in its band.

        Parameters
        ----------
        values : float array
            The values that must not change band.

        Returns
        -------
        Bands

        Examples
        --------
        >>> Bands((37.84615,), 0, "typical", "mean-sd").rounded(np.array([37.8, 37.9])).cuts
        (37.85,)
        """
        ordered, cuts = np.sort(values[~np.isnan(values)]), list(self.cuts)
        for at, cut in enumerate(self.cuts):
            side: Literal["left", "right"] = "left" if self.goes_up(at) else "right"
            low, high = (-np.inf, *cuts, np.inf)[at : at + 3 : 2]
            shorter = (
                float(Context(digits, rounding).create_decimal(repr(cut)))
                for digits in range(4, 18)
                for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING)
            )
            place = ordered.searchsorted(cut, side)
            fitting = (
                c for c in shorter if low < c < high and ordered.searchsorted(c, side) == place
            )
            cuts[at] = next(fitting, cut)
        return replace(self, cuts=tuple(cuts))

    def cuts_by_slot(self, slots: int) -> np.ndarray:
        """Give the cuts in force in each slot.

        Parameters
        ----------
        slots : int
            How many slots there are.

        Returns
        -------
        float64[slot, cut]
        """
        cuts = np.tile(np.array(self.cuts, np.float64), (slots, 1))
        for stretch in self.stretches:
            cuts[stretch.first_slot : stretch.stop_slot] = stretch.cuts
        return cuts

    def apply(self, values: np.ndarray, slots: np.ndarray | None = None) -> np.ndarray:
        """Give the band of each value.

        Parameters
        ----------
        values : float array
            NaN where unmeasured.
        slots : int array, optional
            Each value's slot. Without it, the last axis of `values` counts slots.

        Returns
        -------
        int8 array
            Shaped as `values`, with `UNMEASURED` for NaN.

        Examples
        --------
        >>> Bands((60, 100), 1, "normal", "clinical").apply(np.array([45, 100, 120, np.nan]))
        array([ 0,  1,  2, -1], dtype=int8)
        """
        cuts = np.array(self.cuts, np.float64)
        if self.stretches and slots is None:
            cuts = self.cuts_by_slot(values.shape[-1])
        elif self.stretches and slots is not None:
            cuts = self.cuts_by_slot(int(slots.max(initial=0)) + 1)[slots]
        bands = np.isnan(values) * np.int8(UNMEASURED)
        for cut in range(len(self.cuts)):
            bands += values >= cuts[..., cut] if self.goes_up(cut) else values > cuts[..., cut]
        return bands
