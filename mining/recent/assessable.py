"""Which records were measured at times that could have shown a pattern, whatever the values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mining.kernels import assume, inlined, kernel
from mining.recent.intervals import Track
from mining.recent.patterns import RecentPattern

# The columns of a pattern's plan. The last five are working space, for places in the times.
_COLUMNS = 8
_VARIABLE, _OVERLAPS, _REPEAT, _START, _END, _FIRST, _LAST, _LATEST_START = range(_COLUMNS)
_NEVER = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Schedule:
    """When each variable was measured in each record.

    Attributes
    ----------
    times : int array
        All the times, by variable and then by record.
    bounds : int[variable, records + 1]
        Where each record's times start, and the last one's end.
    variable_of : int[state]
        Each state's variable.

    Examples
    --------
    Lactate that went from normal to high can be seen only where it was measured twice.

    >>> from mining.recent.patterns import Step
    >>> lactate = Track.of_slots(np.array([[0, 0, np.nan], [np.nan, 1, np.nan]]))
    >>> schedule = Schedule.of([lactate], sizes=[2], count=2)
    >>> schedule.assessable((Step(0), Step(1)), gap=2)
    array([ True, False])
    >>> schedule.needs((Step(0), Step(1))) == schedule.needs((Step(1), Step(0)))
    True
    """

    times: np.ndarray
    bounds: np.ndarray
    variable_of: np.ndarray

    @classmethod
    def of(cls, tracks: Sequence[Track], sizes: Sequence[int], count: int) -> "Schedule":
        """Collect the times of some tracks.

        Parameters
        ----------
        tracks : sequence of Track
            One per variable.
        sizes : sequence of int
            How many states each variable has.
        count : int
            The number of records.

        Returns
        -------
        Schedule
        """
        bounds, offset = np.zeros((len(tracks), count + 1), np.int64), 0
        for own, track in zip(bounds, tracks, strict=True):
            own[:] = offset + np.searchsorted(track.record, np.arange(count + 1))
            offset = own[-1]
        times = np.concatenate([np.zeros(0, np.int64), *(track.time for track in tracks)])
        return cls(times, bounds, np.repeat(np.arange(len(sizes)), sizes))

    def needs(self, pattern: RecentPattern) -> tuple[tuple[int, int, int], ...]:
        """Give all that `assessable` uses of a pattern.

        Parameters
        ----------
        pattern : RecentPattern
            A tuple of `Step`, the earliest first.

        Returns
        -------
        tuple
            Patterns with equal needs are assessable in the same records.
        """
        rows = []
        for at, (state, overlaps) in enumerate(pattern):
            again = (later for later in range(at + 1, len(pattern)) if pattern[later][0] == state)
            rows.append((int(self.variable_of[state]), overlaps, next(again, 0)))
        return tuple(rows)

    def assessable(self, pattern: RecentPattern, gap: int) -> np.ndarray:
        """Tell which records could have shown a pattern, had their values been other ones.

        Parameters
        ----------
        pattern : RecentPattern
            A tuple of `Step`, the earliest first.
        gap : int
            As in `mining.recent.rules.Rules`.

        Returns
        -------
        bool[record]
        """
        plan = np.zeros((len(pattern), _COLUMNS), np.int64)
        plan[:, :_START] = self.needs(pattern)
        flags = np.empty(self.bounds.shape[1] - 1, bool)
        _place_all(self.times, self.bounds, plan, gap, flags)
        return flags


@kernel
def _place_all(
    times: np.ndarray, bounds: np.ndarray, plan: np.ndarray, gap: int, flags: np.ndarray
) -> None:
    assume(plan.shape[1] == _COLUMNS)
    for record in range(len(flags)):
        for own in plan:
            variable = np.uint64(own[_VARIABLE])
            own[_FIRST], own[_LAST] = bounds[variable, record], bounds[variable, record + 1] - 1
        flags[record] = _bound_starts(times, plan) and _place(times, plan, gap)


@inlined
def _at(array: np.ndarray, index: int) -> Any:
    """Without the test for an index from the end."""
    return array[np.uint64(index)]


@inlined
def _bound_starts(times: np.ndarray, plan: np.ndarray) -> bool:
    """A state must start by the last reading of each that overlaps it. False if one cannot."""
    for at in range(len(plan)):
        first, latest = plan[at, _FIRST], plan[at, _LAST]
        for earlier in range(at):
            if earlier + plan[earlier, _OVERLAPS] >= at:
                limit = _at(times, plan[earlier, _LAST])
                while latest >= first and _at(times, latest) > limit:
                    latest -= 1
        if latest < first:
            return False
        plan[at, _LATEST_START] = latest
    return True


@inlined
def _place(times: np.ndarray, plan: np.ndarray, gap: int) -> bool:
    """Try the starts of the states from the last one back. The latest end is always the best."""
    last = at = len(plan) - 1
    start = plan[np.uint64(at)][_LATEST_START] + 1
    while True:
        own, start = plan[np.uint64(at)], start - 1
        end = own[_LAST]
        if start < own[_FIRST]:
            if at == last:
                return False
            at += 1
            start = plan[np.uint64(at)][_START]
            continue
        if at < last:
            after, overlapped = plan[np.uint64(at + 1)], at + own[_OVERLAPS]
            following = _at(times, after[_START])
            if _at(times, start) > following:
                continue
            if own[_REPEAT]:  # another state has to come between two equal ones
                end = plan[np.uint64(own[_REPEAT])][_START] - 2
            limit = _at(times, after[_END]) if _at(times, start) == following else _NEVER
            if overlapped < last:
                limit = min(limit, _at(times, plan[np.uint64(overlapped + 1)][_START]) - 1)
            while end >= start and _at(times, end) > limit:
                end -= 1
            earliest = following - gap
            if overlapped > at:
                earliest = _at(times, plan[np.uint64(overlapped)][_START])
            if end < start or _at(times, end) < earliest:
                continue
        if at == 0:
            return True
        own[_START], own[_END] = start, end
        at -= 1
        start = plan[np.uint64(at)][_LATEST_START] + 1
