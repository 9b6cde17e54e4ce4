"""Wherever a treatment is in a finding, the finding says that it marks the sicker patients."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import icu_patterns
from icu_patterns.cohort.model import Variable
from icu_patterns.cohort.treatments import caution
from icu_patterns.features.cohort_file import cohort_members, read_cohort_members
from tests.cli.running import run, run_json
from tests.making import study_of

SAID = "Treatment (ventilation) marks the sicker patients"


def ward(flag):
    random = np.random.default_rng(0)
    on = np.repeat(random.random(400) < 0.4, 8)
    rows = {"patient": np.repeat(np.arange(400), 8), "hours": np.tile(np.arange(8) * 6.5, 400)}
    rows |= {"HR": random.normal(85, 9, 3200).round(), flag: on * (rows["hours"] > 10) * 1}
    rows["died"] = np.repeat(random.random(400), 8) < 0.1 + 0.6 * on
    return pd.DataFrame(rows)


def study(flag):
    return icu_patterns.load(ward(flag))


@pytest.mark.parametrize("command", ["overview", "mine", "predict", "score"])
def test_commands(command):
    result = getattr(study("MechVent"), command)()
    assert SAID in " ".join(str(result).split())
    assert SAID in result.to_dict()["caution"]
    assert "sicker" not in str(getattr(study("Seizure"), command)())


@pytest.mark.parametrize("command", ["mine", "fuzzy"])
def test_json_holds_it_and_csv_has_it_on_standard_error(command, tmp_path):
    ward("MechVent").to_csv(path := tmp_path / "ward.csv", index=False)
    assert SAID in run_json(command, path)["caution"]
    assert SAID in run(command, path, "--format", "csv")[2]


def test_the_report(tmp_path):
    study("MechVent").report(output=tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").count(SAID) >= 4


def test_cards_and_their_headline():
    result = study("MechVent").mine()
    assert result._repr_html_().count(SAID) > 1
    assert f"may be lower elsewhere. {SAID}" in " ".join(str(result).split())


def test_a_treatment_is_said_as_on_a_ward_round():
    assert "on vasopressors" in str(study("vasopressors").mine())


def test_a_drug_and_a_definition_are_named():
    drug = Variable("drug: heparin", "drug: heparin", treatment=True)
    shock = Variable("shock", "shock", treatment=True, formula="on noradrenaline")
    assert caution([Variable("ph", "pH"), drug, drug, shock]).startswith(
        "Treatment (heparin, as part of shock) marks"
    )


def test_ventilation_in_a_study_file_of_format_1():
    members = cohort_members(study_of([[("mechanical_ventilation", 1, 1), ("ph", 1, 7.4)]]).cohort)
    described = json.loads(members["cohort.json"])
    for _, series in described["series"]["entries"]:
        del series["variable"]["treatment"]
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        for name, content in (members | {"cohort.json": json.dumps(described)}).items():
            archive.writestr(f"cohort/{name}", content)
        cohort = read_cohort_members(archive, "cohort")
    assert [series.variable.treatment for series in cohort.series.values()] == [True, False]
