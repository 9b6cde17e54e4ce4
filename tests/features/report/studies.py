"""A small cohort whose every name is one that a page or a spreadsheet could misread."""

import numpy as np

from icu_patterns.cohort.model import Cohort, Outcome, Phase, Series, Trait, Variable
from icu_patterns.errors import Notice
from icu_patterns.features.compare.settings import Comparison
from icu_patterns.features.report.document import ReportSubject
from icu_patterns.features.report.exports import all_tables
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

MARKUP = '</script><img src="x.png" onerror="document.title=1">'
FORMULA = "=1+1"
QUICK = Settings(comparison=Comparison(resamples=20))


def awkward_study():
    random, patients = np.random.default_rng(0), 12
    ids = tuple(f"MRN77{number:02}" for number in range(patients))
    patient, hours = (
        np.repeat(np.arange(patients, dtype=np.int32), 4),
        np.tile([0.0, 12, 24, 36], patients),
    )
    series = {
        name: Series(
            Variable(name, name, name, source_names=(name,)), patient, hours, random.normal(size=48)
        )
        for name in (MARKUP, FORMULA, "{=2+2}")
    }
    codes = np.arange(patients) % 2
    traits = {
        "ward": Trait("ward", MARKUP, codes.astype(float), categories=(FORMULA, MARKUP)),
        "record": Trait("record", "record", np.arange(patients, dtype=float), categories=ids),
    }
    outcome = Outcome(MARKUP, (FORMULA, MARKUP), codes.astype(np.int8), 1)
    named = {"notices": (Notice(f"{ids[1]}.txt is empty."),), "phases": (Phase(MARKUP, 0, 24),)}
    return StudyData(
        Cohort(f"{ids[0]}.txt", ids, series, (outcome,), traits, time_zero=MARKUP, **named)
    )


def report_of(study, settings, thorough):
    return ReportSubject(study, settings, thorough).report()


def tables_of(study, settings, thorough=True):
    return all_tables(ReportSubject(study, settings, thorough))
