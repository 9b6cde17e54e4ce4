"""Whether saved comparison settings suit a cohort."""

from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

from .analysis.spec import comparison_data, comparison_spec
from .settings import Comparison


def check(study: StudyData, settings: Settings) -> None:
    if (chosen := Comparison.of(settings)).methods and chosen.supports != ():
        comparison_data(study, comparison_spec(study, settings))
