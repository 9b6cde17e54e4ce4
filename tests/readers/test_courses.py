"""When a drug, an event or a ticked state holds, and when it is a fixed trait instead."""

import random

import pytest

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.slots import hours_in_stay, slot_values
from tests.readers.reading import hours, read, readings, table

TIMES = range(0, 48, 4)
VITALS = table("patient,hours,HR", [(p, at, 80) for p in (1, 2) for at in TIMES])


def course(cohort, name, slot=12):
    """The first patient's."""
    grid = Grid(slot, 48, periods=bool(cohort.period_hours))
    stayed = hours_in_stay(cohort, grid)
    return slot_values(cohort, name, grid, "median", stayed)[0].tolist()


def wide(name, cell, times):
    rows = [(p, at, 80, cell if at in times else "") for p in (1, 2) for at in TIMES]
    random.Random(0).shuffle(rows)
    return read(table(f"patient,hours,HR,{name}", rows))


def beside_vitals(text):
    return read({"vitals.csv": VITALS, "log.csv": text}, ids="shared")


@pytest.mark.parametrize("yes", ["yes", "x", "Y", "True", 1])
def test_a_column_that_only_says_yes(yes):
    assert course(wide("Dialysis", yes, range(12, 33)), "Dialysis") == [0, 1, 1, 0]
    assert course(wide("Seizure", yes, [0, 4]), "Seizure") == [1, 0, 0, 0]
    assert course(wide("Seizure", yes, [44]), "Seizure") == [0, 0, 0, 1]


@pytest.mark.parametrize("times", [[0], TIMES])
def test_a_value_on_the_first_row_or_on_all_is_a_trait(times):
    assert list(wide("Diabetes", "yes", times).traits) == ["Diabetes"]


def test_one_value_midway_is_no_trait():
    rows = [(p, at, 80, 90 * p if at == 20 else "") for p in (1, 2) for at in TIMES]
    assert hours(read(table("patient,hours,HR,NGAL", rows)), "NGAL") == [20, 20]


def test_one_event_for_each_patient():
    cohort = beside_vitals("patient,hours,event\n1,30,intubation\n2,30,cardiac arrest\n")
    assert course(cohort, "event: intubation") == [0, 0, 1, 0]


def test_a_treatment_beside_a_survival_time_is_a_trait():
    cohort = beside_vitals("patient,time,status,treatment\n1,30,1,A\n2,40,0,B\n")
    assert (list(cohort.series), list(cohort.traits)) == (["heart_rate"], ["treatment"])


@pytest.mark.parametrize(
    ("header", "cells", "name"),
    [
        ("drug,hours,stop", "noradrenaline,2,32", "drug: noradrenaline"),
        ("drug,start,end", "noradrenaline,2,36", "drug: noradrenaline"),
        ("drug,hours,End (min)", "heparin,2,1500", "drug: heparin"),
        ("drug,day,time,end day,end time", "heparin,1,02:00,2,08:00", "drug: heparin"),
        ("drug,day,time,end time", "heparin,1,11:00,08:00", "drug: heparin"),
        ("Dialysis,start,stop", "yes,2,32", "Dialysis"),
        ("variable,value,hours,until", "Dialysis,yes,2,32", "Dialysis"),
    ],
)
def test_a_row_holds_until_its_end(header, cells, name):
    assert course(beside_vitals(f"patient,{header}\n1,{cells}\n"), name) == [1, 1, 1, 0]


def test_dated_courses():
    vitals = "patient,admission,datetime,HR\n1,2024-03-13 00:00,2024-03-14 23:00,80\n"
    for start, end, expected in (
        ("2024-03-13 13:00", "2024-03-14 02:00", [0, 1, 1, 0]),
        ("2024-03-13 13:00", "2024-03-14", [0, 1, 1, 1]),
    ):
        log = f"patient,drug,Start date,Stop date\n1,heparin,{start},{end}\n"
        cohort = read({"vitals.csv": vitals, "log.csv": log}, ids="shared")
        assert course(cohort, "drug: heparin") == expected


def test_a_course_of_days_holds_on_its_last():
    cohort = read("patient,drug,start day,end day\n1,meropenem,1,3\n")
    assert hours(cohort, "drug: meropenem") == [0, 24, 48]


def test_a_known_end_is_not_bridged():
    cohort = beside_vitals("patient,drug,hours,stop\n1,propofol,0,8\n1,propofol,12,42\n")
    assert course(cohort, "drug: propofol", 4) == [1, 1, 0, *[1] * 8, 0]


@pytest.mark.parametrize("name", ["Noradrenaline infusion", "Insulin infusion", "Propofol"])
def test_an_infusion_lasts_between_rounds(name):
    log = table("patient,hours,variable,value", [(1, at, name, "yes") for at in range(0, 25, 6)])
    assert course(beside_vitals(log), name, 4) == [1] * 7 + [0] * 5


@pytest.mark.parametrize("header", ["drug,dose,unit", "Medikament,Menge,Einheit"])
def test_doses_of_different_drugs_are_not_pooled(header):
    rows = [(1, at, *row) for at in (0, 8) for row in (("heparin", 5000, "IU"), ("ASS", 100, "mg"))]
    cohort, drug = read(table(f"patient,hours,{header}", rows)), header.split(",")[0]
    assert list(cohort.series) == [f"{drug}: ASS", f"{drug}: heparin"]


def test_doses_can_be_read_for_each_drug():
    text = "patient,hours,drug,dose,unit\n1,0,heparin,5000,IU\n1,0,ASS,100,mg\n"
    cohort = read(text, variable_column="drug", value_column="dose")
    assert readings(cohort, "heparin") == [("1", 0, 5000)]
