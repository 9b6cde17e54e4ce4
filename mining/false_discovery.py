"""Control of the false discovery rate, for the miners and for `evaluation`."""

import numpy as np


# Importing scipy.stats or statsmodels for this would add half a second to every command.
def benjamini_hochberg(p: np.ndarray, tests: int | None = None) -> np.ndarray:
    """Adjust p-values for the false discovery rate, by Benjamini and Hochberg's method.

    Parameters
    ----------
    p : float[test]
        The p-values, with no NaN.
    tests : int, optional
        How many tests were made, if more than those in `p`. The others count as p = 1.

    Returns
    -------
    float[test]
        The adjusted p-values, in the order of `p`.

    Examples
    --------
    >>> benjamini_hochberg(np.array([0.04, 0.001, 0.5, 0.02])).round(3)
    array([0.053, 0.004, 0.5  , 0.04 ])
    >>> benjamini_hochberg(np.array([0.001]), tests=100)
    array([0.1])
    """
    order = np.argsort(-p)
    scaled = p[order] * (tests or len(p)) / np.arange(len(p), 0, -1)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum.accumulate(scaled).clip(max=1)
    return adjusted
