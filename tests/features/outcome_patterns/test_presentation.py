import csv
import io
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Variable
from icu_patterns.display.blocks import Cards
from icu_patterns.features.chapters import Request
from icu_patterns.features.outcome_patterns.analysis.confirmed import (
    ConfirmationStatus,
    confirmed_patterns,
    sentence,
)
from icu_patterns.features.outcome_patterns.presentation.figures import parts_chart
from icu_patterns.features.outcome_patterns.presentation.text import outcome_finding
from icu_patterns.features.outcome_patterns.report import CHAPTERS
from icu_patterns.features.outcome_patterns.settings import Prediction
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from icu_patterns.study.states import State
from mining.recent.patterns import Step
from tests.browser.driving import COMMAND
from tests.features.outcome_patterns.cohorts import cohort_of, noise, planted, texts, written


@pytest.mark.parametrize(
    ("overlaps", "expected"),
    [
        ((0, 0, 0), "A, then B, then C"),
        ((1, 0, 0), "A, joined by B, then C"),
        ((2, 0, 0), "A, joined by B, then C while A lasts"),
        ((0, 1, 0), "A, then B, then C while B lasts"),
        ((1, 1, 0), "A, joined by B, then C while B lasts"),
        ((2, 1, 0), "A, joined by B, joined by C"),
    ],
)
def test_every_arrangement_has_its_own_sentence(overlaps, expected):
    states = [State(name, name, "", 1) for name in "ABC"]
    assert sentence(states, tuple(map(Step, range(3), overlaps))) == expected


def test_a_pattern_is_charted_beside_its_ending_and_each_state():
    values, died = noise(400, names="a")
    early_high, late_low = np.arange(400) % 2 == 0, np.arange(400) % 4 < 2
    values["a"][:, :6] = np.where(early_high, 2, 0)[:, None]
    values["a"][:, 6:] = np.where(late_low, -2, 0)[:, None]
    died = early_high & late_low
    found = confirmed_patterns(StudyData(cohort_of(values, died)), Settings()).found
    index = texts(found).index(("A high A low", 1))
    (bars,) = parts_chart(found, index).data
    assert dict(zip(bars.y, bars.text, strict=True)) == {
        "The whole pattern": "100% of 100",
        "A high, at any time": "50% of 200",
        "A low, recently": "50% of 200",
        "All patients": "25% of 400",
    }
    assert found.typical_hours(index).tolist() == [[0, 24], [24, 48]]


def test_the_report_lists_only_confirmed_patterns_and_keeps_names_as_text():
    cohort = cohort_of(*planted())
    variable = replace(cohort.series["a"].variable, label='<img src="x">')
    cohort.series["a"] = replace(cohort.series["a"], variable=variable)

    def reported(study, settings):
        finding, blocks = CHAPTERS[0].describe(Request(study, settings))
        return finding, next(block.html() for block in blocks if isinstance(block, Cards))

    _, cards = reported(StudyData(cohort), Settings())
    assert len(cards) >= 2
    assert all("&lt;img" in card and "<img" not in card for card in cards)
    unchecked = Settings(prediction=Prediction(confirm=False))
    nothing = StudyData(cohort_of(*noise(300, names="abcdef")))
    assert "not checked against chance" in outcome_finding(confirmed_patterns(nothing, unchecked))
    assert reported(nothing, unchecked) == ("Nothing could be confirmed in 300 patients.", [])


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize(
    ("kind", "standing"),
    [("flag", ConfirmationStatus.CONFIRMED), ("level", ConfirmationStatus.MEASUREMENT)],
)
def test_being_measured_is_no_finding_but_a_flag_charted_only_when_present_is(kind, standing, raw):
    values, died = planted()
    cohort = cohort_of({"a": np.where(values["a"] == 2, 1.0, np.nan)}, died)
    if kind == "flag":
        flag = Variable("a", "A", kind="flag", categories=("no", "yes"))
        cohort.series["a"] = replace(cohort.series["a"], variable=flag)
    else:
        cohort.series["a"].value[0] = 0.5
    settings = Settings(prediction=Prediction(raw_readings=raw)).changed("scope", slot_hours=4)
    patterns = 2 if kind == "flag" else 1  # "no" goes with survival, as "yes" does with death
    assert (
        confirmed_patterns(StudyData(cohort), settings).statuses.tolist() == [standing] * patterns
    )


def predict(*arguments):
    return subprocess.run([COMMAND, "predict", *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_the_command_tests_on_a_second_cohort_and_counts_only_known_outcomes(tmp_path):
    data, outcomes = written(tmp_path, "p", 200, 0, lambda lines: [*lines[20:], "x1,1", "x2,0"])
    test, test_outcomes = written(tmp_path, "q", 120, 7)
    second = "--test", test, "--test-outcomes", test_outcomes
    run = predict(data, "--outcomes", outcomes, *second, "--format", "json", "--limit", "1")
    result = json.loads(run.stdout)
    assert (result["patients"], result["models"][0]["patients"]) == (180, 120)
    assert result["auroc"] > 0.8
    assert len(result["patterns"]) == 1 < result["minimal"]
    assert {"states", "relations", "class", "score", "confirmed"} <= set(result["patterns"][0])
    assert result["patterns"][0]["confirmed"] is True
    assert "outcome of 20 patients is not known" in run.stderr


@pytest.mark.slow
def test_the_command_reports_outcomes_of_patients_who_are_not_in_the_data(tmp_path):
    notices = []
    for strangers in [], ["x1,1", "x2,0"]:
        data, outcomes = written(tmp_path, "p", 20, 0, lambda lines, more=strangers: lines + more)
        notices.append(predict(data, "--outcomes", outcomes).stderr)
    assert notices[0] != notices[1]


@pytest.mark.slow
def test_the_table_and_the_csv_list_the_same_patterns():
    table = predict("demo", "--limit", "3", "--no-confirm").stdout
    rows = list(csv.DictReader(io.StringIO(predict("demo", "--format", "csv").stdout)))
    assert "Not checked" in table
    assert "Revised Baux score" in table
    assert all(row["pattern"] in table for row in rows[:3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "have no outcome"),
        (("--delta", "0.5"), "at least 2/3"),
        (("--test-outcomes", "x.csv"), "Give its readings too (--test)"),
    ],
)
@pytest.mark.slow
def test_the_command_refuses_with_one_message(tmp_path, arguments, message):
    run = predict(written(tmp_path, "p", 20, 0)[0], *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
    assert "Traceback" not in run.stderr
