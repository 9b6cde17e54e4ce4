"""What a variable's bands hold: its values, the patients' outcomes, and their moves over time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.outcomes import rate_interval
from icu_patterns.cohort.model import Variable
from icu_patterns.study.banding import usable_methods
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context, context_of
from icu_patterns.study.groups import Groups
from icu_patterns.study.settings import Banding, Scope
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.states import State, state_of
from mining.bands import UNMEASURED, Bands

_BINS = 90  # at most, before the width is rounded up
_TAIL = 0.5  # per cent of the values, at each end, that may join the outermost bar


@dataclass(frozen=True, eq=False)
class PhaseSlots:
    """The slots that share one set of cuts."""

    phase: str  # empty for the slots outside every phase that has its own cuts
    name: str
    slots: np.ndarray  # bool[slot]
    cuts: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class BandRates:
    """Events among patients, with a 95% interval; NaN where there is none to give."""

    events: np.ndarray
    patients: np.ndarray
    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Banded:
    """One variable in its bands."""

    context: Context
    variable: Variable
    bands: Bands
    values: np.ndarray  # float64[patient, slot]
    codes: np.ndarray  # int8[patient, slot]: the band, or UNMEASURED
    precision: float  # the step in which readings are recorded; 0 if slot values have no such step

    @property
    def measured(self) -> np.ndarray:
        return (self.codes != UNMEASURED).any(axis=1)

    @cached_property
    def states(self) -> tuple[State, ...]:
        return tuple(state_of(self.variable, self.bands, band) for band in range(len(self.bands)))

    @property
    def parts(self) -> list[PhaseSlots]:
        """In the order of the stay."""
        stretches, owner = self.bands.stretches, np.full(self.codes.shape[1], -1)
        for index, stretch in enumerate(stretches):
            owner[stretch.first_slot : stretch.stop_slot] = index
        parts = [PhaseSlots(s.name, s.name, owner == i, s.cuts) for i, s in enumerate(stretches)]
        parts.append(PhaseSlots("", self._name_of_rest(owner < 0), owner < 0, self.bands.cuts))
        return [parts[index] for index in dict.fromkeys(owner.tolist())]

    def _name_of_rest(self, slots: np.ndarray) -> str:
        if slots.all():
            return "throughout"
        table, rest = self.context.table, np.flatnonzero(slots).tolist()
        for phase in table.phases:
            if list(table.grid.slots_between(phase.start_hours, phase.end_hours)) == rest:
                return phase.name
        return "other times"

    def ever(self, slots: np.ndarray | slice = slice(None)) -> np.ndarray:
        """bool[band, patient]: who was in each band in at least one of the slots."""
        codes = self.codes[:, slots]
        return np.array([(codes == band).any(axis=1) for band in range(len(self.bands))])

    def groups(self) -> Groups:
        """bool[band, patient]: who was ever in each band, and whom they are compared with."""
        ever = self.ever()
        wider = np.array([ever[self.bands.or_worse(band)].any(axis=0) for band in range(len(ever))])
        return Groups(ever, wider, self.measured)

    def slot_shares(self) -> np.ndarray:
        """Each band's share of the measured slots."""
        counts = self.counts_by_slot()[:, :-1].sum(axis=0)
        return counts / max(counts.sum(), 1)

    def counts_by_slot(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """int[slot, band]; one more band, the last, counts the unmeasured."""
        return _tally(self.codes[rows] % (len(self.bands) + 1), len(self.bands) + 1)

    def moves(self, rows: np.ndarray) -> np.ndarray:
        """int[slot, band in it, band in the next slot], with the unmeasured last."""
        size = len(self.bands) + 1
        codes = self.codes[rows].astype(np.int64) % size
        return _tally(codes[:, :-1] * size + codes[:, 1:], size * size).reshape(-1, size, size)

    def rates(self, groups: np.ndarray) -> BandRates:
        """The outcome of each group, given as bool[group, patient], with Wilson's interval."""
        outcomes = self.context.outcomes
        assert outcomes is not None
        events = (groups & outcomes.had_event).sum(axis=1)
        patients = (groups & outcomes.counted).sum(axis=1)
        low, high = rate_interval(events, patients)
        if self.context.in_sample:
            low = high = np.full(len(groups), np.nan)
        return BandRates(events, patients, events / np.where(patients, patients, np.nan), low, high)


def _tally(codes: np.ndarray, size: int) -> np.ndarray:
    """How often each code occurs in each column."""
    columns = codes.shape[1]
    cells = codes + size * np.arange(columns)
    return np.bincount(cells.ravel(), minlength=columns * size).reshape(columns, size)


@step
def banded(study: StudyData, scope: Scope, banding: Banding, name: str) -> Banded:
    context = context_of(study, scope.but(variables=(name,)), banding)
    values, bands = context.table.values[0], context.bands[0]
    variable = context.table.variables[0]
    steps = np.diff(np.unique(study.cohort.series[name].value[:20_000]))
    precision = float(np.median(steps)) if variable.kind == "level" and len(steps) else 0.0
    return Banded(context, variable, bands, values, bands.apply(values), precision)


def under_each_method(
    study: StudyData, scope: Scope, banding: Banding, name: str
) -> dict[str, Banded]:
    """A variable under every discretization that these data allow, by the method's label."""
    methods = usable_methods(study, scope)
    bandings = [Banding(method=method, hold_out=banding.hold_out) for method in methods]
    if banding.method == CUSTOM:
        bandings.insert(0, banding)
    return {one.label: banded(study, scope, one, name) for one in bandings}


def outcome_groups(context: Context) -> dict[str, np.ndarray]:
    """The patients of each outcome class whose outcome counts; everyone if there are none."""
    outcomes = context.outcomes
    if outcomes is None or not outcomes.counted.any():
        return {"all patients": np.ones(len(context.table), bool)}
    groups = {name: outcomes.codes == code for code, name in enumerate(outcomes.classes)}
    return {name: rows for name, rows in groups.items() if rows.any()}


def recoveries(one: Banded, rows: np.ndarray) -> tuple[int, int]:
    """Of the measured steps that start outside the usual band: those that end in it, and all."""
    assert one.bands.usual is not None
    steps = np.delete(one.moves(rows).sum(axis=0)[:-1, :-1], one.bands.usual, axis=0)
    return int(steps[:, one.bands.usual].sum()), int(steps.sum())


@dataclass(frozen=True, eq=False)
class Histogram:
    middles: np.ndarray
    width: float
    counts: np.ndarray  # int[part, band, bar]
    beyond: int  # values that lie outside the bars, and are counted in the outermost ones
    min_group: int = 1  # the fewest patients in any piece of a bar

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.middles[0] - self.width / 2), float(self.middles[-1] + self.width / 2)


def histogram(one: Banded, min_group: int = 1) -> Histogram:
    """Bars centred on round numbers, over the bulk of the values and the cuts among them.

    With a `min_group`, the tails join the outermost bars, and a piece with fewer is left empty.
    """
    measured = one.codes != UNMEASURED
    values = one.values[measured]
    bulk = np.percentile(values, [_TAIL, 100 - _TAIL])
    cuts = np.clip(one.bands.cuts_by_slot(measured.shape[1]), values.min(), values.max())
    low, high = min(bulk[0], cuts.min(initial=np.inf)), max(bulk[1], cuts.max(initial=-np.inf))
    most, spare = _BINS, 1
    if min_group > 1:  # even the axis must not tell the most extreme patients' values
        own = np.where(measured, one.values, np.nan)[measured.any(axis=1)]
        nth = min(min_group, len(own)) - 1
        inner = np.sort(np.nanmin(own, axis=1))[nth], np.sort(np.nanmax(own, axis=1))[-1 - nth]
        low, high = np.clip([low, high], min(inner), max(inner))
        most, spare = int(np.clip(len(own) // min_group, 1, _BINS)), 0
    # Bars finer than the readings are recorded would look like a comb.
    span = high - low
    width = _round_up(max(span / most, min(one.precision, span / 10)) or abs(low) / _BINS or 1)
    bars = np.floor(np.where(measured, one.values, low) / width + 0.5 + 1e-9)
    first, last = (math.floor(end / width + 0.5 + 1e-9) for end in (low, high))
    first, last = first - spare, last + spare
    size, kept = last - first + 1, np.clip(bars, first, last)
    cells = one.codes.astype(np.int64) * size + (kept - first).astype(np.int64)
    counts = [
        _counts(cells, measured & part.slots, len(one.bands) * size, min_group)
        for part in one.parts
    ]
    return Histogram(
        (float(first) + np.arange(size)) * width,
        width,
        np.reshape(counts, (-1, len(one.bands), size)),
        int((bars != kept).sum()),
        min_group,
    )


def _counts(cells: np.ndarray, counted: np.ndarray, size: int, min_group: int) -> np.ndarray:
    """The slots in each cell, or 0 if they are of too few patients. Both are [patient, slot]."""
    slots = np.bincount(cells[counted], minlength=size)
    if min_group > 1:
        once_each = np.unique(counted.nonzero()[0] * size + cells[counted]) % size
        slots[np.bincount(once_each, minlength=size) < min_group] = 0
    return slots


def _round_up(size: float) -> float:
    """The least of … 0.5, 1, 2, 5, 10 … that is as large."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= size * (1 - 1e-6))
