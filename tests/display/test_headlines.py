"""A page's first sentence is about the patients, and true of those who are studied."""

from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Trait
from icu_patterns.display.headlines import headline_of
from icu_patterns.display.sentences import opened_finding
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Scope, Search, Settings
from icu_patterns.study.settings.scope import Filter
from icu_patterns.study.slotting import variable_named
from tests.features.report.studies import report_of
from tests.making import study_of

SETTINGS = Settings(
    scope=Scope(slot_hours=12, window_hours=24), search=Search(support=0.1, abnormal_only=True)
)


def ward(*groups):
    """Each group is (pH, age, deaths, patients)."""
    rows = [(ph, age, n < died) for ph, age, died, size in groups for n in range(size)]
    stays = [[("ph", 1, ph), ("ph", 23, ph)] for ph, _, _ in rows]
    cohort = study_of(stays, [died for *_, died in rows], window_hours=24, complete=True).cohort
    ages = Trait("age", "age", np.array([age for _, age, _ in rows], float), "years")
    return StudyData(replace(cohort, traits={"age": ages} if np.ptp(ages.values) else {}))


def test_the_headline_gives_a_clear_risk_and_otherwise_only_a_share():
    risky = mined(ward((7.3, 60, 24, 50), (7.4, 60, 30, 150)), SETTINGS).patterns
    assert headline_of(risky).text == "pH low for 1 day goes with 2.4 times the risk of death."
    assert "not adjusted" in headline_of(risky).basis
    chance = mined(ward((7.3, 60, 13, 50), (7.4, 60, 30, 150)), SETTINGS).patterns
    assert headline_of(chance).text == "pH low for 1 day: seen in 25% of the patients."


def test_a_risk_that_age_explains_is_not_called_higher():
    study = ward((7.3, 80, 40, 80), (7.4, 80, 10, 20), (7.3, 40, 2, 20), (7.4, 40, 8, 80))
    patterns = mined(study, SETTINGS).patterns
    assert patterns.risks.clear[0] and "risk" not in headline_of(patterns).text
    assert "With age held equal, the difference in outcome could be" in opened_finding(patterns, 0)


def test_a_reports_headline_rests_on_no_small_group():
    study = ward((7.3, 60, 18, 20), (7.4, 60, 10, 100))
    patterns = mined(study, SETTINGS).patterns
    assert "times the risk" in headline_of(patterns).text
    assert "risk" not in headline_of(patterns, disclosure_of(study, SETTINGS)).text


def test_with_a_filter_the_summary_gives_the_studied_patients():
    study = ward((7.3, 80, 10, 30), (7.4, 70, 10, 50), (7.4, 40, 10, 120))
    old = SETTINGS.changed("scope", filters=(Filter(trait="age", minimum=65),))
    summary = [section.finding for section in report_of(study, old, False).sections]
    assert "80 patients within the filters; died: 20 (25%)." in summary
    assert "200" not in " ".join(summary)


@pytest.mark.parametrize("name", ["urine_ouput", "zzz", "heart_rate"])
def test_a_message_names_variables_as_the_pages_do(name):
    cohort = study_of([[("urine_output", 1, 50), ("base_excess", 1, 0)]]).cohort
    with pytest.raises(InputError) as refused:
        variable_named(cohort, name)
    assert "_" not in str(refused.value).replace("urine_ouput", "")
