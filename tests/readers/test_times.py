"""Times, time zero, and several stays of one person."""

import pytest

from tests.readers.reading import hours, left_out, read, readings, refusal, text_of


def timed(header, *cells):
    return text_of([["patient", header, "pH"], *(["1", cell, 7.4] for cell in cells)])


@pytest.mark.parametrize(
    ("header", "cells", "expected", "period"),
    [
        ("hours", [0, 6, 48], [0, 6, 48], None),
        ("hours", [1, 1.5], [1, 1.5], None),
        ("hour", [1, 2, 48], [0, 1, 47], 1),
        ("day", [1, 2, 5], [0, 24, 96], 24),
        ("ICU day", [0, 1], [0, 24], 24),
        ("days", [1, 1.5], [24, 36], None),
        ("Time (min)", [30, 2880], [0.5, 48], None),
        ("time", ["01:00", "36:30"], [1, 36.5], None),
        ("time", ["90 min", "1 days 02:00:00", "30h"], [1.5, 26, 30], None),
        ("timepoint", ["Day 1", "Day 3"], [0, 48], 24),
        ("date", ["2021-03-04", "2021-03-06"], [0, 48], 24),
        ("charttime", ["2021-03-04 23:00", "2021-03-04 24:00"], [0, 1], None),
        ("timestamp", [1614841200, 1614844800], [0, 1], None),
    ],
)
def test_forms_of_time(header, cells, expected, period):
    cohort = read(timed(header, *cells))
    assert (hours(cohort, "ph"), cohort.period_hours) == (expected, period)


def test_large_bare_numbers_need_a_unit():
    text = timed("time", 0, 2880)
    assert "--time-unit" in refusal(text)
    assert hours(read(text, time_unit="minutes"), "ph") == [0, 48]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Date,Time", ["2021-03-04,06:00", "2021-03-05,08:00"]),
        ("Date,Time", ["2021-03-04,0600", "2021-03-05,0800"]),
        ("Datum,Uhrzeit", ["13.03.2021,06:00", "14.03.2021,08:00"]),
        ("Date,Hour", ["2021-03-04,6", "2021-03-05,8"]),
        ("Day,Time", ["1,00:00", "2,02:00"]),
        ("Day,Hours", ["1,0", "2,26"]),
    ],
)
def test_a_day_beside_a_time(header, rows):
    cohort = read(f"id,{header},pH\n" + "".join(f"1,{row},7.4\n" for row in rows))
    assert (hours(cohort, "ph"), list(cohort.series), cohort.period_hours) == (
        [0, 26],
        ["ph"],
        None,
    )


def test_the_order_of_day_and_month_is_never_assumed():
    text = timed("date", "03/04/2021", "04/04/2021")
    assert "--date-order" in refusal(text)
    assert hours(read(text, date_order="day-first"), "ph") == [0, 24]
    assert hours(read(text, date_order="month-first"), "ph") == [0, 31 * 24]
    assert "both day first" in refusal(timed("date", "13/04/2021", "04/14/2021"))
    assert "not a month-first" in refusal(timed("date", "13/04/2021"), date_order="month-first")
    settled = {"a.csv": text, "b.csv": "patient,discharge,died\n1,25/04/2021,0\n"}
    assert hours(read(settled), "ph") == [0, 24]


def test_dates_with_and_without_a_zone_are_refused():
    assert "time zone" in refusal(timed("date", "2021-03-04 10:00", "2021-03-04T12:00+02:00"))


BURNS = {
    "gases.csv": timed("Date/Time", "2021-03-04 09:00", "2021-03-04 12:00", "2021-03-05 10:00"),
    "patients.csv": "patient,Injury,Admission date,Admission time,Discharged,DOB\n"
    "1,2021-03-04 06:00,2021-03-04,10:00,2021-03-08 10:00,1980-06-01\n",
}


def test_time_zero_is_the_admission():
    cohort = read(BURNS)
    assert (cohort.time_zero, hours(cohort, "ph")) == ("admission", [2, 24])
    assert left_out(cohort) == {"before admission": 1}
    assert (cohort.stay_hours.tolist(), cohort.traits["age"].values.tolist()) == ([96], [40])


def test_time_zero_can_be_chosen():
    injury, first = read(BURNS, time_zero="injury"), read(BURNS, time_zero="first reading")
    assert (hours(injury, "ph"), injury.stay_hours.tolist()) == ([3, 6, 28], [100])
    assert (hours(first, "ph"), first.time_zero) == ([0, 3, 25], "the first reading")
    assert hours(read(BURNS | {"gases.csv": timed("hours", 0, 2)}, time_zero="Injury"), "ph") == [
        4,
        6,
    ]


def test_the_day_of_admission_is_kept_where_readings_have_only_dates():
    cohort = read(BURNS | {"gases.csv": timed("Date", "2021-03-03", "2021-03-04", "2021-03-05")})
    assert (hours(cohort, "ph"), left_out(cohort)) == ([0, 24], {"before admission": 1})


def test_a_length_of_stay_beside_dates():
    cohort = read("id,date,pH,LOS\n1,2021-03-04 09:00,7.3,3\n1,2021-03-05 09:00,7.4,3\n")
    assert (cohort.stay_hours.tolist(), cohort.traits) == ([72], {})


def test_readmissions_are_stays_of_one_person():
    cohort = read(
        {
            "gases.csv": timed("time", "2021-03-04 12:00", "2021-06-01 09:00"),
            "stays.csv": "patient,admitted,died\n1,2021-06-01 08:00,1\n1,2021-03-04 10:00,0\n",
        }
    )
    assert readings(cohort, "ph") == [("1 (stay 1)", 2, 7.4), ("1 (stay 2)", 1, 7.4)]
    assert (cohort.person.tolist(), cohort.outcomes[0].events.tolist()) == ([0, 0], [0, 1])


@pytest.mark.parametrize("stays", [("a", "b", "c"), (1, 2, 1)])
def test_a_stay_column_beside_a_patient_column(stays):
    rows = [[p, stay, at, 7.4] for p, stay in zip("XXY", stays, strict=True) for at in (0, 2)]
    cohort = read(
        {
            "gases.csv": text_of([["patient", "stay", "hours", "pH"], *rows]),
            "people.csv": "patient,age\nX,50\nY,60\n",
        }
    )
    assert (cohort.person.tolist(), cohort.traits["age"].values.tolist()) == (
        [0, 0, 1],
        [50, 50, 60],
    )


@pytest.mark.parametrize(
    ("headers", "name", "expected"),
    [
        ("pH_D1,pH_D2", "ph", [0, 24]),
        ("pH.1,pH.3", "ph", [0, 48]),
        ("pH day 0,pH day 1", "ph", [0, 24]),
        ("pH 0h,pH (12 h)", "ph", [0, 12]),
        ("K_D1 (mmol/L),K_D2 (mmol/L)", "potassium", [0, 24]),
        ("score1,score2", "score", [0, 24]),
    ],
)
def test_time_in_headers(headers, name, expected):
    assert hours(read(f"id,{headers},died\n1,7.3,7.4,0\n"), name) == expected


def test_a_row_per_variable_and_a_column_per_day():
    cohort = read("id,variable,Day 1,Day 2\n1,pH,7.3,7.4\n1,HR,90,\n")
    assert (hours(cohort, "ph"), hours(cohort, "heart_rate")) == ([0, 24], [0])
