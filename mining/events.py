"""A discretized cohort, stored for mining."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mining.bands import Bands
from mining.kernels import blocks_for, empty_blocks, pack, unpack

MAX_SLOTS = 2000


@dataclass(frozen=True, eq=False)
class EventDatabase:
    """One bitset over patients for each item and slot. An item is a variable in a state.

    Build one with `encode` or `from_flags`.

    Attributes
    ----------
    bits : uint64[item, block of patients, slot, word]
    patients : int
        The size of the cohort.
    severity_groups : int[item, 2] or None
        For "or worse" states, each item's (group, severity). An item occurs wherever a more severe
        one of its group does, so a pattern names at most one of them in a slot.

    Examples
    --------
    >>> fever = np.array([[37.0, 38.6, 39.1], [36.8, 37.1, 38.4]]) > 38
    >>> database = EventDatabase.from_flags([fever], patients=2, slots=3)
    >>> database.items, database.slots
    (1, 3)
    >>> database.flags(0).tolist()
    [[False, True, True], [False, False, True]]
    """

    bits: np.ndarray
    patients: int
    # For "or worse" states, int[item, (group, severity)]. An item occurs wherever a more severe
    # one of its group does, so a pattern names at most one of them in a slot.
    severity_groups: np.ndarray | None = None

    @classmethod
    def from_flags(
        cls, flags: Sequence[np.ndarray] | np.ndarray, patients: int, slots: int
    ) -> "EventDatabase":
        """Build a database from where each item occurs.

        Parameters
        ----------
        flags : bool[item, patient, slot]
            Or a sequence of one array per item.
        patients, slots : int
            The shape of each item's array. At most `MAX_SLOTS` slots.

        Returns
        -------
        EventDatabase
        """
        if not 1 <= slots <= MAX_SLOTS:
            raise ValueError(f"slots must be from 1 to {MAX_SLOTS}, got {slots}")
        bits = empty_blocks(len(flags), blocks_for(patients), slots)
        for item, present in enumerate(flags):
            bits[item] = pack(np.ascontiguousarray(present.T)).swapaxes(0, 1)
        return cls(bits, patients)

    @property
    def items(self) -> int:
        return self.bits.shape[0]

    @property
    def slots(self) -> int:
        return self.bits.shape[2]

    def flags(self, item: int) -> np.ndarray:
        """Tell where an item occurs.

        Parameters
        ----------
        item : int
            Its number, from 0.

        Returns
        -------
        bool[patient, slot]
        """
        return unpack(self.bits[item].swapaxes(0, 1), self.patients).T


def encode(
    values: Sequence[np.ndarray],
    bands: Sequence[Bands],
    *,
    abnormal_only: bool = False,
    or_worse: bool = False,
) -> tuple[EventDatabase, list[tuple[int, int]]]:
    """Band each variable's values, and store the result for mining.

    A variable with no cuts says nothing, yet would join every pattern, so it gets no items.

    Parameters
    ----------
    values : sequence of float[patient, slot]
        One array per variable, NaN where unmeasured.
    bands : sequence of Bands
        One per variable.
    abnormal_only : bool, default False
        Leave out each variable's usual band.
    or_worse : bool, default False
        Let an item also occur in the bands further from the usual one.

    Returns
    -------
    database : EventDatabase
    items : list of (int, int)
        Each item's (variable, band).

    Examples
    --------
    >>> pulse = np.array([[80.0, 110.0, 140.0]])
    >>> bands = Bands((100, 130), 0, "normal", "clinical")
    >>> database, items = encode([pulse], [bands], abnormal_only=True, or_worse=True)
    >>> [bands.name(band) for _, band in items]
    ['high', 'very high']
    >>> database.flags(0)  # high or worse
    array([[False,  True,  True]])
    """
    flags, items, groups = [], list[tuple[int, int]](), []
    for variable, (column, own) in enumerate(zip(values, bands, strict=True)):
        banded, group_of = np.asfortranarray(own.apply(column)), dict[int, int]()
        for band in range(own.states):
            if abnormal_only and band == own.usual:
                continue
            span = own.or_worse(band) if or_worse else range(band, band + 1)
            flags.append((span.start <= banded) & (banded < span.stop))
            most_severe = span[0] if own.level(band) < 0 else span[-1]
            groups.append((group_of.setdefault(most_severe, len(items)), -len(span)))
            items.append((variable, band))
    database = EventDatabase.from_flags(flags, *values[0].shape)
    return replace(
        database, severity_groups=np.reshape(groups, (-1, 2)) if or_worse else None
    ), items
