"""What an item of a pattern means to a reader."""

from collections.abc import Callable
from dataclasses import dataclass

from icu_patterns.cohort.model import Variable
from icu_patterns.study.units import in_full
from mining.bands import Bands


@dataclass(frozen=True)
class State:
    variable: str  # its name, as in JSON
    label: str  # the variable as shown
    name: str  # "low", "deranged", a category; empty for an SPMF item
    level: int  # steps above or below the usual band; 0 for the usual band
    range: str = ""  # "under 7.33"
    graded: bool = True  # False where states are not lower or higher than each other
    measured_by: tuple[str, ...] = ()  # the cohort's variables behind it, if not just `variable`
    or_worse: bool = False  # it was asked to hold in any band further from the usual one too
    event: bool = False  # it is said by its label alone

    @property
    def text(self) -> str:
        if self.event:
            return self.label if self.level else f"{self.label} absent"
        return f"{self.label} {self.name}".strip()

    @property
    def sources(self) -> tuple[str, ...]:
        return self.measured_by or (self.variable,)


StateWords = Callable[[State, bool], str]  # given whether this is its first mention


def with_range(state: State, first_mention: bool) -> str:
    return f"{state.text} ({state.range})" if state.range and first_mention else state.text


def state_of(variable: Variable, bands: Bands, band: int, *, or_worse: bool = False) -> State:
    span = bands.or_worse(band) if or_worse else range(band, band + 1)
    name = bands.name(band) + " or worse" * (len(span) > 1)
    text = "" if bands.categories else band_range(bands, span, variable.unit)
    level, graded = bands.level(band), not bands.categories
    return State(
        variable.name, variable.label, name, level, text, graded, (), or_worse, variable.event
    )


def band_range(bands: Bands, span: range, unit: str) -> str:
    """The values in some neighbouring bands, and in each phase where they differ."""
    usual = _between(bands, bands.cuts, span)
    others = {s.name: _between(bands, s.cuts, span) for s in bands.stretches}
    parts = [usual.replace("{unit}", f" {unit}".rstrip())]
    parts += [
        f"{text.replace('{unit}', '')} in {phase}"
        for phase, text in others.items()
        if text != usual
    ]
    return "; ".join(parts)


def _between(bands: Bands, cuts: tuple[float, ...], span: range) -> str:
    """Words that say whether each end is held, with a mark where the unit goes."""
    texts, below, above = in_full(cuts), span.start - 1, span.stop - 1
    if not cuts:
        return "any value"
    if below < 0:
        return f"{'under' if bands.goes_up(above) else 'up to'} {texts[above]}{{unit}}"
    low, holds_low = texts[below], bands.goes_up(below)
    if above == len(cuts):
        return f"{low}{{unit}} or more" if holds_low else f"above {low}{{unit}}"
    if holds_low:
        return f"{low} to {'under ' * bands.goes_up(above)}{texts[above]}{{unit}}"
    return f"above {low}, up to {texts[above]}{{unit}}"
