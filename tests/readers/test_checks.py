"""A wrong guess shows in the values: the files are then read otherwise, or the user is asked."""

import random

import pytest

from icu_patterns.readers.formats import delimited
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from tests.readers.reading import answered, question, read, readings, sources, table, values
from tests.twins.reading import filled_cells

DIFFERENT, SAME = "They are different people", "It is one patient"
REPEATED_ID = """id,age,bmi,Admission creatinine,Day 1 creatinine,DAY2CREATININE,Day 3 creatinine
1,70,30,1.0,1.1,1.2,1.3
2,55,31,0.8,0.9,0.9,1.0
2,81,32,4.0,4.4,4.8,5.0
3,64,33,1.5,1.6,1.7,1.6
"""


def test_a_repeated_id_with_two_ages_is_a_question():
    assert "“2” has both 55 and 81 under “age”" in str(question(REPEATED_ID))
    cohort = answered(REPEATED_ID, DIFFERENT)
    assert cohort.ids == ("1", "2/1", "2/2", "3")
    assert cohort.traits["age"].values.tolist() == [70, 55, 81, 64]
    assert readings(cohort, "creatinine")[6:9] == [
        ("2/2", 0, 4.4),
        ("2/2", 24, 4.8),
        ("2/2", 48, 5),
    ]
    assert cohort.ledger.used == cohort.ledger.filled == filled_cells(REPEATED_ID)
    assert answered(REPEATED_ID, SAME).ids == ("1", "2", "3")


def test_people_are_not_numbered_where_another_table_cannot_tell_them_apart():
    error = question({"a.csv": REPEATED_ID, "b.csv": "id,died\n1,0\n2,1\n3,0\n"})
    assert list(error.answers) == [SAME]
    assert "give each an id" in str(error)


def centres(header="center,id,age,day,heart rate"):
    rows = [
        {"center": c, "id": p, "age": 40 + 10 * c + p, "day": d, "hours": 5.5 * d + c}
        | {"heart rate": 40 + 30 * c + d**2 % 7, "died": int(c == 2)}
        for c in (1, 2)
        for p in (1, 2, 3)
        for d in ((1, 2, 3, 4) if "heart" in header else (1,))
    ]
    return table(header, [[row[name] for name in header.split(",")] for row in rows])


@pytest.mark.parametrize("characters", [90, 10**6])
def test_ids_within_centres_are_told_by_the_traits(characters, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", characters)
    cohort = read(centres())
    assert cohort.ids == ("1/1", "1/2", "2/1", "2/2", "3/1", "3/2")
    assert cohort.traits["age"].values.tolist() == [51, 61, 52, 62, 53, 63]
    assert (list(cohort.series), list(cohort.traits)) == (["heart_rate"], ["age", "center"])
    assert survey(sources(centres()), ReadOptions()).previews[0].uses["center"] == "centre"
    assert len(read(centres(), repeated_ids="same-patient")) == 3


def test_a_row_of_totals_below_centres_is_no_patient():
    assert len(read(centres() + "Total,48,1368,60,2100\n")) == 6


def test_the_centre_joins_every_table_or_the_files_are_refused():
    files = {"a.csv": centres("center,id,day,heart rate"), "b.csv": centres("center,id,age,died")}
    assert read(files).outcomes[0].events.tolist() == [0, 1] * 3
    files["a.csv"] = centres("id,day,heart rate")
    assert "a.csv does not say which its rows are from" in str(question(files))


@pytest.mark.parametrize("time", ["day", "hours"])
def test_without_traits_a_column_that_separates_two_sets_is_a_question(time):
    text = centres(f"center,id,{time},heart rate")
    assert len(answered(text, "Each “center” numbers its own patients")) == 6
    stays = answered(text, "“center” numbers each patient's stays")
    assert stays.person.tolist() == [0, 0, 1, 1, 2, 2]
    kinds = answered(text, "Each “center” is a different measurement")
    assert (len(kinds), list(kinds.series)) == (3, ["heart rate (1)", "heart rate (2)"])


def test_times_that_start_again_are_a_question():
    text = centres("id,hours,heart rate")
    assert values(answered(text, DIFFERENT), "heart_rate")[:8] == [
        71,
        74,
        72,
        72,
        101,
        104,
        102,
        102,
    ]


def test_a_bed_taken_for_the_patient():
    rows = [(p % 3, f"code {p}", 30 + 5 * p, at, 80 + p) for p in range(6) for at in (0, 6, 12)]
    assert read(table("id,who,age,hours,HR", rows)).ids == tuple(f"code {p}" for p in range(6))


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 60, 1, 80), (1, 60, 2, 82), (1, 61, 3, 81), (1, 61, 4, 85)],  # a birthday
        [(1, 60, 1, 80), (1, 60, 2, 82), (1, 66, 3, 81), (1, 60, 4, 85)],  # a slip
        [(1, 60 + day, day, 80 + day) for day in range(1, 6)],  # dragged down in a spreadsheet
        [(1, 60, day, 80 + n) for day in (1, 2, 3) for n in range(3)],  # several a day
        [(1, 60, day, 80 + day) for day in (1, 2, 3, 4) * 2],  # exported twice
        [(1, 60, day, 80 + day) for day in (1, 3, 4, 5, 6, 2)],  # typed in late
        [(1, 60 + day // 365, day, 80) for day in (1, 2, 800, 801, 1500, 1501)],  # years go by
    ],
)
def test_one_patients_oddities_raise_no_question(rows):
    assert read(table("id,age,day,HR", rows)).ids == ("1",)


def trial(header):
    rows = [
        ("T1", f"T1-{p}", name, value + visit, unit, visit, visit, f"2031-0{4 + p}-2{visit}")
        for p in (1, 2)
        for visit in (1, 2, 3)
        for name, value, unit in (("Pulse Rate", 70, "beats/min"), ("Temperature", 97, "F"))
    ]
    return table(header, rows)


@pytest.mark.parametrize("patient", ["USUBJID", "patient"])
def test_visit_numbers_are_no_patients(patient):
    cohort = read(trial(f"STUDYID,{patient},VSTEST,VSSTRESN,VSSTRESU,VISITNUM,VSDY,VSDTC"))
    assert cohort.ids == ("T1-1", "T1-2")
    assert readings(cohort, "heart_rate")[:3] == [("T1-1", 24 * n, 71 + n) for n in range(3)]
    assert values(cohort, "temperature")[0] == pytest.approx(36.67, abs=0.01)


def test_numbered_traits_are_no_times():
    rows = [
        (p, int(p == 1), int(p == 2), int(p == 3), window, 80 + p + 5 * n, int(n == 2 and p == 1))
        for p in (1, 2, 3)
        for n, window in enumerate(("0-3", "3-6", "6-12"))
    ]
    text = table("patient,Comorbidity 1,Comorbidity 2,Comorbidity 3,WINDOW,heart rate,ICU", rows)
    cohort = read(text)
    assert readings(cohort, "heart_rate")[:3] == [("1", 0, 81), ("1", 3, 86), ("1", 6, 91)]
    assert list(cohort.traits) == ["Comorbidity 1", "Comorbidity 2", "Comorbidity 3"]
    assert cohort.ledger.used == cohort.ledger.filled == filled_cells(text)


def test_a_specimen_column_keeps_results_apart():
    results = [("pO2", "Arterial", 95, "mmHg"), ("pO2", "Venous", 38, "mmHg")]
    results += [("Sodium", "Blood", 140, "mmol/L"), ("Sodium", "Urine", 90, "mmol/L")]
    rows = [(p, at, *result) for p in (1, 2) for at in (0, 12, 24) for result in results]
    cohort = read(table("patient,hours,test,specimen,value,unit", rows))
    assert {name: set(values(cohort, name)) for name in cohort.series} == {
        "pao2": {95}, "venous pO2": {38}, "sodium": {140}, "urine Sodium": {90},
    }  # fmt: skip


def laboratory(kind_of, spread=((140, 3), (60, 12))):
    rng = random.Random(1)
    drawn = [(at % 3 == 0, round(rng.gauss(*spread[at % 3 == 0]), 1)) for at in range(120)]
    rows = [(at % 10, at, "Marker", x, kind_of(other, x)) for at, (other, x) in enumerate(drawn)]
    return table("patient,hours,test,value,Q7", rows)


@pytest.mark.parametrize("kinds", [("P", "U"), (3019550, 3002079)])
def test_a_mixture_that_any_column_separates_is_a_question(kinds):
    text = laboratory(lambda other, _: kinds[other])
    cohort = answered(text, "Keep each “Q7” apart")
    assert [len(values(cohort, f"Marker ({kind})")) for kind in kinds] == [80, 40]
    assert len(values(answered(text, "They are one measurement"), "Marker")) == 120


def test_flags_and_unrelated_columns_make_no_mixture():
    alike = ((140, 5), (140, 5))
    flagged = laboratory(lambda _, x: "low" if x < 135 else "high" if x > 145 else "usual", alike)
    for text in flagged, laboratory(lambda other, _: "AB"[other], alike):
        assert list(read(text).series) == ["Marker"]


def test_a_column_of_units_in_a_wide_table_is_followed():
    rows = [(1, 0, 1.0, "mg/dL"), (1, 6, 176.8, "µmol/L"), (2, 0, 88.4, "µmol/L")]
    cohort = read(table("patient,hours,Creatinine,in", rows))
    assert values(cohort, "creatinine") == pytest.approx([1, 2, 1], abs=0.01)


@pytest.mark.parametrize("blood", [10, 40])
def test_urine_and_blood_in_one_column_of_ph(blood):
    drawn = [5.5, 6, 6.5, 6, 7] * 4 + [round(7.301 + n / 250, 3) for n in range(blood)]
    cohort = read(table("patient,hours,pH", [(1, 2 * at, x) for at, x in enumerate(drawn)]))
    assert (values(cohort, "pH (not blood)"), values(cohort, "ph")) == (drawn[:20], drawn[20:])
