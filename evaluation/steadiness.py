"""How many groups the patients fall into: as many as come back in resamples."""

from dataclasses import dataclass

import numpy as np

from evaluation.resampling import resample
from mining.control import current, on_all_threads
from mining.grouping import kmeans, nearest

MAX_GROUPS = 8
MIN_SHARE = 0.03
MIN_JACCARD = 0.75
RESAMPLES = 24
MAX_DRAWN = 5000  # people in a resample; fewer can only make groups look less steady
# With few starts, a resample would lose a group to a poor optimum and not to other patients.
_STARTS, _RESAMPLE_STARTS = 60, 24
_BATCH = 8


@dataclass(frozen=True, eq=False)
class SteadyGroups:
    """What `steady_groups` gives.

    Attributes
    ----------
    centres : float[group, column]
        The one nearest to 0 comes first.
    jaccard : float[group]
        The mean, over resamples, of its Jaccard index with the most similar group found there.

    Examples
    --------
    >>> points = np.repeat([[2, 2], [0, 0]], 30, axis=0)
    >>> steady_groups(points, np.arange(60), seed=0).jaccard
    array([1., 1.])
    """

    centres: np.ndarray
    jaccard: np.ndarray


def steady_groups(
    points: np.ndarray, people: np.ndarray, seed: int, min_size: int = 1, most: int = MAX_GROUPS
) -> SteadyGroups | None:
    """Group by k-means, with the largest k at which every group is large enough and steady.

    A group needs 3% of the rows, and a mean Jaccard index of 0.75 in bootstrap resamples.

    Parameters
    ----------
    points : int[row, column]
        Small whole numbers, such as signed bands.
    people : int[row]
        Each row's person. A person's rows are resampled together.
    seed : int
        Fixes the starts and the resamples.
    min_size : int, default 1
        The fewest people in a group.
    most : int, default 8
        The largest k to try.

    Returns
    -------
    SteadyGroups or None
        None if no k from 2 will do.

    Examples
    --------
    >>> points = np.repeat([[2, 2], [0, 0], [-1, 0]], [30, 50, 20], axis=0)
    >>> steady_groups(points, np.arange(100), seed=0).centres.tolist()
    [[0.0, 0.0], [-1.0, 0.0], [2.0, 2.0]]
    """
    distinct, kind = _distinct(points)
    people = np.unique(people, return_inverse=True)[1]
    weights = np.bincount(kind)
    drawn = [
        np.bincount(kind[_drawn(people, seed, number)], minlength=len(distinct))
        for number in range(RESAMPLES)
    ]
    control = current()
    control.begin("Finding typical courses", most - 1)
    for k in range(min(most, len(distinct)), 1, -1):
        centres = kmeans(distinct, weights, k, _STARTS, np.random.default_rng([seed, k]))
        centres = centres[np.argsort((centres**2).sum(axis=1), kind="stable")]
        labels = nearest(distinct, centres)
        members = [people[labels[kind] == group] for group in range(k)]
        if all(len(own) >= MIN_SHARE * len(kind) and len(set(own)) >= min_size for own in members):
            jaccard = _mean_jaccard(distinct, labels, drawn, k, seed)
            if jaccard.min() >= MIN_JACCARD:
                return SteadyGroups(centres.astype(float), jaccard)
        control.advance()
    return None


def _distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows, and which of them each row is."""
    rows = np.ascontiguousarray(points, np.int8).view(f"V{points.shape[1]}").ravel()
    _, first, kind = np.unique(rows, return_index=True, return_inverse=True)
    return points[first], kind


def _drawn(people: np.ndarray, seed: int, number: int) -> np.ndarray:
    return resample(people, seed, number, min(int(people.max()) + 1, MAX_DRAWN))


def _mean_jaccard(
    points: np.ndarray, labels: np.ndarray, drawn: list[np.ndarray], k: int, seed: int
) -> np.ndarray:
    """Per group; or an upper bound on it, once that is too low for some group."""
    control, found = current(), np.ones((len(drawn), k))
    for first in range(0, len(drawn), _BATCH):

        def work(thread: int, first: int = first) -> None:
            for number in range(first, first + _BATCH)[thread :: control.threads]:
                rows, random = drawn[number] > 0, np.random.default_rng([seed, k, number + 1])
                own, weights = points[rows], drawn[number][rows]
                with control.for_one_of_many().active():
                    again = nearest(own, kmeans(own, weights, k, _RESAMPLE_STARTS, random))
                both = np.bincount(labels[rows] * k + again, weights, k * k).reshape(k, k)
                either = both.sum(axis=0) + both.sum(axis=1)[:, None] - both
                found[number] = (both / np.maximum(either, 1)).max(axis=1)

        on_all_threads(control, work)
        if found.mean(axis=0).min() < MIN_JACCARD:
            break
    return found.mean(axis=0)
