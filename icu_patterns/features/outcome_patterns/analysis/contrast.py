"""Outcome patterns against those who are without them: measured alike, and no worse.

The score compares with everyone. So being measured at all can make a pattern pass, and so can
being less ill than those in a more severe band.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.patterns.pattern_set import Rate
from mining.control import current, on_all_threads
from mining.recent.score import bayesian_score

from .search import OutcomePatterns, outcome_patterns
from .spec import PredictionSpec

_BATCH_CELLS = 4_000_000  # patterns × patients that a thread takes at a time


@dataclass(eq=False)
class Contrast:
    """Worked out on demand, so that a page can show its first patterns at once."""

    found: OutcomePatterns
    _without: dict[int, np.ndarray] = field(default_factory=dict)  # the patients of each class

    def without(self, index: int, label: int | None = None) -> Rate:
        if index not in self._without:
            self._count([index])
        counts = self._without[index]
        label = self.found.rated_class(index) if label is None else label
        return Rate(int(counts[label]), int(counts.sum()))

    @property
    def holds(self) -> np.ndarray:
        """bool per pattern: it passes the Bayesian score against these patients too."""
        found = self.found
        self.prepare(range(len(found)))
        scores = [
            bayesian_score(*finding.counts[0], rest.events, rest.patients - rest.events)
            for index, finding in enumerate(found.findings)
            for rest in [self.without(index, finding.label)]
        ]
        return np.array(scores) >= found.rules.delta

    def prepare(self, indices: Sequence[int]) -> None:
        """Count for many patterns at once. Sorted by their endings, they share most of the work."""
        findings, size = self.found.findings, max(1, _BATCH_CELLS // self.found.records.count)
        missing = sorted(set(indices) - set(self._without), key=lambda i: findings[i].pattern[::-1])
        batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        control, waiting = current(), iter(batches)
        control.begin("Comparing with like patients", len(batches))

        def work(_: int) -> None:
            for batch in waiting:
                with control.for_one_of_many().active():
                    self._count(batch)
                control.advance()

        on_all_threads(control, work)

    def _count(self, indices: list[int]) -> None:
        outcomes = self.found.outcomes
        classes = [outcomes.codes == label for label in range(len(outcomes.classes))]
        for index, groups in zip(indices, self.found.groups(indices), strict=True):
            without = groups.without
            self._without[index] = np.array([np.count_nonzero(without & own) for own in classes])


@step
def contrast(study: StudyData, spec: PredictionSpec) -> Contrast:
    return Contrast(outcome_patterns(study, spec))
