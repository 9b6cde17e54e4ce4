import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError
from icu_patterns.features.tour.presentation import STOPS
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined

DEMO = StudyData(demo_cohort())


@pytest.mark.parametrize("stop", STOPS, ids=lambda stop: stop.title)
def test_the_words_follow_the_data_and_the_settings(stop):
    other = stop.settings.changed("scope", variables=["ph", "urine_output"])
    assert stop.words(DEMO, stop.settings) != stop.words(DEMO, other)


def test_the_example_of_agreement_is_counted_right():
    stop = STOPS[3]
    findings = mined(DEMO, stop.settings).patterns
    patterns = [set(findings.base[index]) for index in findings.ordered()]
    agreeing = sum(bool(patterns[0] & other) for other in patterns[1:])
    assert f"agrees with {agreeing} of the other {len(patterns) - 1}" in stop.words(
        DEMO, stop.settings
    )


def test_a_step_without_patterns_says_what_to_do():
    with pytest.raises(InputError, match="Lower the support"):
        STOPS[2].words(DEMO, STOPS[2].settings.changed("search", support=1))
