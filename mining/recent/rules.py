"""What counts as a minimal predictive recent temporal pattern."""

from dataclasses import dataclass

MAX_STATES = 5


def checked_delta(delta: float) -> float:
    """Check a threshold for the Bayesian score.

    Parameters
    ----------
    delta : float
        Below 2/3, a pattern could pass against a suffix that matches the very same records.

    Returns
    -------
    float
        `delta` itself.

    Raises
    ------
    ValueError
        Unless it is at least 2/3 and below 1.

    Examples
    --------
    >>> checked_delta(95)
    Traceback (most recent call last):
    ValueError: delta must be at least 2/3 and below 1, such as 0.95, not 95
    """
    if not 2 / 3 <= delta < 1:
        raise ValueError(f"delta must be at least 2/3 and below 1, such as 0.95, not {delta:g}")
    return delta


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What counts as a minimal predictive recent temporal pattern.

    Attributes
    ----------
    gap : int
        Batal's g, in the records' unit of time: the longest wait from one state to the next. The
        last state ends within it of "now", or is the last of its variable.
    support : float
        Batal's σ: the share of a class that must show a pattern.
    delta : float
        The Bayesian score that a pattern needs against each of its suffixes.
    max_states : int
        The most states in a pattern, up to `MAX_STATES`.
    lossless : bool
        Skip branches that cannot hold a finding. This changes no finding.
    lossy : bool
        Also skip branches that are unlikely to hold one.

    Examples
    --------
    >>> Rules(gap=6, max_states=2)
    Rules(gap=6, support=0.1, delta=0.95, max_states=2, lossless=True, lossy=False)
    """

    gap: int = 2
    support: float = 0.1
    delta: float = 0.95
    max_states: int = 3
    lossless: bool = True
    lossy: bool = False

    def __post_init__(self) -> None:
        if self.gap < 0:
            raise ValueError(f"gap must be at least 0, got {self.gap}")
        checked_delta(self.delta)
        if not 1 <= self.max_states <= MAX_STATES:
            raise ValueError(f"max_states must be from 1 to {MAX_STATES}, got {self.max_states}")
