"""The severity scores that a prediction is measured against."""

from collections.abc import Iterator

import numpy as np

from evaluation.prediction import has_enough_events
from icu_patterns.cohort.model import Cohort
from icu_patterns.study.giveaways import severity_scores
from icu_patterns.study.settings import Scope


def known_severity(
    cohort: Cohort, scope: Scope, patients: np.ndarray, event: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each score's label, its values and who has one, where they are enough to measure it."""
    for trait in severity_scores(cohort, scope):
        score = trait.values[patients]
        known = ~np.isnan(score)
        if has_enough_events(event[known]):
            yield trait.label, score, known
