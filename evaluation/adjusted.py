"""Adjusted risk ratios and risk differences, for thousands of patterns at once."""

from contextlib import nullcontext
from dataclasses import dataclass, fields
from statistics import NormalDist

import numpy as np
from threadpoolctl import threadpool_limits

from mining.control import current, on_all_threads

Z_95 = NormalDist().inv_cdf(0.975)
_BATCH_CELLS = 250_000  # patterns × patients: small enough to stay in the processor's cache
_MAX_PRODUCTS = 10_000_000
_MAX_STEPS = 100
_SETTLED = 1e-11  # what another Newton step would add to the log likelihood
_MAX_VARIANCE = 1e3  # of a log ratio; past this the covariates determine who has the pattern


@dataclass(frozen=True, eq=False)
class AdjustedRisks:
    """What `adjusted_risks` gives: one entry per pattern, NaN where the data cannot settle it.

    Attributes
    ----------
    ratio, low, high : float[pattern]
        The risk ratio with the covariates held equal, and its 95% interval.
    error : float[pattern]
        The robust standard error of the ratio's logarithm.
    difference, difference_low, difference_high : float[pattern]
        The risk of those with the pattern, less the risk that the model gives the same patients
        without it, and its 95% interval.

    Examples
    --------
    >>> shown, died = np.repeat([(1, 1), (1, 0), (0, 1), (0, 0)], [30, 70, 30, 270], axis=0).T > 0
    >>> found = adjusted_risks(shown[None], ~shown[None], died, np.empty((400, 0)))
    >>> found.ratio.round(2), found.difference.round(2)
    (array([3.]), array([0.2]))
    """

    ratio: np.ndarray
    low: np.ndarray
    high: np.ndarray
    error: np.ndarray
    difference: np.ndarray
    difference_low: np.ndarray
    difference_high: np.ndarray

    def without_intervals(self) -> "AdjustedRisks":
        """For groups that were drawn up by looking at these very outcomes."""
        blank = np.full_like(self.ratio, np.nan)
        return AdjustedRisks(self.ratio, blank, blank, blank, self.difference, blank, blank)


def adjusted_risks(
    shown: np.ndarray, without: np.ndarray, event: np.ndarray, covariates: np.ndarray
) -> AdjustedRisks:
    """Fit a Poisson regression with robust errors (Zou, 2004) for each pattern.

    Parameters
    ----------
    shown, without : bool[pattern, patient]
        The two groups to compare. A patient in neither is left out of that pattern's model.
    event : bool[patient]
        Who had the outcome.
    covariates : float[patient, covariate]
        What to hold equal, with no NaN. Give categories as columns of 0 and 1.

    Returns
    -------
    AdjustedRisks
        NaN where a group has no event, or the covariates determine who has the pattern.

    Examples
    --------
    The pattern is commoner in the old, who die more often. At equal age it adds no risk.

    >>> cells = [(1, 1, 1), (1, 1, 0), (1, 0, 1), (1, 0, 0)]  # old, shown, died
    >>> cells += [(0, 1, 1), (0, 1, 0), (0, 0, 1), (0, 0, 0)]
    >>> old, shown, died = np.repeat(cells, [32, 48, 8, 12, 2, 18, 8, 72], axis=0).T > 0
    >>> adjusted_risks(shown[None], ~shown[None], died, old[:, None]).ratio.round(2)
    array([1.])
    """
    figures = np.full((len(fields(AdjustedRisks)), len(shown)), np.nan)
    usable = np.flatnonzero(shown[:, event].any(axis=1) & without[:, event].any(axis=1))
    if len(usable):
        model = _PoissonModel(event, independent_columns(covariates), len(usable))
        size = max(1, _BATCH_CELLS // len(event))
        batches = np.split(usable, range(size, len(usable), size))
        waiting = iter(batches)

        @np.errstate(all="ignore")
        def work(_: int) -> None:
            for batch in waiting:
                figures[:, batch] = model.estimate(np.array([shown[batch], without[batch]], float))

        control = current().with_at_most(len(batches))
        # BLAS's threads on top of ours would only wait for each other.
        with threadpool_limits(1, "blas") if control.threads > 1 else nullcontext():
            on_all_threads(control, work)
    return AdjustedRisks(*figures)


@np.errstate(all="ignore")
def joint_risks(shown: np.ndarray, event: np.ndarray, covariates: np.ndarray) -> AdjustedRisks:
    """Fit one such regression with all the patterns in it.

    Parameters
    ----------
    shown : bool[pattern, patient]
        Each pattern's patients, who are compared with all the others.
    event : bool[patient]
        Who had the outcome.
    covariates : float[patient, covariate]
        What to hold equal besides the other patterns.

    Returns
    -------
    AdjustedRisks
        As `adjusted_risks` gives them with the other patterns among the covariates.

    Examples
    --------
    Shock doubles the risk. Fever comes with shock, but adds nothing to it.

    >>> cells = [(1, 1, 1), (1, 1, 0), (1, 0, 1), (1, 0, 0)]  # shock, fever, died
    >>> cells += [(0, 1, 1), (0, 1, 0), (0, 0, 1), (0, 0, 0)]
    >>> flags = np.repeat(cells, [32, 48, 8, 12, 4, 16, 16, 64], axis=0).T > 0
    >>> joint_risks(flags[:2], flags[2], np.empty((200, 0))).ratio.round(2)
    array([2., 1.])
    """
    usable = shown[:, event].any(axis=1) & ~shown[:, event].all(axis=1)
    if not usable.any():
        return AdjustedRisks(*np.full((len(fields(AdjustedRisks)), len(shown)), np.nan))
    design = np.c_[shown.T, independent_columns(covariates)]
    risks = _PoissonModel(event, independent_columns(design), 1).risks()
    weighted, residuals = design * risks[:, None], event - risks
    inverse = _solve(weighted.T @ design, np.eye(len(shown), design.shape[1]))
    ratio, on_ratio = np.exp(inverse @ (np.log(risks) @ weighted)), inverse @ design.T * residuals
    patients = shown.sum(axis=1)
    risk = shown[:, event].sum(axis=1) / patients
    on_difference = on_ratio * (risk / ratio)[:, None]
    on_difference += shown * residuals * ((1 - 1 / ratio) / patients)[:, None]
    figures = _figures(ratio, risk, *np.linalg.norm([on_ratio, on_difference], axis=-1))
    return AdjustedRisks(*np.where(usable & (np.diag(inverse) < _MAX_VARIANCE), figures, np.nan))


def independent_columns(covariates: np.ndarray) -> np.ndarray:
    """Give a design that fits as an intercept and some covariates do, but is never singular.

    Parameters
    ----------
    covariates : float[patient, covariate]
        They may be constant, or repeat each other.

    Returns
    -------
    float[patient, column]
        A column of ones, and then uncorrelated columns of mean 0 and variance 1.

    Examples
    --------
    >>> independent_columns(np.array([[1, 2, 7], [2, 4, 7], [4, 8, 7]])).shape
    (3, 2)
    """
    varying = covariates[:, (covariates != covariates[:1]).any(axis=0)].astype(float)
    scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    variances, directions = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    kept = variances > 1e-10
    return np.c_[np.ones(len(scaled)), scaled @ (directions[:, kept] / np.sqrt(variances[kept]))]


class _PoissonModel:
    """Each group's intercept follows from the slopes, so Newton's method needs only those.

    Arrays run over [group, pattern, …], and `groups` holds 1 for the members of each.
    """

    def __init__(self, event: np.ndarray, design: np.ndarray, patterns: int) -> None:
        self.event, self.design = event.astype(float), design
        self.covariates = np.ascontiguousarray(design[:, 1:].T)
        self.at_events = design * self.event[:, None]
        width, self.products = design.shape[1], None
        if patterns > width and design.size * width <= _MAX_PRODUCTS:
            first, second = np.triu_indices(width)
            self.products, self.places = (
                design[:, first] * design[:, second],
                np.zeros((width, width), int),
            )
            self.places[first, second] = self.places[second, first] = np.arange(len(first))
        self.start = np.zeros(width - 1)
        if patterns > 1:  # every pattern's slopes are near those of everyone
            with np.errstate(all="ignore"):
                self.start = np.nan_to_num(self._slopes(np.ones((1, 1, len(design))))[0])

    def risks(self) -> np.ndarray:
        """Of each patient, from the covariates alone."""
        (relative,) = self._relative(self._slopes(np.ones((1, 1, len(self.event)))))
        return relative * self.event.sum() / relative.sum()

    def estimate(self, groups: np.ndarray) -> np.ndarray:
        slopes = self._slopes(groups)
        settled, relative = ~np.isnan(slopes).any(axis=1), self._relative(np.nan_to_num(slopes))
        events = groups @ self.event
        totals, means, information = self._curvature(groups * relative, events)
        baseline, apart = events / totals, means[0] - means[1]
        ratio, pull = baseline[0] / baseline[1], _solve(information, apart)
        # A patient moves the log ratio by: their residual × their row of the design × `on_ratio`.
        sign = np.array([[1.0], [-1.0]])
        constant = sign / events + (means * pull).sum(axis=-1)
        on_ratio = np.concatenate([constant[..., None], np.stack([-pull, -pull])], axis=-1)
        squares = self._moments(groups * (self.event - baseline[..., None] * relative) ** 2)
        patients = groups[0].sum(axis=1)
        risk = events[0] / patients
        on_difference = on_ratio * (risk / ratio)[:, None]
        on_difference[0, :, 0] += (1 - 1 / ratio) / patients
        error, spread = (
            np.sqrt(np.abs(np.einsum("gpi,gpij,gpj->p", own, squares, own)))
            for own in (on_ratio, on_difference)
        )
        figures = _figures(ratio, risk, error, spread)
        return np.where(settled & ((apart * pull).sum(axis=1) < _MAX_VARIANCE), figures, np.nan)

    def _slopes(self, groups: np.ndarray) -> np.ndarray:
        """float[pattern, covariate], NaN where they do not settle."""
        sums = groups @ self.at_events
        events, observed = sums[..., 0], sums[..., 1:].sum(axis=0)
        slopes = np.tile(self.start, (groups.shape[1], 1))
        step, best = np.zeros_like(slopes), np.full(len(slopes), -np.inf)
        open_ = np.arange(len(slopes))
        for _ in range(_MAX_STEPS):
            own, counts = slopes[open_], events[:, open_]
            members = groups if len(open_) == len(slopes) else groups[:, open_]
            totals, means, information = self._curvature(members * self._relative(own), counts)
            fit = (observed[open_] * own).sum(axis=1) - (counts * np.log(totals)).sum(axis=0)
            gradient = observed[open_] - (counts[..., None] * means).sum(axis=0)
            newton, better = _solve(information, gradient), fit >= best[open_] - 1e-9
            # After a step that overshot, go half of it back.
            step[open_] = np.where(better[:, None], newton, step[open_] / 2)
            slopes[open_] += np.where(better[:, None], step[open_], -step[open_])
            best[open_] = np.where(better, fit, best[open_])
            open_ = open_[~(better & (np.abs((gradient * newton).sum(axis=1)) < _SETTLED))]
            if not len(open_):
                break
        slopes[open_] = np.nan
        return slopes

    def _relative(self, slopes: np.ndarray) -> np.ndarray:
        logs = slopes @ self.covariates
        return np.exp(np.clip(logs, -300, 300, out=logs), out=logs)

    def _curvature(self, weights: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each group's total weight and weighted mean, and each pattern's information matrix."""
        moments = self._moments(weights)
        totals = moments[..., 0, 0]
        moments = moments / totals[..., None, None]
        means = moments[..., 0, 1:]
        covariances = moments[..., 1:, 1:] - means[..., None] * means[..., None, :]
        return totals, means, (events[..., None, None] * covariances).sum(axis=0)

    def _moments(self, weights: np.ndarray) -> np.ndarray:
        if self.products is None:
            return (weights[..., None, :] * self.design.T) @ self.design
        sums = weights.reshape(-1, len(self.design)) @ self.products
        return sums.reshape(*weights.shape[:-1], -1)[..., self.places]


def _figures(
    ratio: np.ndarray, risk: np.ndarray, error: np.ndarray, spread: np.ndarray
) -> list[np.ndarray]:
    """The fields of `AdjustedRisks`. `spread` is the standard error of the difference."""
    difference, width = risk * (1 - 1 / ratio), np.exp(Z_95 * error)
    of_ratio = [ratio, ratio / width, ratio * width, error]
    return [*of_ratio, difference, difference - Z_95 * spread, difference + Z_95 * spread]


def _solve(information: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A covariate may be constant among those compared, so the diagonal gets a little more."""
    steadied = np.nan_to_num(information) + 1e-9 * np.eye(right.shape[-1])
    return np.linalg.solve(steadied, right[..., None])[..., 0]
