"""Picking the few patterns that add to a model, while guarding against the size of the search."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from evaluation._regression import ConditionalFit, fitted
from evaluation.adjusted import independent_columns
from evaluation.families import packed, unpacked
from mining.control import current

DRAWS = 200
LEVEL = 0.05
_BATCH_CELLS = 1_000_000  # candidates × patients that are unpacked at once


def score_tests(
    sets: np.ndarray, event: np.ndarray, covariates: np.ndarray, matched: np.ndarray | None = None
) -> np.ndarray:
    """Test what each pattern would add to a logistic regression, without fitting it.

    Parameters
    ----------
    sets : uint64[pattern, word]
        The patients of each pattern, as `evaluation.families.packed` gives them.
    event : bool[patient]
    covariates : float[patient, covariate]
    matched : int[patient], optional
        Each patient's matched set, ascending. A set has one event, and the model is conditional.

    Returns
    -------
    float[pattern]
        Rao's score statistic as a z value: above 0 for more events than the model expects.

    Examples
    --------
    >>> from evaluation.families import packed
    >>> shown, died = np.repeat([(1, 1), (1, 0), (0, 1), (0, 0)], [30, 70, 30, 270], axis=0).T > 0
    >>> score_tests(packed(shown[None]), died, np.empty((400, 0))).round(2)
    array([4.85])
    """
    return _NullModel(event, covariates, matched).test(sets)[0]


def pick_forward(
    sets: np.ndarray,
    event: np.ndarray,
    covariates: np.ndarray,
    *,
    handicaps: np.ndarray,
    assessable: Callable[[int], np.ndarray],
    admits: Callable[[int, bool], bool],
    restating: Callable[[int], np.ndarray],
    most: int = 10,
    seed: int = 0,
    matched: np.ndarray | None = None,
) -> list[int]:
    """Add the best pattern to a logistic regression, for as long as it beats chance.

    Chance is the best that the same search finds in outcomes drawn from the model so far. A pattern
    must beat that in 95% of 200 draws, both in everyone and among the patients who are assessable
    for it. Otherwise tests that are ordered in the sick would give picks, whatever their results.

    Parameters
    ----------
    sets : uint64[pattern, word]
        The patients of each candidate, as `evaluation.families.packed` gives them.
    event : bool[patient]
    covariates : float[patient, covariate]
        What the model starts with.
    handicaps : float[pattern]
        What each chi-square is divided by, so that simpler candidates are preferred.
    assessable : callable
        Gives bool[patient] for a candidate's number.
    admits : callable
        Takes a candidate's number and whether it raises the risk, and may turn it down.
    restating : callable
        Gives bool[pattern] for a pick's number: the candidates that are dropped with it.
    most : int
        The most picks.
    seed : int
        For the draws.
    matched : int[patient], optional
        As for `score_tests`. A draw then picks the case of each set.

    Returns
    -------
    list of int
        The picks, in order.

    Examples
    --------
    >>> from evaluation.families import packed
    >>> random = np.random.default_rng(0)
    >>> shown = random.random((50, 1000)) < 0.3
    >>> died = random.random(1000) < 0.1 + 0.3 * shown[7]
    >>> pick_forward(
    ...     packed(shown), died, np.empty((1000, 0)), handicaps=np.ones(50),
    ...     assessable=lambda _: np.ones(1000, bool), admits=lambda *_: True,
    ...     restating=lambda pick: np.arange(50) == pick,
    ... )
    [7]
    """
    picks, open_, control = list[int](), np.arange(len(sets)), current()
    control.begin("Picking key findings", most)
    while len(picks) < most and len(open_):
        model = _NullModel(event, covariates, matched)
        own, handicap = sets[open_], handicaps[open_]
        z, variances = model.test(own)
        strengths, random = z**2 / handicap, np.random.default_rng([seed, len(picks)])
        bar = cache(partial(model.bar, own, variances * handicap, random))
        beats_chance = partial(_beats_chance, handicap, variances, bar)
        for at in np.argsort(-strengths, kind="stable").tolist():
            control.check()
            if not beats_chance(strengths[at]):
                return picks
            pick, raises = int(open_[at]), bool(z[at] > 0)
            shown, among = unpacked(sets[pick], len(event)), assessable(pick)
            their_sets = None if matched is None else matched[among]
            (alike,) = score_tests(
                packed(shown[None, among]), event[among], covariates[among], their_sets
            )
            holds = alike * z[at] > 0 and beats_chance(alike**2 / handicap[at])
            if holds and admits(pick, raises):
                break
        else:
            break
        picks.append(pick)
        covariates = np.c_[covariates, shown]
        open_ = open_[~restating(pick)[open_] & (open_ != pick)]
        control.advance()
    return picks


class _NullModel:
    """A logistic regression, to which candidates might be added."""

    def __init__(
        self, event: np.ndarray, covariates: np.ndarray, matched: np.ndarray | None = None
    ) -> None:
        design = independent_columns(covariates)
        self.fit = fitted(event, design, matched)
        self.basis = design @ np.linalg.inv(np.linalg.cholesky(self.fit.information)).T
        self.weighted = self.fit.covariance_times(self.basis)

    def test(self, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each z, and its score's variance. That is infinite for what the model holds already."""
        fit = self.fit
        sums = _sums(sets, np.c_[self._residuals(fit.event[:, None]), fit.diagonal, self.weighted])
        variances = sums[:, 1] - (sums[:, 2:] ** 2).sum(axis=1)
        if isinstance(fit, ConditionalFit):
            variances -= np.concatenate(list(map(fit.shared, _batches(sets, len(fit.event)))))
        variances[variances <= 1e-3 * sums[:, 1] + 1e-4] = np.inf
        return sums[:, 0] / np.sqrt(variances), variances

    def bar(self, sets: np.ndarray, divisors: np.ndarray, random: np.random.Generator) -> float:
        """What a pick must beat. The observed outcome counts as one more draw."""
        drawn = self.fit.drawn(random, DRAWS)
        best = (_sums(sets, self._residuals(drawn)) ** 2 / divisors[:, None]).max(axis=0)
        return float(np.sort(best)[-int(LEVEL * (DRAWS + 1))])

    def _residuals(self, outcomes: np.ndarray) -> np.ndarray:
        """As they would be after one Newton step towards each column of outcomes."""
        residuals = outcomes - self.fit.risks[:, None]
        return residuals - self.weighted @ (self.basis.T @ residuals)


def _batches(sets: np.ndarray, patients: int) -> Iterator[np.ndarray]:
    """float32[pattern, patient], for a few patterns at a time."""
    size, control = max(64, _BATCH_CELLS // patients), current()
    for start in range(0, max(len(sets), 1), size):
        control.check()
        yield unpacked(sets[start : start + size], patients).view(np.uint8).astype(np.float32)


def _sums(sets: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """float[pattern, column]: the sums over each pattern's patients."""
    single = columns.astype(np.float32)
    return np.concatenate([shown @ single for shown in _batches(sets, len(columns))], dtype=float)


def _beats_chance(
    handicaps: np.ndarray, variances: np.ndarray, bar: Callable[[], float], strength: float
) -> bool:
    """Bernstein's inequality, summed over the candidates, often makes the draws needless."""
    chi_squares = strength * handicaps
    tails = 2 * np.exp(-chi_squares / (2 + 2 / 3 * np.sqrt(chi_squares / variances)))
    return bool(tails.sum() < LEVEL / 10 or strength > bar())
