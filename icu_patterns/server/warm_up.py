"""Compiles the kernels, or loads them from the cache, before anybody waits for them."""

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.outcome_patterns.analysis.confirmed import confirmed_patterns
from icu_patterns.features.score.analysis.learning import learnt_score
from icu_patterns.features.score.analysis.spec import score_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.typical import typical_courses
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Settings


def warm_up() -> None:
    study, settings = StudyData(demo_cohort(patients=60)), Settings()
    settings = settings.changed("search", max_length=3)
    typical_courses(study, settings)  # the app opens on them
    _ = mined(study, settings).patterns.risks
    compare(study, comparison_spec(study, settings))
    _ = [own.level.rules for own in fuzzy_result(study, settings).levels]
    confirmed_patterns(study, settings.changed("prediction", max_states=2))
    learnt_score(study, score_spec(study, settings))
