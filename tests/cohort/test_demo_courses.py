import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.demo_courses import BURN_SHOCK, COURSES
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Banding, Search, Settings

STUDY = StudyData(demo_cohort())


def patterns_holding(course, study):
    """The findings at 10% support, and those of their patterns that contain the course."""
    findings = mined(study, Settings(search=Search(support=0.1, abnormal_only=True))).patterns
    holding = []
    for index in range(len(findings.base)):
        states = [(day, findings.states[item]) for day, item in findings.base[index]]
        for shift in range(5):
            if {(day - shift, s.variable, s.name) for day, s in states} >= set(course.events):
                holding.append(index)
    return findings, holding


@pytest.mark.parametrize("course", COURSES, ids=lambda course: course.name)
def test_each_planted_course_is_recovered(course):
    assert patterns_holding(course, STUDY)[1]
    assert patterns_holding(course, StudyData(demo_cohort(3000, seed=1)))[1]


def test_burn_shock_is_clearly_associated_with_death():
    findings, holding = patterns_holding(BURN_SHOCK, STUDY)
    assert (findings.risks.low[holding] > 2).all()
    assert (findings.risks.adjusted_p[holding] < 0.001).all()


@pytest.mark.parametrize("method", ["clinical", "mean-sd", "entropy"])
@pytest.mark.parametrize("support", [0.2, 0.3, 0.5])
def test_the_default_bases_can_be_ranked_and_resampled(method, support):
    settings = Settings(banding=Banding(method=method), search=Search(support=support))
    base = mined(STUDY, settings).patterns.base
    assert len(base) >= 5
    assert base.frequent < 100_000
