"""Mine a hierarchy from the top down, and relate the patterns of its levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mining.fuzzy._pairing import Pairing
from mining.fuzzy.concepts import Concept
from mining.fuzzy.database import FuzzyDatabase, least_grade
from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.rules import RuleSet, strong_rules
from mining.fuzzy.search import DEFAULT_LIMIT, Thresholds, search
from mining.patterns import Pattern, PatternBase, support_count
from mining.tree import PatternTree, SearchTooLarge

Item = tuple[str, int]  # a concept, and the number of one of its labels


@dataclass(frozen=True, kw_only=True)
class Options:
    """`filtered` skips the children of a concept that is too rare at its own level."""

    epsilon: float = 0.1
    abnormal_only: bool = True
    filtered: bool = True
    max_length: int | None = 4
    limit: int = DEFAULT_LIMIT


class LevelTooLarge(SearchTooLarge):
    def __init__(self, refusal: SearchTooLarge, level: int) -> None:
        super().__init__(refusal.limit, refusal.fits, refusal.laborious)
        self.level = level


@dataclass(frozen=True, eq=False)
class Level:
    number: int  # from 1 at the top
    thresholds: Thresholds
    patients: dict[str, int]  # for every concept of the level, how many have some kept label
    mined: tuple[str, ...]
    too_rare: tuple[str, ...]  # the other concepts were dropped with their parents
    items: tuple[Item, ...]
    database: FuzzyDatabase
    tree: PatternTree
    measured: Sequence[np.ndarray]  # per mined concept, as `_measurement_counts` gives it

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
    hierarchy: Hierarchy
    concepts: Mapping[str, Concept]
    levels: tuple[Level, ...]

    def refining(self, pattern: Pattern, upper: Level, lower: Level) -> np.ndarray:
        """The rows of `lower.large` that become `pattern` once their events are lifted to `upper`.

        An abnormal label lifts to "deranged", and to a sum's labels on the same side of normal.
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
    """F-MLSPDA, with one of `thresholds` per level. Raises LevelTooLarge past the limit."""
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
    return int(np.count_nonzero(best.max(axis=1) >= least_grade(options.epsilon)))


def _measurement_counts(concepts: Mapping[str, Concept], names: Sequence[str]) -> list[np.ndarray]:
    """For each of `names`, how closely each [patient, slot] was watched for its labels.

    A free category, such as a drug, is recorded only when it happens, so its records are the
    finding itself. It counts as watched up to the patient's last record of anything.
    """
    if all(concepts[name].has_a_say for name in names):
        return [concepts[name].measured for name in names]
    recorded = np.any([concept.measured for concept in concepts.values()], axis=0)
    present = np.logical_or.accumulate(recorded[:, ::-1], axis=1)[:, ::-1]
    return [concepts[name].measured if concepts[name].has_a_say else present for name in names]
