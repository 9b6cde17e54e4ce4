"""Risk ratios, exact p-values and their adjustment, for whole bases at once."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from mining.kernels import inlined, kernel

Z_95 = NormalDist().inv_cdf(0.975)
SIGNIFICANT = 0.05
_TIE = 1e-10  # in log probability: tables this close are equally likely


@dataclass(frozen=True, eq=False)
class Risks:
    """One entry per pattern. A figure that is undefined is NaN."""

    events_with: np.ndarray
    patients_with: np.ndarray
    events_without: np.ndarray
    patients_without: np.ndarray
    ratio: np.ndarray
    low: np.ndarray  # the 95% interval, by Katz's log method
    high: np.ndarray
    p: np.ndarray  # Fisher's, two-sided
    adjusted_p: np.ndarray  # Benjamini–Hochberg, over all the entries


def risks(
    events_with: np.ndarray,
    patients_with: np.ndarray,
    events_without: np.ndarray,
    patients_without: np.ndarray,
) -> Risks:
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


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    order = np.argsort(-p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted


def adjusted_risk_ratio(
    exposed: np.ndarray, event: np.ndarray, covariates: np.ndarray
) -> tuple[float, float, float] | None:
    """The ratio and its 95% interval, by Poisson regression with robust errors (Zou, 2004).

    `covariates` is float[patient, covariate]. None where the data cannot settle the ratio.
    """
    if not (event[exposed].any() and event[~exposed].any()):
        return None
    varying = covariates[:, np.ptp(covariates, axis=0) > 0]
    scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    design = np.column_stack([exposed, np.ones(len(event)), scaled])
    if np.linalg.matrix_rank(design) == np.linalg.matrix_rank(design[:, 1:]):
        return None
    weights = np.zeros(design.shape[1])
    for _ in range(100):
        expected = np.exp(design @ weights)
        inverse = np.linalg.pinv(design.T * expected @ design, hermitian=True)
        change = inverse @ design.T @ (event - expected)
        weights += change / max(1, np.abs(design @ change).max() / 2)
        if abs(change[0]) < 1e-10 and abs((event - expected).sum()) < 1e-8:
            spread = Z_95 * np.linalg.norm(design @ inverse[0] * (event - expected))
            ratio, low, high = np.exp(weights[0] + np.array([0, -spread, spread])).tolist()
            return ratio, low, high
    return None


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
