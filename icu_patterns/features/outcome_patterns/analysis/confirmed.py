"""Outcome patterns sorted by how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from icu_patterns.study.cache import Study
from icu_patterns.study.settings import Settings

from .confirmation import Confirmation, confirmation
from .contrast import Contrast, contrast
from .search import OutcomePatterns, outcome_patterns
from .spec import question_of

ORDERS = ("Strongest first", "Highest rate", "Lowest rate", "Most patients", "Longest first")


class Standing(IntEnum):
    CONFIRMED = 0
    MEASUREMENT = 1  # beats the shuffles, but not those measured alike and no worse
    UNCONFIRMED = 2
    UNCHECKED = 3


@dataclass(frozen=True, eq=False)
class Verdicts:
    found: OutcomePatterns
    contrast: Contrast
    confirmation: Confirmation | None

    @cached_property
    def standings(self) -> np.ndarray:
        if self.confirmation is None:
            return np.full(len(self.found), Standing.UNCHECKED)
        beyond_chance = np.where(self.contrast.holds, Standing.CONFIRMED, Standing.MEASUREMENT)
        return np.where(self.confirmation.confirmed, beyond_chance, Standing.UNCONFIRMED)

    def count(self, standing: Standing) -> int:
        return int((self.standings == standing).sum())

    def ordered(self, by: str = ORDERS[0]) -> list[int]:
        """By standing, then as asked, then by strength."""
        rates = [self.found.rate(index) for index in range(len(self.found))]
        shares, patients = np.array([(r.share, r.patients) for r in rates]).reshape(-1, 2).T
        lengths = self.found.scores.lengths[self.found.places]
        keys = np.zeros(len(rates)), -shares, shares, -patients, -lengths
        return np.lexsort((keys[ORDERS.index(by)], self.standings)).tolist()

    def narrowed(
        self, by: str, standing: Standing, label: int | None, terms: Sequence[str]
    ) -> list[int]:
        """Those of one standing that predict a class and hold some variables or states."""
        found = self.found

        def holds(index: int, term: str) -> bool:
            states = (found.states[step.state] for step in found.findings[index].pattern)
            return any(term in (state.label, state.text) for state in states)

        return [
            index
            for index in self.ordered(by)
            if self.standings[index] == standing
            and label in (None, found.findings[index].label)
            and all(holds(index, term) for term in terms)
        ]


def verdicts(study: Study, settings: Settings) -> Verdicts:
    question = question_of(study, settings)
    found, checked = outcome_patterns(study, question), contrast(study, question)
    shuffled = confirmation(study, question) if settings.prediction.confirm else None
    result = Verdicts(found, checked, shuffled)
    _ = result.standings  # here, where there is progress and cancel
    return result
