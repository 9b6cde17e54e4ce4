"""Families: patterns that match largely the same patients."""

import numpy as np

SIMILAR = 0.5  # the Jaccard index from which two patterns are of one family


def packed(shown: np.ndarray) -> np.ndarray:
    """Hold sets of patients as bits.

    Parameters
    ----------
    shown : bool[..., patient]

    Returns
    -------
    uint64[..., word]

    Examples
    --------
    >>> packed(np.array([[True, False, True]]))
    array([[5]], dtype=uint64)
    """
    words = np.zeros((*shown.shape[:-1], -(-shown.shape[-1] // 64) * 8), np.uint8)
    words[..., : -(-shown.shape[-1] // 8)] = np.packbits(shown, axis=-1, bitorder="little")
    return words.view(np.uint64)


def unpacked(sets: np.ndarray, patients: int) -> np.ndarray:
    """Undo `packed`.

    Parameters
    ----------
    sets : uint64[..., word]
    patients : int

    Returns
    -------
    bool[..., patient]

    Examples
    --------
    >>> unpacked(np.array([5], np.uint64), 3)
    array([ True, False,  True])
    """
    octets = np.ascontiguousarray(sets).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=patients, bitorder="little").view(bool)


def sizes(sets: np.ndarray) -> np.ndarray:
    """Count the patients in each set.

    Parameters
    ----------
    sets : uint64[..., word]

    Returns
    -------
    int[...]

    Examples
    --------
    >>> sizes(packed(np.tri(3, dtype=bool)))
    array([1, 2, 3])
    """
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)


def jaccard(sets: np.ndarray, one: np.ndarray) -> np.ndarray:
    """Give the patients whom each set shares with one, over those who are in either.

    Parameters
    ----------
    sets : uint64[pattern, word]
    one : uint64[word]

    Returns
    -------
    float[pattern]

    Examples
    --------
    >>> sets = packed(np.tri(4, dtype=bool))
    >>> jaccard(sets, sets[3])
    array([0.25, 0.5 , 0.75, 1.  ])
    """
    return sizes(sets & one) / np.maximum(sizes(sets | one), 1)


def fold(sets: np.ndarray, may_lead: np.ndarray) -> np.ndarray:
    """Fold patterns into families. One that may lead does so, unless it is like an earlier leader.

    Parameters
    ----------
    sets : uint64[pattern, word]
        The patients of each pattern, the best pattern first.
    may_lead : bool[pattern]

    Returns
    -------
    int[pattern]
        The first leader that each pattern is similar to, or -1. A leader has its own number.

    Examples
    --------
    >>> shown = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]], bool)
    >>> fold(packed(shown), np.array([False, True, True, False]))
    array([1, 1, 2, 1])
    """
    leaders = np.full(len(sets), -1)
    for index in np.flatnonzero(may_lead).tolist():
        if leaders[index] < 0:
            free = np.flatnonzero(leaders < 0)
            leaders[free[jaccard(sets[free], sets[index]) >= SIMILAR]] = index
    return leaders
