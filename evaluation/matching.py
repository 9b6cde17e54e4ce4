"""Case–control sets that are matched on time, and the statistics that hold within them."""

import math
from typing import NamedTuple

import numpy as np

from evaluation._regression import fitted
from evaluation.adjusted import Z_95, independent_columns

CONTROLS = 4
_TRIED = 32  # people that a set's controls are first looked for among, so that matching is linear
_MAX_LOG_VARIANCE = 1e3  # past this, the data put no bound on the odds ratio


class OddsRatio(NamedTuple):
    """What `odds_ratio` gives.

    Attributes
    ----------
    ratio, low, high : float
        The odds ratio and its 95% interval, or NaN where the data say nothing about it.

    Examples
    --------
    >>> OddsRatio(2.0, 1.2, 3.3).is_clear, OddsRatio(2.0, 0.8, 5.0).is_clear
    (True, False)
    """

    ratio: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes 1."""
        return self.low > 1 or self.high < 1


def risk_sets(
    onset: np.ndarray, since: np.ndarray, until: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw controls for each case from the people who were at risk at its onset.

    Someone who becomes a case later can be a control, and anyone can be in several sets.

    Parameters
    ----------
    onset : float[person]
        When each case had the event. NaN for everyone who is not to be a case.
    since, until : float[person]
        Each person can be a control at the times from `since` up to, but without, `until`.
    random : numpy.random.Generator

    Returns
    -------
    people : int[row]
        Each set's case, followed by up to `CONTROLS` controls. A case without any has no set.
    sets : int[row]
        The case of each row's set. These ascend.

    Examples
    --------
    >>> onset, until = np.array([5, 9, np.nan, np.nan]), np.array([5, 9, 7, 3])
    >>> people, sets = risk_sets(onset, np.zeros(4), until, np.random.default_rng(0))
    >>> people.tolist(), sets.tolist()
    ([0, 1, 2], [0, 0, 0])
    """
    by_end, cases = np.argsort(until, kind="stable"), np.flatnonzero(~np.isnan(onset))
    firsts = np.searchsorted(until[by_end], onset[cases], side="right")
    people, sets = list[int](), list[int]()
    for case, first in zip(cases.tolist(), firsts.tolist(), strict=True):
        staying = by_end[first:]
        for tried in (min(_TRIED, len(staying)), len(staying)):
            drawn = random.choice(staying, tried, replace=False)
            controls = drawn[(since[drawn] <= onset[case]) & (drawn != case)][:CONTROLS]
            if len(controls) == CONTROLS:
                break
        if len(controls):
            people += [case, *sorted(controls.tolist())]
            sets += [case] * (1 + len(controls))
    return np.array(people, int), np.array(sets, int)


def odds_ratio(
    shown: np.ndarray,
    without: np.ndarray,
    case: np.ndarray,
    covariates: np.ndarray,
    sets: np.ndarray | None,
) -> OddsRatio:
    """Fit a conditional logistic regression, or a plain one where nothing is matched.

    Where the ratio would be infinite or 0, one made-up case and control are added with the
    pattern and one of each without. That understates it, but gives it an interval.

    Parameters
    ----------
    shown, without : bool[row]
        The two groups to compare. A row in neither is left out.
    case : bool[row]
    covariates : float[row, covariate]
        What to hold equal, with no NaN.
    sets : int[row] or None
        Ascending, with at most one case in each set.

    Returns
    -------
    OddsRatio

    Examples
    --------
    In 30 pairs only the case has the pattern, and in 10 only the control.

    >>> shown = np.repeat([(1, 0), (0, 1), (1, 1)], [30, 10, 20], axis=0).ravel() > 0
    >>> case, sets = np.arange(120) % 2 == 0, np.arange(120) // 2
    >>> np.round(odds_ratio(shown, ~shown, case, np.empty((120, 0)), sets), 2).tolist()
    [3.0, 1.47, 6.14]
    """
    rows = shown | without
    shown, case, sets = shown[rows], case[rows], None if sets is None else sets[rows]
    groups = np.zeros(len(case), int) if sets is None else sets
    contrasts = [
        np.intersect1d(groups[case & side], groups[~case & ~side]) for side in (shown, ~shown)
    ]
    if not any(map(len, contrasts)):
        return OddsRatio()
    design = np.c_[independent_columns(covariates[rows]), shown]
    log_ratio, variance = _last_weight(case, design, sets)
    if variance > _MAX_LOG_VARIANCE:
        added = np.zeros((4, design.shape[1]))
        added[:, 0], added[:, -1] = 1, (1, 0, 0, 1)
        sets = None if sets is None else np.r_[sets, sets[-1] + np.array([1, 1, 2, 2])]
        log_ratio, variance = _last_weight(
            np.r_[case, [True, False] * 2], np.r_[design, added], sets
        )
    return OddsRatio(
        *np.exp(log_ratio + Z_95 * math.sqrt(variance) * np.array([0, -1, 1])).tolist()
    )


def _last_weight(
    case: np.ndarray, design: np.ndarray, sets: np.ndarray | None
) -> tuple[float, float]:
    fit = fitted(case, design, sets)
    return fit.weights[-1], np.linalg.inv(fit.information)[-1, -1]


def auroc_within(score: np.ndarray, case: np.ndarray, sets: np.ndarray) -> tuple[float, ...]:
    """Tell how often a case scores above the controls of its own set. A tie counts half.

    Parameters
    ----------
    score : float[row]
    case : bool[row]
    sets : int[row]
        Ascending. There are at least two sets, and each has one case and some controls.

    Returns
    -------
    auroc, low, high : float
        The mean over the sets, with its 95% interval on the logit scale.

    Examples
    --------
    >>> case, sets = np.arange(9) % 3 == 0, np.arange(9) // 3
    >>> auroc_within(np.array([5, 1, 2, 3, 3, 4, 9, 8, 7]), case, sets)[0]
    0.75
    """
    own_set = np.unique(sets, return_inverse=True)[1][~case]
    wins = (1 + np.sign(score[case][own_set] - score[~case].astype(float))) / 2
    shares = np.bincount(own_set, wins) / np.bincount(own_set)
    auroc = float(shares.mean())
    if auroc in (0, 1):
        return auroc, auroc, auroc
    error = shares.std(ddof=1) / math.sqrt(len(shares)) / (auroc * (1 - auroc))
    return auroc, *(auroc / (auroc + (1 - auroc) * np.exp([Z_95 * error, -Z_95 * error]))).tolist()
