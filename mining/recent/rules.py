"""What counts as a minimal predictive recent temporal pattern."""

from dataclasses import dataclass

MAX_STATES = 5


def checked_delta(delta: float) -> float:
    """Below 2/3, a pattern could pass against a suffix that matches the very same records."""
    if not 2 / 3 <= delta < 1:
        raise ValueError(f"delta must be at least 2/3 and below 1, such as 0.95, not {delta:g}")
    return delta


@dataclass(frozen=True, kw_only=True)
class Rules:
    """`gap` is Batal's g, in the records' unit of time; `support` is σ, a share of the class."""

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
