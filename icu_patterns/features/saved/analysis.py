"""Saved findings, measured in the data that are loaded now."""

from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.compare.presentation.ranking import ranking_finding
from icu_patterns.features.what_if.analysis.runs import difference
from icu_patterns.features.what_if.presentation.run_changes import changes
from icu_patterns.features.what_if.presentation.text import difference_finding
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.adjusted import with_adjusters
from icu_patterns.study.patterns.meaning import PatternMeaning
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.saved import SavedComparison


def measured(study: StudyData, settings: Settings, meaning: PatternMeaning) -> PatternSet:
    """Among the patients who are studied now. An InputError says why it cannot be measured."""
    return with_adjusters(study, settings, meaning.measured(study, settings.scope))


def verdict(study: StudyData, saved: SavedComparison) -> str:
    """Under its own settings, filters included."""
    study = study.defining(saved.settings.scope.definitions)
    if saved.pinned is None:
        return ranking_finding(compare(study, comparison_spec(study, saved.settings)))
    found = difference(study, saved.pinned, saved.settings)
    changed = changes(study, found.pinned.run, found.now.run)
    return " ".join([*(f"{own}." for own in changed), difference_finding(found, bool(changed))])
