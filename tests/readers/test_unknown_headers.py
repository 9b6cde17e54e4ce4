"""Ids and times are checked by their values, under headers that no list knows."""

from datetime import datetime, timedelta

import pytest

from tests.readers.reading import answered, hours, question, read, table

HOURS = (0, 6, 12, 18, 24)


def export(header, **cells):
    """Twelve patients who came 20 days apart. Each keyword makes a column of patient and hour."""
    cells |= {
        "Date": lambda p, at: datetime(2031, 1, 13) + timedelta(20 * p, hours=at),
        "HR": lambda p, at: 60 + (7 * p + at * at) % 47,
    }
    rows = [[cells[name](p, at) for name in header.split(",")] for p in range(12) for at in HOURS]
    return table(header, rows)


def is_the_twelve(cohort):
    return len(cohort) == 12 and hours(cohort, "heart_rate") == list(HOURS) * 12


def test_centres_whose_patients_never_overlap_in_time():
    text = export("ID,Szpital,Date,HR", ID=lambda p, _: p % 6, Szpital=lambda p, _: "PQ"[p // 6])
    assert is_the_twelve(answered(text, "Each “Szpital” numbers its own patients"))


def test_one_id_with_two_ages():
    text = export(
        "ID,Wiek,Date,HR", ID=lambda p, _: p % 11, Wiek=lambda p, _: 30 + 3 * (p if p != 5 else 4)
    )
    assert "“0” has both 30 and 63 under “Wiek”" in str(question(text))
    assert list(question(text).answers) == ["They are different people", "It is one patient"]
    assert is_the_twelve(answered(text, "They are different people"))


def test_a_second_stay_under_an_unknown_id():
    columns = {"PERSON_ID": lambda p, _: p % 11, "ENCNTR_ID": lambda p, _: 900 + p}
    text = export("PERSON_ID,ENCNTR_ID,age,Date,HR", **columns, age=lambda p, _: 40 + p % 11)
    assert is_the_twelve(answered(text, "“ENCNTR_ID” names the patients"))


def test_a_state_or_a_score_that_changes_over_a_pause_is_no_trait():
    columns = {"ID": lambda p, _: p % 6, "Tlen": lambda p, _: "yes" if p < 6 else "no"}
    assert len(read(export("ID,Tlen,Skala,Date,HR", **columns, Skala=lambda p, at: at % 4))) == 6


@pytest.mark.parametrize(
    ("name", "number"),
    [("visit_id", lambda _, at: at // 6 + 1), ("SampleID", lambda p, at: 100 * p + at)],
)
def test_the_numbers_of_visits_or_samples_are_no_patients(name, number):
    text = export(f"{name},Chory,Date,HR", **{name: number}, Chory=lambda p, _: 70 + p)
    assert is_the_twelve(answered(text, "“Chory”"))


def test_an_encounter_stays_the_id_beside_a_coarse_measurement():
    columns = {"visit_id": lambda p, _: p, "Skala": lambda p, at: p + at // 6}
    assert is_the_twelve(read(export("visit_id,Skala,Date,HR", **columns)))


def test_likely_ids_and_times_are_offered():
    text = export("V1,V2,HR", V1=lambda p, _: p, V2=lambda _, at: at)
    assert list(question(text).answers) == ["“V1” is the patient"]
    assert is_the_twelve(answered(text, "“V2” is the time", patient_column="V1"))
