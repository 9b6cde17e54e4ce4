"""A saved finding of every kind, as the pages' stars make them."""

from dataclasses import replace
from functools import cache

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.before_event.analysis.findings import precursors
from icu_patterns.features.before_event.analysis.spec import event_spec
from icu_patterns.features.key_findings.analysis.search import key_findings
from icu_patterns.features.outcome_patterns.analysis.confirmed import candidates
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.features.overview.analysis import shown_courses
from icu_patterns.features.registry import parts
from icu_patterns.features.report.document import ReportSubject
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.comparison import WITHOUT
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.slotting import variables_of
from icu_patterns.study.work.saved import SavedComparison, SavedFinding, SavedSummary
from icu_patterns.study.work.state import OPENING

SECOND_FILE = "ward-of-smith.csv"


def kinds():
    return [kind for module in parts("summary") for kind in module.SUMMARIES]


def every_subject(study, settings):
    """By a name for each."""
    parts("meaning")
    result, courses = mined(study, settings), shown_courses(study, settings)
    crisp = [meaning_of(result.patterns, at) for at in result.patterns.ordered()[:2]]
    recent = meaning_of(candidates(study, prediction_spec(study, settings)), 0)
    worst, variable = courses.found[-1], variables_of(study, settings.scope)[0]
    before = precursors(study, event_spec(study, settings), "patterns").found[0]
    by_age = {"names": ["age"], "number": 65}
    choices = {
        "course": {"names": [worst.name]},
        "pattern curves": {"patterns": crisp[:1]},
        "pattern outcome": {"patterns": crisp[:1], "names": [WITHOUT]},
        "other discretizations": {"patterns": crisp[:1], "number": result.support},
        "parts": {"patterns": [recent]},
        "one model": {"patterns": crisp},
        "subgroups: patterns": {"courses": [courses.filter(worst)]},
        "before: alarm": {"patterns": [before.meaning]},
        "before: finding": {"patterns": [before.meaning]},
        "subgroups: key findings": by_age,
        "subgroups: outcome over time": by_age,
    }
    subjects = {"A maximal pattern": crisp[0], "An outcome pattern": recent}
    if len(found := key_findings(study, settings)):
        subjects["A key finding"] = meaning_of(found, 0)
    now = settings.changed("search", support=result.support + 0.05)
    subjects["What if"] = SavedComparison.of(now, pinned=settings)
    subjects["A ranking"] = SavedComparison.of(settings, "comparison")
    usual = {"names": [variable], "number": 1}
    return subjects | {
        kind: SavedSummary.of(kind, settings, **choices.get(kind, usual)) for kind in kinds()
    }


def findings_of(subjects, note=""):
    return tuple(SavedFinding(name=name, note=note, subject=own) for name, own in subjects.items())


@cache
def whole_study():
    """The demo with a second cohort, and with every kind of saved finding."""
    parts("settings")
    study, settings = StudyData(demo_cohort()), OPENING.changed("comparison", resamples=20)
    settings = settings.changed("before", event=event_spec(study, settings).event)
    other = demo_cohort(500)
    ids = tuple(f"MRN88{number:03}" for number in range(len(other)))
    second = StudyData(replace(other, ids=ids, name=SECOND_FILE))
    note = f"Ask on Thursday.\nSee {ids[3]}."
    return ReportSubject(
        study, settings, True, second, findings_of(every_subject(study, settings), note)
    )
