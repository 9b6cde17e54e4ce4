"""Each level's fuzzy patterns, rules and quality under the chosen settings."""

from dataclasses import dataclass, replace
from functools import cached_property

from evaluation.evidence import Evidence, evaluate
from icu_patterns.errors import InputError
from icu_patterns.study.adjusters import Adjusters, adjusters_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.crisp import too_large
from icu_patterns.study.patterns.pattern_set import Matches
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings import Settings
from icu_patterns.study.states import State
from mining.events import EventDatabase
from mining.fuzzy.concepts import Concept
from mining.fuzzy.database import FuzzyDatabase
from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.levels import Level, LevelTooLarge, MinedLevels, Options, mine_levels
from mining.fuzzy.partition import FULL
from mining.fuzzy.rules import Rule
from mining.fuzzy.search import Thresholds
from mining.patterns import PatternBase

from ..settings import Fuzzy, at_level
from .memberships import Graded, graded


@dataclass(frozen=True, eq=False)
class FuzzyItems:
    """What fuzzy patterns are made of."""

    context: Context
    hierarchy: Hierarchy
    concepts: dict[str, Concept]
    labels: tuple[tuple[str, int], ...]  # each item's concept and label
    states: tuple[State, ...]
    database: FuzzyDatabase
    epsilon: float

    def patterns(self, base: PatternBase) -> "FuzzyPatterns":
        events = self.database.events
        return FuzzyPatterns(self.context, self.states, base, events, *self._from_half, source=self)

    @cached_property
    def _from_half(self) -> tuple[EventDatabase, EventDatabase]:
        """Where each label or those beyond it, and where it alone, hold to at least one half."""
        database, wider, own = self.database, [], []
        for item, (name, label) in enumerate(self.labels):
            concept = self.concepts[name]
            labels = concept.partition.bands.or_worse(label) if concept.partition else [label]
            wider.append(2 * concept.grades[list(labels)].sum(axis=0) >= FULL)
            own.append(database.grades(item) >= FULL // 2)
        size = database.patients, database.slots
        return EventDatabase.from_flags(wider, *size), EventDatabase.from_flags(own, *size)


@dataclass(frozen=True, eq=False, kw_only=True)
class FuzzyPatterns(SequencePatterns):
    source: FuzzyItems

    def matches(self, index: int) -> Matches:
        degrees = self.source.database.memberships(self.base[index])
        return replace(super().matches(index), degrees=degrees)


@dataclass(frozen=True, eq=False)
class LevelResult:
    graded: Graded
    level: Level
    epsilon: float

    @property
    def name(self) -> str:
        return self.graded.outline.level_names[self.level.number - 1]

    @cached_property
    def items(self) -> FuzzyItems:
        graded, labels = self.graded, self.level.items
        states = tuple(graded.state(*item) for item in labels)
        return FuzzyItems(
            graded.context,
            graded.outline.hierarchy,
            graded.concepts,
            labels,
            states,
            self.level.database,
            self.epsilon,
        )

    @property
    def states(self) -> tuple[State, ...]:
        return self.items.states

    @cached_property
    def maximal(self) -> FuzzyPatterns:
        return self.items.patterns(self.level.maximal)

    @cached_property
    def large(self) -> FuzzyPatterns:
        return self.items.patterns(self.level.large)

    @cached_property
    def evidence(self) -> Evidence:
        return evaluate(self.level.maximal)

    def halves(self, *rules: Rule) -> FuzzyPatterns:
        """Each rule's antecedent and then its consequent, as patterns to put into words."""
        halves = [half for rule in rules for half in (rule.antecedent, rule.consequent)]
        return self.items.patterns(PatternBase.of(halves, "order"))


@dataclass(frozen=True, eq=False)
class FuzzyResult:
    graded: Graded
    mined: MinedLevels
    levels: tuple[LevelResult, ...]
    abnormal_only: bool


def _thresholds_at(fuzzy: Fuzzy, level: int) -> Thresholds:
    lists = fuzzy.fuzzy_supports, fuzzy.supports or fuzzy.fuzzy_supports, fuzzy.confidences
    return Thresholds(*(at_level(own, level) for own in lists))


def fuzzy_result(study: StudyData, settings: Settings) -> FuzzyResult:
    result = _result(study, graded(study, settings), Fuzzy.of(settings))
    return _under(study, result, adjusters_of(study, settings))


@step
def _under(study: StudyData, result: FuzzyResult, adjusters: Adjusters | None) -> FuzzyResult:
    own = replace(result.graded, context=replace(result.graded.context, adjusters=adjusters))
    levels = tuple(replace(level, graded=own) for level in result.levels)
    return replace(result, graded=own, levels=levels)


@step
def _result(study: StudyData, graded: Graded, fuzzy: Fuzzy) -> FuzzyResult:
    outline, names = graded.outline, graded.outline.level_names
    thresholds = [_thresholds_at(fuzzy, 1 + level) for level in range(len(names))]
    options = Options(
        epsilon=fuzzy.epsilon,
        abnormal_only=fuzzy.abnormal_only,
        filtered=fuzzy.filtered,
        max_length=fuzzy.max_length or None,
        limit=fuzzy.max_patterns,
    )
    try:
        mined = mine_levels(outline.hierarchy, graded.concepts, thresholds, options)
    except LevelTooLarge as refusal:
        patterns = f"large patterns of level {refusal.level} ({names[refusal.level - 1]})"
        support = thresholds[refusal.level - 1].fuzzy_support
        raise InputError(too_large(refusal, support, "fuzzy support", patterns)) from None
    levels = tuple(LevelResult(graded, level, fuzzy.epsilon) for level in mined.levels)
    return FuzzyResult(graded, mined, levels, fuzzy.abnormal_only)


def crisp_evidence(study: StudyData, settings: Settings) -> list[Evidence] | None:
    """Each level's quality with the same settings at fuzziness 0; None if that is too large."""
    try:
        levels = fuzzy_result(study, settings.changed("fuzzy", fuzziness=0)).levels
    except InputError:
        return None
    return [level.evidence for level in levels]
