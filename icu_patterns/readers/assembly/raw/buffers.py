"""One variable's readings, gathered batch by batch."""

import mmap
import sys
from contextlib import suppress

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
        self._pages: dict[int, mmap.mmap] = {}  # of the large columns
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
        for at in range(len(self._columns)):
            if end > len(self._columns[at]):
                self._grow(at, max(end, 2 * start))
        self._count = end
        self.stay[start:], self.seconds[start:], self.value[start:] = stay, seconds, value
        if details is not None:
            self.details[start:] = details

    def _grow(self, at: int, size: int) -> None:
        """A large array has pages of its own. In the heap it would leave a hole when outgrown."""
        dtype = self._columns[at].dtype
        length = size * dtype.itemsize
        room: mmap.mmap | bytearray
        if at in self._pages:
            self._columns[at] = np.empty(0, dtype)  # pages cannot move while an array views them
            room = self._pages[at] = _enlarged(self._pages[at], length)
            self._columns[at] = np.frombuffer(room, dtype)
            return
        if length > _SMALL_BYTES:
            room = self._pages[at] = _new_pages(length)
        else:
            room = bytearray(length)
        larger = np.frombuffer(room, dtype)
        larger[: self._count] = self._columns[at][: self._count]
        self._columns[at] = larger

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
            self._pages.clear()
            self._count -= count
        return count


def _new_pages(length: int) -> mmap.mmap:
    if sys.platform == "win32":
        return mmap.mmap(-1, length)
    return mmap.mmap(-1, length, flags=mmap.MAP_PRIVATE)


def _enlarged(pages: mmap.mmap, length: int) -> mmap.mmap:
    """Linux can do that without a copy, unless an array still views the pages."""
    if sys.platform == "linux":
        with suppress(BufferError):
            pages.resize(length)
            return pages
    larger = _new_pages(length)
    larger.write(pages)
    return larger


def moments_of(buffer: ReadingBuffer) -> np.ndarray:
    """int64 that sorts by stay and second, and whose differences within a stay are seconds."""
    return (buffer.stay.astype(np.int64) << 36) + np.round(buffer.seconds).astype(np.int64)
