"""Discretization: learn a variable's bands from its slot values. `Bands.apply` applies them."""

from collections.abc import Callable
from dataclasses import dataclass

from mining.bands import Bands
from mining.discretization import _entropy, _greedy, _kmeans, _spread
from mining.discretization._custom import checked_cuts, edited
from mining.discretization._sample import Sample

__all__ = ["METHODS", "Method", "Sample", "checked_cuts", "edited", "learn"]


@dataclass(frozen=True)
class Method:
    """A discretization, as listed in `METHODS`.

    Attributes
    ----------
    label, description, citation : str
        Its name for display, how it places the cuts, and its source.
    learner : callable
        From a `Sample` with at least two different values to `Bands`. Call it through `learn`.
    needs_outcome : bool
        Whether it learns from the outcome.

    Examples
    --------
    >>> [name for name, method in METHODS.items() if method.needs_outcome]
    ['entropy', 'td4c']
    """

    label: str
    description: str
    citation: str
    learner: Callable[[Sample], Bands]
    needs_outcome: bool = False


_GUIL = (
    "Guil F, Palacios F, Campos M, Marín R. On the evaluation of mined frequent sequences: "
    "an evidence theory-based method. Proc HEALTHINF 2010:263-268."
)
_DOUGHERTY = (
    "Dougherty J, Kohavi R, Sahami M. Supervised and unsupervised discretization of continuous "
    "features. Proc ICML 1995."
)

METHODS: dict[str, Method] = {
    "clinical": Method(
        "Clinical ranges",
        "Clinical cuts are fixed, and come from severity scores and guidelines.",
        _GUIL,
        _spread.clinical,
    ),
    "mean-sd": Method(
        "Mean ± SD",
        "Cuts lie one and two standard deviations either side of this cohort's mean.",
        _GUIL,
        _spread.mean_sd,
    ),
    "entropy": Method(
        "Entropy",
        "Up to four cuts are placed where they best separate patients by outcome.",
        "Fayyad UM, Irani KB. Multi-interval discretization of continuous-valued attributes for "
        "classification learning. Proc IJCAI 1993.",
        _entropy.entropy,
        needs_outcome=True,
    ),
    "percentiles": Method(
        "Percentiles",
        "Cuts lie at the 10th, 25th, 75th and 90th percentiles of this cohort's values.",
        "Batal I. Mining predictive patterns and extension to multivariate temporal data. "
        "PhD thesis, University of Pittsburgh, 2012.",
        _spread.percentiles,
    ),
    "equal-width": Method(
        "Equal width",
        "Five bands of the same width run from the lowest value to the highest.",
        _DOUGHERTY,
        _spread.equal_width,
    ),
    "equal-frequency": Method(
        "Equal frequency",
        "Five bands each hold about a fifth of this cohort's values.",
        _DOUGHERTY,
        _spread.equal_frequency,
    ),
    "k-means": Method(
        "k-means",
        "Five bands are placed so that the values within each are as alike as possible.",
        "Wang H, Song M. Ckmeans.1d.dp: optimal k-means clustering in one dimension by dynamic "
        "programming. R Journal 2011.",
        _kmeans.kmeans,
    ),
    "sax": Method(
        "SAX",
        "The five bands would be equally full if the values followed a bell curve.",
        "Lin J, Keogh E, Lonardi S, Chiu B. A symbolic representation of time series, with "
        "implications for streaming algorithms. Proc DMKD 2003.",
        _spread.sax,
    ),
    "persist": Method(
        "Persist",
        "Up to four cuts are placed so that patients tend to stay in a band from slot to slot.",
        "Mörchen F, Ultsch A. Optimizing time series discretization for knowledge discovery. "
        "Proc KDD 2005.",
        _greedy.persist,
    ),
    "td4c": Method(
        "TD4C",
        "Three bands are placed so that the outcome groups share their time between them most "
        "differently.",
        "Moskovitch R, Shahar Y. Classification-driven temporal discretization of multivariate "
        "time series. Data Min Knowl Discov 2015.",
        _greedy.td4c,
        needs_outcome=True,
    ),
}


def learn(method: str, sample: Sample) -> Bands:
    """Learn a variable's bands.

    Parameters
    ----------
    method : str
        A key of `METHODS`.
    sample : Sample
        The variable's values, with the outcome if the method needs it.

    Returns
    -------
    Bands
        A constant or empty variable gets no cuts.

    Examples
    --------
    Cuts learnt on one group of patients apply to any other.

    >>> import numpy as np
    >>> pulse = np.array([[50.0, 72.0, 85.0], [96.0, 118.0, 150.0]])
    >>> bands = learn("equal-width", Sample(pulse))
    >>> bands.cuts
    (70.0, 90.0, 110.0, 130.0)
    >>> bands.apply(np.array([64.0, 125.0])).tolist()
    [0, 3]
    """
    if method not in METHODS:
        raise ValueError(f"The discretization must be one of {', '.join(METHODS)}, not {method!r}.")
    if METHODS[method].needs_outcome and sample.outcome is None:
        raise ValueError(f"The {method} discretization needs an outcome.")
    if not sample.varies():
        return Bands((), 0, "none", method)
    if sample.clinical is not None and sample.clinical.categories:
        return sample.clinical
    return METHODS[method].learner(sample)
