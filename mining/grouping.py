"""k-means for rows of small whole numbers, quick enough to repeat in hundreds of resamples.

Centres are multiples of 1/64. Squared distances are then exact in float32 in whatever order a
processor adds them up, so every machine finds the same groups.
"""

from functools import partial

import numpy as np

from mining.control import current, on_all_threads
from mining.kernels import compiled

GRID = 64
_MAX_ROUNDS = 200
_TRIALS = 3  # candidates for each starting centre
_SLACK = 1e-9  # a bound that is off by a rounding error must not hide a tie


def kmeans(
    points: np.ndarray, weights: np.ndarray, k: int, starts: int, random: np.random.Generator
) -> np.ndarray:
    """Find the centres with the least sum of squares, from several k-means++ starts.

    Parameters
    ----------
    points : int[row, column]
        Small whole numbers, such as signed bands.
    weights : int[row]
        How many times each row counts.
    k : int
        How many centres.
    starts : int
        How often to start afresh.
    random : numpy.random.Generator
        Picks the starts.

    Returns
    -------
    float32[centre, column]
        With fewer than `k` different rows, some are the same.

    Examples
    --------
    >>> points, weights = np.array([[0, 0], [0, 1], [2, 2]]), np.array([3, 1, 2])
    >>> sorted(kmeans(points, weights, 2, 5, np.random.default_rng(0)).tolist())
    [[0.0, 0.25], [2.0, 2.0]]
    """
    points = np.ascontiguousarray(points[weights > 0], np.float32)
    weights = weights[weights > 0].astype(np.float64)
    control = current()
    draws = np.array_split(random.random((starts, k, _TRIALS)), control.threads)
    found = on_all_threads(control, lambda thread: _best_of(points, weights, draws[thread]))
    return min(found, key=lambda own: own[1])[0]


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Give each row its nearest centre, or the first of several that are as near.

    Parameters
    ----------
    points : int[row, column]
    centres : float[centre, column]

    Returns
    -------
    int[row]

    Examples
    --------
    >>> nearest(np.array([[0, 0], [1, 1], [2, 1]]), np.array([[0.0, 0.0], [2.0, 2.0]]))
    array([0, 0, 1])
    """
    if points.shape[1] != centres.shape[1]:
        raise ValueError(f"points have {points.shape[1]} columns, and centres {centres.shape[1]}")
    return _nearest(*(np.ascontiguousarray(own, np.float32) for own in (points, centres)))


@partial(compiled, fastmath={"reassoc", "nsz"}, _nrt=False, forceinline=True)
def _distance(points: np.ndarray, row: int, centres: np.ndarray, centre: int) -> float:
    """Squared."""
    total = np.float32(0)
    for column in range(points.shape[1]):
        gap = points[row, column] - centres[centre, column]
        total += gap * gap
    return np.float64(total)


@partial(compiled, _nrt=False, forceinline=True)
def _two_nearest(points: np.ndarray, row: int, centres: np.ndarray) -> tuple[int, float, float]:
    best, least, second = 0, np.inf, np.inf
    for centre in range(len(centres)):
        distance = _distance(points, row, centres, centre)
        best = centre if distance < least else best
        least, second = min(least, distance), min(second, max(least, distance))
    return best, least, second


@compiled
def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    labels = np.empty(len(points), np.int64)
    for row in range(len(points)):
        labels[row] = _two_nearest(points, row, centres)[0]
    return labels


@compiled
def _start(points: np.ndarray, weights: np.ndarray, draws: np.ndarray, centres: np.ndarray) -> None:
    """Greedy k-means++: of a few rows drawn far from the centres so far, take the most useful."""
    rows = len(points)
    near, tried, kept = np.full(rows, np.inf), np.empty(rows), np.empty(rows)
    for centre in range(len(centres)):
        mass, least = 0.0, np.inf
        for row in range(rows):
            mass += weights[row] * (near[row] if centre else 1.0)
        for trial in range(draws.shape[1] if centre else 1):
            drawn, left = -1, draws[centre, trial] * mass
            while left >= 0 and drawn < rows - 1:
                drawn += 1
                left -= weights[drawn] * (near[drawn] if centre else 1.0)
            total = 0.0
            for row in range(rows):
                tried[row] = min(near[row], _distance(points, row, points, drawn))
                total += weights[row] * tried[row]
            if total < least:
                least, kept, tried = total, tried, kept
                for column in range(points.shape[1]):
                    centres[centre, column] = points[drawn, column]
        near, kept = kept, near


@partial(compiled, _nrt=False, forceinline=True)
def _add(
    points: np.ndarray, row: int, weight: float, group: int, sums: np.ndarray, sizes: np.ndarray
) -> None:
    sizes[group] += weight
    for column in range(points.shape[1]):
        sums[group, column] += weight * points[row, column]


@compiled
def _settle(points: np.ndarray, weights: np.ndarray, centres: np.ndarray) -> float:
    """Lloyd's rounds, and then the sum of squares.

    As in Hamerly's method, a row is skipped while the centres have moved less than its margin.
    """
    (rows, columns), k = points.shape, len(centres)
    labels, margins = np.full(rows, k, np.uint32), np.zeros(rows)  # all start in a spare group
    sums, sizes, lost = np.zeros((k + 1, columns)), np.zeros(k + 1), np.zeros(k + 1)
    due, found = np.empty_like(labels), np.empty_like(labels)
    for _ in range(_MAX_ROUNDS):
        doubtful = 0
        for row in range(rows):  # without a branch, which would be mispredicted all the time
            margins[row] -= lost[labels[row]]
            due[doubtful] = row
            doubtful += margins[row] <= _SLACK
        for at in range(doubtful):
            row = due[at]
            found[at], least, second = _two_nearest(points, row, centres)
            margins[row] = np.sqrt(second) - np.sqrt(least)
        for at in range(doubtful):
            row, new = due[at], found[at]
            if new != labels[row]:
                _add(points, row, weights[row], new, sums, sizes)
                _add(points, row, -weights[row], labels[row], sums, sizes)
                labels[row] = new
        furthest = 0.0
        for group in range(k):
            moved = 0.0
            for column in range(columns if sizes[group] else 0):
                mean = np.rint(GRID * sums[group, column] / sizes[group]) / GRID
                moved += (mean - centres[group, column]) ** 2
                centres[group, column] = mean
            lost[group] = np.sqrt(moved)
            furthest = max(furthest, lost[group])
        if not furthest:
            break
        for group in range(k):
            lost[group] += furthest
    total = 0.0
    for row in range(rows):
        total += weights[row] * _distance(points, row, centres, labels[row])
    return total


@compiled
def _best_of(
    points: np.ndarray, weights: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, float]:
    centres = np.empty((draws.shape[1], points.shape[1]), np.float32)
    best, least = np.empty_like(centres), np.inf
    for start in range(len(draws)):
        _start(points, weights, draws[start], centres)
        total = _settle(points, weights, centres)
        if total < least:
            best, centres, least = centres, best, total
    return best, least
