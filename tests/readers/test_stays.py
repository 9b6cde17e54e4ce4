"""What outcome statistics need to know of each stay: its end, its order and its outcome's time."""

import pytest

from icu_patterns.cohort.slots import last_readings
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import default_window
from tests.readers.reading import read, refusal, sources, table


def coded(name):
    return f"patient,hours,pH,{name}\n1,0,7.3,1\n2,0,7.4,0\n"


@pytest.mark.parametrize(
    "name", ["survival_status", "vital_status", "VitalStatus", "dead or alive", "Discharge status"]
)
def test_a_name_that_can_mean_either_is_a_question(name):
    assert "--bad-outcome" in refusal(coded(name))
    assert read(coded(name), bad_outcome="1").outcomes[0].events.tolist() == [1, 0]
    assert read(coded(name), bad_outcome="0").outcomes[0].events.tolist() == [0, 1]
    worded = f"patient,hours,pH,{name}\n1,0,7.3,dead\n2,0,7.4,alive\n"
    assert read(worded).outcomes[0].events.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "first"), [("survived", 0), ("alive", 0), ("died", 1), ("death_status", 1)]
)
def test_clear_names_need_no_answer(name, first):
    assert read(coded(name)).outcomes[0].events.tolist() == [first, 1 - first]


@pytest.mark.parametrize(("unit", "hours"), [("day", 48), ("hours", 2)])
def test_an_onset_in_a_numbered_period_is_at_its_end(unit, hours):
    cohort = read(f"patient,{unit},HR,died\n1,1,80,0\n1,2,90,1\n")
    assert cohort.outcomes[0].hours.tolist() == [hours]


def test_the_stay_ends_at_the_discharge():
    row = (1, "2031-05-01 08:00", "2031-05-03 01:00", "2031-05-01 11:00", 1, 1.2)
    cohort = read(table("patient,admission,discharge,time,died,lactate", [row]))
    assert cohort.stay_hours.tolist() == [41]


@pytest.mark.parametrize("columns", ["time", "admission,hours"])
def test_a_persons_stays_are_ordered_by_date(columns):
    rows = [(1, 10, "2031-06-01 08:00"), (1, 11, "2031-05-01 08:00"), (2, 12, "2031-07-01 08:00")]
    rows = [(*row, *[0] * ("hours" in columns), 80) for row in rows]
    cohort = read(table(f"subject_id,stay_id,{columns},HR", rows))
    assert (cohort.person.tolist(), cohort.stay_order.tolist()) == ([0, 0, 1], [1, 0, 2])


def test_stays_without_dates_keep_the_order_of_their_ids():
    cohort = read("subject_id,stay_id,hours,HR\n1,10,0,80\n1,11,0,90\n")
    assert (cohort.person.tolist(), cohort.stay_order) == ([0, 0], None)


def test_eicu_stays_are_ordered_by_year_death_and_visit():
    header = (
        "patientunitstayid,hospitaldischargeyear,hospitaldischargestatus,patienthealthsystemstayid,"
        "unitvisitnumber,uniquepid,gender,age,admissionweight,admissionheight,unittype,"
        "unitdischargeoffset,hospitaldischargeoffset"
    )
    stays = [
        (1, 2015, "Expired", 7, 1), (2, 2015, "Alive", 8, 2), (3, 2015, "Alive", 8, 1),
        (4, 2014, "Alive", 9, 1),
    ]  # fmt: skip
    rest = ("002-1", "Male", 60, 80, 180, "MICU", 2880, 6000)
    files = {
        "patient.csv": table(header, [(*stay, *rest) for stay in stays]),
        "lab.csv": "patientunitstayid,labresultoffset,labname,labresult\n1,60,pH,7.3\n",
    }
    assert read(files).stay_order.tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize(
    "files",
    [
        "patient,HR_D1,HR_D2,HR_D3,pH_D1,pH_D4\n1,80,81,82,7.3,7.4\n2,90,91,92,7.3,\n",
        "patient,hours,HR,pH\n1,0,80,7.3\n1,90,,7.4\n2,0,80,7.3\n2,60,81,\n2,99,,\n",
        {"a.csv": "id,day,pH\n1,1,7.3\n1,4,7.4\n", "b.csv": "id,hours,HR\n1,0,80\n1,5,90\n"},
    ],
)
def test_a_limited_load_knows_its_limit_and_the_last_readings(files):
    whole, part = read(files), load(sources(files), variables=["HR"], window_hours=30)
    assert (whole.loaded_hours, default_window(StudyData(part))) == (None, 30)
    assert part.last_hours.tolist() == last_readings(whole).tolist()
