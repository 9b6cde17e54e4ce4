"""Treatments as intervals: from a user's tables, and from made-up rows of each database."""

import io
import random
import zipfile

import numpy as np
import pytest

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.slots import hours_in_stay, slot_values
from icu_patterns.features.before_event.analysis.events import at_risk
from icu_patterns.features.cohort_file import cohort_members, read_cohort_members
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings.scope import Definition, Scope
from tests.hour_by_hour import so_far
from tests.readers.made_up_databases import at, eicu, meds, mimic
from tests.readers.reading import accounted, left_out, read, sources, table
from tests.twins import treatments as twin

PATIENTS = range(1, 21)
VITALS = table("patient,hours,HR", [(p, hours, 80) for p in PATIENTS for hours in (0.5, 24, 47.9)])
INFUSIONS = "stay_id,starttime,endtime,itemid,amount,amountuom,statusdescription"
VENTILATION = "mechanical_ventilation"


def slots(cohort, name, slot=1):
    grid = Grid(slot, 48)
    return slot_values(cohort, name, grid, "median", hours_in_stay(cohort, grid)).tolist()


def hours_on(cohort, name):
    """The first patient's, from the past alone."""
    return so_far(cohort, name)[0].nonzero()[0].tolist()


def courses(rng, most=4):
    starts = (rng.randrange(-16, 220) / 4 for _ in range(rng.randint(0, most)))
    return [(start, start + rng.randrange(1, 60) / 4) for start in starts]


def assert_on_during(files, name, expected, **options):
    limited = accounted(load(sources(files), variables=[name], window_hours=48))
    for cohort in (read(files, **options), limited):
        assert cohort.series[name].variable.treatment
        for slot in (0.25, 1, 5):
            found = [row[:-1] for row in slots(cohort, name, slot)]  # the last holds hour 48 too
            assert found == [twin.during(own, slot, 48)[:-1] for own in expected]
        past = so_far(cohort, name)[:, :-1]
        assert past.tolist() == [twin.during(own, 1, 47) for own in expected]


@pytest.mark.parametrize("seed", range(3))
def test_a_table_of_courses_equals_its_definition(seed):
    rng = random.Random(seed)
    given = [courses(rng) for _ in PATIENTS]
    rows = [(p, "dialysis", *own) for p in PATIENTS for own in given[p - 1]]
    files = {"vitals.csv": VITALS, "log.csv": table("patient,treatment,start h,end h", rows)}
    assert_on_during(files, "treatment: dialysis", given)


@pytest.mark.parametrize("seed", range(3))
def test_vasopressors_are_on_while_any_drug_runs(seed):
    rng = random.Random(seed)
    drugs = {item: [courses(rng, 1) for _ in PATIENTS] for item in (221906, 221749, 222315)}
    given = [(p, item, *own) for item in drugs for p in PATIENTS for own in drugs[item][p - 1]]
    rows = [(p, at(a), at(b), item, 2, "mg", "Changed") for p, item, a, b in given]
    rows += [(1, at(0), at(48), 221906, 2, "mg", "Rewritten")]
    rows += [(1, at(0), at(48), 221653, 2, "mg", "Changed")]  # dobutamine
    events = [(p, a, f"INFUSION_START//{item}", 0.1) for p, item, a, _ in given]
    events += [(p, b, f"INFUSION_END//{item}", None) for p, item, _, b in given]
    any_drug = [[own for drug in drugs.values() for own in drug[p - 1]] for p in PATIENTS]
    for files in (mimic(stays=20, inputevents=(INFUSIONS, rows)), meds(events, stays=20)):
        assert_on_during(files, "vasopressors", any_drug)
        assert_on_during(files, "noradrenaline", drugs[221906])


def test_rates_at_rounds_equal_their_definition():
    rng, rows, expected = random.Random(1), [], []
    for patient in PATIENTS:
        drugs = []
        for item in (30120, 30128):
            times = [rng.randrange(80) / 4]
            times += [times[0] + 3.25 * n for n in range(1, rng.randint(2, 8))]
            drugs.append([*((t, rng.choice([0, 1, 2])) for t in times[:-1]), (times[-1], 0)])
            rows += [(patient, at(t), item, "", "", rate, "") for t, rate in drugs[-1]]
        expected.append(twin.at_rounds(drugs, 48))
    rows += [(1, at(40), 30120, 4, "mg", "", "")]  # an amount says nothing of the rate
    header = "icustay_id,charttime,itemid,amount,amountuom,rate,stopped"
    cohort = read(mimic("icustay_id", 20, inputevents_cv=(header, rows)))
    assert so_far(cohort, "vasopressors").tolist() == expected


def test_mimic_ventilation_and_dialysis():
    chart = [
        (2, 223849, "CMV/ASSIST"), (6, 226732, "Endotracheal tube"), (9, 226732, "Nasal cannula"),
        (10, 226732, "Nasal cannula"), (14, 223849, "CPAP/PSV"), (14, 226732, "Bipap mask "),
        (16, 220339, "5"), (31, 223849, "CMV/ASSIST"), (31.5, 223849, "Standby"),
    ]  # fmt: skip
    procedures = [(30, 33, 225792), (40, 44, 225794), (20, 22.5, 225441), (0, 48, 224270)]
    cohort = read(
        mimic(
            chartevents=(
                "stay_id,charttime,itemid,value,valuenum",
                [(1, at(hours), item, value, "") for hours, item, value in chart],
            ),
            procedureevents=(
                "stay_id,starttime,endtime,itemid,value",
                [(1, at(a), at(b), item, 1) for a, b, item in procedures],
            ),
        )
    )
    assert hours_on(cohort, VENTILATION) == [*range(2, 9), 30, 31, 32]
    assert hours_on(cohort, "dialysis") == [20, 21, 22]
    assert left_out(cohort)["adds nothing to the treatment's other entries"] == 4


def test_meds_events_without_their_partners():
    events = [(1, 3, "PROCEDURE//END//225792", None), (1, 44, "PROCEDURE//START//225792", None)]
    events += [(1, 1, "LAB//220045//bpm", 80)]
    assert hours_on(read(meds(events)), VENTILATION) == [0, 1, 2, 44, 45, 46, 47]


def test_eicu_treatments():
    drugs = [
        (60, "Norepinephrine (mcg/min)", 8), (120, "Vasopressin (units/min)", 0.04),
        (180, "Norepinephrine (mcg/min)", 0), (300, "Vasopressin (units/min)", "OFF"),
        (600, "Dobutamine (mcg/kg/min)", 5),
    ]  # fmt: skip
    respiratory = [(0, "RT Vent On/Off", "Start"), (130, "RT Vent On/Off", "Off")]
    respiratory += [(0, "FiO2", "40%"), (900, "PEEP", "5")]
    notes = [(7, 2400, "renal|dialysis|C V V H D"), (8, 60, "renal|dialysis|insertion of catheter")]
    cohort = read(
        eicu(
            infusionDrug=("infusionoffset,drugname,drugrate", drugs),
            respiratoryCharting=("respchartoffset,respchartvaluelabel,respchartvalue", respiratory),
            treatment=("treatmentid,treatmentoffset,treatmentstring", notes),
        )
    )
    names = ("noradrenaline", "vasopressors", VENTILATION, "dialysis")
    expected = [[1, 2], [1, 2, 3, 4], [0, 1], [*range(40, 48)]]
    assert [hours_on(cohort, name) for name in names] == expected
    assert cohort.series["fio2"].value.tolist() == [0.4]


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("ventilation.csv", "patient,start,end\n1,2,5\n", "treatment: ventilation"),
        ("log.csv", "patient,support,from,to\n1,CRRT,2,5\n2,ECMO,0,9\n", "support: CRRT"),
        ("log.csv", "patient,drug,start,stop,rate\n1,norad,2,5,0.1\n2,ADH,1,2,3\n", "drug: norad"),
        ("people.csv", "patient,age,Vent start,Vent stop\n1,70,2,5\n2,60,,\n", "treatment: vent"),
        (
            "people.csv",
            "patient,died,Intubation (h),Extubation (h)\n1,0,2,5\n2,1,,\n",
            "treatment: ventilation",
        ),
    ],
)
def test_any_table_with_a_start_and_an_end(file, text, name):
    cohort = read({"vitals.csv": VITALS, file: text})
    assert hours_on(cohort, name) == [2, 3, 4]
    assert cohort.series[name].variable.treatment


def test_dated_starts_and_ends_among_the_patients_columns():
    people = "patient,ICU admission,Dialysis start date,Dialysis start time,End of dialysis\n"
    people += "1,2024-03-13 08:00,2024-03-13,10:00,2024-03-13 13:00\n2,2024-03-14 08:00,,,\n"
    vitals = "patient,datetime,HR\n1,2024-03-15 09:00,80\n2,2024-03-15 09:00,90\n"
    cohort = read({"people.csv": people, "vitals.csv": vitals})
    assert hours_on(cohort, "treatment: dialysis") == [2, 3, 4]


@pytest.mark.parametrize(
    ("column", "cells", "is_treatment"),
    [
        ("Noradrenaline (mcg/kg/min)", (0.1, 0.3), True),
        ("MechVent", (1, 1), True),
        ("CRRT", ("yes", "no"), True),
        ("Minute ventilation", (7, 9), False),
        ("Ventilator associated pneumonia", ("yes", "no"), False),
        ("Seizure", ("yes", "no"), False),
    ],
)
def test_what_is_a_treatment(column, cells, is_treatment):
    cohort = read(table(f"patient,hours,{column}", [(1, 0, cells[0]), (1, 5, cells[1])]))
    assert [series.variable.treatment for series in cohort.series.values()] == [is_treatment]


def test_a_treatment_is_unknown_in_a_hospital_that_sent_no_table_of_it():
    """Stay 1 has it. The hospitals of 2 and 3 send infusions, and that of 4 sends none."""
    header, row = eicu()["patient.csv"].splitlines()
    stays = [f"{n},{n}{row[2:]},{hospital}" for n, hospital in ((1, 7), (2, 7), (3, 8), (4, 9))]
    drugs = [(1, 60, "Norepinephrine (mcg/min)", 8), (3, 60, "Propofol (ml/hr)", 5)]
    files = {
        "patient.csv": "\n".join([f"{header},hospitalid", *stays]),
        "infusionDrug.csv": table("patientunitstayid,infusionoffset,drugname,drugrate", drugs),
    }
    limited = load(sources(files), variables=["vasopressors"], window_hours=48)
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        for name, content in cohort_members(limited).items():
            archive.writestr(f"cohort/{name}", content)
        reopened = read_cohort_members(archive, "cohort")
    for cohort in (read(files), limited, reopened):
        assert np.ravel(slots(cohort, "vasopressors", 48)) == pytest.approx(
            [1, 0, 0, np.nan], nan_ok=True
        )
        assert any("For 1 of 4 stays" in str(notice) for notice in cohort.notices)
        study = StudyData(cohort).defining((Definition(name="off", formula="not vasopressors"),))
        assert set(study.cohort.series["off"].patient) == {0, 1, 2}
        assert at_risk(study, "vasopressors", Scope(), 1).stay.tolist() == [0, 1, 2]


def test_the_weight_of_a_mimic_stay_is_that_of_its_first_input():
    rows = [(1, at(h), at(h + 1), 225158, 100, "ml", "Changed", kg) for h, kg in ((5, 90), (1, 82))]
    cohort = read(mimic(inputevents=(f"{INFUSIONS},patientweight", rows)))
    assert cohort.traits["weight"].values.tolist() == [82]


@pytest.mark.parametrize(
    ("text", "name", "hours"),
    [
        ("patient,Intubation (h),Extubation (h)\n1,20,\n2,1,3\n", "treatment: ventilation", 48),
        ("patient,support,start,end\n1,ECMO,20,\n2,ECMO,1,3\n3,IABP,1,2\n", "support: ECMO", 48),
        ("patient,drug,start,end\n1,heparin,20,\n2,heparin,1,3\n3,ADH,1,2\n", "drug: heparin", 21),
    ],
)
def test_life_support_without_an_end_goes_on(text, name, hours):
    files = {"vitals.csv": VITALS, "log.csv": text}
    for cohort in (read(files), load(sources(files), window_hours=48)):
        assert np.flatnonzero(np.array(slots(cohort, name)[0]) > 0).tolist() == [*range(20, hours)]
