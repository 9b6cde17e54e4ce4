"""Logistic regression, plain, conditional on matched sets, or ridge on many yes/no features."""

import numpy as np

from mining.control import current
from mining.kernels import kernel

RIDGE = 1e-6  # keeps the fit finite where everyone in a group had the outcome
_BITS = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(float)  # [bit, octet]


def fitted(event: np.ndarray, design: np.ndarray, sets: np.ndarray | None) -> "LogisticFit":
    """The design's first column holds ones. `sets` ascend, and none has more than one event."""
    return LogisticFit(event, design) if sets is None else ConditionalFit(event, design, sets)


class LogisticFit:
    def __init__(self, event: np.ndarray, design: np.ndarray) -> None:
        self.event, ridge = event, RIDGE * np.eye(design.shape[1])

        def loss(weights: np.ndarray) -> float:
            logits = design @ weights
            return self._normaliser(logits) - logits[event].sum() + RIDGE * weights @ weights / 2

        weights = np.zeros(design.shape[1])
        weights[0] = np.log((event.sum() + 0.5) / ((~event).sum() + 0.5))
        least = loss(weights)
        for _ in range(100):
            self.risks = self._risks(design @ weights)
            self.information = design.T @ self.covariance_times(design) + ridge
            gradient = design.T @ (event - self.risks) - RIDGE * weights
            step = np.linalg.solve(self.information, gradient)
            if gradient @ step < 1e-8:
                break
            while (tried := loss(weights + step)) > least + 1e-9:
                step /= 2
            weights, least = weights + step, tried
        self.weights = weights

    @property
    def diagonal(self) -> np.ndarray:
        """The outcomes' covariance is this diagonal, less whatever patients share."""
        return self.risks * (1 - self.risks)

    def covariance_times(self, columns: np.ndarray) -> np.ndarray:
        return columns * self.diagonal[:, None]

    def drawn(self, random: np.random.Generator, draws: int) -> np.ndarray:
        """bool[patient, draw]: outcomes as the model expects them."""
        return random.random((len(self.event), draws)) < self.risks[:, None]

    def _normaliser(self, logits: np.ndarray) -> float:
        return np.logaddexp(0, logits).sum()

    def _risks(self, logits: np.ndarray) -> np.ndarray:
        return (1 + np.tanh(logits / 2)) / 2


class ConditionalFit(LogisticFit):
    """A risk here is the chance of being the case of one's set. It is 0 in a set without one."""

    def __init__(self, event: np.ndarray, design: np.ndarray, sets: np.ndarray) -> None:
        _, self.starts, self.own_set = np.unique(sets, return_index=True, return_inverse=True)
        self.cases = np.add.reduceat(event, self.starts, dtype=int)
        super().__init__(event, design)

    @property
    def diagonal(self) -> np.ndarray:
        return self.risks

    def covariance_times(self, columns: np.ndarray) -> np.ndarray:
        means = np.add.reduceat(columns * self.risks[:, None], self.starts)
        return (columns - means[self.own_set]) * self.risks[:, None]

    def shared(self, shown: np.ndarray) -> np.ndarray:
        """How far the variance of each pattern's events falls short of its `diagonal` sum."""
        expected = np.add.reduceat(shown * self.risks.astype(shown.dtype), self.starts, axis=1)
        return np.square(expected).sum(axis=1)

    def drawn(self, random: np.random.Generator, draws: int) -> np.ndarray:
        upper = self.risks.cumsum() - (self.cases.cumsum() - self.cases)[self.own_set]
        spot = random.random((len(self.starts), draws))[self.own_set]
        return ((upper - self.risks)[:, None] <= spot) & (spot < upper[:, None])

    def _normaliser(self, logits: np.ndarray) -> float:
        return float(np.logaddexp.reduceat(logits, self.starts) @ self.cases)

    def _risks(self, logits: np.ndarray) -> np.ndarray:
        totals = np.logaddexp.reduceat(logits, self.starts)
        return np.exp(logits - totals[self.own_set]) * self.cases[self.own_set]


class BitDesign:
    """bool[patient, feature], in a sixty-fourth of the memory that floats would take.

    A product takes eight features at a time, from a table of their 256 sums.
    """

    def __init__(self, flags: np.ndarray) -> None:
        self.patients, self.features = flags.shape
        self._words = np.zeros((-(-self.features // 64), self.patients), np.uint64)
        _pack(np.ascontiguousarray(flags.T), self._words)

    def times(self, weights: np.ndarray) -> np.ndarray:
        """Each patient's sum of the weights of their features."""
        padded, sums = np.zeros(64 * len(self._words)), np.zeros(self.patients)
        padded[: self.features] = weights
        _look_up(self._words, padded.reshape(-1, 8) @ _BITS, sums)
        return sums

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Each feature's sum of the values of its patients."""
        tables = np.zeros((8 * len(self._words), 256))
        _tally(self._words, values, tables)
        return (tables @ _BITS.T).ravel()[: self.features]


def ridge_fit(
    design: BitDesign, shares: np.ndarray, scales: np.ndarray, event: np.ndarray, variance: float
) -> tuple[np.ndarray, float]:
    """The weights and intercept of the raw features. The prior is on (feature - share) × scale."""
    from scipy.optimize import minimize

    control, patients = current(), design.patients

    def unscaled(point: np.ndarray) -> tuple[np.ndarray, float]:
        weights = point[:-1] * scales
        return weights, point[-1] - shares @ weights

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        control.check()
        (weights, intercept), shrunk = unscaled(point), point[:-1] / variance
        odds = design.times(weights) + intercept
        loss = np.maximum(odds, 0).sum() + np.log1p(np.exp(-np.abs(odds))).sum() - odds @ event
        errors = (1 + np.tanh(odds / 2)) / 2 - event
        slopes = scales * (design.totals(errors) - shares * errors.sum()) + shrunk
        gradient = np.append(slopes, errors.sum())
        return (loss + shrunk @ point[:-1] / 2) / patients, gradient / patients

    options = {"maxiter": 1000, "maxls": 50, "gtol": 1e-6, "ftol": 64 * np.finfo(float).eps}
    start = np.zeros(design.features + 1)
    return unscaled(
        minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options).x
    )


@kernel
def _pack(flags: np.ndarray, words: np.ndarray) -> None:
    for feature in range(len(flags)):
        own, word, place = flags[feature], words[feature // 64], np.uint64(feature % 64)
        for patient in range(len(own)):
            word[patient] |= np.uint64(own[patient]) << place


@kernel
def _look_up(words: np.ndarray, tables: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(words)):
        own = tables[8 * row : 8 * row + 8]
        for patient in range(len(sums)):
            word, total = words[row, patient], sums[patient]
            for octet in range(8):
                total += own[octet, word >> np.uint64(8 * octet) & np.uint64(255)]
            sums[patient] = total


@kernel
def _tally(words: np.ndarray, values: np.ndarray, tables: np.ndarray) -> None:
    for row in range(len(words)):
        own = tables[8 * row : 8 * row + 8]
        for patient in range(len(values)):
            word, value = words[row, patient], values[patient]
            for octet in range(8):
                own[octet, word >> np.uint64(8 * octet) & np.uint64(255)] += value
