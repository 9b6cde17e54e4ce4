"""Whether saved fuzzy settings suit a cohort."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

from .analysis.memberships import graded
from .settings import Fuzzy


def check(study: StudyData, settings: Settings) -> None:
    if (chosen := Fuzzy.of(settings)).hierarchy or chosen.tops:
        graded(study, settings)
