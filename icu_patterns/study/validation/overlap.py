"""Which stays of a second cohort are in the first too, and so would flatter a test on it."""

from collections.abc import Sequence

import numpy as np

_TELLING_VALUES = 10  # two different stays do not share this many by chance
_DECIMALS = 3  # exports differ in how finely they store a number


def seen_before(
    variables: Sequence[tuple[np.ndarray, np.ndarray]], namesakes: np.ndarray
) -> np.ndarray:
    """bool per second stay, from each variable's slot values in the first and the second cohort.

    `namesakes` is the first cohort's row with the same id, or -1. Ids alone recur by chance, and
    another export may give a stay a new id, or differ in some of its variables.
    """
    seen, links, weights = namesakes >= 0, [], []
    for first, second in variables:
        seen &= np.isclose(second, first[namesakes], equal_nan=True).all(axis=1)
        rows, earlier = _same_course(first, second)
        links.append(earlier * len(second) + rows)
        weights.append(_distinct_values(second[rows]))
    pairs, pair = np.unique(np.concatenate(links), return_inverse=True)
    seen[pairs[np.bincount(pair, np.concatenate(weights)) >= _TELLING_VALUES] % len(seen)] = True
    return seen


def _same_course(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second rows that equal exactly one first row, and those first rows."""
    rounded = np.nan_to_num(np.vstack([first, second]).round(_DECIMALS), nan=np.pi)
    mixed = (rounded * np.random.default_rng(0).random(first.shape[1])).sum(axis=1)
    earlier, later = np.split(np.unique(mixed, return_inverse=True)[1], [len(first)])
    row_of = np.zeros(len(mixed), np.int64)
    row_of[earlier] = np.arange(len(first))
    rows = np.flatnonzero(np.bincount(earlier, minlength=len(mixed))[later] == 1)
    return rows, row_of[later[rows]]


def _distinct_values(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=1)
    return (np.diff(ordered, axis=1) > 0).sum(axis=1) + ~np.isnan(ordered[:, 0])
