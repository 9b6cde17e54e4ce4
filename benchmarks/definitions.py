"""All shipped definitions on set A, and on ten times its patients."""

from dataclasses import replace

import numpy as np

from benchmarks.cohorts import loaded
from benchmarks.timing import SET_A, report, seconds
from icu_patterns.cohort.model import Cohort, Series
from icu_patterns.study.cache import StudyData


def repeated(cohort, times):
    size, series = len(cohort), {}
    for name, own in cohort.series.items():
        patient = (own.patient + size * np.arange(times, dtype=np.int32)[:, None]).ravel()
        arrays = (own.hours, own.value, own.cuff, own.spans)
        series[name] = Series(
            own.variable, patient, *(None if one is None else np.tile(one, times) for one in arrays)
        )
    traits = {
        n: replace(own, values=np.tile(own.values, times)) for n, own in cohort.traits.items()
    }
    ids = tuple(map(str, range(size * times)))
    return Cohort("repeated", ids, series, traits=traits, window_hours=48, complete=True)


def computed(cohort):
    series = StudyData(cohort).cohort.series.values()
    return [own.value for own in series if own.variable.formula]


def run():
    cohort = loaded(SET_A)
    large, what = repeated(cohort, 10), f"{len(computed(cohort))} shipped definitions"
    once = seconds(lambda: computed(cohort))
    report(f"{what}, set A", once, "s", at_most=0.5)
    tenfold = seconds(lambda: computed(large), 3)
    report(f"{what}, ten times the patients", tenfold, "s")
    report("  times as long", tenfold / once, "", at_most=12)
    report("Opening a study, which computes none", 1000 * seconds(lambda: StudyData(cohort)), "ms")
