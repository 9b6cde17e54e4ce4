"""Who is compared with whom. Every kind of pattern, and every band, follows this one rule."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Groups:
    """Three nested sets of patients, as bool per patient or as counts.

    "Without" holds nobody who has it worse, or a low GCS would look protective beside coma.
    """

    shown: np.ndarray
    or_worse: np.ndarray  # show it as it is, or in bands further from normal
    assessable: np.ndarray  # measured in slots that could have matched

    @property
    def worse(self) -> np.ndarray:
        return _less(self.or_worse, self.shown)

    @property
    def without(self) -> np.ndarray:
        return _less(self.assessable, self.or_worse)


def _less(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    return outer & ~inner if outer.dtype == bool else outer - inner
