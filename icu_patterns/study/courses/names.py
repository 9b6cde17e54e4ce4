"""A course's name, in a few words that are true of its median patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Variable
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.spoken import spoken
from icu_patterns.study.units import during, listed, start_name, stretch_name
from mining.bands import Bands

from .membership import SignedBands, levels_of

_MARKED = 0.25  # bands beyond the cohort's mean, for a second variable to be worth naming
_MAX_NAMED = 3
_RECOVERS = {"gcs": "wakes", "lactate": "clears"}


@dataclass(frozen=True)
class CourseTrend:
    """What one variable does."""

    words: str  # as a name by itself
    state: str  # beside other variables, after `when`
    timed: str  # with the time of its change, where that alone tells two courses apart
    excess: float  # how far beyond the cohort's mean it lies, in bands
    when: str = ""  # "early", "later" or "transient"


def course_names(context: Context, signed: SignedBands, members: np.ndarray) -> list[str]:
    """A different name for each course. `members` is bool[course, patient]."""
    table, choices = context.table, []
    overall = signed.levels[members.any(axis=0)].mean(axis=0)
    for rows in members:
        typical, excess = signed.medians(rows), signed.levels[rows].mean(axis=0) - overall
        common, rechecked = (
            signed.measured[rows, :, first:].any(axis=2).mean(axis=0) >= 0.5
            for first in (0, table.grid.slots // 2)
        )
        trends = [
            _trend(variable, bands, table.grid, typical[at], excess[at], rechecked[at])
            for at, (variable, bands) in enumerate(zip(table.variables, context.bands, strict=True))
            if common[at] and typical[at].any()
        ]
        choices.append(_choices(context, sorted(trends, key=lambda trend: -trend.excess)))
    return _all_different(choices)


def usual_name(context: Context) -> str:
    """Of the band at level 0."""
    cut = (bands for bands in context.bands if bands.cuts and not bands.categories)
    return "normal" if all(bands.centre == "normal" for bands in cut) else "typical"


def _choices(context: Context, trends: Sequence[CourseTrend]) -> list[str]:
    """From the plainest name to the fullest."""
    throughout = " throughout" * (context.table.grid.slots > 1)
    usual = usual_name(context)
    if not trends and len(context.bands) == 1:
        variable, bands = context.table.variables[0], context.bands[0]
        if variable.kind == "flag":
            return [f"no {variable.label}"]
        return [f"{variable.label} {bands.name(bands.usual or 0)}{throughout}"]
    if not trends:
        return [f"near {usual}{throughout}"]
    if trends[0].excess <= 0 and len(context.bands) > 1:  # the others have it more
        return [f"near {usual}, but for {_together(trends[:2])}"]
    first, least = trends[0], 1 + sum(own.excess >= _MARKED for own in trends[1:2])
    names = [
        _together(trends[:count]) if count > 1 else first.words
        for count in range(least, min(len(trends), _MAX_NAMED) + 1)
    ]
    return [*names, "; ".join(own.timed for own in trends[:2])]


def _together(trends: Sequence[CourseTrend]) -> str:
    """Those without a time come first, so that "early" is not read as covering them too."""
    ordered = sorted(trends, key=lambda own: own.when)
    return listed(
        [
            own.state
            if at and own.when == ordered[at - 1].when
            else f"{own.when} {own.state}".strip()
            for at, own in enumerate(ordered)
        ]
    )


def _all_different(choices: list[list[str]]) -> list[str]:
    names = [own[0] for own in choices]
    for fuller in range(1, max(map(len, choices))):
        names = [
            own[min(fuller, len(own) - 1)] if names.count(name) > 1 else name
            for name, own in zip(names, choices, strict=True)
        ]
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _trend(
    variable: Variable,
    bands: Bands,
    grid: Grid,
    levels: np.ndarray,
    excess: np.ndarray,
    rechecked: bool,
) -> CourseTrend:
    """`rechecked` says that half of the patients have a value in the second half of the window."""

    def word(level: int) -> str:
        """Where several bands share a level, the mildest, since a state holds for worse ones."""
        shared = np.flatnonzero(levels_of(bands) == level)
        band = int(shared[0 if level > 0 else -1])
        if bands.categories or (bands.method == "clinical" and variable.clinical):
            return spoken(variable, bands, band).text
        return f"{bands.name(band)} {variable.label}"  # the cut itself would make it too long

    def since(slot: int) -> str:
        return start_name(grid, slot)

    off = np.flatnonzero(levels)
    first, last, slots = int(off[0]), int(off[-1]), len(levels)
    score = float((excess * np.sign(levels))[off].sum() / np.sqrt(len(off) * slots))
    mildest = word(min(levels[off], key=abs))
    swinging = f"swinging {variable.label}"
    if variable.event:
        timed = f"{mildest} {during(stretch_name(grid, range(first, last + 1)), one_slot=True)}"
        return CourseTrend(timed, timed, timed, score)
    if levels[first] * levels[last] < 0:
        words = f"{word(levels[first])}, then {word(levels[last])}"
        turn = int(np.argmax(levels * levels[last] > 0))
        return CourseTrend(words, swinging, f"{words} from {since(turn)}", score)
    if levels.min() < 0 < levels.max():
        return CourseTrend(swinging, swinging, swinging, score)
    if last == slots - 1 and not rechecked:  # then its last value was only carried forward
        words = f"{mildest}, seldom rechecked"
        return CourseTrend(words, mildest, words, score, "early")
    if len(off) == slots:
        if levels[0] == levels[-1]:
            words = mildest + " throughout" * (slots > 1)
            return CourseTrend(words, mildest, words, score)
        change = "improves" if abs(levels[-1]) < abs(levels[0]) else "worsens"
        words, turn = f"{word(levels[0])}, then {change}", int(np.argmax(levels != levels[0]))
        return CourseTrend(words, mildest, f"{words} from {since(turn)}", score)
    if last - first >= len(off):
        words = f"intermittent {mildest}"
        return CourseTrend(words, words, f"{words} from {since(first)}", score)
    if first == 0:
        ends = _RECOVERS.get(variable.name, bands.name(bands.usual or 0))
        ends = "stops" if variable.kind == "flag" else ends
        words = f"{word(levels[0])}, then {ends}"
        return CourseTrend(words, mildest, f"{words} by {since(last + 1)}", score, "early")
    timed = f"{mildest} from {since(first)}"
    if last == slots - 1:
        return CourseTrend(timed, mildest, timed, score, "later")
    timed += f", gone by {since(last + 1)}"
    return CourseTrend(f"transient {mildest}", mildest, timed, score, "transient")
