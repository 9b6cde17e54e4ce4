"""Which patterns beat what the same search finds when the outcomes are shuffled."""

from collections.abc import Sequence

import numpy as np

from mining.recent.score import TIE
from mining.recent.search import Scores

SHUFFLES = 99
LEVEL = 5  # per cent: of cohorts with no true link that get a finding; of findings that are false
_SINGLES_LEVEL = 3  # the part of LEVEL spent on single states; each longer length spends 1


def shuffled(labels: np.ndarray, seed: int, matched: np.ndarray | None = None) -> np.ndarray:
    """Shuffle the outcomes, to see what a search finds by chance.

    Parameters
    ----------
    labels : int[person]
        Each person's class.
    seed : int
        The same seed gives the same shuffles.
    matched : int[person], optional
        Each person's matched set, ascending. Outcomes then stay within their set.

    Returns
    -------
    int8[shuffle, person]
        `SHUFFLES` permutations of `labels`.

    Examples
    --------
    >>> died = np.array([1, 1, 0, 0, 0])
    >>> shuffles = shuffled(died, seed=0)
    >>> shuffles.shape, set(shuffles.sum(axis=1).tolist())  # each keeps the two deaths
    ((99, 5), {2})
    """
    random = np.random.default_rng(seed)
    if matched is None:
        return np.array([random.permutation(labels) for _ in range(SHUFFLES)], np.int8)
    return labels[np.argsort(matched + random.random((SHUFFLES, len(labels))))].astype(np.int8)


def _any_significant(observed: Scores, shuffles: Sequence[Scores], max_states: int) -> bool:
    """Whether some pattern beats the shuffles' maxima for its length."""
    for length in np.unique(observed.lengths):
        best = observed.log_odds[observed.lengths == length].max()
        as_good = sum(
            bool((one.log_odds[one.lengths == length] >= best - TIE).any()) for one in shuffles
        )
        if as_good < (min(_SINGLES_LEVEL, LEVEL - (max_states - 1)) if length == 1 else 1):
            return True
    return False


def confirmed(observed: Scores, shuffles: Sequence[Scores], max_states: int) -> np.ndarray:
    """Tell which patterns beat chance, at a false discovery rate of 5% within each length.

    None is confirmed unless some pattern beats the shuffles' maxima for its length.

    Parameters
    ----------
    observed : Scores
        What the search found with the true outcomes.
    shuffles : sequence of Scores
        What it found with each row of `shuffled`; see `mining.recent.search.scores`.
    max_states : int
        The longest pattern that the search allowed.

    Returns
    -------
    bool[pattern]
        One entry per observed pattern.

    Examples
    --------
    Chance reaches log-odds of 4 in every shuffle, so only the stronger pattern is confirmed.

    >>> observed = Scores(lengths=np.array([1, 1]), log_odds=np.array([12.0, 3.5]))
    >>> by_chance = Scores(lengths=np.array([1]), log_odds=np.array([4.0]))
    >>> confirmed(observed, [by_chance] * SHUFFLES, max_states=3)
    array([ True, False])
    """
    if len(shuffles) != SHUFFLES:
        raise ValueError(f"confirmation needs {SHUFFLES} shuffles, got {len(shuffles)}")
    result = np.zeros(len(observed.lengths), bool)
    if not _any_significant(observed, shuffles, max_states):
        return result
    for length in np.unique(observed.lengths):
        own = observed.lengths == length
        odds = observed.log_odds[own]
        chance = np.concatenate([one.log_odds[one.lengths == length] for one in shuffles])
        false, found = _as_high(chance, odds) + 1, _as_high(odds, odds)
        passing = 100 * false <= LEVEL * (SHUFFLES + 1) * found
        result[own] = odds >= odds[passing].min(initial=np.inf) - TIE
    return result


def _as_high(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(scores) - np.searchsorted(np.sort(scores), thresholds - TIE)
