"""Temporal abstraction: from values over time to intervals in which a state holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

TRENDS = ("falling", "steady", "rising")
STEADY_WITHIN = 0.25  # standard deviations


class Track(NamedTuple):
    """One variable's values or states, sorted by (record, time), with no time given twice.

    Attributes
    ----------
    record : int[reading]
    time : int[reading]
        Whole numbers: slots, or seconds.
    value : array[reading]

    Examples
    --------
    >>> lactate = Track.of_slots(np.array([[1.1, np.nan, 3.4], [np.nan, 5.0, np.nan]]))
    >>> lactate.where(lactate.value > 2)
    Track(record=array([0, 1]), time=array([2, 1]), value=array([3.4, 5. ]))
    """

    record: np.ndarray
    time: np.ndarray
    value: np.ndarray

    @classmethod
    def of_slots(cls, values: np.ndarray) -> "Track":
        """Make a track whose times are slots.

        Parameters
        ----------
        values : float64[record, slot]
            NaN where unmeasured.

        Returns
        -------
        Track
        """
        measured = ~np.isnan(values)
        record, slot = np.nonzero(measured)
        return cls(record, slot, values[measured])

    def where(self, kept: np.ndarray) -> "Track":
        """Select readings.

        Parameters
        ----------
        kept : bool[reading]
            Which to keep.

        Returns
        -------
        Track
        """
        return Track(self.record[kept], self.time[kept], self.value[kept])


@dataclass(frozen=True, eq=False)
class Records:
    """Every record's intervals, sorted by (record, start, end), as `abstract` gives them.

    Attributes
    ----------
    count : int
        The number of records.
    now : int
        The time at which they end.
    states : int
        The number of states, over all variables.
    record, start, end : int[interval]
        Whose interval it is, and the times of its first and last readings.
    state : int[interval]
        Numbered through the variables, from 0.
    last : bool[interval]
        Whether it is the last interval of its variable.

    Examples
    --------
    >>> lactate = Track.of_slots(np.array([[0, 0, 1, 1], [1, 0, 0, 0]]))  # 0 is normal, 1 high
    >>> records = abstract([lactate], sizes=[2], count=2, now=3)
    >>> records.last_states().tolist()
    [[False, True], [True, False]]
    >>> records.without(np.array([True, False])).start  # where lactate became high
    array([2, 0])
    """

    count: int
    now: int
    states: int
    record: np.ndarray
    start: np.ndarray
    end: np.ndarray
    state: np.ndarray
    last: np.ndarray

    def without(self, dropped: np.ndarray) -> "Records":
        """Leave out the intervals of some states.

        Parameters
        ----------
        dropped : bool[state]
            Which to leave out.

        Returns
        -------
        Records
        """
        kept = ~dropped[self.state]
        columns = self.record, self.start, self.end, self.state, self.last
        return Records(self.count, self.now, self.states, *(column[kept] for column in columns))

    def last_states(self) -> np.ndarray:
        """bool[record, state]: the state in which each variable was last seen."""
        flags = np.zeros((self.count, self.states), bool)
        flags[self.record[self.last], self.state[self.last]] = True
        return flags


def trend(track: Track, deviation: float) -> Track:
    """Turn values into trends. A change stands at the later of its two times.

    Parameters
    ----------
    track : Track
        A variable's values.
    deviation : float
        Their standard deviation. A change of under `STEADY_WITHIN` times this is steady.

    Returns
    -------
    Track
        Its values are indices into `TRENDS`.

    Examples
    --------
    >>> creatinine = Track.of_slots(np.array([[1.0, 1.1, 2.0, 1.4]]))
    >>> [TRENDS[code] for code in trend(creatinine, deviation=1.0).value]
    ['steady', 'rising', 'falling']
    """
    follows = track.record[1:] == track.record[:-1]
    change = np.diff(track.value)[follows]
    direction = np.sign(change) * (np.abs(change) >= STEADY_WITHIN * deviation)
    return Track(track.record[1:][follows], track.time[1:][follows], direction.astype(np.int8) + 1)


def abstract(tracks: Sequence[Track], sizes: Sequence[int], *, count: int, now: int) -> Records:
    """Merge each run of equal states into an interval.

    Parameters
    ----------
    tracks : sequence of Track
        One per variable, with states as values.
    sizes : sequence of int
        Variable `v` has the states `range(sizes[v])`.
    count : int
        The number of records.
    now : int
        The time at which they end.

    Returns
    -------
    Records

    Examples
    --------
    >>> lactate = Track.of_slots(np.array([[0, 0, 1, np.nan, 1]]))  # 0 is normal, 1 high
    >>> records = abstract([lactate], sizes=[2], count=1, now=4)
    >>> records.state, records.start, records.end
    (array([0, 1]), array([0, 2]), array([1, 4]))
    """
    nothing = np.zeros(0, np.int64)
    parts = [(nothing, nothing, nothing, nothing, nothing.astype(bool))]
    offset = 0
    for (record, time, state), size in zip(tracks, sizes, strict=True):
        if len(record):
            is_last = np.append(record[1:] != record[:-1], True)
            ends = np.flatnonzero(is_last | np.append(state[1:] != state[:-1], True))
            starts = np.append(0, ends[:-1] + 1)
            states = state[ends].astype(np.int64) + offset
            parts.append((record[ends], time[starts], time[ends], states, is_last[ends]))
        offset += size
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    # Narrow keys are sorted by counting, which is several times quicker.
    keys = (key - key.min(initial=0) for key in columns[2::-1])
    order = np.lexsort([key.astype(np.min_scalar_type(key.max(initial=0))) for key in keys])
    return Records(count, now, offset, *(column[order] for column in columns))
