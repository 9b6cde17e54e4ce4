"""Mine a hierarchy from the top down, and relate the patterns of its levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mining.fuzzy._pairing import Pairing
from mining.fuzzy.concepts import Concept
from mining.fuzzy.database import FuzzyDatabase, min_grade
from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.rules import RuleSet, strong_rules
from mining.fuzzy.search import DEFAULT_LIMIT, Thresholds, search
from mining.patterns import Pattern, PatternBase, support_count
from mining.tree import PatternTree, SearchTooLarge

Item = tuple[str, int]  # a concept, and the number of one of its labels


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings that all levels of a fuzzy search share.

    Attributes
    ----------
    epsilon : float
        Lower memberships count as 0.
    abnormal_only : bool
        Leave out each concept's normal label.
    filtered : bool
        Skip a concept that is too rare at its own level, and its children.
    max_length : int or None
        The most events in a sequence.
    limit : int
        A level with more large sequences than this raises `LevelTooLarge`.

    Examples
    --------
    >>> from mining.fuzzy.concepts import grade
    >>> from mining.fuzzy.partition import triangles
    >>> tree = Hierarchy({"fluid": None, "saline": "fluid", "blood": "fluid"})
    >>> litres = {"saline": np.array([[2, 1], [2, 1]]), "blood": np.array([[1, 2], [1, 1.8]])}
    >>> concepts = grade(tree, litres, lambda *_: triangles(top=2))
    >>> options = Options(max_length=1)
    >>> list(mine_levels(tree, concepts, [Thresholds(0.5, 0.5)] * 2, options).levels[0].large)
    [((0, 0),)]
    """

    epsilon: float = 0.1
    abnormal_only: bool = True
    filtered: bool = True
    max_length: int | None = 4
    limit: int = DEFAULT_LIMIT


class LevelTooLarge(SearchTooLarge):
    """The search of the level numbered `level`, from 1 at the top, passed its limit."""

    def __init__(self, refusal: SearchTooLarge, level: int) -> None:
        super().__init__(refusal.limit, refusal.fits, refusal.out_of_budget)
        self.level = level


@dataclass(frozen=True, eq=False)
class Level:
    """What `mine_levels` found at one level.

    `large` has all its large sequences, `maximal` those that are part of no other, and `rules` its
    strong rules. Each is worked out when first read.

    Attributes
    ----------
    number : int
        From 1 at the top.
    thresholds : Thresholds
        What makes a sequence large, and a rule strong.
    patients : dict of str to int
        For every concept of the level, how many patients have some kept label.
    mined, too_rare : tuple of str
        The concepts that were mined, and those too rare. Any others were dropped with their
        parents.
    items : tuple of (str, int)
        Each item's concept, and the number of its label.
    database : FuzzyDatabase
        The level's memberships.
    tree : PatternTree
        Its large sequences, as the search left them.
    measured : sequence of int[patient, slot]
        How closely each mined concept was measured, for the lift of rules.

    Examples
    --------
    >>> from mining.fuzzy.concepts import grade
    >>> from mining.fuzzy.partition import triangles
    >>> tree = Hierarchy({"fluid": None, "saline": "fluid", "blood": "fluid"})
    >>> litres = {"saline": np.array([[2, 1], [2, 1]]), "blood": np.array([[1, 2], [1, 1.8]])}
    >>> concepts = grade(tree, litres, lambda *_: triangles(top=2))
    >>> level = mine_levels(tree, concepts, [Thresholds(0.5, 0.5)] * 2, Options()).levels[1]
    >>> [(step, level.items[item]) for step, item in level.maximal[0]]
    [(0, ('saline', 2)), (1, ('blood', 2))]
    """

    number: int
    thresholds: Thresholds
    patients: dict[str, int]
    mined: tuple[str, ...]
    too_rare: tuple[str, ...]
    items: tuple[Item, ...]
    database: FuzzyDatabase
    tree: PatternTree
    measured: Sequence[np.ndarray]

    @cached_property
    def maximal(self) -> PatternBase:
        return self.tree.base()

    @cached_property
    def large(self) -> PatternBase:
        return self.tree.base(maximal=False)

    @cached_property
    def pairing(self) -> Pairing:
        return Pairing.of(self.measured, self.database.patients, self.database.slots)

    @cached_property
    def rules(self) -> RuleSet:
        min_confidence = self.thresholds.confidence
        return strong_rules(self.database, self.pairing, self.tree, self.large, min_confidence)


@dataclass(frozen=True, eq=False)
class MinedLevels:
    """The result of `mine_levels`.

    Attributes
    ----------
    hierarchy : Hierarchy
        The concepts and their parents.
    concepts : mapping of str to Concept
    levels : tuple of Level
        From the top down.

    Examples
    --------
    Behind "fluid deranged, then deranged again" lies "much saline, then much blood".

    >>> from mining.fuzzy.concepts import grade
    >>> from mining.fuzzy.partition import triangles
    >>> tree = Hierarchy({"fluid": None, "saline": "fluid", "blood": "fluid"})
    >>> litres = {"saline": np.array([[2, 1], [2, 1]]), "blood": np.array([[1, 2], [1, 1.8]])}
    >>> concepts = grade(tree, litres, lambda *_: triangles(top=2))
    >>> mined = mine_levels(tree, concepts, [Thresholds(0.5, 0.5)] * 2, Options())
    >>> top, bottom = mined.levels
    >>> (row,) = mined.refining(top.maximal[0], top, bottom)
    >>> [bottom.items[item] for _, item in bottom.large[row]]
    [('saline', 2), ('blood', 2)]
    """

    hierarchy: Hierarchy
    concepts: Mapping[str, Concept]
    levels: tuple[Level, ...]

    def refining(self, pattern: Pattern, upper: Level, lower: Level) -> np.ndarray:
        """Find the sequences that become a pattern once their events are lifted to its level.

        An abnormal label lifts to "deranged", and to a sum's labels on the same side of normal.

        Parameters
        ----------
        pattern : Pattern
            Over the items of `upper`.
        upper, lower : Level
            The pattern's level, and one below it.

        Returns
        -------
        int array
            Rows of `lower.large`.
        """
        own = [self._lifted(item, upper) for item in upper.items]
        lifted = [self._lifted(item, upper) for item in lower.items]
        base = lower.large
        explained, covered = np.zeros(len(base.items), bool), np.ones(len(base), bool)
        for step, item in pattern:
            fitting = np.array([other == own[item] for other in lifted], bool)
            matches = fitting[base.items] & (base.positions == step)
            explained |= matches
            covered &= base.sum_over_events(matches) > 0
        return np.flatnonzero(covered & (base.sum_over_events(~explained) == 0))

    def _lifted(self, item: Item, level: Level) -> tuple[str, int]:
        """The item's ancestor at a level, and the side of normal that it stands for there."""
        name, label = item
        ancestor = self.hierarchy.path(name)[: level.number][-1]
        side = self.concepts[name].side(label)
        if ancestor == name and name not in self.hierarchy.additive:
            return name, label
        return ancestor, side if ancestor in self.hierarchy.additive else abs(side)


def mine_levels(
    hierarchy: Hierarchy,
    concepts: Mapping[str, Concept],
    thresholds: Sequence[Thresholds],
    options: Options,
) -> MinedLevels:
    """Mine fuzzy sequences at each level of a hierarchy, from the top down (F-MLSPDA).

    Parameters
    ----------
    hierarchy : Hierarchy
        The concepts and their parents.
    concepts : mapping of str to Concept
        The memberships, from `mining.fuzzy.concepts.grade`.
    thresholds : sequence of Thresholds
        One per level.
    options : Options
        The settings that all levels share.

    Returns
    -------
    MinedLevels

    Raises
    ------
    LevelTooLarge
        Past `options.limit`.

    Examples
    --------
    >>> from mining.fuzzy.concepts import grade
    >>> from mining.fuzzy.partition import triangles
    >>> tree = Hierarchy({"fluid": None, "saline": "fluid", "blood": "fluid"})
    >>> litres = {"saline": np.array([[2, 1], [2, 1]]), "blood": np.array([[1, 2], [1, 1.8]])}
    >>> concepts = grade(tree, litres, lambda *_: triangles(top=2))
    >>> mined = mine_levels(tree, concepts, [Thresholds(0.5, 0.5)] * 2, Options())
    >>> for level in mined.levels:
    ...     print(level.mined, level.maximal[0], level.maximal.weights / level.database.whole)
    ('fluid',) ((0, 0), (1, 0)) [0.9]
    ('saline', 'blood') ((0, 1), (1, 3)) [0.9]
    """
    levels: list[Level] = []
    reached: set[str | None] = {None}
    shape = next(iter(concepts.values())).grades.shape[1:]
    for number, (names, own) in enumerate(zip(hierarchy.levels(), thresholds, strict=True), 1):
        kept = {name: _kept_labels(concepts[name], options) for name in names}
        patients = {name: _patients_with(concepts[name], kept[name], options) for name in names}
        min_count = support_count(own.support, shape[0]) if options.filtered else 0
        considered = [name for name in names if hierarchy.parents[name] in reached]
        too_rare = tuple(name for name in considered if patients[name] < min_count)
        mined = tuple(name for name in considered if name not in too_rare)
        reached.update(mined)
        items = tuple((name, label) for name in mined for label in kept[name])
        grades = np.array([concepts[name].grades[label] for name, label in items], np.uint8)
        database = FuzzyDatabase.from_grades(
            grades.reshape(len(items), *shape),
            [mined.index(name) for name, _ in items],
            options.epsilon,
        )
        try:
            tree = search(database, own, options.max_length, options.limit)
        except SearchTooLarge as error:
            raise LevelTooLarge(error, number) from None
        counts = _measurement_counts(concepts, mined)
        levels.append(Level(number, own, patients, mined, too_rare, items, database, tree, counts))
    return MinedLevels(hierarchy, concepts, tuple(levels))


def _kept_labels(concept: Concept, options: Options) -> list[int]:
    if concept.silent:
        return []
    dropped = concept.normal if options.abnormal_only else None
    return [label for label in range(len(concept.grades)) if label != dropped]


def _patients_with(concept: Concept, labels: list[int], options: Options) -> int:
    best = concept.grades[labels].max(axis=0, initial=0)
    return int(np.count_nonzero(best.max(axis=1) >= min_grade(options.epsilon)))


def _measurement_counts(concepts: Mapping[str, Concept], names: Sequence[str]) -> list[np.ndarray]:
    """For each of `names`, how closely each [patient, slot] was watched for its labels.

    A free category, such as a drug, is recorded only when it happens, so its records are the
    finding itself. It counts as watched up to the patient's last record of anything.
    """
    if all(concepts[name].affects_parent for name in names):
        return [concepts[name].measured for name in names]
    recorded = np.any([concept.measured for concept in concepts.values()], axis=0)
    present = np.logical_or.accumulate(recorded[:, ::-1], axis=1)[:, ::-1]
    return [concepts[name].measured if concepts[name].affects_parent else present for name in names]
