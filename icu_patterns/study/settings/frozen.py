"""A variable's bands as they are saved with a pattern or a course."""

from typing import Self

from pydantic import model_validator

from icu_patterns.study.settings.section import Section
from mining.bands import Bands
from mining.discretization import checked_cuts


class FrozenBands(Section):
    variable: str
    label: str
    unit: str
    bands: Bands | None = None  # None for categories, which other data may number differently

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if bands := self.bands:
            for cuts in filter(None, (bands.cuts, *(own.cuts for own in bands.stretches))):
                checked_cuts(cuts)
            uneven = any(len(own.cuts) != len(bands.cuts) for own in bands.stretches)
            if uneven or bands.usual not in (None, *range(len(bands))):
                raise ValueError(f"the bands of {self.label} do not fit its cuts")
        return self
