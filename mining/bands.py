"""A variable's bands: what a discretization learns, and how it applies to values."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from typing import Literal

import numpy as np

UNMEASURED = -1
_DEGREES = ("{}", "very {}", "extremely {}", "{}est")


@dataclass(frozen=True)
class Stretch:
    """Other cuts, as many as the usual ones, for the slots in `range(first_slot, stop_slot)`."""

    name: str
    first_slot: int
    stop_slot: int
    cuts: tuple[float, ...]


@dataclass(frozen=True)
class Bands:
    """Ascending cuts, which make bands numbered from 0.

    `usual` is the band that abnormal-only drops, and from which the others are named. `centre`
    says what it is: clinically "normal", a method's "typical" middle band, or "none" where the
    method has no such band, so that a value on a cut goes up and not towards `usual`.
    """

    cuts: tuple[float, ...]
    usual: int | None
    centre: Literal["normal", "typical", "none"]
    method: str
    note: str = ""
    categories: tuple[str, ...] = ()
    stretches: tuple[Stretch, ...] = ()

    @classmethod
    def of_categories(cls, names: tuple[str, ...], usual: int | None = None) -> "Bands":
        """Each of the codes 0, 1, 2 … is its own state."""
        cuts = tuple(code + 0.5 for code in range(len(names) - 1))
        return cls(cuts, usual, "none", "categories", categories=names)

    def __len__(self) -> int:
        return len(self.cuts) + 1

    @property
    def states(self) -> int:
        """How many states a pattern can name. A variable with no cuts says nothing, so has none."""
        return len(self) if self.cuts or self.categories else 0

    def level(self, band: int) -> int:
        """Steps above (positive) or below (negative) the usual band; any other category is 1."""
        if self.categories or self.usual is None:
            return int(band != self.usual)
        return band - self.usual

    def or_worse(self, band: int) -> range:
        """A band with those further from the usual one. That one, or a category, stands alone."""
        level = 0 if self.categories else self.level(band)
        return range(0 if level < 0 else band, len(self) if level > 0 else band + 1)

    def name(self, band: int) -> str:
        if self.categories:
            return self.categories[band]
        level = self.level(band)
        if level == 0:
            return "normal" if self.centre == "normal" else "typical"
        side = "high" if level > 0 else "low"
        steps = abs(level)
        return _DEGREES[steps - 1].format(side) if steps <= len(_DEGREES) else f"{side} {steps}"

    def goes_up(self, cut: int) -> bool:
        """Whether a value exactly on cut number `cut` joins the band above it."""
        return self.centre == "none" or self.usual is None or cut < self.usual

    def within(self, low: float, high: float) -> "Bands":
        """Without the outer bands that no value from `low` to `high` can fall in."""
        if self.categories or self.stretches or self.usual is None:
            return self
        first, last = self.apply(np.array([low, high], np.float64)).tolist()
        first, last = min(first, self.usual), max(last, self.usual)
        return replace(self, cuts=self.cuts[first:last], usual=self.usual - first)

    def rounded(self, values: np.ndarray) -> "Bands":
        """With cuts of as few figures, from four, as leave each of `values` in its band."""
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
        """The cuts in force in each slot, as float64[slot, cut]."""
        cuts = np.tile(np.array(self.cuts, np.float64), (slots, 1))
        for stretch in self.stretches:
            cuts[stretch.first_slot : stretch.stop_slot] = stretch.cuts
        return cuts

    def apply(self, values: np.ndarray, slots: np.ndarray | None = None) -> np.ndarray:
        """The band of each value as int8, UNMEASURED for NaN.

        `slots` gives each value's slot; without it, the last axis of `values` counts slots.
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
