"""Values as typed, units, limits and the catalogue."""

import pytest

from icu_patterns.cohort.catalogue import CLINICAL_ORDER, ENTRIES, citations, lookup
from tests.readers.reading import left_out, read, refusal, text_of, values


def column(header, *cells):
    rows = [["1", hour * 6, cell] for hour, cell in enumerate(cells, 1)]
    return text_of([["patient", "hours", header], *rows], ";")


def test_every_name_finds_its_own_entry():
    for entry in ENTRIES.values():
        assert all(lookup(f" {name.upper()} ") is entry for name in (entry.name, *entry.aliases))
        assert set(entry.sources) <= set(citations())
        cuts = entry.variable.clinical.cuts if entry.variable.clinical else ()
        assert list(cuts) == sorted(set(cuts))
    assert CLINICAL_ORDER[:4] == ("fluid_intake", "urine_output", "fluid_balance", "ph")


def test_values_as_typed():
    typed = ["7,35", "<0.5", "> 89", "n/a", "-", "", "1 250", "2e1", "12*", "haemolysed"]
    cohort = read(column("marker", *typed))
    assert values(cohort, "marker") == [7.35, 0.5, 89, 1250, 20, 12]
    assert left_out(cohort) == {"not a number": 1}


def test_a_comma_before_three_digits_needs_the_setting():
    text = column("Urine", "1,234", "800")
    assert "1234 or 1.234" in refusal(text)
    assert values(read(text, decimal="point"), "urine_output") == [1234, 800]
    assert values(read(text, decimal="comma"), "urine_output") == [1.234, 800]


def test_points_before_three_digits_beside_semicolons_need_the_setting():
    text = column("Urine", "1.234", "800")
    assert "--decimal" in refusal(text)
    assert values(read(text, decimal="comma"), "urine_output") == [1234, 800]
    assert values(read(column("pH", "7.352", "7.401")), "ph") == [7.352, 7.401]


def test_flags_and_categories():
    flag = read(column("Dialysis", "Yes", "no", "Y", "TRUE")).series["Dialysis"]
    assert (flag.variable.kind, flag.value.tolist()) == ("flag", [1, 0, 1, 1])
    rhythm = read(column("Rhythm", "sinus", "AF", "Sinus")).series["Rhythm"]
    assert (rhythm.variable.categories, rhythm.value.tolist()) == (("AF", "Sinus"), [1, 0, 1])


def test_ids_stay_text():
    ids = ["7", "007", "1234567890123456789", "1234567890123456788"]
    cohort = read("id,hours,pH\n" + "".join(f"{id_},0,7.4\n" for id_ in ids))
    assert sorted(cohort.ids) == sorted(ids)


@pytest.mark.parametrize(
    ("header", "cells", "name", "expected"),
    [
        ("Creatinine (µmol/L)", [88.4], "creatinine", [0.9998]),
        ("creatinine_umol_l", [20], "creatinine", [0.2262]),
        ("Creatinine", [88.4, 30, 400], "creatinine", [0.9998, 0.3393, 4.524]),
        ("Creatinine", [0.9, 12], "creatinine", [0.9, 12]),
        ("Creatinine", ["1.1 mg/dL", "88.4 umol/l"], "creatinine", [1.1, 0.9998]),
        ("Temp [°F]", [96.8], "temperature", [36]),
        ("Temp", [98.6, 38], "temperature", [37, 38]),
        ("PaO2", [10, 12], "pao2", [75.006, 90.0072]),
        ("FiO2 %", [40], "fio2", [0.4]),
        ("FiO2", [0.3, 60], "fio2", [0.3, 0.6]),
        ("Glucose", [5, 10], "glucose", [90.08, 180.16]),
        ("Hb", [100], "haemoglobin", [10]),
        ("Lactate", [2.1, 5], "lactate", [2.1, 5]),
        ("Intake (L)", [1.5], "fluid_intake", [1500]),
        ("BP", ["120/80", "90 / 50"], "diastolic_pressure", [80, 50]),
    ],
)
def test_units(header, cells, name, expected):
    assert values(read(column(header, *cells)), name) == expected


def test_a_conversion_from_values_is_told():
    cohort = read(column("Creatinine", 80, 120))
    assert cohort.found_units == {"Creatinine": "µmol/L"}
    assert any("µmol/L were converted" in str(notice) for notice in cohort.notices)


def test_values_that_fit_two_units_are_asked_about():
    text = column("Magnesium", 0.8, 0.9)
    assert "fit both mg/dL and mmol/L" in refusal(text)
    said = [{"name": "magnesium", "unit": "mmol/l"}]
    assert values(read(text, variables=said), "magnesium") == [1.9448, 2.1879]


def test_two_unlabelled_units_in_one_column_are_not_dropped():
    assert "seems to mix" in refusal(column("Creatinine", 1, 1.1, 0.9, 1.3, 80, 95, 110))


def test_a_unit_column_and_a_unit_that_cannot_be_converted():
    cohort = read(
        "patient,hours,variable,value,unit\n1,0,Creatinine,1.2,mg/dl\n1,6,Creatinine,88.4,umol/L\n"
        "1,9,Creatinine,0.09,mmol/L\n1,0,HR,80,beats/min\n"
    )
    assert values(cohort, "creatinine") == [1.2, 0.9998]
    assert values(cohort, "heart_rate") == [80]
    assert cohort.series["Creatinine"].variable.clinical is None


def test_pressures_and_sodium_in_a_charting_export():
    header = "Encounter ID,Recorded Time,Flowsheet Row,Meas Value\n"
    cohort = read(
        header + "1,2021-03-04 08:00,NIBP,120/80 (93)\n1,2021-03-04 08:00,Pulse,88\n"
        "1,2021-03-04 09:00,Temp,37\n"
    )
    assert (values(cohort, "systolic_pressure"), values(cohort, "heart_rate")) == ([120], [88])
    assert cohort.series["diastolic_pressure"].cuff.tolist() == [True]
    assert values(read("id,day,variable,value\n1,1,Na,140\n"), "sodium") == [140]


def test_a_correction_that_names_nothing_is_told():
    cohort = read(column("pH", 7.3), variables=[{"name": "Kreatinin", "unit": "mg/dL"}])
    assert any("no variable “Kreatinin”" in str(notice) for notice in cohort.notices)


def test_rates_are_not_amounts():
    assert read(column("Urine (mL/h)", 40)).series["urine_output"].variable.kind == "rate"
    cohort = read("id,hours,Urine (mL/kg/h),Weight (lb)\n1,0,0.5,154.324\n1,6,1,154.324\n")
    assert values(cohort, "urine_output") == pytest.approx([35, 70], abs=0.01)


def test_an_amounts_limit_is_per_hour_covered():
    daily = read("patient,day,intake\n1,1,15000\n1,2,900000\n")
    hourly = read("patient,hours,intake\n1,0.5,200\n1,1,15000\n1,2,300\n")
    assert (values(daily, "fluid_intake"), values(hourly, "fluid_intake")) == ([15000], [200, 300])


def test_line_and_cuff_form_one_variable():
    series = read("id,hours,MAP,NIMAP\n1,0,70,75\n1,2,,80\n").series["mean_arterial_pressure"]
    assert (series.value.tolist(), series.cuff.tolist()) == ([70, 75, 80], [False, True, True])


def test_an_unknown_variable_keeps_its_extremes_until_limits_are_set():
    text = column("CRP", *range(10, 250, 5), 99999, -999)
    cohort = read(text)
    assert (cohort.suggested_limits, max(values(cohort, "CRP"))) == ({"CRP": (10, 245)}, 99999)
    limited = read(text, variables=[{"name": "CRP", "maximum": 245}])
    assert left_out(limited) == {"outside the plausible range": 1, "missing-value code": 1}
    assert limited.suggested_limits == {}


def test_entry_and_role_can_be_corrected():
    said = [
        {"name": "S-Krea", "entry": "creatinine"},
        {"name": "K", "entry": "none"},
        {"name": "Drain (mL)", "role": "amount"},
        {"name": "pH", "role": "ignore"},
    ]
    cohort = read(
        "id,hours,S-Krea,K,Drain (mL),pH\n1,0,1.1,400,50,7\n1,4,1.2,300,0,7\n", variables=said
    )
    assert {name: s.variable.kind for name, s in cohort.series.items()} == {
        "creatinine": "level",
        "Drain (mL)": "amount",
        "K": "level",
    }
