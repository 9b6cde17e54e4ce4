"""A flag as formulas read it, in a shape that is easy to compare."""

import numpy as np

from icu_patterns.study.definitions.hourly import STRIDE, HourClock, hourly


def so_far(cohort, name, hours=48):
    """float[patient, hour]: 1 where it is "yes" from the past alone, and otherwise 0."""
    flag, values = hourly(HourClock(cohort), cohort.series[name]), np.zeros((len(cohort), hours))
    patient, hour = np.divmod(flag.keys, STRIDE)
    values[patient[hour < hours], hour[hour < hours]] = flag.values[hour < hours]
    return values
