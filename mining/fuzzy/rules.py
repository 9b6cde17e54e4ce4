"""Rules A ⇒ B: the large sequences, split between two steps."""

from dataclasses import dataclass

import numpy as np

from mining.fuzzy._lift import lifts
from mining.fuzzy._paired import paired_weights
from mining.fuzzy._pairing import Pairing
from mining.fuzzy.database import FuzzyDatabase
from mining.fuzzy.partition import FULL
from mining.kernels import inlined, kernel
from mining.patterns import Pattern, PatternBase
from mining.tree import CHILDREN, FIRST_CHILD, KEY, RANK_BITS, ROOT, WEIGHT, PatternTree

__all__ = ["Rule", "RuleSet"]


@dataclass(frozen=True)
class Rule:
    """A rule A ⇒ B, as `RuleSet.listed` gives it.

    Attributes
    ----------
    antecedent, consequent : Pattern
        A and B. The steps of each count from 0.
    sequence : int
        A, then B, as a row of the large sequences.
    fuzzy_support : float
        That of A, then B.
    confidence : float
        The fuzzy support, over that of A.
    lift : float
        The fuzzy support, over what it would be if A and B were unrelated.
    reverse_support : float
        The fuzzy support of B, then A.
    repeats : bool
        Whether B has a concept of A.

    Examples
    --------
    >>> from mining.fuzzy.concepts import grade
    >>> from mining.fuzzy.hierarchy import Hierarchy
    >>> from mining.fuzzy.levels import Options, mine_levels
    >>> from mining.fuzzy.partition import triangles
    >>> from mining.fuzzy.search import Thresholds
    >>> tree = Hierarchy({"saline": None, "blood": None})
    >>> litres = {"saline": np.array([[2, 1], [2, 1]]), "blood": np.array([[1, 2], [1, 1.8]])}
    >>> concepts = grade(tree, litres, lambda *_: triangles(top=2))
    >>> (level,) = mine_levels(tree, concepts, [Thresholds(0.5, 0.5)], Options()).levels
    >>> (rule,) = level.rules.listed()
    >>> [level.items[item][0] for _, item in rule.antecedent + rule.consequent]
    ['saline', 'blood']
    >>> rule.fuzzy_support, rule.confidence, rule.reverse_support
    (0.9, 0.9, 0.0)
    """

    antecedent: Pattern
    consequent: Pattern
    sequence: int
    fuzzy_support: float
    confidence: float
    lift: float
    reverse_support: float
    repeats: bool


@dataclass(frozen=True, eq=False)
class RuleSet:
    """A level's strong rules: first those that do not repeat a concept, and then by lift.

    Attributes
    ----------
    database : FuzzyDatabase
        The level's memberships.
    large : PatternBase
        The level's large sequences.
    sequence : int[rule]
        Each rule's row of `large`.
    steps : int[rule]
        How many of its steps are the antecedent.
    confidence, lift, repeats : array[rule]
        As in `Rule`.

    Examples
    --------
    >>> from mining.fuzzy.concepts import grade
    >>> from mining.fuzzy.hierarchy import Hierarchy
    >>> from mining.fuzzy.levels import Options, mine_levels
    >>> from mining.fuzzy.partition import triangles
    >>> from mining.fuzzy.search import Thresholds
    >>> tree = Hierarchy({"saline": None, "blood": None})
    >>> litres = {"saline": np.array([[2, 1], [2, 1]]), "blood": np.array([[1, 2], [1, 1.8]])}
    >>> concepts = grade(tree, litres, lambda *_: triangles(top=2))
    >>> (level,) = mine_levels(tree, concepts, [Thresholds(0.5, 0.5)], Options()).levels
    >>> confident = np.flatnonzero(level.rules.confidence >= 0.8)
    >>> [(rule.antecedent, rule.consequent) for rule in level.rules.listed(confident)]
    [(((0, 1),), ((0, 3),))]
    """

    database: FuzzyDatabase
    large: PatternBase
    sequence: np.ndarray
    steps: np.ndarray
    confidence: np.ndarray
    lift: np.ndarray
    repeats: np.ndarray

    def __len__(self) -> int:
        return len(self.sequence)

    def listed(self, rows: slice | np.ndarray = slice(None)) -> list[Rule]:
        """Make objects of some rules, and weigh their reverse order.

        Parameters
        ----------
        rows : slice or int array, optional
            By default, all of them.

        Returns
        -------
        list of Rule
        """
        sequences = self.large.take(self.sequence[rows])
        halves = [
            _split(sequences[row], steps) for row, steps in enumerate(self.steps[rows].tolist())
        ]
        backwards = PatternBase.of([_joined(then, first) for first, then in halves], "order")
        figures = (
            self.sequence[rows],
            sequences.weights / self.database.whole,
            self.confidence[rows],
            self.lift[rows],
            self.database.weigh(backwards) / self.database.whole,
            self.repeats[rows],
        )
        columns = zip(*(figure.tolist() for figure in figures), strict=True)
        return [Rule(*half, *own) for half, own in zip(halves, columns, strict=True)]


def strong_rules(
    database: FuzzyDatabase,
    pairing: Pairing,
    tree: PatternTree,
    large: PatternBase,
    min_confidence: float,
) -> RuleSet:
    """`large` holds every pattern of `tree`."""
    splits = 1 + np.flatnonzero(np.diff(large.positions) > 0)  # the first event of each B
    sequence = np.repeat(np.arange(len(large)), large.lengths)[splits]
    bounds = np.column_stack([large.offsets[sequence], splits, large.offsets[sequence + 1]])
    halves, repeats = np.zeros((len(splits), 2), np.int64), np.zeros(len(splits), bool)
    _find_halves(
        tree.nodes, large.positions, large.items, database.concepts, bounds, halves, repeats
    )
    # One division rounds as the decimal threshold does, so a tie stays a tie.
    confidence = large.weights[sequence] / tree.nodes[halves[:, 0], WEIGHT]
    strong = np.flatnonzero(confidence >= min_confidence)
    steps = large.positions[splits[strong]]
    halves_weights = tree.nodes[halves[strong], WEIGHT]
    lift = lifts(
        large.weights[sequence[strong]] / FULL,
        paired_weights(database, pairing, large, bounds[strong], halves[strong, 1]) / FULL,
        halves_weights / FULL,
        np.maximum(tree.min_weight, min_confidence * halves_weights[:, 0]) / FULL,
        database.patients,
        _candidates(large),
    )
    order = np.lexsort((-lift, repeats[strong]))
    rows = strong[order]
    return RuleSet(
        database, large, sequence[rows], steps[order], confidence[rows], lift[order], repeats[rows]
    )


def _candidates(large: PatternBase) -> int:
    """The pairs of large sequences that together are no longer than the longest."""
    counts = np.bincount(large.lengths, minlength=1)
    return int(np.convolve(counts, counts)[: len(counts)].sum())


def _joined(first: Pattern, then: Pattern) -> Pattern:
    return (*first, *((first[-1][0] + 1 + step, item) for step, item in then))


def _split(pattern: Pattern, steps: int) -> tuple[Pattern, Pattern]:
    first = tuple(event for event in pattern if event[0] < steps)
    return first, tuple((step - steps, item) for step, item in pattern[len(first) :])


@inlined
def _node(nodes: np.ndarray, positions: np.ndarray, items: np.ndarray, begin: int, end: int) -> int:
    """The node of a stretch of a large sequence, which is large too."""
    node = ROOT
    for event in range(begin, end):
        gap = positions[event] - positions[max(event - 1, begin)]
        key = gap << RANK_BITS | items[event]
        node, among = nodes[node, FIRST_CHILD], nodes[node, CHILDREN]
        while among > 1:
            half = among // 2
            node += half * (nodes[node + half, KEY] <= key)
            among -= half
    return node


@kernel
def _find_halves(
    nodes: np.ndarray,
    positions: np.ndarray,
    items: np.ndarray,
    concepts: np.ndarray,
    bounds: np.ndarray,
    halves: np.ndarray,
    repeats: np.ndarray,
) -> None:
    """For each (begin, split, end) in `bounds`: the nodes of A and B, and whether B repeats A."""
    for rule in range(len(bounds)):
        for half in range(2):
            begin, end = bounds[rule, half], bounds[rule, half + 1]
            halves[rule, half] = _node(nodes, positions, items, begin, end)
        for earlier in range(bounds[rule, 0], bounds[rule, 1]):
            if repeats[rule]:
                break
            for later in range(bounds[rule, 1], bounds[rule, 2]):
                repeats[rule] |= concepts[items[earlier]] == concepts[items[later]]
