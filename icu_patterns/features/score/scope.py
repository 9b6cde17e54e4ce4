"""What the sidebar shows on this page."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope, Settings

from .analysis.spec import score_spec


def used(study: StudyData, settings: Settings) -> Scope:
    return score_spec(study, settings).scope
