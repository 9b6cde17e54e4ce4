"""One level's memberships, stored for mining, and the weight of any pattern in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mining.events import EventDatabase
from mining.fuzzy._lanes import LANES, greater, lane_sum, lesser
from mining.fuzzy.partition import FULL
from mining.kernels import empty_blocks, kernel, load, store, zero
from mining.patterns import Pattern, PatternBase, support_count


def min_grade(epsilon: float) -> int:
    """Give the lowest membership that counts.

    Parameters
    ----------
    epsilon : float
        The threshold ε, from 0 to 1.

    Returns
    -------
    int
        In whole per cents. A membership of 0 never counts.

    Examples
    --------
    >>> min_grade(0.1), min_grade(0)
    (10, 1)
    """
    return support_count(epsilon, FULL) if epsilon else 1


@dataclass(frozen=True, eq=False)
class FuzzyDatabase:
    """One level's memberships. An item is a label of a concept.

    A pattern's weight is the sum of the patients' memberships in it, in per cents.

    Attributes
    ----------
    blocks : uint8[item, block of patients, slot, lane]
    concepts : int32[item]
        Each item's concept. A step holds at most one item of a concept.
    patients : int
        The size of the cohort.

    Examples
    --------
    >>> fever, shock = [[80, 5], [100, 0]], [[0, 100], [0, 40]]  # patient, slot
    >>> grades = np.array([fever, shock], np.uint8)
    >>> database = FuzzyDatabase.from_grades(grades, concepts=[0, 1], epsilon=0.1)
    >>> database.grades(0).tolist()  # 5% is below ε
    [[80, 0], [100, 0]]
    >>> fever_then_shock = ((0, 0), (1, 1))
    >>> database.memberships(fever_then_shock).tolist()
    [80, 40]
    >>> database.weigh(PatternBase.of([fever_then_shock], "order")) / database.whole
    array([0.6])
    """

    blocks: np.ndarray
    concepts: np.ndarray
    patients: int

    @classmethod
    def from_grades(
        cls, grades: np.ndarray, concepts: Sequence[int], epsilon: float
    ) -> "FuzzyDatabase":
        """Build a database from memberships.

        Parameters
        ----------
        grades : uint8[item, patient, slot]
            In per cents.
        concepts : sequence of int
            Each item's concept.
        epsilon : float
            Lower memberships count as 0. A pattern's membership is always that of one of its
            events, so ε can apply to the events.

        Returns
        -------
        FuzzyDatabase
        """
        items, patients, slots = grades.shape
        count = max(1, -(-patients // LANES))
        padded = np.zeros((items, count * LANES, slots), np.uint8)
        padded[:, :patients] = grades * (grades >= min_grade(epsilon))
        blocks = empty_blocks(items, count, slots).view(np.uint8)
        blocks[:] = padded.reshape(items, count, LANES, slots).swapaxes(2, 3)
        return cls(blocks, np.array(concepts, np.int32), patients)

    @property
    def slots(self) -> int:
        return self.blocks.shape[2]

    @property
    def whole(self) -> int:
        """The weight at which the fuzzy support is 1."""
        return FULL * self.patients

    def grades(self, item: int) -> np.ndarray:
        """Give an item's memberships.

        Parameters
        ----------
        item : int
            Its number, from 0.

        Returns
        -------
        uint8[patient, slot]
        """
        return self.blocks[item].swapaxes(1, 2).reshape(-1, self.slots)[: self.patients]

    @cached_property
    def events(self) -> EventDatabase:
        """A patient's membership is above 0 exactly if they match the `order` pattern here."""
        flags = [self.grades(item) > 0 for item in range(len(self.blocks))]
        return EventDatabase.from_flags(flags, self.patients, self.slots)

    def memberships(self, pattern: Pattern) -> np.ndarray:
        """Give each patient's membership in a pattern.

        Parameters
        ----------
        pattern : Pattern
            A tuple of (step, item) events, ascending.

        Returns
        -------
        uint8[patient]
            The best, over all placings of the steps, of the weakest event.
        """
        best = np.full((self.patients, self.slots + 1), FULL, np.uint8)
        for step in sorted({position for position, _ in pattern}):
            events = [self.grades(item) for position, item in pattern if position == step]
            best[:, 1:] = np.maximum.accumulate(np.min([best[:, :-1], *events], axis=0), axis=1)
            best[:, 0] = 0
        return best[:, -1]

    def weigh(self, base: PatternBase) -> np.ndarray:
        """Give the weight of each pattern, large or not.

        Parameters
        ----------
        base : PatternBase
            `order` patterns over this database's items.

        Returns
        -------
        int64[pattern]
            Divided by `whole`, it is the fuzzy support.
        """
        weights = np.zeros(len(base), np.int64)
        patterns = base.offsets, base.positions, base.items
        _weigh(self.blocks, *patterns, empty_blocks(self.slots), weights)
        return weights


@kernel
def _weigh(
    grades: np.ndarray,
    offsets: np.ndarray,
    positions: np.ndarray,
    items: np.ndarray,
    ending: np.ndarray,
    weights: np.ndarray,
) -> None:
    """`ending[slot]` is the membership of the events so far, with the last step in that slot."""
    _, blocks, slots, _ = grades.shape
    for pattern in range(len(weights)):
        begin, end = offsets[pattern], offsets[pattern + 1]
        for block in range(blocks):
            best = zero()
            for event in range(begin, end):
                column = (items[event] * blocks + block) * slots
                before, best = zero(), zero()
                for slot in range(slots):
                    here, last = load(grades, column + slot), load(ending, slot)
                    if event > begin:
                        same_step = positions[event] == positions[event - 1]
                        here = lesser(here, last if same_step else before)
                    before, best = greater(before, last), greater(best, here)
                    store(ending, slot, here)
            weights[pattern] += lane_sum(best)
