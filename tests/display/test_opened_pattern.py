"""What an opened pattern says of its risk, its patients and their readings."""

from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.patients.chart import patient_curve
from icu_patterns.display.patients.columns import pattern_columns
from icu_patterns.display.patients.listing import patient_story, who_shows
from icu_patterns.display.sentences import opened_finding
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.fuzzy.presentation.text import rules_of_pattern
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.patient_readings import (
    CUFF,
    LATE,
    TOO_SHORT,
    USED,
    patient_readings,
)
from icu_patterns.study.settings import Scope, Search, Settings
from icu_patterns.study.slotting import slot_table
from tests.making import study_of

SCOPE = Scope(slot_hours=12, window_hours=24)
ABNORMAL = Settings(scope=SCOPE, search=Search(support=0.01, abnormal_only=True))
PRESSURE = "mean_arterial_pressure"


def with_cuff(readings, cuff):
    cohort = study_of([[(PRESSURE, *reading) for reading in readings]]).cohort
    series = replace(cohort.series[PRESSURE], cuff=np.array(cuff, bool))
    return StudyData(replace(cohort, series={PRESSURE: series}))


def markers(study):
    matches = mined(study, ABNORMAL).patterns.matches(0)
    return {t.name: t for t in patient_curve(matches, 0, 0).data if t.mode == "markers"}


def test_a_cuff_reading_that_was_not_used_has_another_shape():
    drawn = markers(with_cuff([(1, 50), (2, 90), (14, 80)], [False, True, True]))
    used, unused = drawn["reading"], drawn[f"not used: {CUFF}"]
    assert (list(used.y), list(unused.y)) == ([50, 80], [90])
    assert used.marker.symbol != unused.marker.symbol


@pytest.mark.parametrize("summary", ["median", "mean", "last", "least", "greatest"])
def test_the_used_readings_give_the_slot_values(summary):
    random = np.random.default_rng(1)
    for _ in range(20):
        hours = np.sort(random.uniform(0, 30, 9))
        study = with_cuff(
            zip(hours, random.uniform(40, 99, 9), strict=True), random.random(9) < 0.6
        )
        table = slot_table(study, SCOPE.but(summary=summary))
        found = patient_readings(table, 0, 0)
        for slot, value in enumerate(table.values[0][0]):
            used = found.values[(found.unused == USED) & (found.hours // 12 == slot)]
            if summary in ("median", "mean") and len(used):
                used = [getattr(np, summary)(used)]
            assert list(used) == ([] if np.isnan(value) else [pytest.approx(value)])


def test_urine_entries_are_drawn_as_rates_over_the_time_that_they_cover():
    entries = [(4, 40), (12, 50), (12, 70), (14, 100), (26, 240)]
    drawn = markers(
        study_of([[("urine_output", *e) for e in own] for own in (entries, [(12, 900)])])
    )
    assert {name: (list(own.x), list(own.y)) for name, own in drawn.items()} == {
        "reading": ([4, 12], [10, 15]),
        f"not used: {TOO_SHORT}": ([14], [50]),
        f"not used: {LATE}": ([26], [20]),
    }
    assert drawn["reading"].hovertext == ("40 mL over 4 h", "120 mL over 8 h")


def acid_study(shown, others, stay_hours=None):
    """Each group is given as its patients' outcomes."""
    stays = [[("ph", 1, ph), ("ph", 23, 7.4)] for ph in [7.3] * len(shown) + [7.4] * len(others)]
    return study_of(stays, [*shown, *others], stay_hours=stay_hours)


def test_patients_who_show_a_pattern_but_do_not_count_are_accounted_for():
    study = acid_study([1, 0, 0, 0, -1], [0, 1], np.array([23.5, 23.5, 30, 30, 30, 30, 30]))
    matches = mined(study, ABNORMAL).patterns.matches(0)
    assert who_shows(matches) == (
        "Of the 5 patients with it, outcome figures take 2 and leave out 3 (left the unit or had "
        "the outcome by the window's end: 2; no recorded outcome: 1)."
    )
    columns = {own.title: list(map(own.text, range(5))) for own in pattern_columns(matches)}
    assert columns["Outcome"] == ["died", "survived", "survived", "survived", "–"]
    assert columns["In outcome figures"] == ["no", "no", "yes", "yes", "no"]


def test_no_risk_is_called_higher_or_lower_beside_an_interval_that_holds_1():
    patterns = mined(acid_study([1] * 9 + [0], [1] + [0] * 4), ABNORMAL).patterns
    assert patterns.risks.adjusted_p[0] < 0.05 and patterns.risks.low[0] < 1
    assert opened_finding(patterns, 0).endswith("could be chance.")
    assert not patterns.matches(0).beyond_chance


def test_a_fuzzy_rule_has_its_lift_and_a_patient_their_degree():
    cohort = demo_cohort(patients=80)
    level = fuzzy_result(StudyData(cohort), Settings()).levels[0]
    (rule,) = level.level.rules.listed(slice(0, 1))
    assert any(f"lift {rule.lift:.2f}" in text for text in rules_of_pattern(level, rule.sequence))
    matches = level.large.matches(rule.sequence)
    assert matches.degrees.mean() / 100 == pytest.approx(rule.fuzzy_support)
    assert (matches.groups.shown == (matches.degrees >= 50)).all()
    row = int(matches.groups.shown.argmax())
    assert f"Degree: {matches.degrees[row]}%" in patient_story(cohort, matches, row)
    assert f"Of the {level.large.patients[rule.sequence]} who show it" in who_shows(matches)
