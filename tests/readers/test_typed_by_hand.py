"""The habits of people who keep a unit's data by hand, and of laboratories' exports."""

import io
import tarfile
import zipfile
from datetime import datetime, timedelta

import pytest

from tests.readers.reading import hours, read, readings, refusal, text_of, values, workbook


def column(header, cells):
    return text_of(
        [["patient", "hours", header], *([1, 6 * at, c] for at, c in enumerate(cells, 1))]
    )


def outcome(header, cells):
    rows = ([id_, at, 7.3, cell] for id_, cell in enumerate(cells) for at in (0, 6))
    return text_of([["patient", "hours", "pH", header], *rows])


def told(cohort, text):
    return any(text in str(notice) for notice in cohort.notices)


@pytest.mark.parametrize(
    ("header", "cells", "events"),
    [
        ("Outcome (1=alive, 0=dead)", [1, 0, 1], [0, 1, 0]),
        ("Outcome (0=died)", [1, 0, 9], [0, 1, -1]),
        ("Status (1=dead, 2=alive, 3=unknown)", [1, 2, 3], [1, 0, -1]),
        ("Status (0=home, 1=died, 2=transferred)", [0, 1, 2], [0, 1, 0]),
        ("Died (1=yes, 2=no)", [1, 1, 2], [1, 1, 0]),
        ("Survived (0=no, 1=yes)", [1, 1, 0], [0, 0, 1]),
        ("Survived: 0=no, 1=yes", [1, 1, 0], [0, 0, 1]),
        ("Outcome (dead=0, alive=1)", [1, 1, 0], [0, 0, 1]),
        ("Outcome (0=poor, 1=good)", [1, 0, 0], [0, 1, 1]),
        ("non_survivor", [1, 0, 0], [1, 0, 0]),
        ("died", [0, 1, 9, -1], [0, 1, -1, -1]),
        ("Outcome", ["Did not survive", "Survived", "Not survived"], [1, 0, 1]),
        ("Outcome", ["ICU death", "Survived", "Hospital death"], [1, 0, 1]),
        ("Outcome", ["0 - alive", "1 - dead", "1 - dead"], [0, 1, 1]),
        ("Outcome", ["good", "poor", "poor"], [0, 1, 1]),
        ("Outcome", ["S", "D", "D"], [0, 1, 1]),
        ("Outcome", ["Discharged", "Discharged"], [0, 0]),
        ("Discharge destination", ["Home", "Died", "Ward"], [0, 1, 0]),
    ],
)
def test_outcomes_as_coded(header, cells, events):
    assert read(outcome(header, cells)).outcomes[0].events.tolist() == events


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Alive/Dead", [1, 0, 0]),
        ("Outcome", [1, 2, 2]),
        ("Died", [1, 2, 2]),
        ("Outcome", [1, 3, 5]),
        ("Outcome", [0, 1, 2]),
        ("Outcome", ["A", "B", "B"]),
    ],
)
def test_unexplained_codes_are_asked_about(header, cells):
    text = outcome(header, cells)
    assert "--bad-outcome" in refusal(text)
    assert read(text, bad_outcome=str(cells[0])).outcomes[0].events.tolist() == [1, 0, 0]
    assert read(text, outcome_column="none").outcomes == ()


def test_conventional_codes_are_told():
    assert told(read(outcome("Outcome", [1, 0])), "“1” is taken as the bad outcome")
    assert told(read(outcome("status", [1, 0, 2])), "“2” is taken as the bad outcome")


def test_a_second_outcome_with_unexplained_codes_is_left_aside():
    cohort = read("ID,day,HR,died,Outcome\n1,1,80,0,1\n2,1,90,1,2\n")
    assert [each.name for each in cohort.outcomes] == ["died"]
    assert told(cohort, "“Outcome” is not used")


def test_a_results_status_is_no_outcome():
    assert read(outcome("Status", ["Final", "Corrected"])).outcomes == ()


@pytest.mark.parametrize(
    "clocks", [(830, 1400, 30), ("08.30", "14.00", "00.30"), ("8:30am", "2pm", "12.30 am")]
)
def test_times_of_day(clocks):
    days = (datetime(2021, 3, day) for day in (13, 13, 14))
    rows = [[1, day, clock, 80] for day, clock in zip(days, clocks, strict=True)]
    rows.insert(0, ["ID", "Date", "Time", "HR"])
    for files in (text_of(rows), {"a.xlsx": workbook(Data=rows)}):
        assert hours(read(files), "heart_rate") == [0, 5.5, 16]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("Date,Time", ["13/3/21,08:00", ",12:00", "14/3/21,08:00", ",12:00"], [0, 4, 24, 28]),
        ("Date,Hours since admission", ["13/3/21,2", "14/3/21,18"], [2, 18]),
        ("Day,Date", ["Sat,13/3/21", "Sun,14/3/21"], [0, 24]),
        ("Date", ["13/03/2021 08.00", "13/03/2021 09.30"], [0, 1.5]),
        ("Date", ["31/12/99", "01/01/00"], [0, 24]),
        ("Date", ["Sat 13/03/2021", "Sunday 14/03/2021"], [0, 24]),
        ("Date", ["Sat 13/03/21 08:00", "Thu 01/04/21 09:00"], [0, 457]),
        ("Time point", ["Baseline", "24h"], [0, 24]),
        ("ITU admission,Date/Time", ["13/3/21 20:00,13/3/21 22:00"], [2]),
        ("Date/time of admission to ICU,Date/Time", ["13/3/21 20:00,13/3/21 22:00"], [2]),
        ("ICU admission date,Admission time,Date/Time", ["13/3/21,20:00,13/3/21 22:00"], [2]),
    ],
)
def test_times_as_typed(header, rows, expected):
    text = f"ID,{header},HR\n" + "".join(f"1,{row},80\n" for row in rows)
    assert hours(read(text), "heart_rate") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID,Date,HR\n1,Dec 31,80\n1,Jan 01,90\n", "has no year"),
        ("ID,hours,Urine\n1,0-6,80\n1,6-12,90\n", "no readable time"),
        ("ID,day,HR\n1.23457E+18,1,80\n1.23457E+18,1,90\n", "rounded ids"),
        ('ID,hours,HR\n1,0,80\n",6,81\n",12,82\n', "ditto marks"),
        (column("Urine", [1.2, 1.5, 0.8]), "too small for mL"),
        (column("PaCO2", [5.1, 6, 5.5, 45, 50, 40, 38]), "seems to mix"),
    ],
)
def test_what_would_be_misread_is_refused(text, message):
    assert message in refusal(text)


def test_a_mistyped_year_never_becomes_time_zero_unasked():
    text = "ID,Date,HR\n1,13/03/2021,80\n1,14/03/2012,90\n"
    assert "“1” run from 2012-03-14 to 2021-03-13" in refusal(text)
    assert told(read(text, time_zero="first reading"), "mistyped year")


@pytest.mark.parametrize("dates", [("21-03-13", "21-03-14"), ("99/12/31", "00/01/01")])
def test_short_dates_with_the_year_first(dates):
    text = "ID,Date,HR\n" + "".join(f"1,{date},80\n" for date in dates)
    assert hours(read(text, date_order="year-first"), "heart_rate") == [0, 24]


def test_short_dates_that_may_have_the_year_first_are_asked_about():
    assert "year-first" in refusal("ID,Admitted,Date,HR\n1,21-03-13,21-03-13,8\n1,,21-03-14,9\n")


@pytest.mark.parametrize("mark", ['"', "''", "〃", "same", "Ditto", "-"])
def test_ditto_marks_are_the_patient_above(mark):
    rows = [[id_, at, 80] for first in "AB" for id_, at in ((first, 0), (mark, 6), (mark, 12))]
    rows.insert(0, ["ID", "hours", "HR"])
    for files in (text_of(rows), {"a.xlsx": workbook(Data=rows)}):
        assert [id_ for id_, *_ in readings(read(files), "heart_rate")] == list("AAABBB")


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ([["13/03/2021", "14/03/2021", "15/03/2021"]], [0, 48]),
        ([["Sat 13 Mar 2021", "Sun 14 Mar 2021", "Mon 15 Mar 2021"]], [0, 48]),
        ([[datetime(2021, 3, 13, hour) for hour in (8, 12, 20)]], [0, 12]),
        ([["13/03/2021", "", "14/03/2021"], ["08:00", "20:00", "09:00"]], [0, 25]),
    ],
)
def test_a_flowsheet_with_dates_as_headers(dates, expected):
    chart = [["HR", 80, "", 90], ["pH", 7.3, 7.4, "-"]]
    own = [*(["", *row] for row in dates), *chart]
    ward = [["ID", "Parameter", *dates[0]], *(["", "", *row] for row in dates[1:])]
    ward += [[id_, *row] for first in "AB" for id_, row in zip((first, ""), chart, strict=True)]
    for files in (
        text_of(ward),
        {"a.xlsx": workbook(Data=ward)},
        {"a.xlsx": workbook(A=own, B=own)},
        {"A.csv": text_of(own), "B.csv": text_of(own)},
    ):
        cohort = read(files)
        assert (cohort.ids, hours(cohort, "heart_rate")) == (("A", "B"), expected * 2)
        assert values(cohort, "ph") == [7.3, 7.4] * 2


def test_doubtful_dates_are_pointed_out():
    assert told(read("ID,Admitted,Date/Time,HR\n1,13/3/21,13/3/21 22:00,80\n"), "midnight")


def test_hours_and_days_in_headers():
    cohort = read("ID,lactate_0h,lactate_6h,SOFA_D1,SOFA_D2\n1,1,2,3,4\n")
    assert (hours(cohort, "lactate"), hours(cohort, "SOFA")) == ([0, 6], [0, 24])
    assert hours(read("ID,lactate_T0,lactate_T6,lactate_T24\n1,1,2,3\n"), "lactate") == [0, 6, 24]


@pytest.mark.parametrize("corner", [(["", ""], ["ID", "Age"]), (["ID", "Age"], ["", ""])])
def test_variables_merged_over_their_days(corner):
    rows = [[*corner[0], "pH", "", "HR", ""], [*corner[1], *["Day 1", "Day 2"] * 2]]
    cohort = read(text_of([*rows, [1, 50, 7.3, 7.4, 80, 90]]))
    assert (values(cohort, "ph"), hours(cohort, "heart_rate")) == ([7.3, 7.4], [0, 24])


@pytest.mark.parametrize(
    ("header", "cells", "name", "expected"),
    [
        ("K", ["5.9 H", "3.0 L", "4", "6.1↑", "2.9 (L)"], "potassium", [5.9, 3, 4, 6.1, 2.9]),
        ("Urine", ["1.5 L", "nil", "Anuric", 50], "urine_output", [1500, 0, 0, 50]),
        ("GCS", ["15/15", "10T", "2T", 7], "gcs", [15, 10, 3, 7]),
        ("GCS", ["15/15", "9/15"], "gcs", [15, 9]),
        ("FiO2", ["RA", 40], "fio2", [0.21, 0.4]),
        ("FiO2 (%)", [0.4, 60], "fio2", [0.4, 0.6]),
        ("SpO2 (%)", [0.95, 1], "spo2", [95, 100]),
        ("SpO2 (%)", [95, 1], "spo2", [95]),
        ("Temp (°C)", [37, 102.2], "temperature", [37, 39]),
        ("Ca++", [1.1, 1.2], "calcium_ionised", [1.1, 1.2]),
        ("Serum sodium", [140], "sodium", [140]),
        ("Creatinine µM", [100], "creatinine", [1.131]),
        ("Vent", ["SIMV", "PS", "off"], "mechanical_ventilation", [2, 1, 0]),
    ],
)
def test_values_as_charted(header, cells, name, expected):
    cohort = read(column(header, cells))
    assert (list(cohort.series), values(cohort, name)) == ([name], expected)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return {"data.zip": file.getvalue()}


VITALS, LABS = [["hours", "HR"], [0, 80], [6, 90]], [["hours", "pH"], [0, 7.3]]
SHEETS = {"vitals": VITALS, "labs": LABS}


@pytest.mark.parametrize(
    "files",
    [
        zipped({f"{id_}/{name}.csv": text_of(SHEETS[name]) for id_ in "AB" for name in SHEETS}),
        zipped({f"{name}/{id_}.csv": text_of(SHEETS[name]) for id_ in "AB" for name in SHEETS}),
        {f"{id_}.xlsx": workbook(**SHEETS) for id_ in "AB"},
        {f"{id_}.csv": ",hours,HR\n0,0,80\n1,6,90\n" for id_ in "AB"},
        {f"{id_}.csv": ",0h,6h\nHR,80,90\npH,7.3,7.4\n" for id_ in "AB"},
    ],
    ids=["folder each", "folder per kind", "workbook each", "row numbers", "flowsheets"],
)
def test_a_patient_is_named_by_what_tells_the_files_apart(files):
    expected = [(id_, *row) for id_ in "AB" for row in VITALS[1:]]
    assert readings(read(files), "heart_rate") == expected


def test_files_of_one_name_in_two_folders_are_two_patients():
    files = zipped({f"{ward}/{bed}.csv": text_of(VITALS) for ward in "AB" for bed in "12"})
    assert read(files).ids == ("A/1", "A/2", "B/1", "B/2")


@pytest.mark.parametrize(
    "files",
    [
        {"a.xlsx": workbook(**SHEETS)},
        {"vitals.csv": "Fall,hours,HR\n1,0,80\n", "labs.csv": "Fall,hours,pH\n1,0,7.3\n"},
        {f"{month}.csv": "Name,day,HR\nA,1,80\nB,1,80\nC,1,80\n" for month in ("jan", "feb")},
    ],
)
def test_other_files_without_ids_are_not_patients(files):
    assert "no column of patient ids" in refusal(files)


def test_damage_within_an_archive_or_workbook():
    file, data = io.BytesIO(), column("HR", range(20_000)).encode()
    with tarfile.open(fileobj=file, mode="w:xz") as archive:
        member = tarfile.TarInfo("a.csv")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    assert "damaged" in refusal({"a.tar.xz": file.getvalue()[:-200] + bytes(200)})
    book = workbook(Data=VITALS)
    start = book.index(b"sheet1.xml") + len("sheet1.xml")
    assert "damaged" in refusal({"a.xlsx": book[:start] + b"\xff" + book[start + 1 :]})


def test_sequence_files():
    assert read({"a.txt": "\ufeff1 2 -1 3 -1 -2\r\n"}).preslotted
    assert "one at a time" in refusal({"a.spmf": "1 -1 -2\n", "b.spmf": "2 -1 -2\n"})


@pytest.mark.parametrize("header", ["Test", "Type,Result"])
def test_a_wide_table_with_a_long_tables_names(header):
    cells = ",".join("A" * len(header.split(",")))
    assert values(read(f"ID,day,pH,{header}\n1,1,7.3,{cells}\n1,2,7.2,{cells}\n"), "ph") == [
        7.3,
        7.2,
    ]


def test_an_outcome_among_a_long_tables_rows():
    cohort = read("ID,hours,variable,value\n1,0,pH,7.3\n1,0,Outcome,Died\n")
    assert cohort.outcomes[0].events.tolist() == [1]


def test_dates_that_a_spreadsheet_has_swapped_are_refused():
    def sheet(*dates):
        return {"a.xlsx": workbook(Data=[["ID", "Date", "HR"], *([1, at, 80] for at in dates)])}

    assert "swapped" in refusal(sheet(datetime(2021, 11, 3), datetime(2021, 12, 3), "13/03/2021"))
    unharmed = read(sheet(datetime(2021, 3, 11), datetime(2021, 3, 12), "13/03/2021"))
    assert hours(unharmed, "heart_rate") == [0, 24, 48]


def test_a_workbooks_times_past_24_hours():
    rows = [["ID", "Time", "HR"], *([1, timedelta(hours=at), 80] for at in (1, 24, 30, 48))]
    assert hours(read({"a.xlsx": workbook(Data=rows)}), "heart_rate") == [1, 24, 30, 48]


def test_unusual_ids_stay_apart():
    ids = [1234567890123456, 1234567890123457, "#A2"]
    rows = [["ID", "Day", "HR"], *([id_, 1, 80] for id_ in ids)]
    assert set(read({"a.xlsx": workbook(Data=rows)}).ids) == set(map(str, ids))


def test_the_units_admission_wins_over_the_hospitals():
    files = {
        "a.csv": "ID,Hospital admission,Date/Time,HR\n1,13/3/21 10:00,15/3/21 22:00,80\n",
        "b.csv": "ID,ICU admission,died\n1,15/3/21 20:00,1\n",
    }
    assert readings(read(files), "heart_rate") == [("1", 2, 80)]


def test_ids_that_only_the_outcomes_have_are_told():
    cohort = read({"a.csv": "ID,day,HR\n007,1,80\n10,1,90\n", "b.csv": "ID,died\n7,1\n10,0\n"})
    (lost,) = cohort.ledger.patients
    assert (lost.count, lost.examples[0].cell) == (1, "7")


def test_full_width_digits_make_no_other_patient():
    assert read("patient,hours,HR\n\uff11,0,80\n1,4,90\n").ids == ("1",)
