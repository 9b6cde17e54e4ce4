"""What crisp, fuzzy and outcome patterns all are to the rest of the program."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evaluation.adjusted import AdjustedRisks, adjusted_risks
from icu_patterns.cohort.treatments import caution
from icu_patterns.study.context import Context
from icu_patterns.study.groups import Groups
from icu_patterns.study.states import State, StateWords, with_range
from mining.control import current

ABNORMAL_FIRST, MOST_PATIENTS, LONGEST = "Abnormal states first", "Most patients", "Longest"
HEAVIEST = "Highest fuzzy support"
HIGHEST_RATE, LOWEST_RATE = "Highest outcome rate", "Lowest outcome rate"
HIGHEST_ADJUSTED, LOWEST_ADJUSTED = "Highest adjusted ratio", "Lowest adjusted ratio"
_BATCH_CELLS = 2_000_000  # patterns × patients that are matched at once
BATCH_RECORDS = 2000  # rows that are put into words at once

SortKeys = dict[str, Callable[[], np.ndarray]]  # the lowest comes first
Figures = Mapping[str, Any]  # one pattern's record, or the columns of many


def counts(figures: Figures, group: str) -> tuple[Any, Any]:
    """(events, patients) of the group "with", "without" or "with_suffix"."""
    return figures[f"events_{group}"], figures[f"patients_{group}"]


class Rate(NamedTuple):
    events: int
    patients: int

    @classmethod
    def among(cls, who: np.ndarray, event: np.ndarray) -> "Rate":
        """From bool per patient."""
        return cls(int(np.count_nonzero(who & event)), int(np.count_nonzero(who)))

    @property
    def share(self) -> float:
        return self.events / self.patients if self.patients else float("nan")


class StepTimeline(NamedTuple):
    """A picture with a column per step."""

    headings: list[list[str]]  # the lines above each column
    events: list[tuple[int, State]]  # with its column


class SpanTimeline(NamedTuple):
    """A picture with a bar per state."""

    states: list[State]
    spans: np.ndarray  # float[state, (start, end)], as shares of the window
    alone: list[Rate]  # the outcome with each state by itself


@dataclass(frozen=True, eq=False)
class Matches:
    """One pattern's patients. Rows are those of `context.table`."""

    context: Context
    states: tuple[State, ...]  # of each event
    slots: np.ndarray  # int[patient, event, (first slot, last slot)]; -1 without the pattern
    groups: Groups
    beyond_chance: bool  # its link to the outcome stands out, given all that were searched
    degrees: np.ndarray | None = None  # per cent per patient, for a fuzzy pattern


@dataclass(frozen=True, eq=False)
class PatternSet(ABC):
    """Patterns are numbered from 0. Words and figures are made only for those asked for."""

    context: Context
    states: tuple[State, ...]

    @property
    @abstractmethod
    def lengths(self) -> np.ndarray:
        """The events in each pattern."""

    @property
    @abstractmethod
    def items(self) -> np.ndarray:
        """The state of every event, pattern after pattern."""

    @abstractmethod
    def patients_among(self, rows: np.ndarray | None = None) -> np.ndarray:
        """How many show each pattern, of everyone or of some rows given as bool per row."""

    @abstractmethod
    def rates(self) -> np.ndarray:
        """The outcome rate with each pattern."""

    @abstractmethod
    def sentence(self, index: int, name: StateWords = with_range) -> str: ...

    def spelt_out(self, indices: np.ndarray) -> list[str]:
        """The text in JSON and CSV. Programs rely on it, so it does not follow the wording."""
        return list(map(self.sentence, indices.tolist()))

    @abstractmethod
    def timeline(self, index: int) -> StepTimeline | SpanTimeline: ...

    @abstractmethod
    def columns(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        """The unrounded figures of some patterns, under their names in JSON and CSV."""

    @abstractmethod
    def parts(self, indices: np.ndarray) -> dict[str, list[Any]]:
        """The further columns that JSON holds."""

    @abstractmethod
    def matches(self, index: int) -> Matches: ...

    @abstractmethod
    def groups(self, indices: np.ndarray) -> Groups:
        """bool[pattern, patient], for some patterns."""

    def family(self, index: int) -> tuple["PatternSet", np.ndarray]:
        """The patterns that one stands for in a list, as they match largely the same patients."""
        return self, np.empty(0, int)

    def rated_class(self, index: int) -> int:
        """The value of the outcome whose risk is given."""
        assert self.context.outcomes is not None
        return self.context.outcomes.bad

    def caveat(self, index: int) -> str:
        """A few words that a card must carry."""
        return ""

    def caution(self, index: int | None = None) -> str:
        """What must be said of the treatments in one pattern, or in any."""
        variables = self.context.table.variables
        if not (self.context.outcomes and any(own.treatment for own in variables)):
            return ""
        items = self.items
        if index is not None:
            items = items[self.lengths[:index].sum() :][: self.lengths[index]]
        states = (self.states[item] for item in np.flatnonzero(np.bincount(items)))
        names = {name for state in states for name in state.sources}
        return caution(own for own in variables if own.name in names)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def patients(self) -> np.ndarray:
        return self.patients_among()

    @cached_property
    def _adjusted(self) -> dict[int, np.ndarray]:
        return {}

    def adjusted(self, indices: ArrayLike) -> AdjustedRisks:
        """With the context's adjusters held equal. Each pattern is fitted once, when asked for."""
        outcomes, known, wanted = self.context.outcomes, self._adjusted, np.ravel(indices).tolist()
        assert outcomes is not None
        rows, missing = outcomes.counted, np.array(sorted(set(wanted) - set(known)), int)
        size, control = max(1, _BATCH_CELLS // len(rows)), current()
        for start in range(0, len(missing), size):
            with control.for_one_of_many().active():
                groups = self.groups(batch := missing[start : start + size])
            if not start:
                control.begin("Adjusting the ratios", -(-len(missing) // size))
            shown, without = groups.shown.compress(rows, 1), groups.without.compress(rows, 1)
            classes = np.array([self.rated_class(index) for index in batch.tolist()])
            for label in np.unique(classes):
                own, event = classes == label, outcomes.codes[rows] == label
                fit = adjusted_risks(shown[own], without[own], event, self.context.covariates[rows])
                known.update(zip(batch[own].tolist(), np.transpose(astuple(fit)), strict=True))
            control.advance()
        figures = np.reshape([known[index] for index in wanted], (-1, len(fields(AdjustedRisks))))
        found = AdjustedRisks(*figures.T)
        return found.without_intervals() if self.context.in_sample else found

    def adjusted_columns(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        if not (self.context.adjusters and self.context.outcomes):
            return {}
        found, name = self.adjusted(indices), "adjusted_risk_ratio"
        return {name: found.ratio, f"{name}_low": found.low, f"{name}_high": found.high}

    def columns_by_slice(self, indices: np.ndarray) -> Callable[[slice], dict[str, np.ndarray]]:
        """The `columns` of any slice of some patterns. Whatever could fail is done at once."""
        columns = self.columns(indices)
        return lambda own: {name: column[own] for name, column in columns.items()}

    def records(self, indices: ArrayLike, *, parts: bool = False) -> list[dict[str, Any]]:
        """A row for each of some patterns, as a data frame, CSV and JSON hold it."""
        return list(self.each_record(indices, parts=parts))

    def each_record(self, indices: ArrayLike, *, parts: bool = False) -> Iterator[dict[str, Any]]:
        """The same, made as they are read. Whatever could fail is done before the first."""
        listed = np.asarray(indices, int)
        figures = self.columns_by_slice(listed)

        def batch(start: int) -> Iterator[dict[str, Any]]:
            own = slice(start, start + BATCH_RECORDS)
            columns = {name: column.tolist() for name, column in figures(own).items()}
            columns["pattern"] = self.spelt_out(listed[own])
            columns |= self.parts(listed[own]) if parts else {}
            rows = zip(*columns.values(), strict=True)
            return (dict(zip(columns, row, strict=True)) for row in rows)

        return chain.from_iterable(map(batch, range(0, len(listed), BATCH_RECORDS)))

    def sort_keys(self) -> SortKeys:
        """The orders on offer, the usual one first."""
        keys: SortKeys = {
            ABNORMAL_FIRST: lambda: -self.abnormal_share,
            MOST_PATIENTS: lambda: -self.patients,
            LONGEST: lambda: -self.lengths,
        }
        by_outcome: SortKeys = {HIGHEST_RATE: lambda: -self.rates(), LOWEST_RATE: self.rates}
        if self.context.adjusters:
            by_outcome[HIGHEST_ADJUSTED] = lambda: -self.adjusted(np.arange(len(self))).ratio
            by_outcome[LOWEST_ADJUSTED] = lambda: self.adjusted(np.arange(len(self))).ratio
        return keys | by_outcome if self.context.outcomes else keys

    def ordered(self, by: str | None = None) -> np.ndarray:
        """All patterns. Ties keep the set's own order, and undefined figures come last."""
        keys = self.sort_keys()
        return np.lexsort((self.tie_breaks(), keys[by or next(iter(keys))]()))

    def sorts_by_outcome(self, by: str | None = None) -> bool:
        blind = ABNORMAL_FIRST, MOST_PATIENTS, LONGEST, HEAVIEST
        return (by or next(iter(self.sort_keys()))) not in blind

    def tie_breaks(self) -> np.ndarray:
        return np.arange(len(self))

    def search_terms(self) -> dict[str, np.ndarray]:
        """Each variable and each state that occurs, with its states as bool per state."""
        terms: dict[str, np.ndarray] = {}
        for item in np.flatnonzero(np.bincount(self.items)).tolist():
            for term in (self.states[item].label, self.states[item].text):
                terms.setdefault(term, np.zeros(len(self.states), bool))[item] = True
        return terms

    def events_in(self, states: np.ndarray) -> np.ndarray:
        """How many of each pattern's events have one of some states, given as bool per state."""
        starts = np.cumsum(self.lengths) - self.lengths
        return np.add.reduceat(states[self.items], starts, dtype=np.int64)

    @property
    def abnormal_share(self) -> np.ndarray:
        return (
            self.events_in(np.array([own.level != 0 for own in self.states], bool)) / self.lengths
        )
