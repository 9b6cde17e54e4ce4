"""One variable's readings, gathered batch by batch."""

import mmap

import numpy as np

# What is kept beside some readings: the file or sheet, the seconds at which a result was revised,
# a hash of the rest of its row or of its sample's id, and the hours for which it ran or held.
DETAILS = np.dtype(
    [("source", np.int32), ("revised", np.float32), ("key", np.uint64), ("length", np.float64)]
)
_SMALL_BYTES = 2**21


class ReadingBuffer:
    """Readings in arrays that grow. Thousands of small arrays would take twice the memory."""

    def __init__(self) -> None:
        # Stays, seconds and values, and then any details.
        self._columns: list[np.ndarray] = [np.empty(0, np.int32), np.empty(0), np.empty(0)]
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(
        self,
        stay: np.ndarray,
        seconds: np.ndarray,
        value: np.ndarray,
        details: np.ndarray | None = None,
    ) -> None:
        start, end = self._count, self._count + len(stay)
        for at, column in enumerate(self._columns):
            if end > len(column):
                self._columns[at] = _with_room(column[:start], max(end, 2 * start))
        self._count = end
        self.stay[start:], self.seconds[start:], self.value[start:] = stay, seconds, value
        if details is not None:
            self.details[start:] = details

    @property
    def stay(self) -> np.ndarray:
        return self._columns[0][: self._count]

    @property
    def seconds(self) -> np.ndarray:
        """Since admission, or since 1970 for a dated stay without one."""
        return self._columns[1][: self._count]

    @property
    def value(self) -> np.ndarray:
        return self._columns[2][: self._count]

    @property
    def details(self) -> np.ndarray:
        """Zeros for readings that came without any."""
        if not self._columns[3:]:
            self._columns.append(np.zeros(self._count, DETAILS))
        return self._columns[3][: self._count]

    def drop(self, rows: np.ndarray) -> int:
        """Remove the readings that a mask picks, and return their number."""
        if count := int(np.count_nonzero(rows)):
            self._columns = [column[: self._count][~rows] for column in self._columns]
            self._count -= count
        return count


def _with_room(column: np.ndarray, size: int) -> np.ndarray:
    """A large array has pages of its own. In the heap it would leave a hole when outgrown."""
    length = size * column.itemsize
    large = length > _SMALL_BYTES
    room = mmap.mmap(-1, length, access=mmap.ACCESS_COPY) if large else bytearray(length)
    larger = np.frombuffer(room, column.dtype)
    larger[: len(column)] = column
    return larger


def moments_of(buffer: ReadingBuffer) -> np.ndarray:
    """int64 that sorts by stay and second, and whose differences within a stay are seconds."""
    return (buffer.stay.astype(np.int64) << 36) + np.round(buffer.seconds).astype(np.int64)
