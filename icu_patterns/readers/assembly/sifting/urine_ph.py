"""Laboratory exports call the pH of urine and of blood alike, and may put both in one column."""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.errors import Notice, warning

from ..scanning.raw_readings import RawVariable

_LOWEST_OF_BLOOD = 6.8  # that more than a few patients reach
_MIN_READINGS = 5


def without_urine(raw: RawVariable, notices: list[Notice]) -> list[RawVariable]:
    """The variable, and any part that is not blood's. A dipstick reads in steps of 0.5."""
    if raw.mapping.entry is not ENTRIES["ph"] or not raw.numbers:
        return [raw]
    values = raw.values()
    low = values[(values > 4) & (values < _LOWEST_OF_BLOOD)]
    if len(low) < max(_MIN_READINGS, len(values) / 10):
        return [raw]
    is_dipstick = np.mean(low % 0.5 == 0) > 0.9
    if not is_dipstick and len(low) < len(values) / 2:
        return [raw]
    name = f"{raw.name} ({'not blood' if is_dipstick else 'specimen unknown'})"
    mapping = replace(raw.mapping, label=name, entry=None)
    other = raw.split_off(mapping, lambda own: (own % 0.5 == 0) | (not is_dipstick))
    cause = f"{raw.name} is too low for blood. It may be urine's, and is kept apart."
    if blood := raw.count(worded=False):
        cause = (
            f"{raw.name} seems to mix urine with blood. Its {len(values) - blood:,} values in a "
            f"dipstick's steps of 0.5 are kept apart, and the other {blood:,} are read as blood pH."
        )
    notices.append(warning(cause))
    return [raw, other]
