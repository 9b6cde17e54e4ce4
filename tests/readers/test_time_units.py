"""Weeks, months, years and visits, and times that need the admission to be understood."""

import pytest

from icu_patterns.cohort.grid import Grid
from icu_patterns.display.scope import scope_sentence
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope
from icu_patterns.study.units import duration, during, parse_hours, slot_name

from .reading import answered, hours, left_out, read, read_case, sources, table, values

WEEK, MONTH, YEAR = 168, 730.5, 8766


def test_months_are_read_and_spoken_as_months():
    cohort = read_case("months.csv")
    assert hours(cohort, "marker")[:4] == [0, 2 * MONTH, 6 * MONTH, YEAR]
    assert scope_sentence(StudyData(cohort), Scope()) == (
        "The window is the first year after admission, in 2 slots of 6 months."
    )


@pytest.mark.parametrize(("unit", "size"), [("week", WEEK), ("month", MONTH), ("year", YEAR)])
def test_long_units_in_rows_labels_headers_and_options(unit, size):
    def rows(typed):
        return [(1, typed(at), 80 + at) for at in (0, 1, 3)]

    for cohort in (
        read(table(f"id,{unit},HR", rows(int))),
        read(table(f"id,Time ({unit}s),HR", rows(int))),
        read(table("id,time,HR", rows(int)), time_unit=f"{unit}s"),
        read(table("id,when,HR", rows(lambda at: f"{at} {unit}s"))),
        read(table("id,assessment,HR", rows(lambda at: f"{unit.title()} {at}"))),
        read(table(f"id,HR_{unit}0,HR_{unit}1,HR 3 {unit}s", [(1, 80, 81, 83)])),
    ):
        assert hours(cohort, "heart_rate") == [0, size, 3 * size]
    assert duration(parse_hours(f"3 {unit}s")) == f"3 {unit}s"


def test_weeks_from_1_are_periods_and_a_weekly_volume_covers_its_week():
    cohort = read(table("id,week,urine", [(1, 1, 8400), (1, 2, 7000)]))
    assert cohort.series["urine_output"].spans.T.tolist() == [[0, WEEK], [WEEK, 2 * WEEK]]


@pytest.mark.parametrize(
    ("grid", "spoken"),
    [
        (Grid(WEEK, 4 * WEEK, periods=True), "in week 2"),
        (Grid(3 * MONTH, YEAR, periods=True), "during months 4–6"),
        (Grid(3 * MONTH, YEAR), "at 3–6 months"),
        (Grid(YEAR, 5 * YEAR), "at 1–2 years"),
        (Grid(24, WEEK), "on day 2"),
    ],
)
def test_the_second_slot_is_named_in_its_own_unit(grid, spoken):
    assert during(slot_name(grid, 1), one_slot=True) == spoken


def test_a_month_beside_a_real_time_is_not_the_time():
    rows = [(1, "2024-03-31 20:00", 3, 80), (1, "2024-04-01 02:00", 4, 90)]
    assert hours(read(table("id,taken on ward,month,HR", rows)), "heart_rate") == [0, 6]


def test_calendar_years_are_asked_about():
    files = table("id,year,HR", [(1, 2019, 80), (1, 2021, 90)])
    assert hours(answered(files, "Start at the first"), "heart_rate") == [0, 2 * YEAR]


def test_redcap_events_are_times():
    cohort = read_case("redcap_events.csv")
    assert (hours(cohort, "heart_rate")[:3], left_out(cohort)) == ([0, 24, 48], {})
    events = ("baseline", "week_2", "6_months")
    files = table("record_id,redcap_event_name,HR", [(1, f"{e}_arm_1", 80) for e in events])
    assert hours(read(files, time_column="redcap_event_name"), "heart_rate") == [0, 336, 6 * MONTH]


def test_visits_take_the_unit_that_is_chosen():
    cohort = read_case("visit_headers.xlsx")
    assert (values(cohort, "heart_rate"), len(cohort.series)) == ([70, 72, 88, 80], 3)
    assert any("how far apart the visits" in notice.cause for notice in cohort.notices)
    assert hours(read_case("visit_headers.xlsx", time_unit="months"), "heart_rate")[:2] == [
        0,
        MONTH,
    ]
    assert hours(
        read("id,visit,HR\n1,Visit 1,80\n1,Visit 2,90\n", time_unit="weeks"), "heart_rate"
    ) == [0, WEEK]


def test_a_day_and_its_clock_count_from_the_hour_of_admission():
    cohort = read_case("dayclock.xlsx")
    assert (hours(cohort, "heart_rate")[:3], left_out(cohort)) == ([2, 8, 14], {})


def test_stays_on_one_running_clock_start_at_their_admission():
    cohort = read_case("numeric_admission")
    assert hours(cohort, "heart_rate")[:7] == [0, 6, 12, 23, 0, 6, 12]
    assert (cohort.stay_hours.tolist(), left_out(cohort)) == ([40, 50, 50, 60], {})


@pytest.mark.parametrize("clock", [0, 1])
def test_readings_may_count_from_each_admission_or_run_on(clock):
    stays = [(1, 100, 140), (2, 500, 550)]
    rows = [(who, clock * start + at, 80) for who, start, _ in stays for at in (2, 30)]
    files = {"a.csv": table("id,hours,HR", rows), "b.csv": table("id,admission,discharge", stays)}
    cohort = read(files)
    assert (hours(cohort, "heart_rate"), cohort.stay_hours.tolist()) == ([2, 30] * 2, [40, 50])
    assert hours(load(sources(files), window_hours=24), "heart_rate") == [2, 2]


def test_codes_for_admission_and_discharge_end_no_stay():
    rows = [(who, at, 80) for who in (1, 2) for at in (6, 30)]
    codes = "id,admission,discharge\n1,1,3\n2,2,4\n"
    cohort = read({"a.csv": table("id,hours,HR", rows), "b.csv": codes})
    assert (hours(cohort, "heart_rate"), cohort.stay_hours) == ([6, 30] * 2, None)
