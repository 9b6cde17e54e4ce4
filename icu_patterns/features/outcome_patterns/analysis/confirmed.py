"""Outcome patterns sorted by how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

from .confirmation import Confirmation, confirmation
from .contrast import Contrast, contrast
from .search import OutcomePatterns, outcome_patterns
from .spec import prediction_spec

ORDERS = ("Strongest first", "Highest rate", "Lowest rate", "Most patients", "Longest first")


class ConfirmationStatus(IntEnum):
    CONFIRMED = 0
    MEASUREMENT = 1  # beats the shuffles, but not those measured alike and no worse
    UNCONFIRMED = 2
    UNCHECKED = 3


@dataclass(frozen=True, eq=False)
class ConfirmedPatterns:
    found: OutcomePatterns
    contrast: Contrast
    confirmation: Confirmation | None

    @cached_property
    def statuses(self) -> np.ndarray:
        if self.confirmation is None:
            return np.full(len(self.found), ConfirmationStatus.UNCHECKED)
        beyond_chance = np.where(
            self.contrast.holds, ConfirmationStatus.CONFIRMED, ConfirmationStatus.MEASUREMENT
        )
        return np.where(self.confirmation.confirmed, beyond_chance, ConfirmationStatus.UNCONFIRMED)

    def count(self, standing: ConfirmationStatus) -> int:
        return int((self.statuses == standing).sum())

    def ordered(self, by: str = ORDERS[0]) -> list[int]:
        """By standing, then as asked, then by strength."""
        rates = [self.found.rate(index) for index in range(len(self.found))]
        shares, patients = np.array([(r.share, r.patients) for r in rates]).reshape(-1, 2).T
        lengths = self.found.scores.lengths[self.found.places]
        keys = np.zeros(len(rates)), -shares, shares, -patients, -lengths
        return np.lexsort((keys[ORDERS.index(by)], self.statuses)).tolist()

    def narrowed(
        self, by: str, standing: ConfirmationStatus, label: int | None, terms: Sequence[str]
    ) -> list[int]:
        """Those of one standing that predict a class and hold some variables or states."""
        found = self.found

        def holds(index: int, term: str) -> bool:
            states = (found.states[step.state] for step in found.findings[index].pattern)
            return any(term in (state.label, state.text) for state in states)

        return [
            index
            for index in self.ordered(by)
            if self.statuses[index] == standing
            and label in (None, found.findings[index].label)
            and all(holds(index, term) for term in terms)
        ]


def confirmed_patterns(study: StudyData, settings: Settings) -> ConfirmedPatterns:
    spec = prediction_spec(study, settings)
    found, checked = outcome_patterns(study, spec), contrast(study, spec)
    shuffled = confirmation(study, spec) if settings.prediction.confirm else None
    result = ConfirmedPatterns(found, checked, shuffled)
    _ = result.statuses  # here, where there is progress and cancel
    return result
