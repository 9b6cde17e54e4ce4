"""Are fuzzy patterns steadier than crisp ones under noise, and under missing values?

Each trial draws patients from set A, disturbs their slot values, and takes the Jaccard index of the
variable level's large patterns before and after. Every fuzziness sees the same trials.
"""

import numpy as np

from benchmarks.fuzzy import twelve_variables
from benchmarks.timing import SET_A, report
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from mining.fuzzy.concepts import grade
from mining.fuzzy.levels import Options, mine_levels
from mining.fuzzy.partition import around
from mining.fuzzy.search import Thresholds

TRIALS = 40
FUZZINESS = (0, 0.5, 1)
THRESHOLDS = [Thresholds(least, least) for least in (0.2, 0.1, 0.05)]


def _noise(rng, values, size):
    spread = np.subtract(*np.nanpercentile(values, [75, 25]))
    return values + rng.normal(0, size * spread, values.shape)


def _gaps(rng, values, size):
    return np.where(rng.random(values.shape) < size, np.nan, values)


DISTURBANCES = {
    "noise with an SD of 10% of the IQR": (_noise, 0.1),
    "noise with an SD of 25% of the IQR": (_noise, 0.25),
    "10% of the values removed": (_gaps, 0.1),
    "25% of the values removed": (_gaps, 0.25),
}


def run() -> None:
    graded = twelve_variables(StudyData(load([Source.from_path(SET_A)])))
    for patients in 363, 4000:
        rng = np.random.default_rng(patients)
        trials = np.array([_trial(rng, graded, patients) for _ in range(TRIALS)])
        for what, own in zip(DISTURBANCES, trials.swapaxes(0, 1), strict=True):
            report(f"{patients:,} patients, {what}: Jaccard index, crisp", own[:, 0].mean(), "")
            for column, fuzziness in enumerate(FUZZINESS[1:], 1):
                gain = own[:, column] - own[:, 0]
                margin = 1.96 * gain.std(ddof=1) / np.sqrt(TRIALS)
                text = f"  fuzziness {fuzziness} (gain {gain.mean():+.3f} ± {margin:.3f})"
                report(text, own[:, column].mean(), "")


def _trial(rng, graded, patients):
    """float[disturbance, fuzziness]."""
    table = graded.context.table
    rows = rng.choice(len(table), patients, replace=False)
    clean = {name: values[rows] for name, values in zip(table.names, table.values, strict=True)}
    before = [_large(graded, clean, fuzziness) for fuzziness in FUZZINESS]
    indices = []
    for disturb, size in DISTURBANCES.values():
        values = {name: disturb(rng, own, size) for name, own in clean.items()}
        after = [_large(graded, values, fuzziness) for fuzziness in FUZZINESS]
        indices.append([len(a & b) / len(a | b) for a, b in zip(before, after, strict=True)])
    return indices


def _large(graded, values, fuzziness):
    def partition_of(name, own):
        used = graded.concepts[name].partition
        return around(used.bands, own, fuzziness, used.scale)

    hierarchy = graded.outline.hierarchy
    concepts = grade(hierarchy, values, partition_of)
    level = mine_levels(hierarchy, concepts, THRESHOLDS, Options()).levels[-1]
    patterns = (level.large[row] for row in range(len(level.large)))
    return {tuple((step, level.items[item]) for step, item in pattern) for pattern in patterns}
