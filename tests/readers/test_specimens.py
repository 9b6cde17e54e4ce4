"""Venous gases stay out of arterial ones, and other fluids out of blood."""

import pandas as pd
import pytest

from icu_patterns.readers.formats import delimited
from icu_patterns.readers.loading import load
from tests.readers.reading import left_out, read, sources, table, values


def found(cohort):
    return {name: values(cohort, name) for name in cohort.series}


@pytest.mark.parametrize("column", ["specimen", "Sample type", "fluid"])
def test_a_long_table(column):
    rows = [
        ("pO2", "Arterial", 95), ("pO2", "VEN.", 38), ("Lactate", "Venous", 2),
        ("Sodium", "Blood", 140), ("Sodium", "Urine", 95), ("Glucose", "CSF", 60),
        ("Osmolality", "Serum", 290), ("Osmolality", "Urine", 600), ("Urine", "Urine", 50),
        ("pO2", "", 80),
    ]  # fmt: skip
    text = table(f"patient,hours,test,{column},value", [(1, 2, *row) for row in rows])
    assert found(read(text)) == {
        "pao2": [80, 95], "venous pO2": [38], "lactate": [2], "sodium": [140], "urine Sodium": [95],
        "CSF Glucose": [60], "Osmolality": [290], "urine Osmolality": [600], "urine_output": [50],
    }  # fmt: skip


@pytest.mark.parametrize("column", ["Sample", "Type"])
def test_a_wide_table(column):
    text = f"patient,hours,{column},pH,K,SpO2\n1,0,ABG,7.4,4,97\n1,6,VBG,7.3,5,98\n"
    assert found(read(text)) == {
        "ph": [7.4], "venous pH": [7.3], "potassium": [4, 5], "spo2": [97, 98],
    }  # fmt: skip


def test_the_source_of_an_infection_is_no_specimen():
    text = (
        "patient,hours,Source,Na\n1,0,urine,140\n1,6,urine,141\n2,0,pleural,135\n2,6,pleural,136\n"
    )
    assert list(read(text).series) == ["sodium"]


def test_a_file_of_venous_gases():
    text = "patient,hours,pH\n1,0,{}\n"
    cohort = read({"ABG.csv": text.format(7.4), "VBG.csv": text.format(7.3)}, ids="shared")
    assert found(cohort) == {"ph": [7.4], "venous pH": [7.3]}


@pytest.mark.parametrize(
    ("header", "value", "name"),
    [
        *((name, 7.3, name) for name in ("pH (venous)", "VBG pH", "pH (ven/cap)", "urine_pH")),
        *((name, 95, name) for name in ("Urine sodium", "Venous oxygen saturation", "Na (urine)")),
        ("Venous lactate", 2, "lactate"),
        ("Potassium (venous)", 4, "potassium"),
        ("pH value", 7.3, "ph"),
        ("pH", 6.5, "pH (not blood)"),
    ],
)
def test_names(header, value, name):
    cohort = read(table(f"patient,hours,{header}", [(1, at, value) for at in range(6)]))
    assert list(cohort.series) == [name]


def mimic(stay, laboratory, chart):
    return {
        "icustays.csv": f"subject_id,hadm_id,{stay},first_careunit,intime,outtime\n"
        "1,10,100,MICU,2150-01-01 00:00:00,2150-01-03 00:00:00\n",
        "labevents.csv": laboratory,
        "chartevents.csv": table(f"{stay},charttime,itemid,valuenum", chart),
    }


AT, LATER = "2150-01-01 02:00:00", "2150-01-01 05:00:00"


@pytest.mark.parametrize("characters", [40, 10**6])
def test_mimic_iv_by_specimen_id(characters, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", characters)
    rows = [
        (1, 50821, 38, 38), (1, 50813, 2, 2), (2, 50821, 95, 95), (3, 50821, 80, 80),
        (2, 52033, "ART.", ""), (1, 52033, "VEN.", ""),
    ]  # fmt: skip
    header = "hadm_id,charttime,flag,specimen_id,itemid,value,valuenum"
    laboratory = table(header, [(10, AT, "", *row) for row in rows])
    files = mimic("stay_id", laboratory, [(100, AT, 220224, 38), (100, LATER, 220224, 96)])
    cohort = read(files)
    assert found(cohort) == {"lactate": [2], "pao2": [80, 95, 96], "venous pO2": [38]}
    assert left_out(cohort)["a copy of a laboratory result"] == 1
    assert values(load(sources(files), variables=["venous pO2"]), "venous pO2") == [38]


def test_mimic_iii_by_time():
    rows = [(AT, 50800, "MIX", ""), (AT, 50820, 7.3, 7.3), (LATER, 50820, 7.4, 7.4)]
    laboratory = table("hadm_id,flag,charttime,itemid,value,valuenum", [(10, "", *r) for r in rows])
    cohort = read(mimic("icustay_id", laboratory, [(100, AT, 780, 7.3)]))
    assert found(cohort) == {"ph": [7.4], "venous pH": [7.3]}


def test_meds_with_text_values():
    rows = [
        ("2100-01-01 00:00:00", "MEDS_BIRTH", None, None),
        ("2150-01-01 00:00:00", "ICU_ADMISSION//MICU", None, None),
        (AT, "LAB//52033//UNK", None, "VEN."),
        (AT, "LAB//50821//mm Hg", 38, None),
        (LATER, "LAB//50821//mm Hg", 95, None),
    ]
    events = pd.DataFrame(rows, columns=["time", "code", "numeric_value", "text_value"])
    events = events.assign(subject_id=1, time=pd.to_datetime(events["time"]))
    assert found(read({"events.parquet": events.to_parquet()})) == {
        "pao2": [95],
        "venous pO2": [38],
    }


def gases(column, *cells):
    rows = [(p, at, cell, 95 - at) for p in (1, 2) for at, cell in enumerate(cells)]
    return read(table(f"patient,hours,{column},pO2", rows))


@pytest.mark.parametrize(
    ("column", "arterial", "venous"),
    [
        ("Sampling site", "arterial", "venous"),
        ("Probe", "arteriell", "venös"),
        ("specimen_description", "Arterial blood", "Venous blood"),
        ("A/V", "A", "V"),
        ("Gas", "", "VBG"),
        ("Specimen", "Arterial", "Central line"),
        ("Specimen", "BLDA", "BLDV"),
        ("Drawn from", "Art line", "CVC"),
        ("Venous", 0, 1),
        ("VBG", "", "x"),
        ("is_arterial", "yes", "no"),
    ],
)
def test_a_column_is_told_by_its_values(column, arterial, venous):
    assert found(gases(column, arterial, venous)) == {"pao2": [95, 95], "venous pO2": [94, 94]}


def test_beside_arterial_an_unknown_specimen_is_not():
    cohort = gases("Gas", "arterial", "venous", "Hickman", "unknown")
    assert found(cohort) == {"pao2": [95, 92] * 2, "Hickman pO2": [93] * 2, "venous pO2": [94] * 2}


@pytest.mark.parametrize(
    ("column", "cells"),
    [("AVPU", "AV"), ("Wach", "AVP"), ("ECMO", ("veno-arterial", "veno-venous"))],
)
def test_other_columns_name_no_specimen(column, cells):
    assert list(gases(column, *cells).series) == ["pao2", column]
