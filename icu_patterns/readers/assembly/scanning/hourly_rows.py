"""Whether a table has a row for every hour, which decides the time that its volumes cover."""

import numpy as np


class HourlyRows:
    def __init__(self) -> None:
        self._seen = [np.empty(0, np.int64)]

    def see(self, stay: np.ndarray, hours: np.ndarray) -> None:
        known = (stay >= 0) & (hours >= 0)
        keys = (stay[known].astype(np.int64) << 32) + hours[known].astype(np.int64)
        self._seen.append(_sorted_set(keys))

    @property
    def complete(self) -> bool:
        keys = _sorted_set(np.concatenate(self._seen))
        steps = np.diff(keys)[np.diff(keys >> 32) == 0]
        return bool(len(steps) and (steps == 1).all())


def _sorted_set(keys: np.ndarray) -> np.ndarray:
    keys.sort()
    return keys[np.diff(keys, prepend=-1) != 0]
