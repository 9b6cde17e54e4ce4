"""Every short pattern that is common enough to become a key finding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaluation.families import packed, sizes
from icu_patterns.study.context import Context
from icu_patterns.study.definitions.events import kindred
from mining.control import current

from .patterns import ShortPattern, StateBits
from .timings import PAIRED, SINGLE, Timing, TimingName

MIN_PERCENT, MIN_PATIENTS = 3, 15
MAX_PAIRED = 150  # states; the pairs grow with the square of this


@dataclass(frozen=True, eq=False)
class Candidates:
    """No two match the same patients. A single variable is kept, and then what says most."""

    patterns: list[ShortPattern]
    sets: np.ndarray  # uint64[pattern, word], of the patients who count
    unpaired: int


def smallest_group(patients: int) -> int:
    return max(MIN_PATIENTS, math.ceil(MIN_PERCENT * patients / 100))


def candidates(bits: StateBits, context: Context) -> Candidates:
    """Each has enough patients who show it, and as many who were measured and do not."""
    assert context.outcomes is not None
    grid, counted = context.table.grid, context.outcomes.counted
    levels = [context.bands[variable].level(band) for variable, band in bits.thresholds]
    least, among = smallest_group(int(counted.sum())), packed(counted)
    shown, measured = bits.shown & among, bits.measured & among
    ever = sizes(np.bitwise_or.reduce(shown, axis=1))
    severest_first = np.argsort(-np.abs(np.array(levels, int)), kind="stable")
    common = severest_first[ever[severest_first] >= least]
    paired = common[np.sort(np.argsort(-ever[common], kind="stable")[:MAX_PAIRED])]
    found: dict[bytes, ShortPattern] = {}
    for name, firsts, seconds in _batches(bits, common, paired, kindred(context.table.variables)):
        current().check()
        if not (timing := Timing(name, grid)).is_possible:
            continue
        sets = timing.holds(shown[firsts], shown[seconds])
        counts, compared = sizes(sets), sizes(timing.holds(measured[firsts], measured[seconds]))
        for at in np.flatnonzero((counts >= least) & (compared - counts >= least)).tolist():
            pattern = ShortPattern(name, int(firsts[at]), int(seconds[at]))
            found.setdefault(sets[at].tobytes(), pattern)
    sets = np.frombuffer(b"".join(found), np.uint64).reshape(len(found), len(among))
    return Candidates(list(found.values()), sets, len(common) - len(paired))


def _batches(
    bits: StateBits, common: np.ndarray, paired: np.ndarray, akin: np.ndarray
) -> Iterator[tuple[TimingName, np.ndarray, np.ndarray]]:
    variables = np.array([variable for variable, _ in bits.thresholds], int)
    for name in SINGLE:
        yield name, common, common
    for name in PAIRED:
        for first in paired:
            others = paired[variables[paired] != variables[first]]
            others = others[~akin[variables[first], variables[others]]]
            others = others[others > first] if name == "together" else others
            yield name, np.full(len(others), first), others
