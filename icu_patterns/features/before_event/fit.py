"""Whether the chosen event, look-back and lead time suit a cohort."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

from .analysis.events import event_called
from .analysis.spec import look_back_of
from .settings import Before


def check(study: StudyData, settings: Settings) -> None:
    chosen = Before.of(settings)
    if chosen.event is not None:
        event_called(study.cohort, chosen.event)
    if chosen.look_back_hours or chosen.lead_hours:
        look_back_of(study, settings)
