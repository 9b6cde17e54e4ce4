"""The rules of each public database, on made-up rows."""

import re

import pytest

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.readers.databases import eicu_items, mimic_items, omop_concepts
from icu_patterns.readers.formats import delimited
from tests.readers.made_up_databases import at, eicu, meds, mimic
from tests.readers.reading import left_out, read, readings, refusal, table, values

LABS = "hadm_id,charttime,flag,itemid,value,valuenum,comments"
MEASUREMENT = "person_id,measurement_concept_id,measurement_datetime,value_as_number"


def test_every_item_has_one_meaning_in_the_catalogue():
    treatments = mimic_items.INFUSIONS | mimic_items.PROCEDURES | mimic_items.CHARTED_TREATMENTS
    ids = "|".join([*mimic_items.IDS.values(), *treatments]).split("|")
    assert len(ids) == len(set(ids))
    described = [mimic_items.ITEMS, treatments, omop_concepts.MEASURED, omop_concepts.NAMED]
    described += [getattr(eicu_items, n) for n in ("LABS", "VOLUMES", "NURSING", "TREATMENTS")]
    assert {re.split("[:@]", item)[0] for own in described for item in own.values()} <= {*ENTRIES}


def test_mimic_results_past_the_assays_range():
    cells = [
        ("<0.01", "", ""), ("GREATER THAN 25", "", ""), ("___", 0.5, "<9"),
        ("", "", "<0.02.  cTropnT > 0.10 ng/mL suggests Acute MI."),
        ("", "", "cTropnT > 0.10 ng/mL suggests Acute MI."), ("", "", "2 SAMPLES CLOTTED"),
    ]  # fmt: skip
    rows = [(1, at(n), "", 51003, *own) for n, own in enumerate(cells)]
    cohort = read(mimic(labevents=(LABS, rows)))
    assert values(cohort, "troponin_t") == [0.01, 25, 0.5, 0.02]
    assert left_out(cohort) == {"no value": 2}


def test_mimic_laboratory_results_count_once():
    chart = [(2, 791, 1.1), (2, 1525, 1.1), (9, 791, 1.5), (9, 1525, 1.5), (2, 807, 140)]
    chart = "icustay_id,charttime,itemid,valuenum", [(1, at(h), *rest) for h, *rest in chart]
    labs = [(1, at(2), "", 50912, 1.1, 1.1, ""), (1, at(2), "", 50931, 150, 150, "")]
    cohort = read(mimic("icustay_id", chartevents=chart, labevents=(LABS, labs)))
    assert (values(cohort, "creatinine"), values(cohort, "glucose")) == ([1.1, 1.5], [140, 150])
    assert left_out(cohort) == {"a copy of a laboratory result": 3}
    assert values(read(mimic("icustay_id", chartevents=chart)), "creatinine") == [1.1, 1.5]


def test_bladder_irrigant_is_no_urine():
    entries = [(1, 226559, 50), (5, 227488, 3000), (5, 227489, 3400), (7, 227488, 3000)]
    entries += [(9, 226559, 80)]
    output = "stay_id,charttime,itemid,value", [(1, at(h), *rest) for h, *rest in entries]
    events = [(1, h, f"SUBJECT_FLUID_OUTPUT//{item}//ml", value) for h, item, value in entries]
    for files in (mimic(outputevents=output), meds(events)):
        urine = read(files).series["urine_output"]
        assert (urine.value.tolist(), urine.spans[0].tolist()) == ([50, 400, 80], [0, 1, 7])


def test_intake_from_before_admission_does_not_count():
    header = "stay_id,starttime,endtime,itemid,amount,amountuom,statusdescription"
    rows = [(1, at(1), at(1), item, 900, "ml", "FinishedRunning") for item in (226361, 225158)]
    cohort = read(mimic(inputevents=(header, rows)))
    assert (values(cohort, "fluid_intake"), left_out(cohort)) == (
        [900],
        {"given before admission": 1},
    )


@pytest.mark.parametrize("born", [[], [(1, -500_000, "MEDS_BIRTH", None)]])
def test_meds_result_codes_with_and_without_births(born):
    cohort = read(meds([*born, (1, 2, "LAB//RESULT//50813//mmol/L", 6)]))
    assert readings(cohort, "lactate") == [("1", 2, 6)]
    assert [trait.values.tolist() for trait in cohort.traits.values()] == [[57]] * len(born)


@pytest.mark.parametrize("characters", [40, 10**6])
def test_eicu_laboratory(characters, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", characters)
    rows = [
        (60, "potassium", 4.1, 4.1, 120), (600, "lactate", "", ">20.50", 600),
        (60, "Base Excess", 1, 1, 60), (600, "Base Deficit", 14, 14, 600),
        (60, "ionized calcium", 4.4, 4.4, 60), (90, "ionized calcium", 1.2, 1.2, 90),
        (60, "potassium", 7.9, 7.9, 70), (60, "potassium", 4.1, 4.1, 120),
    ]  # fmt: skip
    header = "labresultoffset,labname,labresult,labresulttext,labresultrevisedoffset"
    cohort = read(eicu(lab=(header, rows)))
    assert {name: values(cohort, name) for name in cohort.series} == {
        "base_excess": [1, -14],
        "lactate": [20.5],
        "potassium": [4.1],
        "calcium_ionised": [1.0978, 1.2],
    }
    assert left_out(cohort) == {"replaced by a revised result": 2}


def test_eicu_urine_and_nurse_charting():
    urine = ["Urine", "Output (mL)-Urethral Catheter 14 Fr.", "Urine, void:", "Straight Cath"]
    others = ["Urine Count", "Mixed Urine/Stool Volume", "Foley OR", "Chest tube"]
    path = "flowsheet|Flowsheet Cell Labels|I&O|Output (ml)|"
    volumes = [(60 * n, path + label, n) for n, label in enumerate([*urine, *others], 1)]
    nursing = [
        (60, "Glasgow coma score", "GCS Total", 9), (60, "Glasgow coma score", "Motor", 5),
        (90, "Score (Glasgow Coma Scale)", "Value", 11), (90, "Pain Score", "Value", 4),
        (60, "Temperature", "Temperature (C)", 38), (60, "Temperature", "Temperature (F)", 100.4),
    ]  # fmt: skip
    header = "offset,celltypevallabel,celltypevalname,value".replace(",", ",nursingchart")
    cohort = read(
        eicu(
            intakeOutput=("intakeoutputoffset,cellpath,cellvaluenumeric", volumes),
            nurseCharting=(f"nursingchart{header}", nursing),
        )
    )
    assert {name: values(cohort, name) for name in cohort.series} == {
        "urine_output": [1, 2, 3, 4],
        "gcs": [9, 11],
        "temperature": [38],
    }


def test_two_databases_are_refused_by_name():
    output = "stay_id,charttime,itemid,value", [(1, at(1), 226559, 50)]
    lab = "labresultoffset,labname,labresult", [(60, "pH", 7.3)]
    message = refusal(mimic(outputevents=output) | eicu(lab=lab))
    assert "MIMIC-IV (icustays.csv) and eICU (patient.csv)" in message


def test_omop_without_a_table_of_concepts():
    header = f"{MEASUREMENT},measurement_date,unit_concept_id,measurement_source_value"
    rows = [
        (1, 3016723.0, at(0), 88.4, "", 8749.0, "CREA"), (1, 900001, at(2), 5, "", 0, "x"),
        (2, 0, at(0), 7, "", 0, "NGAL"), (2, 0, "", 9, "2150-01-02", 0, "IL-6"),
    ]  # fmt: skip
    death = "person_id,death_date\n2,2150-01-05\n"
    cohort = read({"MEASUREMENT.csv": table(header, rows), "DEATH.csv": death})
    assert {name: readings(cohort, name) for name in cohort.series} == {
        "creatinine": [("1", 0, 0.9998)],
        "concept 900001": [("1", 2, 5)],
        "IL-6": [("2", 16, 9)],
        "NGAL": [("2", 0, 7)],
    }
    assert cohort.outcomes[0].events.tolist() == [0, 1]
    assert [account.reason for account in cohort.ledger.tables] == ["", ""]


def test_omop_stays_in_intensive_care():
    details = [
        (1, 10, 32037, at(0), at(20)), (1, 10, 32037, at(21), at(50)),
        (1, 11, 32037, at(1000), at(1030)), (2, 12, 9201, at(0), at(9)),
    ]  # fmt: skip
    visits = [(1, 10, 9201, at(-5), at(100)), (1, 11, 9201, at(990), at(1200))]

    def header(kind):
        own = (f"{kind}_{name}" for name in ("concept_id", "start_datetime", "end_datetime"))
        return ",".join(["person_id", "visit_occurrence_id", *own])

    rows = [(1, 7, at(30), 2), (1, 8, at(30), 3), (1, 7, at(1001), 4), (2, 7, at(1), 9)]
    cohort = read(
        {
            "measurement.csv": table(MEASUREMENT, rows),
            "concept.csv": "concept_id,concept_name\n7,Lactate [Moles/volume] in Arterial blood\n"
            "8,Lactate [Moles/volume] in Cerebral spinal fluid\n",
            "visit_detail.csv": table(header("visit_detail"), details),
            "visit_occurrence.csv": table(header("visit"), visits),
            "person.csv": "person_id,gender_concept_id,year_of_birth\n1,8532,2080\n2,8507,2090\n",
            "death.csv": f"person_id,death_date,death_datetime\n1,{at(1200)[:10]},{at(1200)}\n",
        }
    )
    assert readings(cohort, "lactate") == [("1 (stay 1)", 30, 2), ("1 (stay 2)", 1, 4)]
    assert cohort.stay_hours.tolist() == [50, 30]
    (outcome,) = cohort.outcomes
    assert (outcome.name, outcome.events.tolist(), outcome.hours[1]) == (
        "hospital death",
        [0, 1],
        200,
    )
    assert cohort.traits["age"].values.tolist() == [69, 69]
    assert cohort.traits["sex"].categories == ("female",)
