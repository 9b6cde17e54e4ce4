"""Persist and TD4C: add, one at a time, the percentile that gives the best score as a cut.

The 99 percentiles divide the values into fine bins. A set of bands is a row of `edges`: bin
numbers from 0 to the number of bins, so that many rows can be scored at once.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from mining.bands import Bands
from mining.discretization._sample import MAX_CUTS, Sample, min_band_size, uncentred

TD4C_CUTS = 2
_TIE = 1e-12  # scores closer than this are equal: the lower cut, or the fewer cuts, win


def persist(sample: Sample) -> Bands:
    candidates, bins, below = _fine_bins(sample)
    size = len(below)
    earlier, later = bins[:, :-1], bins[:, 1:]
    steps = ((earlier + 1) * size + later + 1)[(earlier >= 0) & (later >= 0)]
    # moves[a, b] counts the steps from a bin below a to a bin below b.
    moves = np.bincount(steps, minlength=size * size).reshape(size, size).cumsum(0).cumsum(1)

    def persistence(edges: np.ndarray) -> np.ndarray:
        low, high = edges[:, :-1], edges[:, 1:]
        share = (below[high] - below[low]) / below[-1]
        stays = moves[high, high] - moves[low, high] - moves[high, low] + moves[low, low]
        # One imagined step at chance keeps a band that is never left from scoring infinity.
        staying = (stays + share) / (moves[high, -1] - moves[low, -1] + 1)
        # Signed symmetric Kullback-Leibler divergence between staying and chance.
        log_odds_ratio = np.log(staying / (1 - staying) * (1 - share) / share)
        return (np.abs(staying - share) * log_odds_ratio / 2).mean(axis=1)

    path = _add_cuts(persistence, below, MAX_CUTS)
    cuts = path[_first_best(np.array([score for _, score in path]))][0] if path else []
    return uncentred(candidates[cuts], sample, "persist")


def td4c(sample: Sample) -> Bands:
    assert sample.outcome is not None
    known = Sample(sample.values[sample.outcome >= 0], sample.outcome[sample.outcome >= 0])
    if not known.varies():
        return uncentred((), sample, "td4c")
    candidates, bins, below = _fine_bins(known)
    by_class = [
        _count_below(bins[known.outcome == code], len(below))
        for code in np.unique(sample.outcome[sample.outcome >= 0])
    ]

    def distance(edges: np.ndarray) -> np.ndarray:
        """The angles between the classes' counts per band, summed over pairs of classes."""
        counts = [np.diff(one[edges]) for one in by_class if one[-1]]
        units = [count / np.linalg.norm(count, axis=1, keepdims=True) for count in counts]
        chords = (np.linalg.norm(a - b, axis=1) for a, b in combinations(units, 2))
        return sum((2 * np.arcsin(chord / 2) for chord in chords), np.zeros(len(edges)))

    path = _add_cuts(distance, below, TD4C_CUTS)
    return uncentred(candidates[path[-1][0] if path else []], sample, "td4c")


def _fine_bins(sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The candidate cuts, each value's bin (-1 if unmeasured), and the count below each edge."""
    values = sample.pooled()
    candidates = np.unique(values[np.arange(1, 100) * len(values) // 100])
    bins = np.searchsorted(candidates, sample.values, "right")
    bins[np.isnan(sample.values)] = -1
    return candidates, bins, _count_below(bins, len(candidates) + 2)


def _count_below(bins: np.ndarray, edges: int) -> np.ndarray:
    return np.bincount(bins[bins >= 0] + 1, minlength=edges).cumsum()


def _add_cuts(
    score: Callable[[np.ndarray], np.ndarray], below: np.ndarray, max_cuts: int
) -> list[tuple[list[int], float]]:
    """After each added cut: the candidates chosen so far, and their score."""
    inner = np.arange(1, len(below) - 1)
    edges = np.array([0, len(below) - 1])
    path = []
    for _ in range(max_cuts):
        trials = np.sort(np.column_stack([np.tile(edges, (len(inner), 1)), inner]))
        trials = trials[np.diff(below[trials]).min(axis=1) >= min_band_size(int(below[-1]))]
        if not len(trials):
            break
        scores = score(trials)
        best = _first_best(scores)
        edges = trials[best]
        path.append(((edges[1:-1] - 1).tolist(), float(scores[best])))
    return path


def _first_best(scores: np.ndarray) -> int:
    return int(np.argmax(scores >= scores.max() - _TIE))
