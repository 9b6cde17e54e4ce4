"""Compiles the kernels, or loads them from the cache, before anybody waits for them."""

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.compare.analysis.comparison import compare, contest_of
from icu_patterns.features.fuzzy.analysis.results import highlights
from icu_patterns.features.outcome_patterns.analysis.confirmed import verdicts
from icu_patterns.study.cache import Study
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Settings


def warm_up() -> None:
    study, settings = Study(demo_cohort(patients=60)), Settings()
    settings = settings.changed("search", max_length=3)
    _ = mined(study, settings).findings.risks
    compare(study, contest_of(study, settings))
    highlights(study, settings)
    verdicts(study, settings.changed("prediction", max_states=2))
