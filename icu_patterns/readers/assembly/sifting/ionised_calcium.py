"""Blood gas printouts call ionised calcium "Ca" too, and exports may pool it with the total."""

from dataclasses import replace
from functools import partial

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.errors import Notice, warning

from ..scanning.raw_readings import RawVariable

_IONISED = ENTRIES["calcium_ionised"]
_LOWEST_TOTAL = 1.45  # no cohort's median is this low in any unit
_TOTAL = (6.5, 12)  # in mg/dL
# By unit: where ionised values lie, and the stretch above, which a tail of totals would fill too.
_SCALES = {"mmol/L": (0.5, 1.7, 3), "mg/dL": (3.5, 5.6, 6.5)}
_MIN_READINGS, _MIN_SHARE = 5, 0.02


def without_ionised(raw: RawVariable, notices: list[Notice]) -> list[RawVariable]:
    """The variable, and any parts of it that form a cluster where only ionised calcium does."""
    if raw.mapping.entry is not ENTRIES["calcium"] or not raw.count(worded=False):
        return [raw]
    values, parts = raw.values(), []
    enough = max(_MIN_READINGS, len(values) * _MIN_SHARE)
    may_mix = _between(*_TOTAL, values).sum() >= enough and raw.mapping.minimum is None
    for unit, (low, high, above) in _SCALES.items() if may_mix else ():
        count = _between(low, high, values).sum()
        if count < enough or count < 3 * _between(high, above, values).sum():
            break  # without the first cluster, the second may be true hypocalcaemia
        mapping = replace(raw.mapping, label=f"{raw.name} (ionised)", entry=_IONISED, unit=unit)
        parts.append(raw.split_off(mapping, partial(_between, low, high)))
        cause = f"{raw.name} seems to mix total with ionised calcium. Its {count:,} values"
        notices.append(warning(f"{cause} from {low} to {high} are read as ionised, in {unit}."))
    if np.median(raw.values()) < _LOWEST_TOTAL:
        raw.mapping = replace(raw.mapping, entry=_IONISED)
        cause = f"{raw.name} is read as ionised calcium, as only that fits its values."
        notices.append(warning(cause))
    return [raw, *parts]


def _between(low: float, high: float, values: np.ndarray) -> np.ndarray:
    return (values >= low) & (values < high)
