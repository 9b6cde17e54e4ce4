"""Logistic regression, plain or conditional on matched sets, quick enough for hundreds of fits."""

import numpy as np

RIDGE = 1e-6  # keeps the fit finite where everyone in a group had the outcome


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
