"""The exact k-means clusters of one variable, by dynamic programming over its sorted values."""

import numpy as np

from mining.bands import Bands
from mining.discretization._sample import MAX_CUTS, Sample, uncentred
from mining.kernels import compiled


def kmeans(sample: Sample) -> Bands:
    values = sample.pooled()
    distinct, counts = np.unique(values, return_counts=True)
    mean = values.mean()
    sizes = np.concatenate([[0.0], counts.cumsum()])
    sums = np.concatenate([[0.0], (counts * (distinct - mean)).cumsum()])

    # The least spread within clusters is the greatest between them: Σ sum² / size.
    between = np.concatenate([[-np.inf], sums[1:] ** 2 / sizes[1:]])
    starts = np.zeros((min(MAX_CUTS, len(distinct) - 1), len(sizes)), np.int64)
    for last_starts in starts:
        before, between = between, np.full(len(sizes), -np.inf)
        _add_cluster(before, sums, sizes, between, last_starts)

    edges = [len(distinct)]
    for last_starts in starts[::-1]:
        edges.insert(0, last_starts[edges[0]])
    centres = mean + np.diff(sums[[0, *edges]]) / np.diff(sizes[[0, *edges]])
    return uncentred((centres[:-1] + centres[1:]) / 2, sample, "k-means")


@compiled
def _add_cluster(
    before: np.ndarray, sums: np.ndarray, sizes: np.ndarray, best: np.ndarray, starts: np.ndarray
) -> None:
    """For each prefix, fill in the best score with one more cluster, and where that one starts.

    The start never moves left as the prefix grows, so prefixes solved at twice the stride bound it.
    """
    count = len(sums) - 1
    stride = 1
    while 2 * stride <= count:
        stride *= 2
    while stride:
        for stop in range(stride, count + 1, 2 * stride):
            last = min(starts[stop + stride], stop - 1) if stop + stride <= count else stop - 1
            for start in range(starts[stop - stride], last + 1):
                total = sums[stop] - sums[start]
                score = before[start] + total * total / (sizes[stop] - sizes[start])
                if score > best[stop]:
                    best[stop], starts[stop] = score, start
        stride //= 2
