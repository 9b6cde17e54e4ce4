"""Conditions such as "lactate is 4 or more", held so that thousands can be summed at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mining.kernels import kernel

__all__ = ["Conditions"]


@dataclass(frozen=True, eq=False)
class Conditions:
    """A patient × condition matrix of yes and no, in one byte per patient and measure.

    Each threshold gives two conditions, "under it" and then "at or above it". Neither holds for
    a patient who was not measured. The conditions of a measure are nested, so a product with the
    matrix takes one pass over the measures, however many thresholds they have.

    Attributes
    ----------
    levels : uint8[patient, measure]
        0 where unmeasured, and else 1 more than the number of thresholds that the value reaches.
    measure : int[condition]
        The measure that it tests.
    threshold : float[condition]
        The number that it compares with.
    above : bool[condition]
        Whether it holds at or above the threshold, and not under it.
    last_under : int[condition]
        The highest level under its threshold.

    Examples
    --------
    >>> lactate = np.array([1.0, 2.5, 6.0, np.nan])
    >>> conditions = Conditions.of(lactate[None], [np.array([2.0, 4.0])])
    >>> conditions.threshold.tolist(), conditions.above.tolist()
    ([2.0, 2.0, 4.0, 4.0], [False, True, False, True])
    >>> conditions.holds([1, 3]).tolist()
    [[False, True, True, False], [False, False, True, False]]
    >>> conditions.totals(np.array([0, 1, 0, 2])).tolist()
    [0.0, 1.0, 3.0, 0.0]
    >>> conditions.sums(np.ones(4)).tolist(), conditions.measured(np.ones(4)).tolist()
    ([1.0, 2.0, 2.0, 1.0], [3.0, 3.0, 3.0, 3.0])
    >>> conditions.z_scores(lactate > 2).round(2).tolist()
    [-1.73, 1.73, -0.87, 0.87]
    >>> conditions.among(lactate > 2).patients
    2
    """

    levels: np.ndarray
    measure: np.ndarray
    threshold: np.ndarray
    above: np.ndarray
    last_under: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, thresholds: Sequence[np.ndarray]) -> "Conditions":
        """Compare each measure with its thresholds.

        Parameters
        ----------
        values : float[measure, patient]
            NaN where unmeasured.
        thresholds : sequence of float[threshold]
            For each measure, up to 254 ascending numbers.

        Returns
        -------
        Conditions
        """
        levels = (~np.isnan(values)).astype(np.uint8)
        for row, own, cuts in zip(levels, values, thresholds, strict=True):
            row += np.less_equal.outer(cuts, own).sum(axis=0, dtype=np.uint8)
        sizes = [len(cuts) for cuts in thresholds]
        return cls(
            np.ascontiguousarray(levels.T),
            np.repeat(np.arange(len(sizes)), sizes).repeat(2),
            np.concatenate(thresholds).repeat(2),
            np.tile([False, True], sum(sizes)),
            np.concatenate([np.arange(size) + 1 for size in sizes]).repeat(2),
        )

    def __len__(self) -> int:
        return len(self.measure)

    @property
    def patients(self) -> int:
        return len(self.levels)

    def among(self, patients: np.ndarray) -> "Conditions":
        """Keep some patients.

        Parameters
        ----------
        patients : bool[patient] or int[kept]

        Returns
        -------
        Conditions
        """
        return replace(self, levels=self.levels[patients])

    def holds(self, conditions: Sequence[int] | np.ndarray) -> np.ndarray:
        """Write out some columns of the matrix.

        Parameters
        ----------
        conditions : int[chosen]

        Returns
        -------
        bool[chosen, patient]
        """
        at = np.asarray(conditions, int)
        levels = np.ascontiguousarray(self.levels[:, self.measure[at]].T)
        return (levels > 0) & ((levels > self.last_under[at, None]) == self.above[at, None])

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """Add up the weights of the conditions that each patient meets.

        Parameters
        ----------
        weights : float[condition]

        Returns
        -------
        float[patient]
        """
        steps, totals = self._table(), np.zeros(self.patients)
        under, above = weights[::2], weights[1::2]
        steps[:, 1] = np.bincount(self.measure[::2], under, len(steps))
        steps[self.measure[::2], self.last_under[::2] + 1] = above - under
        _look_up(self.levels, steps.cumsum(axis=1), totals)
        return totals

    def sums(self, amounts: np.ndarray) -> np.ndarray:
        """Add up an amount over the patients who meet each condition.

        Parameters
        ----------
        amounts : float[patient]

        Returns
        -------
        float[condition]
        """
        up_to = self._up_to_level(amounts)
        under = up_to[self.measure, self.last_under]
        return np.where(self.above, up_to[self.measure, -1] - under, under)

    def measured(self, amounts: np.ndarray) -> np.ndarray:
        """Add up an amount over the patients in whom each condition can be checked.

        Parameters
        ----------
        amounts : float[patient]

        Returns
        -------
        float[condition]
        """
        return self._up_to_level(amounts)[self.measure, -1]

    def z_scores(self, event: np.ndarray) -> np.ndarray:
        """Test whether each condition goes with an outcome, among the measured.

        Parameters
        ----------
        event : bool[patient]

        Returns
        -------
        float[condition]
            The root of Pearson's chi-square, above 0 where the outcome is commoner with it.
        """
        everyone = np.ones(self.patients)
        meet, measured = self.sums(everyone), np.maximum(self.measured(everyone), 1)
        rate = self.measured(event) / measured
        error = np.sqrt(meet * (1 - meet / measured) * rate * (1 - rate))
        return (self.sums(event) - meet * rate) / np.where(error > 0, error, np.inf)

    def _table(self) -> np.ndarray:
        return np.zeros((self.levels.shape[1], self.last_under.max(initial=0) + 2))

    def _up_to_level(self, amounts: np.ndarray) -> np.ndarray:
        table = self._table()
        _tally(self.levels, np.ascontiguousarray(amounts, float), table)
        table[:, 0] = 0
        return table.cumsum(axis=1)


@kernel
def _look_up(levels: np.ndarray, table: np.ndarray, totals: np.ndarray) -> None:
    # Four sums at a time, so that no addition waits for the one before it.
    whole = len(totals) // 4 * 4
    for patient in range(0, whole, 4):
        a = b = c = d = 0.0
        for measure in range(len(table)):
            a += table[measure, levels[patient, measure]]
            b += table[measure, levels[patient + 1, measure]]
            c += table[measure, levels[patient + 2, measure]]
            d += table[measure, levels[patient + 3, measure]]
        totals[patient], totals[patient + 1], totals[patient + 2], totals[patient + 3] = a, b, c, d
    for patient in range(whole, len(totals)):
        for measure in range(len(table)):
            totals[patient] += table[measure, levels[patient, measure]]


@kernel
def _tally(levels: np.ndarray, amounts: np.ndarray, table: np.ndarray) -> None:
    for patient in range(len(amounts)):
        amount = amounts[patient]
        for measure in range(len(table)):
            table[measure, levels[patient, measure]] += amount
