"""Whether a table's times are instants or numbered periods."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.grid import UNIT_HOURS

from ...parsing.times import DATES, DAY, SECONDS

CALENDAR_DAYS = "calendar days"  # dates without a time of day


@dataclass(eq=False)
class Clock:
    """Follows the times given in one unit, to tell whether they number periods from 1."""

    unit: str
    instants: bool = False  # a time of day is added to each day
    shared: bool = False  # it may run on from stay to stay, so that each has its own zero
    whole: bool = True
    minimum: float = np.inf  # of those that are not negative

    def see(self, seconds: np.ndarray) -> None:
        if self.whole and self.unit in UNIT_HOURS:
            counts = seconds[~np.isnan(seconds)] / SECONDS[self.unit]
            onward = counts[counts >= 0]
            judged = onward if self.unit == "hours" else counts
            self.whole = bool((judged == np.floor(judged)).all())
            self.minimum = min(self.minimum, onward.min(initial=np.inf))

    @property
    def dated(self) -> bool:
        return self.unit in (DATES, CALENDAR_DAYS)

    @property
    def period(self) -> float:
        """The seconds that each time stands for; 0 where times are instants."""
        return 0 if self.instants else self._step

    @property
    def _step(self) -> float:
        if self.whole and self.unit in ("days", CALENDAR_DAYS):
            return DAY
        return SECONDS[self.unit] if self.whole and self.minimum == 1 else 0

    @property
    def shift(self) -> float:
        return self._step if 1 <= self.minimum < np.inf else 0
