"""Cuts from the catalogue, or from the spread of the pooled values."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from mining.bands import Bands
from mining.discretization._sample import Sample, merged, uncentred

NO_CLINICAL_CUTS = "no clinical cuts: mean ± SD used"
_FIFTHS = np.array([0.2, 0.4, 0.6, 0.8])


def clinical(sample: Sample) -> Bands:
    if sample.clinical is None or not sample.clinical.cuts:
        return replace(mean_sd(sample), note=NO_CLINICAL_CUTS)
    return sample.clinical


def mean_sd(sample: Sample) -> Bands:
    values = sample.pooled()
    steps = np.array([-2, -1, 1, 2])
    return _around_middle(values.mean() + values.std(ddof=1) * steps, values, "mean-sd")


def percentiles(sample: Sample) -> Bands:
    values = sample.pooled()
    return _around_middle(np.percentile(values, [10, 25, 75, 90]), values, "percentiles")


def equal_width(sample: Sample) -> Bands:
    values = sample.pooled()
    return uncentred(values[0] + (values[-1] - values[0]) * _FIFTHS, sample, "equal-width")


def equal_frequency(sample: Sample) -> Bands:
    values = sample.pooled()
    return _around_middle(np.quantile(values, _FIFTHS), values, "equal-frequency")


def sax(sample: Sample) -> Bands:
    """Standardised over the cohort, not each patient, so that a band means the same for all."""
    values = sample.pooled()
    steps = np.array([NormalDist().inv_cdf(share) for share in _FIFTHS])
    return _around_middle(values.mean() + values.std(ddof=1) * steps, values, "sax")


def _around_middle(four_cuts: np.ndarray, values: np.ndarray, method: str) -> Bands:
    cuts = merged(four_cuts)
    low, high = four_cuts[1:3]
    usual = cuts.index(low) + 1
    # Where the middle band shrinks to one value, that value joins the side with fewer others.
    if low == high and (values < low).sum() <= (values > high).sum():
        usual -= 1
    return Bands(cuts, usual, "typical", method)
