"""Cuts that tell most about the outcome, stopped by Fayyad and Irani's MDL test."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mining.bands import Bands
from mining.discretization._sample import MAX_CUTS, Sample, min_band_size, uncentred
from mining.kernels import compiled

UNSUPPORTED = "not supported by the outcome"

# One patient's weight. Whole numbers add up alike in any order, and this one divides by 1 to 28.
_PATIENT = math.lcm(*range(1, 29))
_TIE = 1e-11  # gains closer than this, in nats, are equal: the lower cut wins


def entropy(sample: Sample) -> Bands:
    assert sample.outcome is not None
    classes = sample.outcome.astype(np.int64)
    sample = replace(sample, order=(cells := sample.ascending()))
    distinct = np.empty(len(cells))
    below = np.empty((len(cells) + 1, int(classes.max(initial=0)) + 1), np.int64)
    values, weights = np.ascontiguousarray(sample.values), np.empty(len(classes), np.int64)
    count = _accumulate(values, cells, classes, weights, distinct, below)
    splits, supported = _splits(below[: count + 1])
    cuts = [(distinct[split - 1] + distinct[split]) / 2 for split in splits]
    return uncentred(cuts, sample, "entropy", "" if supported else UNSUPPORTED)


def _splits(below: np.ndarray) -> tuple[list[int], bool]:
    """The rows of `below` to cut at, and whether the first cut passed the MDL test."""
    min_weight = min_band_size(int(below[-1].sum()))
    tie = _TIE * float(below[-1].sum())
    edges = [0, len(below) - 1]
    best: dict[tuple[int, int], tuple[int, float]] = {}
    while len(edges) - 2 < MAX_CUTS:
        chosen, greatest = None, -math.inf
        for band in pairwise(edges):
            if band not in best:
                best[band] = _best_split(below, *band, min_weight, tie)
            split, gain = best[band]
            if split and gain > greatest + tie:
                chosen, greatest = (band[0], split, band[1]), gain
        if chosen is None:
            break
        start, split, stop = chosen
        if not _passes_mdl(below[split] - below[start], below[stop] - below[split]):
            return (edges[1:-1], True) if len(edges) > 2 else ([split], False)
        edges = sorted([*edges, split])
    return edges[1:-1], True


def _passes_mdl(left: np.ndarray, right: np.ndarray) -> bool:
    whole, lower, upper = (
        [weight / _PATIENT for weight in part.tolist() if weight]
        for part in (left + right, left, right)
    )
    gained = sum(whole) * _bits(whole) - sum(lower) * _bits(lower) - sum(upper) * _bits(upper)
    saved = len(whole) * _bits(whole) - len(lower) * _bits(lower) - len(upper) * _bits(upper)
    return gained > math.log2(max(sum(whole) - 1, 1)) + math.log2(3 ** len(whole) - 2) - saved


def _bits(weights: list[float]) -> float:
    total = sum(weights)
    return -sum(weight / total * math.log2(weight / total) for weight in weights)


@compiled
def _accumulate(
    values: np.ndarray,
    cells: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    distinct: np.ndarray,
    below: np.ndarray,
) -> int:
    """Fill in the distinct values, and each class's weight below each; return their number."""
    count, slots = 0, np.uint64(values.shape[1])
    for row in range(len(values)):
        measured = 0
        for slot in range(values.shape[1]):
            measured += not np.isnan(values[row, slot])
        weights[row] = _PATIENT // max(measured, 1)
    for label in range(below.shape[1]):
        below[0, label] = 0
    for cell in cells:
        patient = np.uint64(cell) // slots
        if classes[patient] < 0:
            continue
        value = values[patient, np.uint64(cell) % slots]
        if count == 0 or value != distinct[count - 1]:
            distinct[count] = value
            count += 1
            for label in range(below.shape[1]):
                below[count, label] = below[count - 1, label]
        below[count, classes[patient]] += weights[patient]
    return count


@compiled
def _best_split(
    below: np.ndarray, start: int, stop: int, min_weight: int, tie: float
) -> tuple[int, float]:
    """The best row to cut at between `start` and `stop` (0 if none), and its weight × gain."""
    first, last = start + 1, stop - 1
    while first <= last and _weight(below, start, first) < min_weight:
        first += 1
    while first <= last and _weight(below, last, stop) < min_weight:
        last -= 1
    best, lowest = 0, np.inf
    for split in range(first, last + 1):
        # The best cut never lies inside a run of one class, except at the end of the range.
        if first < split < last and _classes(below, split - 1, split + 1) == 1:
            continue
        impurity = _impurity(below, start, split) + _impurity(below, split, stop)
        if impurity < lowest - tie:
            best, lowest = split, impurity
    return best, _impurity(below, start, stop) - lowest


@compiled
def _weight(below: np.ndarray, start: int, stop: int) -> int:
    total = 0
    for label in range(below.shape[1]):
        total += below[stop, label] - below[start, label]
    return total


@compiled
def _classes(below: np.ndarray, start: int, stop: int) -> int:
    present = 0
    for label in range(below.shape[1]):
        present += below[stop, label] > below[start, label]
    return present


@compiled
def _impurity(below: np.ndarray, start: int, stop: int) -> float:
    """Weight × entropy of the rows from `start` to `stop`."""
    total = _weight(below, start, stop)
    impurity = 0.0
    for label in range(below.shape[1]):
        weight = below[stop, label] - below[start, label]
        if weight:
            impurity -= weight * math.log(weight / total)
    return impurity
