"""What a rule would have done as an alarm at the bedside."""

import math
from typing import NamedTuple

import numpy as np

SILENT_HOURS = 6
_SLACK = 1e-9  # hours


class AlarmRecord(NamedTuple):
    """What `replay` gives.

    Attributes
    ----------
    events : int
        The stays that were replayed up to an onset.
    lead_hours : float[warned event]
        From the first true alarm to the onset.
    alarms, true_alarms : int
    patient_days : float
        The time that was replayed.

    Examples
    --------
    >>> record = AlarmRecord(4, np.array([3.0]), alarms=10, true_alarms=2, patient_days=50)
    >>> record.warned, record.predictive_value, record.false_per_100_days
    (0.25, 0.2, 16.0)
    """

    events: int
    lead_hours: np.ndarray
    alarms: int
    true_alarms: int
    patient_days: float

    @property
    def warned(self) -> float:
        """The share of the events that had a true alarm."""
        return len(self.lead_hours) / (self.events or math.nan)

    @property
    def predictive_value(self) -> float:
        return self.true_alarms / (self.alarms or math.nan)

    @property
    def false_per_100_days(self) -> float:
        return 100 * (self.alarms - self.true_alarms) / (self.patient_days or math.nan)

    @property
    def lead_quartiles(self) -> list[float]:
        if not len(self.lead_hours):
            return [math.nan] * 3
        return np.percentile(self.lead_hours, [25, 50, 75]).tolist()


def replay(
    stay: np.ndarray,
    hours: np.ndarray,
    holds: np.ndarray,
    onset: np.ndarray,
    *,
    step: float,
    horizon: float,
) -> AlarmRecord:
    """Ring whenever a rule holds, except within `SILENT_HOURS` of the stay's last alarm.

    Parameters
    ----------
    stay : int[check]
    hours : float[check]
        When the rule was checked. Checks are sorted by stay and time, and stop at the onset.
    holds : bool[check]
    onset : float[stay]
        NaN without the event.
    step : float
        The hours between checks.
    horizon : float
        An alarm is true if the onset follows within this many hours.

    Returns
    -------
    AlarmRecord

    Examples
    --------
    A rule holds from hour 5 until an onset at hour 20. It rings in hours 5, 11 and 17.

    >>> hours, onset = np.arange(1, 21), np.array([20.0])
    >>> record = replay(np.zeros(20, int), hours, hours >= 5, onset, step=1, horizon=12)
    >>> record.alarms, record.true_alarms, record.lead_hours.tolist()
    (3, 2, [9.0])
    """
    rung, last_stay, silent_until = [], -1, 0.0
    checks = np.flatnonzero(holds)
    for at, who, now in zip(
        *(a.tolist() for a in (checks, stay[checks], hours[checks])), strict=True
    ):
        if who != last_stay or now >= silent_until:
            rung.append(at)
            last_stay, silent_until = who, now + SILENT_HOURS - _SLACK
    ahead = onset[stay[rung]] - hours[rung]
    true = ahead <= horizon + _SLACK
    firsts = np.unique(stay[rung][true], return_index=True)[1]
    events = int((~np.isnan(onset[np.unique(stay)])).sum())
    return AlarmRecord(
        events, ahead[true][firsts], len(rung), int(true.sum()), len(stay) * step / 24
    )
