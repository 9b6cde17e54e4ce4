"""Whether saved settings of the courses suit a cohort."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.variables import course_scope
from icu_patterns.study.settings import Settings

from .settings import CourseSettings


def check(study: StudyData, settings: Settings) -> None:
    if variable := CourseSettings.of(settings).courses_of:
        course_scope(study, settings.scope, variable)
