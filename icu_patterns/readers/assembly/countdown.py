"""Files whose times count back from an event, as in −24 to 0, and not on from the admission."""

import math
from dataclasses import replace

import numpy as np

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Cure, InputError, Notice, choice

from ..options import ReadOptions

EVENT = "the event"
_MAX_GOING_ON = 0.1  # the share of patients who may have a stray row after the event


def counts_back(first: np.ndarray, last: np.ndarray, options: ReadOptions) -> bool:
    """From each patient's first and last hour.

    Results from before the admission are followed by a stay, and a countdown by nothing.
    """
    if options.time_direction != "auto":
        return options.time_direction == "back" and bool((first < 0).any())
    mostly_before = -first > np.maximum(last, 0)
    if not len(first) or mostly_before.mean() <= 0.5:
        return False
    if (last > 0).mean() <= _MAX_GOING_ON:
        return True
    if options.time_zero:
        return False
    raise InputError(
        f"For {mostly_before.sum():,} of {len(first):,} patients, more time lies before time zero "
        "than after it. Is time zero the admission, or an event that the times count back from?",
        choice(
            "Say which way the times count",
            "time_direction",
            {"The admission: use what follows": "forward", "An event: use what precedes": "back"},
        ),
    )


def hours_back(first: np.ndarray, period: float) -> float:
    """How far back the data reach, rounded up so that round slots fit."""
    reach = -float(first.min())
    step = period or (6 if reach > 6 else 1)
    return float(step * math.ceil(reach / step))


def leading_up_to(cohort: Cohort, event_hours: float, end_hours: float | None) -> Cohort:
    """Everyone is there until the event, which is the only time that an outcome can have."""
    notice = Notice(
        "The times count back from an event at 0, so the window ends there. If the patients were "
        "chosen by their outcome, risks and risk ratios hold only for this sample.",
        (Cure("If 0 is the admission, set the times to count forward", "time_direction"),),
    )
    return replace(
        cohort,
        countdown_hours=event_hours,
        window_hours=end_hours,
        complete=True,
        outcomes=tuple(replace(outcome, hours=None) for outcome in cohort.outcomes),
        notices=(*cohort.notices, notice),
    )
