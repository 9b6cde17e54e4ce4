"""A rule's weight over the weight that it would have if its halves were unrelated.

Weights are in patients here. Only rules that reach the thresholds are listed, so where chance may
have carried a rule over them, it is compared with what chance gives the rules that get that far.
"""

import numpy as np

from mining.false_discovery import benjamini_hochberg

_FALSE_DISCOVERY_RATE = 0.05


def lifts(
    weights: np.ndarray,
    unrelated: np.ndarray,
    halves: np.ndarray,
    min_weights: np.ndarray,
    patients: int,
    candidates: int,
) -> np.ndarray:
    """Per rule: its weight, that in pairs of patients, those of [A, B], and the lowest listed.

    `candidates` is the number of rules that might have been listed.
    """
    from scipy.special import gammaincc, gammainccinv

    # Less than one patient is too little to divide by: a rule seen in two has a lift of 2 at most.
    expected = np.maximum(unrelated, np.minimum(weights, 1))
    # Chance is a gamma distribution, with the variance of the overlap of A's patients and B's.
    scale = 1 - (expected[:, None] / halves).sum(axis=1) + expected / patients
    scale = np.maximum(scale, 1 / patients)
    shape = expected / scale
    adjusted_p = benjamini_hochberg(gammaincc(shape, weights / scale), candidates)
    doubtful = adjusted_p > _FALSE_DISCOVERY_RATE
    shape, scale = shape[doubtful], scale[doubtful]
    listed = gammaincc(shape, min_weights[doubtful] / scale)
    median = scale * gammainccinv(shape, listed / 2)
    # This explains an excess away, but is no evidence of a deficit.
    expected[doubtful] = np.maximum(expected[doubtful], np.minimum(median, weights[doubtful]))
    return weights / expected
