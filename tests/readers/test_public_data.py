"""The public data sets as published, against figures that were counted independently."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from icu_patterns.errors import InputError
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.readers.options import ReadOptions, VariableOptions
from tests.readers.reading import accounted, left_out, read, readings
from tests.shared_data import shared

pytestmark = pytest.mark.slow


def loaded(*names, outcomes=None, said=()):
    given = outcomes and Source.from_path(shared(outcomes))
    paths = [Source.from_path(shared(name)) for name in names]
    return accounted(load(paths, given, ReadOptions(variables=said)))


@cache
def uncleaned(name, *items):
    """With each of these as a variable of its own, and so without plausible limits."""
    return loaded(name, said=[VariableOptions(name=item, entry="none") for item in items])


def first_48_hours(cohort, *names):
    """The values, and how many stays have any."""
    series = [cohort.series[name] for name in names]
    patient, hours, value = (
        np.concatenate([getattr(s, field) for s in series])
        for field in ("patient", "hours", "value")
    )
    rows = hours < 48
    return value[rows], len(set(patient[rows]))


def summary(values):
    return len(values), round(float(np.median(values)), 3)


def events(cohort):
    return int((cohort.outcomes[0].events == 1).sum())


@pytest.mark.parametrize(
    ("letter", "deaths", "ph", "heart_rate", "lactate"),
    [("a", 554, 24_344, 228_525, (8_024, 2.1)), ("b", 568, 23_821, 228_585, (8_461, 2.2))],
)
def test_physionet_2012(letter, deaths, ph, heart_rate, lactate):
    cohort = loaded(f"physionet2012/set-{letter}.tar.gz", f"physionet2012/Outcomes-{letter}.txt")
    assert (len(cohort), events(cohort), cohort.window_hours, cohort.complete) == (
        4000,
        deaths,
        48,
        True,
    )
    assert summary(cohort.series["ph"].value) == (ph, 7.38)
    assert summary(cohort.series["heart_rate"].value) == (heart_rate, 86)
    assert summary(cohort.series["lactate"].value) == lactate
    assert 0 < cohort.series["mean_arterial_pressure"].cuff.mean() < 1
    assert set(cohort.traits) == {"age", "sex", "height", "weight", "ICUType", "SAPS-I", "SOFA"}
    assert {name for name, t in cohort.traits.items() if t.severity_score} == {"SAPS-I", "SOFA"}
    assert np.nanmin(cohort.traits["SOFA"].values) == 0


def test_physionet_2012_as_loose_files():
    header = "Time,Parameter,Value\n00:00,RecordID,{}\n00:00,Weight,-1\n"
    cohort = read(
        {
            "2.txt": header.format(2) + "48:00,pH,7.3\n01:30,pH,735\n02:00,,1\n",
            "1.txt": header.format(1),
            "Outcomes-a.txt": "RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death\n"
            "1,6,1,5,-1,0\n2,16,8,8,3,1\n3,1,1,1,1,1\n",
        }
    )
    assert (cohort.ids, readings(cohort, "ph")) == (("1", "2"), [("2", 48, 7.3)])
    assert cohort.outcomes[0].events.tolist() == [0, 1]


def test_outcomes_of_other_patients_are_refused():
    with pytest.raises(InputError, match="no id matches"):
        loaded("physionet2019", outcomes="small_tables/pammtools_patient.csv")


def test_physionet_2019():
    cohort = loaded("physionet2019/training_setB_p100001-p101500.tar.gz")
    assert (len(cohort), events(cohort), cohort.period_hours) == (1500, 83, 1)
    assert summary(first_48_hours(cohort, "ph")[0]) == (1116, 7.37)
    assert summary(first_48_hours(cohort, "heart_rate")[0]) == (45_583, 82)
    assert np.isfinite(cohort.outcomes[0].hours).sum() == 83
    assert "SepsisLabel" not in cohort.series


def test_mimic_iii():
    cohort = uncleaned("mimic3_demo", "50820", "211", "220045", "40055", "226559")
    assert (len(cohort), events(cohort), cohort.person.max() + 1) == (136, 46, 100)
    ph, stays = first_48_hours(cohort, "50820")
    assert (summary(ph), stays) == ((385, 7.37), 79)
    heart_rate, stays = first_48_hours(cohort, "211", "220045")
    assert (summary(heart_rate), stays) == ((5892, 85), 132)
    urine, _ = first_48_hours(cohort, "40055", "226559")
    assert (len(urine), urine.sum()) == (3213, 300_403)
    assert 36.5 < np.median(cohort.series["temperature"].value) < 37.5
    assert (cohort.traits["age"].values == 90).sum() >= 8
    assert left_out(cohort)["marked as an error"] > 0


def test_mimic_iv():
    cohort = uncleaned("mimic4_demo", "50820", "226559")
    assert (len(cohort), events(cohort), cohort.person.max() + 1) == (140, 20, 100)
    ph, stays = first_48_hours(cohort, "50820")
    assert (summary(ph), stays) == ((508, 7.36), 90)
    urine, _ = first_48_hours(cohort, "226559")
    assert (len(urine), urine.sum()) == (3099, 317_566)
    assert np.isfinite(cohort.outcomes[0].hours).sum() == 20


def test_mimic_iv_arterial_gases():
    cohort = loaded("mimic4_demo")
    pao2 = cohort.series["pao2"]
    # 369 with a median of 112 are called arterial, and 6 more have no specimen.
    assert summary(first_48_hours(cohort, "pao2")[0]) == (375, 114)
    assert len(set(pao2.patient[(pao2.hours < 48) & (pao2.value < 60)])) == 7
    assert summary(first_48_hours(cohort, "ph", "venous pH")[0]) == (508, 7.36)
    assert cohort.series["fluid_intake"].given


def test_tongji():
    cohort = loaded("tongji")
    stayed = cohort.stay_hours > 120
    assert (stayed.sum(), cohort.outcomes[0].events[stayed].sum()) == (269, 94)
    urine, blood = cohort.series["PH value (not blood)"].value, cohort.series["ph"].value
    assert (len(urine), len(blood), np.median([*urine, *blood])) == (275, 109, 6.5)
    assert blood.min() > 6.8
    assert (len(cohort.series), list(cohort.traits)) == (75, ["age", "sex"])


def test_meds():
    # An interval becomes several readings, so the rows are counted without the treatments.
    treatments = ("mechanical_ventilation", "vasopressors", "noradrenaline", "dialysis")
    cohort = loaded("meds_demo", said=[VariableOptions(name=n, role="ignore") for n in treatments])
    assert (cohort.readings_read, len(cohort), cohort.person.max() + 1) == (916_166, 140, 100)
    assert [outcome.name for outcome in cohort.outcomes] == ["hospital death"]
    assert len(set(cohort.person[cohort.outcomes[0].events == 1])) == 15


def test_meds_from_each_subjects_first_admission():
    table = pd.read_parquet(shared("meds_demo/mimic_iv_demo_meds_events.parquet"))
    admissions = table[table["code"].str.startswith("ICU_ADMISSION")].sort_values("time")
    table = table.drop(admissions.index[admissions.duplicated("subject_id")])
    ph, heart_rate = "LAB//50820//units", "LAB//220045//bpm"
    cohort = read(
        {"events.parquet": table.rename(columns={"value": "numeric_value"}).to_parquet()},
        variables=[{"name": code, "entry": "none"} for code in (ph, heart_rate)],
    )
    assert summary(first_48_hours(cohort, ph)[0]) == (413, 7.36)
    assert summary(first_48_hours(cohort, heart_rate)[0]) == (4441, 87)


def test_eicu():
    cohort = uncleaned("eicu_demo", "noninvasivemean", "Urine")
    assert (len(cohort), cohort.person.max() + 1) == (2520, 1841)
    assert np.bincount(cohort.outcomes[0].events + 1).tolist() == [28, 2280, 212]
    pressure, stays = first_48_hours(cohort, "noninvasivemean")
    assert (summary(pressure), stays) == ((141_331, 78), 2320)
    assert summary(first_48_hours(cohort, "Urine")[0]) == (13_831, 150)
    assert (cohort.traits["age"].values == 89).sum() >= 98
    assert not cohort.series["fluid_intake"].given


@pytest.mark.parametrize(
    ("source", "stays", "deaths", "heart_rate", "ph"),
    [("mimic", 99, 21, (2212, 85), 201), ("eicu", 1367, 70, (32_569, 83.5), 1091)],
)
def test_yaib(source, stays, deaths, heart_rate, ph):
    cohort = uncleaned(f"yaib_demo/mortality24/{source}_demo", "hr")
    assert (len(cohort), events(cohort), cohort.window_hours, cohort.complete) == (
        stays,
        deaths,
        24,
        True,
    )
    assert summary(cohort.series["hr"].value) == heart_rate
    assert summary(cohort.series["ph"].value) == (ph, 7.37)
    assert cohort.series["hr"].hours.max() == 24


def test_two_yaib_cohorts_are_not_mixed():
    with pytest.raises(InputError, match="several YAIB cohorts"):
        loaded("yaib_demo")


def test_sofa():
    cohort = loaded("small_tables/sofa.csv")
    scores = cohort.series["SOFA_raw"]
    assert (len(cohort), events(cohort), summary(scores.value)) == (520, 237, (8515, 7))
    assert np.median(scores.value[scores.hours == 0]) == 9
    assert "los" not in cohort.traits
    assert cohort.stay_hours.max() == 173 * 24


def test_pammtools():
    cohort = loaded(
        "small_tables/pammtools_daily.csv", outcomes="small_tables/pammtools_patient.csv"
    )
    assert (len(cohort), events(cohort)) == (2000, 420)
    assert summary(cohort.series["caloriesPercentage"].value) == (18_797, 61.916)
    assert not {"Survdays", "survhosp", "CombinedicuID"} & set(cohort.traits)


def test_pbcseq():
    cohort = loaded("small_tables/pbcseq.csv")
    assert np.bincount(cohort.outcomes[0].codes).tolist() == [143, 29, 140]
    assert (len(cohort), events(cohort)) == (312, 140)
    assert summary(cohort.series["bilirubin"].value) == (1945, 1.4)
    assert cohort.series["bilirubin"].hours.max() == 5152 * 24
    assert "futime" not in {*cohort.traits, *cohort.series}
    # Cholestasis gives such values.
    assert [cohort.series[name].value.max() for name in ("alp", "cholesterol")] == [13862, 1775]


def test_made_up_mimic_iv_charts_and_infusions():
    def chart(minute, item, value):
        return f"1,10,100,2150-01-01 09:{minute}:00,{item},{value},{value}\n"

    cohort = read(
        {
            "icustays.csv": "subject_id,hadm_id,stay_id,first_careunit,intime,outtime\n"
            "1,10,100,MICU,2150-01-01 08:00:00,2150-01-03 08:00:00\n",
            "chartevents.csv": "subject_id,hadm_id,stay_id,charttime,itemid,value,valuenum\n"
            + "".join(chart("00", *row) for row in [(220739, 3), (223900, 4), (223901, 6)])
            + "".join(
                chart("30", *row) for row in [(220739, 4), (223761, 98.6), (223835, 40), (2, 1)]
            ),
            "inputevents.csv": "stay_id,starttime,endtime,itemid,amount,amountuom,"
            "statusdescription\n"
            "100,2150-01-01 08:30:00,2150-01-01 10:30:00,225158,1,L,FinishedRunning\n"
            "100,2150-01-01 08:30:00,2150-01-01 10:30:00,225158,500,ml,Rewritten\n"
            "100,2150-01-01 08:30:00,2150-01-01 10:30:00,221744,4,mg,FinishedRunning\n",
        }
    )
    assert {name: readings(cohort, name) for name in cohort.series} == {
        "fluid_intake": [("100", 0.5, 250), ("100", 1, 500), ("100", 2, 250)],
        "gcs": [("100", 1, 13)],
        "temperature": [("100", 1.5, 37)],
        "fio2": [("100", 1.5, 0.4)],
    }
    assert (cohort.stay_hours.tolist(), cohort.outcomes) == ([48], ())
    intake = cohort.series["fluid_intake"]
    assert (intake.given, intake.spans.T.tolist()) == (True, [[0.5, 1], [1, 2], [2, 2.5]])


def test_made_up_eicu_labs_and_monitor():
    cohort = read(
        {
            "patient.csv": "patientunitstayid,uniquepid,gender,age,admissionweight,admissionheight,"
            "unittype,unitdischargeoffset,hospitaldischargeoffset,hospitaldischargestatus\n"
            "5,002-1,Male,> 89,80,180,MICU,2880,6000,Expired\n",
            "lab.csv": "labid,patientunitstayid,labresultoffset,labname,labresult\n"
            "1,5,90,O2 Sat (%),93\n2,5,-30,pH,7.2\n3,5,60,pH,7.3\n4,5,60,urinary sodium,40\n",
            "vitalPeriodic.csv": "patientunitstayid,observationoffset,temperature,sao2,heartrate,"
            "respiration,cvp,etco2,systemicsystolic,systemicdiastolic,systemicmean,icp\n"
            "5,30,,97,110,,,,,,66,\n",
        }
    )
    assert {name: readings(cohort, name)[0][1:] for name in cohort.series} == {
        "ph": (1, 7.3),
        "mean_arterial_pressure": (0.5, 66),
        "heart_rate": (0.5, 110),
        "spo2": (0.5, 97),
        "sao2": (1.5, 93),
    }
    assert cohort.outcomes[0].hours.tolist() == [100]
