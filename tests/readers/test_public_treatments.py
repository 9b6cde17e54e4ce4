"""The demos' treatments and volumes, against counts that follow mimic-code's definitions."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from tests.hour_by_hour import so_far
from tests.readers.reading import accounted, left_out, values
from tests.readers.test_public_data import events, loaded
from tests.shared_data import case, shared
from tests.twins.treatments import during

pytestmark = pytest.mark.slow
cohort_of = cache(loaded)
PRESSORS = [221906, 221289, 221749, 222315, 221662]
HOUR = pd.Timedelta(hours=1)


def timed(path, stays, *times, **options):
    """With the times as hours since admission, and the stay's id as `stay`."""
    rows, stays = pd.read_csv(shared(path), **options), pd.read_csv(shared(stays))
    id_ = "stay_id" if "stay_id" in stays else "icustay_id"
    rows = rows.merge(stays[[id_, "intime"]])
    hours = {t: (pd.to_datetime(rows[t]) - pd.to_datetime(rows["intime"])) / HOUR for t in times}
    return rows.assign(stay=rows[id_].astype(int).astype(str), **hours)


def on(cohort, name):
    """bool[stay, hour], for the first 47 hours."""
    return so_far(cohort, name)[:, :47] > 0


def ever(cohort, name):
    return {cohort.ids[stay] for stay in cohort.series[name].patient}


@pytest.mark.parametrize(
    ("name", "items", "stays", "hours"),
    [("vasopressors", PRESSORS, 50, 1188), ("noradrenaline", PRESSORS[:1], 31, 771)],
)
def test_mimic_iv_infusions_in_its_tables_and_as_meds(name, items, stays, hours):
    folder = "mimic4_demo/icu"
    rows = timed(
        f"{folder}/inputevents.csv.gz", f"{folder}/icustays.csv.gz", "starttime", "endtime"
    )
    rows, cohort = rows[rows["itemid"].isin(items)], cohort_of("mimic4_demo")
    given = (rows.loc[rows["stay"] == id_, ["starttime", "endtime"]].values for id_ in cohort.ids)
    expected = np.array([during(own, 1, 47) for own in given]) > 0
    assert (on(cohort, name) == expected).all()
    assert sorted(on(cohort_of("meds_demo"), name).tolist()) == sorted(expected.tolist())
    assert (expected.any(1).sum(), expected.sum()) == (stays, hours)


def test_meds_ventilation():
    rows = pd.read_parquet(shared("meds_demo/mimic_iv_demo_meds_events.parquet"))
    rows = rows.sort_values("time")

    def times(code):
        return rows[rows["code"].str.startswith(code)].groupby("subject_id")["time"].agg(list)

    starts, ends = times("PROCEDURE//START//225792"), times("PROCEDURE//END//225792")
    expected = []
    for subject, admissions in times("ICU_ADMISSION").items():
        pairs = list(zip(starts.get(subject, []), ends.get(subject, []), strict=True))
        for admitted, following in zip(admissions, [*admissions[1:], None], strict=True):
            own = [pair for pair in pairs if following is None or pair[0] < following]
            expected.append(during([[(t - admitted) / HOUR for t in pair] for pair in own], 1, 47))
    found = on(cohort_of("meds_demo"), "mechanical_ventilation")
    assert sorted(found.tolist()) == sorted(expected)
    assert (found.any(1).sum(), found.sum()) == (58, 1659)


def test_mimic_iii_stays_with_each_treatment():
    stays, cohort = "mimic3_demo/ICUSTAYS.csv.gz", cohort_of("mimic3_demo")
    new = timed("mimic3_demo/INPUTEVENTS_MV.csv.gz", stays, "endtime")
    new = new[(new["statusdescription"] != "Rewritten") & (new["endtime"] > 0)]
    old = timed("mimic3_demo/INPUTEVENTS_CV.csv.gz", stays, "charttime", low_memory=False)
    old = old[(old["rate"] > 0) & (old["charttime"] >= 0)]
    inputs = pd.concat([new, old])
    columns = ["icustay_id", "itemid", "charttime", "value"]
    chart = pd.read_csv(shared("mimic3_demo/CHARTEVENTS.csv.gz"), usecols=columns, dtype=str)
    chart = chart.dropna().rename(columns={"icustay_id": "stay"}).astype({"itemid": int})

    def with_any(rows, *items):
        return set(rows.loc[rows["itemid"].isin(items), "stay"])

    carevue = 30044, 30119, 30309, 30127, 30128, 30051, 30043, 30307
    noradrenaline = with_any(inputs, 30047, 30120, 221906)
    moment = chart["stay"] + chart["charttime"]
    by_mask = moment.isin(moment[chart["value"].isin(["Bipap mask", "High flow neb"])])
    modes = chart[~chart["value"].isin(["Other/Remarks", "Standby"]) & ~by_mask]
    expected = {
        "noradrenaline": noradrenaline,
        "vasopressors": noradrenaline | with_any(inputs, *carevue, *PRESSORS),
        "dialysis": with_any(chart, 152, 224154, 226499) | with_any(inputs, 227525, 227536),
        "mechanical_ventilation": with_any(modes, 720, 223849, 506)
        | with_any(modes[modes["value"] == "Endotracheal tube"], 226732),
    }
    assert {name: ever(cohort, name) for name in expected} == expected
    assert list(map(len, expected.values())) == [31, 47, 4, 53]


def test_mimic_iv_urine_less_irrigant():
    folder = "mimic4_demo/icu"
    rows = timed(f"{folder}/outputevents.csv.gz", f"{folder}/icustays.csv.gz", "charttime")
    urine = [*range(226557, 226562), 226563, 226564, 226565, 226567, 226584, 227488, 227489]
    rows = rows[rows["itemid"].isin(urine) & (rows["charttime"] > 0)]
    signed = rows["value"].mask(rows["itemid"] == 227488, -rows["value"])
    net = signed.groupby([rows["stay"], rows["charttime"]]).sum()
    cohort = cohort_of("mimic4_demo")
    assert cohort.series["urine_output"].value.sum() == net[net >= 0].sum()
    assert left_out(cohort)["given before admission"] == 24


def test_eicu_dialysis():
    rows = pd.read_csv(shared("eicu_demo/intakeOutput.csv.gz"))
    rows = rows[(rows["dialysistotal"] != 0) & (rows["intakeoutputoffset"] >= 0)]
    expected = set(rows["patientunitstayid"].astype(str))
    assert (ever(cohort_of("eicu_demo"), "dialysis"), len(expected)) == (expected, 50)


def test_eicu_lab_subset():
    cohort, rows = loaded("eicu_lab_subset"), pd.read_csv(shared("eicu_lab_subset/lab.csv.gz"))
    lactates = sum(row.readings for row in cohort.left_out if row.variable == "lactate")
    assert (cohort.readings_read, lactates + len(values(cohort, "lactate"))) == (29_961, 158)
    assert rows["patientunitstayid"].nunique() == 169
    rows = rows[rows["labresultoffset"] >= 0].sort_values("labresultrevisedoffset")
    rows = rows.drop_duplicates(["patientunitstayid", "labname", "labresultoffset"], keep="last")
    result = rows["labresult"].fillna(
        pd.to_numeric(rows["labresulttext"].str.lstrip("<>"), errors="coerce")
    )
    assert sorted(values(cohort, "lactate")) == sorted(result[rows["labname"] == "lactate"])
    assert sorted(values(cohort, "potassium")) == sorted(result[rows["labname"] == "potassium"])
    excess = *result[rows["labname"] == "Base Excess"], *-result[rows["labname"] == "Base Deficit"]
    assert sorted(values(cohort, "base_excess")) == sorted(x for x in excess if abs(x) <= 40)


def test_omop_synthea():
    cohort = loaded("omop_synthea")
    assert (len(cohort), cohort.readings_read, events(cohort)) == (28, 10_040, 3)
    named = {name for own in cohort.series.values() for name in own.variable.source_names}
    named |= {row.variable for row in cohort.left_out if row.variable not in cohort.series}
    named = {name for name in named if not name.endswith("(finding)")} | {"Appearance of Urine"}
    assert len(named) == 132
    assert {"Heart rate", "Creatinine [Mass/volume] in Blood", "pH of Urine by Test strip"} <= named
    assert (len(values(cohort, "heart_rate")), "ph" in cohort.series) == (468, False)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("meds_0_1", {"heart_rate": [90], "lactate": [6]}),
        ("meds_no_birth", {"heart_rate": [90], "lactate": [6]}),
        ("mimic4_irrigant", {"urine_output": [50, 400]}),
        (
            "eicu_lab",
            {
                "base_excess": [1, -14],
                "lactate": [4, 20.5],
                "potassium": [4.1],
                "calcium_ionised": [1.0978],
            },
        ),
    ],
)
def test_files_that_were_misread(name, expected):
    cohort = accounted(load([Source.from_path(case(name))]))
    assert {name: values(cohort, name) for name in cohort.series} == expected


def test_omop_shape():
    cohort = accounted(load([Source.from_path(case("omop_shape"))]))
    assert [len(series.value) for series in cohort.series.values()] == [12, 12]
    assert cohort.outcomes[0].events.tolist() == [0, 1, 0, 0]
