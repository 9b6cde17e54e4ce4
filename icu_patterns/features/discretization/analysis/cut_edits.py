"""The edits that a user can make to one variable's cuts."""

from bisect import bisect_left

from icu_patterns.cohort.model import Variable
from icu_patterns.errors import InputError
from icu_patterns.study.settings import Banding
from icu_patterns.study.settings.crisp import EditedCuts
from mining.bands import Bands
from mining.discretization import checked_cuts

CutsByPhase = dict[str, tuple[float, ...]]  # "" holds the cuts outside the named phases


def cuts_by_phase(bands: Bands) -> CutsByPhase:
    return {stretch.name: stretch.cuts for stretch in bands.stretches} | {"": bands.cuts}


def moved(cuts: CutsByPhase, phase: str, index: int, value: float) -> CutsByPhase:
    return cuts | {phase: (*cuts[phase][:index], value, *cuts[phase][index + 1 :])}


def removed(cuts: CutsByPhase, index: int) -> CutsByPhase:
    return {phase: own[:index] + own[index + 1 :] for phase, own in cuts.items()}


def added(cuts: CutsByPhase, value: float) -> CutsByPhase:
    """Split the same band in every phase: at `value`, or where that lies outside it, near by."""
    if value in cuts[""]:
        raise InputError(f"There is a cut at {value:g} already.")
    band = bisect_left(cuts[""], value)

    def inside(own: tuple[float, ...]) -> float:
        if bisect_left(own, value) == band and value not in own:
            return value
        if 0 < band < len(own):
            return (own[band - 1] + own[band]) / 2
        end = -1 if band else 0
        return own[end] + value - cuts[""][end]

    return {phase: (*own[:band], inside(own), *own[band:]) for phase, own in cuts.items()}


def with_cuts(banding: Banding, variable: Variable, cuts: CutsByPhase) -> Banding:
    """`banding` with exactly these cuts for the variable."""
    banding = banding.without_edits(variable.name)
    for phase, own in cuts.items():
        try:
            checked_cuts(own)
        except ValueError as error:
            raise InputError(f"{variable.label}: {error}") from None
        edit = EditedCuts(variable=variable.name, cuts=own, unit=variable.unit, phase=phase)
        banding = banding.with_edit(edit)
    return banding
