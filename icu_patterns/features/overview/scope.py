"""What the sidebar shows on the Overview."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.variables import course_scope
from icu_patterns.study.settings import Scope, Settings


def used(study: StudyData, settings: Settings) -> Scope:
    return settings.scope if study.cohort.preslotted else course_scope(study, settings.scope)
