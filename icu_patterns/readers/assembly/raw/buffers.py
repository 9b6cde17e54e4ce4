"""One variable's readings, gathered batch by batch."""

import numpy as np

# What is kept beside some readings: the file or sheet, the seconds at which a result was revised,
# a hash of the rest of its row or of its sample's id, and the hours for which it ran or held.
DETAILS = np.dtype(
    [("source", np.int32), ("revised", np.float32), ("key", np.uint64), ("length", np.float64)]
)


class ReadingBuffer:
    """Readings in buffers that grow. Thousands of small arrays would take twice the memory."""

    def __init__(self) -> None:
        self._stay, self._seconds, self._value = bytearray(), bytearray(), bytearray()
        self._details = bytearray()

    def __len__(self) -> int:
        return len(self._stay) // 4

    def add(
        self,
        stay: np.ndarray,
        seconds: np.ndarray,
        value: np.ndarray,
        details: np.ndarray | None = None,
    ) -> None:
        if details is not None:
            self._pad_details()
            self._details += details.tobytes()
        self._stay += np.ascontiguousarray(stay, np.int32).data
        self._seconds += np.ascontiguousarray(seconds, np.float64).data
        self._value += np.ascontiguousarray(value, np.float64).data

    @property
    def stay(self) -> np.ndarray:
        return np.frombuffer(self._stay, np.int32)

    @property
    def seconds(self) -> np.ndarray:
        """Since admission, or since 1970 for a dated stay without one."""
        return np.frombuffer(self._seconds)

    @property
    def value(self) -> np.ndarray:
        return np.frombuffer(self._value)

    @property
    def details(self) -> np.ndarray:
        """Zeros for readings that came without any."""
        self._pad_details()
        return np.frombuffer(self._details, DETAILS)

    def _pad_details(self) -> None:
        if missing := len(self) * DETAILS.itemsize - len(self._details):
            self._details += bytes(missing)

    def drop(self, rows: np.ndarray) -> int:
        """Remove the readings that a mask picks, and return their number."""
        if count := int(np.count_nonzero(rows)):
            kept = (each[~rows] for each in (self.stay, self.seconds, self.value, self.details))
            self._stay, self._seconds, self._value, self._details = (
                bytearray(each.tobytes()) for each in kept
            )
        return count


def moments_of(buffer: ReadingBuffer) -> np.ndarray:
    """int64 that sorts by stay and second, and whose differences within a stay are seconds."""
    return (buffer.stay.astype(np.int64) << 36) + np.round(buffer.seconds).astype(np.int64)
