"""The Bayesian score: is a class more common with a pattern than in the rest of a group?

`a` and `b` count the records in and outside the class that show the pattern; `c` and `d` count
the same among the group's other records. Scores are kept as log-odds, which still tell patterns
apart where the probability has rounded to 1.
"""

import math
from functools import lru_cache

import numpy as np

from mining.kernels import inlined, kernel

__all__ = ["TIE", "bayesian_score", "probability"]

TIE = 1e-8  # log-odds closer than this are equal
_LOG_2 = math.log(2)


def bayesian_score(a: int, b: int, c: int, d: int) -> float:
    """Give the posterior probability that a class is more common with a pattern than without.

    Parameters
    ----------
    a, b : int
        The records in and outside the class that show the pattern.
    c, d : int
        The same among the group's other records.

    Returns
    -------
    float

    Examples
    --------
    The same risks, 40% against 20%, convince only in the larger cohort.

    >>> round(bayesian_score(4, 6, 4, 16), 2), round(bayesian_score(40, 60, 40, 160), 2)
    (0.53, 0.99)
    """
    if min(a, b, c, d) < 0:
        raise ValueError(f"counts must not be negative, got {(a, b, c, d)}")
    table = log_factorials(1 << int(a + b + c + d).bit_length())  # few sizes, so it is reused
    return probability(log_odds(table, a, b, c, d))


def probability(odds: float) -> float:
    """Turn log-odds into a probability, without overflow.

    Parameters
    ----------
    odds : float
        Log-odds, such as those of a `Finding`.

    Returns
    -------
    float

    Examples
    --------
    >>> probability(0), round(probability(3), 3), probability(-1000)
    (0.5, 0.953, 0.0)
    """
    return math.exp(min(odds, 0)) / (1 + math.exp(-abs(odds)))


@lru_cache(maxsize=16)
def log_factorials(records: int) -> np.ndarray:
    """The table that scoring a group of up to `records` records needs."""
    return np.array([math.lgamma(n + 1) for n in range(records + 3)])


@inlined
def log_odds_bound(table: np.ndarray, a: int, b: int, c: int, d: int) -> float:
    """ln((Lh + Ll) / Le): cheap, and never below the log-odds."""
    apart = table[a] + table[b] - table[a + b + 1] + table[c] + table[d] - table[c + d + 1]
    return _LOG_2 + apart - (table[a + c] + table[b + d] - table[a + b + c + d + 1])


@kernel
def likelihoods(table: np.ndarray, a: int, b: int, c: int, d: int) -> tuple[float, float]:
    """ln(Lh / Le) and ln(Ll / Le): the class is more, or less, common rather than equally so."""
    # Sum the smaller tail of the hypergeometric distribution; swapping the classes swaps tails.
    upper = (a + 1) * (d + 1) > (b + 1) * (c + 1)
    if upper:
        a, b, c, d = b, a, d, c
    margins = table[a + b + 1] + table[c + d + 1] + table[a + c + 1] + table[b + d + 1]
    first = margins - table[a + b + c + d + 2] - table[a] - table[b + 1] - table[c + 1] - table[d]
    term = terms = 1.0
    step = 0
    while term > 1e-17 * terms:
        term *= (a - step) * (d - step) / ((b + 2 + step) * (c + 2 + step))
        terms += term
        step += 1
    tail = first + math.log(terms)
    both = log_odds_bound(table, a, b, c, d)
    small, large = both + tail, both + math.log1p(-math.exp(tail))
    return (large, small) if upper else (small, large)


@kernel
def log_odds(table: np.ndarray, a: int, b: int, c: int, d: int) -> float:
    """ln(Lh / (Le + Ll))."""
    higher, lower = likelihoods(table, a, b, c, d)
    return higher - (lower if lower > 0 else 0.0) - math.log1p(math.exp(-abs(lower)))
