"""What a file that leaves the hospital may say: nothing about a group of only a few people."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import Outcomes, first_stays, outcomes_of, people_of
from icu_patterns.study.patterns.adjusted import under
from icu_patterns.study.patterns.pattern_set import Figures, PatternSet, counts
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import counted


@dataclass(frozen=True, eq=False)
class Disclosure:
    """As made without arguments, it hides nothing."""

    min_group: int = 1
    searched: int = 0  # this total is always exact
    rounded: bool = False  # the other totals are not, since a small group lies between two of them
    first_stays: np.ndarray | None = None  # bool per row, where some people have several

    def is_small(self, *sizes: np.ndarray | int) -> np.ndarray:
        """Whether any of some counts is small; per entry, if they are arrays."""
        return np.any([(np.asarray(n) > 0) & (n < self.min_group) for n in sizes], axis=0)

    def splits(self, part: np.ndarray | int, whole: np.ndarray | int) -> np.ndarray:
        """Whether a part, or the rest of its whole, is small."""
        return self.is_small(part, whole - part)

    def refusal(self) -> InputError:
        return InputError(f"Withheld, since it would describe fewer than {self.min_group} people.")

    def total(self, count: int, noun: str = "") -> str:
        """One of the cohort's totals, such as the deaths or those left out."""
        lead, step = "", 2 * self.min_group
        if self.is_small(count):
            lead, count = "fewer than ", self.min_group
        elif self.rounded and count not in (0, self.searched):
            lead, count = "about ", (count + self.min_group) // step * step
        return lead + (counted(count, noun) if noun else f"{count:,}")

    def share(self, part: int, whole: int) -> float | str:
        """A share, or words in place of one that would give a small count."""
        if self.splits(part, whole):
            return "a few" if self.is_small(part) else "nearly all"
        return part / whole

    def listable(self, patterns: PatternSet) -> np.ndarray:
        """bool per pattern: enough people show it, and enough lack it."""
        people = patterns.patients
        if self.first_stays is not None:
            people = patterns.patients_among(self.first_stays)
        lacking = len(patterns.context.table) - patterns.patients
        return (people >= self.min_group) & ~self.is_small(lacking)

    def has_small_cell(self, figures: Figures) -> np.ndarray:
        """Whether outcome figures rest on a small group, or differ from each other by one."""
        groups = [counts(figures, "with"), counts(figures, "without")]
        if "patients_with_suffix" in figures:
            groups.append(tuple(np.subtract(counts(figures, "with_suffix"), groups[0])))
        return np.any([self.splits(*group) for group in groups], axis=0)

    def listed(self, patterns: PatternSet, by: str | None = None) -> np.ndarray:
        order = patterns.ordered(by)
        if self.min_group == 1:
            return order
        order = order[self.listable(patterns)[order]]
        return self.withheld_last(patterns, order) if patterns.sorts_by_outcome(by) else order

    def withheld_last(self, patterns: PatternSet, order: np.ndarray) -> np.ndarray:
        """In a list that is sorted by outcome, a row's neighbours would tell what is withheld."""
        if patterns.context.outcomes is None or self.min_group == 1:
            return order
        small = self.has_small_cell(under(patterns, None).columns(order))  # no ratio is fitted
        by_words = np.argsort(patterns.spelt_out(order[small]))
        return np.append(order[~small], order[small][by_words])

    def reveals(self, outcomes: Outcomes, events: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """Whether some counts are a total that is rounded, or a small group short of a total."""
        totals = [(own == outcomes.bad, own >= 0) for own in (outcomes.recorded, outcomes.codes)]
        rests = [(had.sum() - events, known.sum() - patients) for had, known in totals]
        return np.any([self.splits(*own) | self.rounded & (own[1] == 0) for own in rests], axis=0)


EXACT = Disclosure()


def check_size(study: StudyData, settings: Settings) -> None:
    if people_of(study, settings.scope).max() + 1 < settings.min_group:
        raise InputError(
            f"There are fewer than {settings.min_group} people, and no smaller group is described. "
            "Add patients, or allow smaller groups."
        )


@step
def disclosure_of(study: StudyData, settings: Settings) -> Disclosure:
    scope, min_group = settings.scope, settings.min_group
    selection, people = select(study, scope.filters), people_of(study, scope)
    cells = [count for own in selection.exclusions for count in (own.outside, own.unknown)]
    if outcomes := outcomes_of(study, scope):
        for who in (outcomes.counted, outcomes.repeats, ~outcomes.counted & ~outcomes.repeats):
            cells += np.bincount(outcomes.recorded[who] + 1).tolist()
    rounded = bool(Disclosure(min_group).is_small(*cells))
    first = first_stays(study, scope, np.ones(len(people), bool))
    return Disclosure(
        min_group, len(people), rounded, None if first.all() or min_group == 1 else first
    )
