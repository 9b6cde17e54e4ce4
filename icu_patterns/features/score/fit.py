"""Whether the banned and forced items suit a cohort."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

from .analysis.rules import read_rule
from .settings import Scoring


def check(study: StudyData, settings: Settings) -> None:
    chosen = Scoring.of(settings)
    for text in (*chosen.banned, *chosen.forced):
        read_rule(text, study.cohort)
