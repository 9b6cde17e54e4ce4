"""One variable's readings while they are cleaned. Each step reuses the last one's arrays."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from icu_patterns.cohort.model import Series, Variable

from ..layout.stays import first_occurrences
from .scanning.raw_readings import Losses


@dataclass(frozen=True)
class Readings:
    CUFF: ClassVar = 1
    PART: ClassVar = 2  # of a score

    patient: np.ndarray
    hours: np.ndarray
    value: np.ndarray
    mark: np.ndarray  # one of the above; for a volume, its file or sheet, counted down from 0
    length: np.ndarray | None = None  # the hours of a volume's period, or that anything ran for

    @classmethod
    def of(cls, patient: np.ndarray, hours: np.ndarray, value: np.ndarray) -> "Readings":
        return cls(patient, hours, value, np.zeros(len(value), np.int8))

    @classmethod
    def joined(cls, parts: list["Readings"]) -> "Readings":
        if len(parts) == 1:
            return parts[0]
        parts = [part for part in parts if len(part)]
        parts = parts or [cls.of(np.empty(0, np.int32), np.empty(0), np.empty(0))]
        # Lengths are kept only if every part has them.
        arrays = zip(*(part._arrays for part in parts), strict=False)
        return cls(*map(np.concatenate, arrays))

    @property
    def _arrays(self) -> list[np.ndarray]:
        return [array for array in vars(self).values() if array is not None]

    @property
    def ends(self) -> np.ndarray:
        return self.hours if self.length is None else self.hours + self.length

    @property
    def has_intervals(self) -> bool:
        return self.length is not None and bool(self.length.any())

    def as_series(self, variable: Variable) -> Series:
        cuff = self.mark == self.CUFF
        return Series(variable, self.patient, self.hours, self.value, cuff if cuff.any() else None)

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, rows: np.ndarray | slice) -> "Readings":
        return Readings(*(array[rows] for array in self._arrays))

    def without(self, invalid: np.ndarray, reason: str, left_out: Losses) -> "Readings":
        if not (count := int(np.count_nonzero(invalid))):
            return self
        left_out.note(reason, invalid, self.patient, self.hours, self.value)
        # Closed up in place, to spare memory.
        kept, fit = self[: len(self) - count], ~invalid
        for shortened, array in zip(kept._arrays, self._arrays, strict=True):
            shortened[:] = array[fit]
        return kept

    def sorted(self) -> "Readings":
        """By patient, time and value. One integer sort does nearly all; ties are mended after."""
        # Patient, rough time and row share one number, as sorting is far quicker than argsort.
        row_bits = len(self).bit_length()
        time_bits = min(63 - row_bits - int(self.patient.max(initial=0)).bit_length(), 50)
        # Fresh memory is slow, so one spare array serves every step.
        key, spare = np.empty(len(self), np.int64), np.arange(len(self), dtype=np.int64)
        scale = (2**time_bits - 1) / self.hours.max(initial=1)
        np.multiply(self.hours, scale, out=key, casting="unsafe")
        key <<= row_bits
        key += spare
        key += np.left_shift(self.patient, time_bits + row_bits, dtype=np.int64, out=spare)
        key.sort()
        tied = np.zeros(len(key), bool)
        tied[1:] = np.bitwise_xor(key[1:], key[:-1], out=spare[1:]) < 2**row_bits
        tied[:-1] |= tied[1:]
        tied_at = np.flatnonzero(tied)
        ties = self[rows := key[tied_at] & (2**row_bits - 1)]
        rows = rows[np.lexsort((ties.ends, ties.mark, ties.value, ties.hours, ties.patient))]
        np.right_shift(key, time_bits + row_bits, out=self.patient, casting="unsafe")
        order = np.bitwise_and(key, 2**row_bits - 1, out=key)
        order[tied_at] = rows
        for array in (self.hours, self.value, self.mark, self.length):
            if array is not None and (array is not self.mark or array.any()):
                array[:] = array.take(order, out=spare.view(array.dtype)[: len(self)], mode="clip")
        return self

    def starts_of_times(self) -> np.ndarray:
        """Whether each sorted reading is the first of its patient at its time."""
        return (np.diff(self.patient, prepend=-1) != 0) | (np.diff(self.hours, prepend=-1) != 0)

    def copies(self) -> np.ndarray:
        """Whether each sorted reading is in an earlier file too. Repeats within one are not."""
        starts = self.starts_of_times() | (np.diff(self.value, prepend=0) != 0)
        row = np.arange(len(self))
        in_new_file = starts | (np.diff(self.mark, prepend=0) != 0)
        repeat = row - np.maximum.accumulate(row * in_new_file)
        return ~first_occurrences(np.cumsum(starts) * len(self) + repeat)
