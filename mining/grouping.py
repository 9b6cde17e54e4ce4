"""k-means for rows of small whole numbers, quick enough to repeat in hundreds of resamples.

Centres are multiples of 1/64. Squared distances are then whole numbers in units of that grid, so
every machine finds the same groups.
"""

from typing import NamedTuple

import numpy as np

from mining.control import current, on_all_threads
from mining.kernels import WORDS, compiled, inlined, kernel, load, store

GRID = 64
_MAX_ROUNDS = 200
_TRIALS = 3  # candidates for each starting centre
_FAR = 2**62
_SLACK = 1e-6  # a bound that is off by a rounding error must not hide a tie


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
    rows, control = _rows_of(points, weights), current()
    draws = np.array_split(random.random((starts, k, _TRIALS)), control.threads)
    found = on_all_threads(control, lambda thread: _best_of(rows, draws[thread]))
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
    centres = np.asarray(centres, float)
    # A matrix product would wake the threads of BLAS, which then compete with ours.
    products = np.einsum("rc,kc->rk", np.asarray(points, float), centres)
    return np.argmin((centres**2).sum(axis=1) - 2 * products, axis=1)


class _Rows(NamedTuple):
    """Most entries are 0, so a row is kept as its steps of 1: up or down in some column.

    Rows ascend by their number of steps, so that the processor can predict where each one ends.
    """

    bounds: np.ndarray
    steps: np.ndarray  # 2 × column, plus 1 for a step down
    squares: np.ndarray  # each row's squared length, in units of the grid
    weights: np.ndarray
    places: np.ndarray  # where each of the given rows stands
    columns: int


def _rows_of(points: np.ndarray, weights: np.ndarray) -> _Rows:
    points, weights = points[weights > 0].astype(np.int32), weights[weights > 0].astype(float)
    lengths = np.abs(points).sum(axis=1)
    order = np.argsort(lengths, kind="stable")
    bounds = np.append(0, lengths[order].cumsum()).astype(np.uint64)
    steps, squares = np.empty(bounds[-1], np.uint32), np.zeros(len(points))
    places = np.argsort(order).astype(np.uint32)
    rows = _Rows(bounds, steps, squares, weights[order], places, points.shape[1])
    _fill(rows, points[order])
    return rows


@kernel
def _fill(rows: _Rows, points: np.ndarray) -> None:
    at = 0
    for row in range(len(points)):
        for column in range(rows.columns):
            value = points[row, column]
            rows.squares[row] += (GRID * value) ** 2
            for _ in range(abs(value)):
                rows.steps[at], at = 2 * column + (value < 0), at + 1


@compiled
def _table(centres: np.ndarray) -> np.ndarray:
    """int[block, step, centre]: what a step adds to the squared distance. The last is the start."""
    table = np.zeros((-(-len(centres) // WORDS), 2 * centres.shape[1] + 1, WORDS), np.int64)
    for centre in range(len(centres)):
        own = table[centre // WORDS, :, centre % WORDS]
        for column in range(centres.shape[1]):
            place = np.int64(GRID * centres[centre, column])
            own[2 * column], own[2 * column + 1] = -2 * GRID * place, 2 * GRID * place
            own[-1] += place * place
    return table


@inlined
def _measure(rows: _Rows, row: int, table: np.ndarray, distances: np.ndarray) -> None:
    """The squared distance to every centre, less the row's own squared length."""
    blocks, size, _ = table.shape
    for block in range(blocks):
        sums = load(table, (block + 1) * size - 1)
        for at in range(rows.bounds[row], rows.bounds[row + np.uint32(1)]):
            sums = sums + load(table, block * size + rows.steps[at])
        store(distances, block, sums)


@inlined
def _add(rows: _Rows, row: int, weight: float, sums: np.ndarray, group: int) -> None:
    for at in range(rows.bounds[row], rows.bounds[row + np.uint32(1)]):
        sums[group, rows.steps[at] >> 1] += weight * (1 - 2 * (rows.steps[at] & 1))


@compiled
def _start(rows: _Rows, draws: np.ndarray, centres: np.ndarray) -> None:
    """Greedy k-means++: of a few rows drawn far from the centres so far, take the most useful."""
    weights, count, distances = rows.weights, len(rows.weights), np.empty(WORDS, np.int64)
    near, tried = np.ones(count), np.empty((_TRIALS, count))
    for centre in range(len(centres)):
        trials, mass = np.zeros((_TRIALS if centre else 1, rows.columns)), 0.0
        for row in range(count):
            mass += weights[row] * near[row]
        for trial in range(len(trials)):
            left = draws[centre, trial] * mass
            for drawn in rows.places:
                left -= weights[drawn] * near[drawn]
                if left < 0:
                    break
            _add(rows, drawn, 1.0, trials, np.uint32(trial))
        table, totals = _table(trials), np.zeros(_TRIALS)
        for row in range(count):
            _measure(rows, np.uint32(row), table, distances)
            for trial in range(_TRIALS):
                own = distances[trial] + rows.squares[row]
                tried[trial, row] = min(own, near[row]) if centre else own
                totals[trial] += weights[row] * tried[trial, row]
        best = totals[: len(trials)].argmin()
        for row in range(count):
            near[row] = tried[best, row]
        for column in range(rows.columns):
            centres[centre, column] = trials[best, column]


@compiled
def _settle(rows: _Rows, centres: np.ndarray) -> float:
    """Lloyd's rounds, and then the sum of squares.

    As in Hamerly's method, a row is skipped while the centres have moved less than its margin.
    """
    count, k, table = len(rows.weights), len(centres), _table(centres)
    labels, margins = np.full(count, k, np.uint32), np.zeros(count)  # all start in a spare group
    sums, sizes, lost = np.zeros((k + 1, rows.columns)), np.zeros(k + 1), np.zeros(k + 1)
    due, distances = np.empty_like(labels), np.empty(WORDS * len(table), np.int64)
    for _ in range(_MAX_ROUNDS):
        doubtful = 0
        for row in range(count):  # without a branch, which would be mispredicted all the time
            margins[row] -= lost[labels[row]]
            due[doubtful] = row
            doubtful += margins[row] <= _SLACK
        _assign(rows, due[:doubtful], table, distances, labels, margins, sums, sizes)
        furthest = 0.0
        for group in range(k):
            moved = 0.0
            for column in range(rows.columns if sizes[group] else 0):
                mean = np.rint(GRID * sums[group, column] / sizes[group]) / GRID
                moved += (mean - centres[group, column]) ** 2
                centres[group, column] = mean
            lost[group] = GRID * np.sqrt(moved)
            furthest = max(furthest, lost[group])
        if not furthest:
            break
        table = _table(centres)
        for group in range(k):
            lost[group] += furthest
    total = 0.0
    for row in range(count):
        _measure(rows, np.uint32(row), table, distances)
        total += rows.weights[row] * (distances[labels[row]] + rows.squares[row])
    return total / GRID**2


@kernel
def _assign(
    rows: _Rows,
    due: np.ndarray,
    table: np.ndarray,
    distances: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Move some rows to their nearest centre, and note how much nearer it is than the next."""
    for row in due:
        _measure(rows, row, table, distances)
        new, least, second = 0, _FAR, _FAR
        for centre in range(len(sizes) - 1):
            distance = distances[centre]
            new = centre if distance < least else new
            least, second = min(least, distance), min(second, max(least, distance))
        margins[row] = np.sqrt(second + rows.squares[row]) - np.sqrt(least + rows.squares[row])
        old, weight = labels[row], rows.weights[row]
        if new != old:
            _add(rows, row, weight, sums, np.uint32(new))
            _add(rows, row, -weight, sums, old)
            sizes[new] += weight
            sizes[old] -= weight
            labels[row] = new


@compiled
def _best_of(rows: _Rows, draws: np.ndarray) -> tuple[np.ndarray, float]:
    centres = np.empty((draws.shape[1], rows.columns), np.float32)
    best, least = np.empty_like(centres), np.inf
    for start in range(len(draws)):
        _start(rows, draws[start], centres)
        total = _settle(rows, centres)
        if total < least:
            best, centres, least = centres, best, total
    return best, least
