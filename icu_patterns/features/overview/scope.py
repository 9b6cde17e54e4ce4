"""What the sidebar shows on the Overview."""

from icu_patterns.features.key_findings.analysis.search import findings_scope
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.variables import course_scope
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.settings import Scope, Settings


def used(study: StudyData, settings: Settings) -> Scope:
    """The key findings' variables hold those of the courses, which the maps name themselves."""
    if has_outcome(study.cohort, settings.scope):
        return findings_scope(study, settings)
    return settings.scope if study.cohort.preslotted else course_scope(study, settings.scope)
