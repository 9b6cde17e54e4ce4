"""What the sidebar shows on this page."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.settings.scope import LookBackScope

from .analysis.spec import event_spec


def used(study: StudyData, settings: Settings) -> Scope:
    return LookBackScope(**dict(event_spec(study, settings).scope))
