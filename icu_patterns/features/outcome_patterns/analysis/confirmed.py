"""Outcome patterns, with how far each can be trusted."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.groups import Groups
from icu_patterns.study.patterns.adjusted import with_adjusters
from icu_patterns.study.patterns.pattern_set import Matches, PatternSet, SortKeys, SpanTimeline
from icu_patterns.study.settings import Settings
from icu_patterns.study.states import State, StateWords, with_range
from icu_patterns.study.units import listed
from mining.recent.patterns import CO_OCCURS, RecentPattern, relations
from mining.recent.score import probability

from ..settings import Prediction
from .confirmation import Confirmation, confirmation
from .contrast import Contrast, contrast
from .families import PatternFamilies, families
from .search import OutcomePatterns, outcome_patterns
from .spec import PredictionSpec, prediction_spec

HARMFUL_FIRST, STRONGEST_FIRST = "Harmful first", "Strongest first"


class ConfirmationStatus(IntEnum):
    CONFIRMED = 0
    MEASUREMENT = 1  # beats the shuffles, but not those measured alike and no worse
    UNCONFIRMED = 2
    UNCHECKED = 3

    @property
    def label(self) -> str:
        return ("Confirmed", "Not borne out in like patients", "Unconfirmed", "Not checked")[self]


@dataclass(frozen=True, eq=False)
class ConfirmedPatterns(PatternSet):
    found: OutcomePatterns
    contrast: Contrast
    confirmation: Confirmation | None

    @cached_property
    def statuses(self) -> np.ndarray:
        status = ConfirmationStatus
        if self.confirmation is None:
            return np.full(len(self), status.UNCHECKED)
        beyond_chance = np.where(self.contrast.holds, status.CONFIRMED, status.MEASUREMENT)
        return np.where(self.confirmation.confirmed, beyond_chance, status.UNCONFIRMED)

    def count(self, status: ConfirmationStatus) -> int:
        return int((self.statuses == status).sum())

    @cached_property
    def families(self) -> PatternFamilies:
        return families(self.found, self.statuses == ConfirmationStatus.CONFIRMED)

    def leaders(self, order: np.ndarray) -> np.ndarray:
        """One pattern per family, out of some patterns and in their order."""
        return order[self.families.leads[order]]

    def family(self, index: int) -> tuple[PatternSet, np.ndarray]:
        return self, self.families.similar(index)

    def rated_class(self, index: int) -> int:
        return self.found.rated_class(index)

    def groups(self, indices: np.ndarray) -> Groups:
        own = [(g.shown, g.or_worse, g.assessable) for g in self.found.groups(indices.tolist())]
        return Groups(*np.reshape(own, (len(own), 3, -1)).swapaxes(0, 1))

    @cached_property
    def labels(self) -> np.ndarray:
        """The class that each pattern goes with."""
        return np.array([finding.label for finding in self.found.findings], int)

    @property
    def lengths(self) -> np.ndarray:
        return self.found.scores.lengths[self.found.places]

    @cached_property
    def items(self) -> np.ndarray:
        return np.array([own.state for one in self.found.findings for own in one.pattern], int)

    def patients_among(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Only those whose outcome counts were searched, and each is another person."""
        return np.array([self.found.rate(index).patients for index in range(len(self))], int)

    def rates(self) -> np.ndarray:
        return np.array([self.found.rate(index).share for index in range(len(self))])

    def sort_keys(self) -> SortKeys:
        keys: SortKeys = {
            HARMFUL_FIRST: lambda: 2 * self.statuses + (self.labels != self.found.outcomes.bad),
            STRONGEST_FIRST: lambda: self.statuses,
        }
        return keys | super().sort_keys()

    def sentence(self, index: int, name: StateWords = with_range) -> str:
        return sentence(self.states, self.found.findings[index].pattern, name)

    def timeline(self, index: int) -> SpanTimeline:
        found = self.found
        states = [self.states[own.state] for own in found.findings[index].pattern]
        grid = found.clock.grid
        spans = (found.typical_hours(index) - grid.start_hours) / grid.window_hours
        return SpanTimeline(states, spans, found.single_rates(index))

    def caveat(self, index: int) -> str:
        status = ConfirmationStatus(self.statuses[index])
        return "" if status == ConfirmationStatus.CONFIRMED else status.label

    def columns(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        found, rows, classes = self.found, indices.tolist(), np.array(self.found.outcomes.classes)
        self.contrast.prepare(rows)
        odds, statuses = [found.findings[row].log_odds for row in rows], self.statuses[indices]
        columns = {
            "class": classes[self.labels[indices]],
            "score": np.array(list(map(probability, odds))),
            "log_odds": np.array(odds),
            "confirmed": statuses == ConfirmationStatus.CONFIRMED,
            "standing": np.array([status.name.lower() for status in ConfirmationStatus])[statuses],
            "event": classes[np.array(list(map(found.rated_class, rows)), int)],
        }
        for group, rates in {
            "with": map(found.rate, rows),
            "without": map(self.contrast.without, rows),
            "with_suffix": (found.rate(row, dropped=1) for row in rows),
        }.items():
            counts = np.array(list(rates), int).reshape(-1, 2)
            columns[f"events_{group}"], columns[f"patients_{group}"] = counts.T
        columns["beats_parts"] = self.families.beats_parts[indices]
        columns["leads_family"] = self.families.leads[indices]
        columns["similar"] = np.array([len(self.families.similar(row)) for row in rows], int)
        return columns | self.adjusted_columns(indices)

    def parts(self, indices: np.ndarray) -> dict[str, list[Any]]:
        patterns = [self.found.findings[index].pattern for index in indices.tolist()]
        states = [{"variable": s.variable, "state": s.name, "range": s.range} for s in self.states]
        return {
            "states": [[states[own.state] for own in pattern] for pattern in patterns],
            "relations": list(map(_relation_records, patterns)),
        }

    def matches(self, index: int) -> Matches:
        confirmed = self.statuses[index] == ConfirmationStatus.CONFIRMED
        return replace(self.found.matches(index, confirmed), context=self.context)


def _relation_records(pattern: RecentPattern) -> list[dict[str, Any]]:
    return [
        {"first": a, "second": b, "relation": "co-occurs" if how == CO_OCCURS else "before"}
        for (a, b), how in relations(pattern).items()
    ]


def sentence(
    states: tuple[State, ...], pattern: RecentPattern, name: StateWords = with_range
) -> str:
    """Each state in order of its start, with the earlier ones that still hold then."""
    pairs, text = relations(pattern), ""
    for at, (state, _) in enumerate(pattern):
        own = name(states[state], state not in (one.state for one in pattern[:at]))
        lasting = [pattern[n].state for n in range(at) if pairs[n, at] == CO_OCCURS]
        if at == 0:
            text = own
        elif len(lasting) == at:
            text += f", joined by {own}"
        else:
            text += f", then {own}"
            if lasting:
                names = listed([name(states[other], False) for other in lasting])
                text += f" while {names} {'lasts' if len(lasting) == 1 else 'last'}"
    return text


@step
def candidates(
    study: StudyData, spec: PredictionSpec, shuffles: Confirmation | None = None
) -> ConfirmedPatterns:
    """Without `shuffles` none is checked, which takes no time."""
    found = outcome_patterns(study, spec)
    return ConfirmedPatterns(found.context, found.states, found, contrast(study, spec), shuffles)


def confirmed_patterns(study: StudyData, settings: Settings) -> ConfirmedPatterns:
    spec, confirm = prediction_spec(study, settings), Prediction.of(settings).confirm
    return with_adjusters(study, settings, _checked(study, spec, confirm))


@step
def _checked(study: StudyData, spec: PredictionSpec, confirm: bool) -> ConfirmedPatterns:
    result = candidates(study, spec, confirmation(study, spec) if confirm else None)
    _ = result.families  # here, where there is progress and cancel
    return result
