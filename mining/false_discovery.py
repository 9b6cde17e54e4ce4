"""Control of the false discovery rate, for the miners and for `evaluation`."""

import numpy as np


# Importing scipy.stats or statsmodels for this would add half a second to every command.
def benjamini_hochberg(p: np.ndarray, tests: int | None = None) -> np.ndarray:
    order = np.argsort(-p)
    scaled = p[order] * (tests or len(p)) / np.arange(len(p), 0, -1)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum.accumulate(scaled).clip(max=1)
    return adjusted
