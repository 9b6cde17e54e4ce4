"""Risk ratios, exact p-values and their adjustment, for whole bases at once."""

import math
from dataclasses import dataclass

import numpy as np

from evaluation.adjusted import Z_95, adjusted_risks
from mining.false_discovery import benjamini_hochberg
from mining.kernels import inlined, kernel

SIGNIFICANT = 0.05
_TIE = 1e-10  # in log probability: tables this close are equally likely


@dataclass(frozen=True, eq=False)
class Risks:
    """What `risks` gives: arrays with one entry per pattern, NaN where a figure is undefined.

    Attributes
    ----------
    events_with, patients_with, events_without, patients_without : int[pattern]
        The counts that were compared.
    ratio : float[pattern]
        The risk with the pattern over the risk without it.
    low, high : float[pattern]
        Its 95% interval, by Katz's log method.
    p : float[pattern]
        Fisher's exact test, two-sided.
    adjusted_p : float[pattern]
        By Benjamini and Hochberg's method, over all the entries.

    Examples
    --------
    >>> found = risks([30], [100], [30], [300])
    >>> found.ratio, found.low.round(2), found.high.round(2)
    (array([3.]), array([1.91]), array([4.72]))
    """

    events_with: np.ndarray
    patients_with: np.ndarray
    events_without: np.ndarray
    patients_without: np.ndarray
    ratio: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    adjusted_p: np.ndarray

    @property
    def clear(self) -> np.ndarray:
        """bool[pattern]: the corrected p is small, and the interval does not hold 1.

        In small groups Fisher's test and the interval can disagree.

        Examples
        --------
        >>> found = risks([30, 2], [100, 4], [30, 30], [300, 300])
        >>> found.clear
        array([ True, False])
        """
        return (self.adjusted_p < SIGNIFICANT) & ~((self.low <= 1) & (self.high >= 1))


def risks(
    events_with: np.ndarray,
    patients_with: np.ndarray,
    events_without: np.ndarray,
    patients_without: np.ndarray,
) -> Risks:
    """Compare the risk of an outcome with and without each pattern.

    Parameters
    ----------
    events_with, patients_with : int[pattern]
        Among those who show the pattern: how many had the outcome, and how many there are.
    events_without, patients_without : int[pattern]
        The same among those who do not show it.

    Returns
    -------
    Risks
        Risk ratios, their intervals, and p-values.

    Examples
    --------
    Of 400 patients 60 died: 30 of the 100 with one pattern, and 32 of the 200 with another.

    >>> found = risks([30, 32], [100, 200], [30, 28], [300, 200])
    >>> found.ratio.round(2), found.adjusted_p < SIGNIFICANT
    (array([3.  , 1.14]), array([ True, False]))
    """
    counts = np.array([events_with, patients_with, events_without, patients_without], np.int64)
    a, exposed, c, unexposed = counts
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (a / exposed) / (c / unexposed)
        error = np.sqrt(1 / a - 1 / exposed + 1 / c - 1 / unexposed)
        spread = np.where(np.isfinite(error), np.exp(Z_95 * error), np.nan)
        low, high = ratio / spread, ratio * spread
    p = np.empty(len(a))
    _fisher(counts, np.empty(int((exposed + unexposed).max(initial=0)) + 1), p)
    untested = np.where((exposed > 0) & (unexposed > 0), 0, np.nan)  # nobody to compare with
    corrected = benjamini_hochberg(p) + untested
    return Risks(a, exposed, c, unexposed, ratio, low, high, p + untested, corrected)


def rate_interval(events: np.ndarray, patients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give Wilson's 95% interval of an outcome rate.

    Parameters
    ----------
    events, patients : int[group]

    Returns
    -------
    low, high : float[group]
        NaN for a group without patients.

    Examples
    --------
    >>> np.round(rate_interval(np.array([5]), np.array([20])), 2).ravel().tolist()
    [0.11, 0.47]
    """
    size = np.where(patients > 0, patients, np.nan)
    middle = (events + Z_95**2 / 2) / (size + Z_95**2)
    half = Z_95 * np.sqrt(events * (size - events) / size + Z_95**2 / 4) / (size + Z_95**2)
    return middle - half, middle + half


def adjusted_risk_ratio(
    exposed: np.ndarray, event: np.ndarray, covariates: np.ndarray
) -> tuple[float, float, float] | None:
    """Estimate a risk ratio by Poisson regression with robust errors (Zou, 2004).

    Parameters
    ----------
    exposed : bool[patient]
        Who shows the pattern.
    event : bool[patient]
        Who had the outcome.
    covariates : float[patient, covariate]
        What to hold equal, with no NaN. Give categories as columns of 0 and 1.

    Returns
    -------
    (ratio, low, high) or None
        The ratio and its 95% interval. None where the data cannot settle it, as when a group has no
        event or the covariates determine who is exposed.

    Examples
    --------
    The pattern is commoner in the old, who die more often. At equal age it adds no risk.

    >>> cells = [(1, 1, 1), (1, 1, 0), (1, 0, 1), (1, 0, 0)]  # old, exposed, died
    >>> cells += [(0, 1, 1), (0, 1, 0), (0, 0, 1), (0, 0, 0)]
    >>> old, exposed, died = np.repeat(cells, [32, 48, 8, 12, 2, 18, 8, 72], axis=0).T > 0
    >>> print(died[exposed].mean() / died[~exposed].mean())
    2.125
    >>> np.round(adjusted_risk_ratio(exposed, died, old[:, None].astype(float)), 2)
    array([1.  , 0.57, 1.76])
    """
    found = adjusted_risks(exposed[None], ~exposed[None], event, covariates)
    ratio, low, high = (float(own[0]) for own in (found.ratio, found.low, found.high))
    return None if math.isnan(ratio) else (ratio, low, high)


@inlined
def _log_chance(logs: np.ndarray, a: int, exposed: int, events: int, unexposed: int) -> float:
    """The log probability of a table with `a` exposed events, less a term that they all share."""
    return -logs[a] - logs[exposed - a] - logs[events - a] - logs[unexposed - events + a]


@kernel
def _fisher(counts: np.ndarray, logs: np.ndarray, p: np.ndarray) -> None:
    """Sum the tables no likelier than the observed one, on each side of the likeliest."""
    for n in range(len(logs)):
        logs[n] = math.lgamma(n + 1)
    for table in range(len(p)):
        exposed, unexposed = counts[1, table], counts[3, table]
        events, everyone = counts[0, table] + counts[2, table], exposed + unexposed
        margins = exposed, events, unexposed
        shared = logs[exposed] + logs[unexposed] + logs[events] + logs[everyone - events]
        bar = _log_chance(logs, counts[0, table], *margins) + _TIE
        mode = (exposed + 1) * (events + 1) // (everyone + 2)
        p[table] = _log_chance(logs, mode, *margins) <= bar
        if p[table]:
            continue
        for step in range(-1, 2, 2):
            beyond = min(exposed, events) + 1 if step > 0 else max(0, events - unexposed) - 1
            likelier, a = mode, beyond
            while abs(a - likelier) > 1:
                middle = (a + likelier) // 2
                if _log_chance(logs, middle, *margins) > bar:
                    likelier = middle
                else:
                    a = middle
            while a != beyond:
                term = math.exp(_log_chance(logs, a, *margins) + shared - logs[everyone])
                p[table] += term
                if term <= p[table] * 1e-15:
                    break
                a += step
        p[table] = min(p[table], 1.0)
