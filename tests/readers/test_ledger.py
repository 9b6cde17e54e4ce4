"""Every file, column, patient and filled cell is used, or left out for a reason."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import icu_patterns
from icu_patterns.cohort.ledger import Example
from icu_patterns.cohort.losses import loss_sentence
from icu_patterns.features.study_file import write_study
from icu_patterns.readers.assembly.ledger.patients import NO_READINGS, NONE_KEPT
from icu_patterns.readers.formats import delimited
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from icu_patterns.study.cache import StudyData
from icu_patterns.study.work.state import Loaded, StudyState
from tests.readers.reading import read, sources, table, workbook
from tests.shared_data import shared
from tests.twins.reading import filled_cells

READINGS = """patient,name,hours,HR,pH,spare,age,died
A1,Ann,0.5,80,7.3,,70,1
A1,Ann,6,n/a,735,,70,1
A1,Ann,soon,82,,,71,1
B2,Bob,0.5,90,clotted,,old,0
B2,Bob,6,91,7.4,,old,0
,,6,92,,,50,
C3,Cy,,,,,60,1
D4,Di,0.5,999,,,55,0
E5,Ed,0.5,70,7.35,,45,0
"""
PEOPLE = "patient,sex\nA1,F\nB2,M\nZ9,M\n"


def unused(cohort):
    return {
        (column.name, own.reason): own.count
        for column in cohort.ledger.columns
        for own in column.left_out
    }


@pytest.mark.parametrize("characters", [190, 10**6])
def test_each_cell_has_its_reason(characters, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", characters)
    cohort = read({"obs.csv": READINGS, "people.csv": PEOPLE})
    assert cohort.ledger.filled == filled_cells(READINGS) + filled_cells(PEOPLE)
    assert cohort.ledger.cells_of_readings == cohort.readings_read == 12
    elsewhere = "its patient is not in the cohort"
    assert unused(cohort) == {
        ("name", "a name or a note"): 8,
        ("HR", "marked as missing"): 1,
        ("age", "differs from the patient's first value"): 1,
        ("age", "not a usable value"): 2,
        ("age", "no patient id"): 1,
        **{(column, elsewhere): 1 for column in ("age", "died", "patient", "sex")},
    }
    assert [(own.name, own.reason) for own in cohort.ledger.columns if not own.use] == [
        ("name", "a name or a note"),
        ("spare", "empty"),
    ]
    lost = {own.reason: [each.cell for each in own.examples] for own in cohort.ledger.patients}
    assert lost == {NO_READINGS: ["C3", "Z9"], NONE_KEPT: ["D4"]}


def test_examples_give_the_cell_and_its_place():
    cohort = read(READINGS)
    found = {(row.reason, row.variable): row.examples for row in cohort.left_out}
    assert found["outside the plausible range", "ph"] == (
        Example("735", "data.csv, “pH”, patient “A1”, hour 6"),
    )
    assert found["not a number", "ph"] == (
        Example("clotted", "data.csv, “pH”, patient “B2”, hour 0.5"),
    )
    assert found["no readable time", "heart_rate"] == (
        Example("soon", "data.csv, column “hours”, data row 3"),
    )
    assert "Ann" not in repr(cohort.ledger)
    (row,) = read("id,hours,Creatinine (µmol/L)\n1,0,90\n1,4,99000\n").left_out
    assert row.examples[0].cell == "99000"


def test_a_patient_without_readings_is_counted():
    cohort = read("patient,hours,heart rate,died\n1,0,80,0\n1,12,80,0\n4,,,1\n")
    assert loss_sentence(cohort, cohort.series) == "Lost in reading: 1 patient."


def test_sheets_that_are_not_read_are_listed():
    book = workbook(
        Obs=[["patient", "hours", "HR"], [1, 0, 80], [1, 4, 90]],
        Key=[["code", "meaning"], ["a", "alpha"], ["b", "beta"]],
        Title=[["Audit"]],
    )
    ledger = read({"a.xlsx": book}).ledger
    assert [own.reason for own in ledger.tables] == [
        "", "lacks ids, times or values", "holds no table",
    ]  # fmt: skip
    assert (ledger.filled, ledger.used) == (10, 6)


def test_the_other_files_of_an_archive_are_listed():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in ("obs.csv", "a.pdf", "b.pdf", ".DS_Store"):
            archive.writestr(name, "id,hours,HR\n1,0,80\n1,4,90\n")
    tables = read({"all.zip": content.getvalue()}).ledger.tables
    assert [(own.files, bool(own.reason)) for own in tables] == [(1, False), (2, True)]


def test_a_flowsheet_is_counted_as_it_was_typed():
    text = "patient,variable,2031-05-01,2031-05-02\n1,HR,80,n/a\n,pH,7.3,7.4\n2,HR,70,\n,pH,,7.2\n"
    cohort = read(text)
    assert cohort.ledger.filled == filled_cells(text)
    assert cohort.ledger.cells_of_readings == cohort.readings_read == 5


def test_a_trait_that_is_set_aside_is_listed():
    rows = [(p, at, 80 + at, p % 5) for p in range(12) for at in (0, 6)]
    cohort = read(table("patient,hours,HR,Max SOFA", rows))
    assert unused(cohort) == {("Max SOFA", "could give the outcome away"): 24}


def with_slips(slips):
    rows = [(at % 10, at // 10 * 4, 999 if at < slips else 80, 7.4, "") for at in range(200)]
    return table("patient,hours,HR,pH,note", rows)


def test_only_over_one_percent_of_a_used_variable_is_told():
    assert loss_sentence(read(with_slips(2)), ["heart_rate"]) == ""
    assert loss_sentence(read(with_slips(3)), ["ph"]) == ""
    assert loss_sentence(read(with_slips(3)), ["heart_rate"]).endswith("1.5% of heart rate.")
    assert loss_sentence(read(with_slips(200)), ["ph"]).endswith("all of heart rate.")


@pytest.mark.parametrize("command", ["inspect", "table", "mine"])
def test_commands_tell_of_losses(command):
    study = icu_patterns.load(pd.read_csv(io.StringIO(with_slips(5))))
    told = [notice.cause for notice in study.run(command, window="12h", slot="12h").notices]
    assert "Lost in reading: 2.5% of heart rate." in told


def test_only_inspect_shows_files_cells_and_ids(tmp_path):
    text = READINGS.replace("C3", "Qzid").replace("clotted", "Qzcell").replace("soon", "Qztime")
    (path := tmp_path / "Qzfile.csv").write_text(
        text + "".join(f"P{p},Pat,{at},80,7.4,,50,{p % 2}\n" for p in range(12) for at in (0, 6))
    )
    study = icu_patterns.load(path)
    for shown in json.dumps(study.inspect().to_dict()), repr(study.inspect().blocks()):
        assert all(word in shown for word in ("Qzid", "Qzcell", "Qztime", "Qzfile"))
    study.report(output=tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "filled cells" in report
    assert not any(word in report for word in ("Qzid", "Qzcell", "Qztime", "Qzfile"))
    state = StudyState(Loaded(StudyData(load([Source.from_path(path)]))))
    for with_data, words in (False, ["Qzid", "Qzcell", "Qzfile"]), (True, ["Qzid", "Qztime"]):
        saved = zipfile.ZipFile(io.BytesIO(write_study(state, with_data=with_data)))
        content = b"".join(map(saved.read, saved.namelist()))
        assert not any(word.encode() in content for word in words)


@pytest.mark.parametrize("asked", [("pH", "lactte"), ("lactte",)])
def test_a_misspelt_name_among_the_only_variables_is_refused(asked):
    files = sources("id,hours,pH,Lactate,drug\n1,0,7.3,2,heparin\n1,4,7.4,3,insulin\n")
    problem = survey(files, ReadOptions(), asked).problem
    assert problem.cause == "The files have no variable “lactte”. Did you mean lactate?"
    assert survey(files, ReadOptions(), ("ph", "LACTATE", "heparin")).problem is None


def test_tongji():
    path = shared("tongji/time_series_375.xlsx")
    cohort, frame = load([Source.from_path(path)]), pd.read_excel(path, engine="calamine")
    assert cohort.ledger.filled == frame.fillna({"PATIENT_ID": 0}).notna().sum().sum()  # merged
    assert (
        cohort.ledger.cells_of_readings == cohort.readings_read == frame.iloc[:, 7:].count().sum()
    )
    assert [(own.reason, own.count) for own in cohort.ledger.patients] == [(NO_READINGS, 14)]
    assert cohort.ledger.filled - cohort.ledger.used == 14 * 3  # age, sex and outcome
    died, stayed = cohort.outcomes[0].events == 1, cohort.stay_hours
    assert (len(cohort), died.sum()) == (375 - 14, 174 - 8)
    assert ((stayed > 120).sum(), (died & (stayed > 120)).sum()) == (269, 94)
    assert (died & (stayed > 96) & (stayed <= 120)).sum() == 20
    enzyme = cohort.series["Lactate dehydrogenase"]
    early = enzyme.value[enzyme.hours < 120]
    assert (len(early), np.median(early)) == (551, 383)
