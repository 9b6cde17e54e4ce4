"""Whether saved adjusters suit a cohort."""

from icu_patterns.study.adjusters import adjuster_names
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings


def check(study: StudyData, settings: Settings) -> None:
    adjuster_names(study.cohort, settings)
