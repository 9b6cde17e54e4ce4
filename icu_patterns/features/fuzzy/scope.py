"""What the sidebar shows on this page."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope, Settings

from .analysis.outline import outline_of


def used(study: StudyData, settings: Settings) -> Scope:
    return outline_of(study, settings).scope
