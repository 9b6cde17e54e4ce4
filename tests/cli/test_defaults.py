"""Defaults that fit the data, are stated, and give sentences that are true as written."""

import csv
import io

import numpy as np
import pytest

from tests.cli.running import run, run_json


@pytest.fixture
def file(tmp_path):
    def write(header, rows):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "data.csv").write_text("\n".join(lines))
        return tmp_path / "data.csv"

    return write


@pytest.mark.parametrize("command", ["inspect", "table", "mine", "compare", "fuzzy", "predict"])
@pytest.mark.slow
def test_every_command_says_which_window_slot_and_variables_it_used(command):
    status, _, err = run(command, "demo", "--variables", "pH,urine", "--slot", "1d")
    assert status == 0
    assert "first 5 days after admission, in 5 slots of 1 day. Variables: pH and urine." in err


def test_a_window_that_cuts_a_pattern_off_is_named_first(file):
    rows = [(p, d, 5.5 if d > 4 else 1) for p in range(10) for d in range(1, 3 if p < 3 else 8)]
    data = file("patient,day,lactate", rows)
    _, out, err = run("mine", data, "--abnormal-only")
    assert "within the window of 4 days. Choose a longer window" in out
    assert "leaves out the later readings of 7 patients" in err
    assert "lactate very high" in run("mine", data, "--abnormal-only", "--window", "7d")[1]


def test_stays_of_three_hours_get_a_window_of_three_hours(file):
    rows = [(p, minutes, 85 - minutes / 5) for p in range(3) for minutes in range(0, 181, 15)]
    found = run_json("mine", file("patient,minutes,MAP", rows))
    assert (found["window_hours"], found["slot_hours"]) == (3, 0.5)


@pytest.mark.parametrize("options", [(), ("--slot", "30d")])
def test_a_slot_is_never_wider_than_the_window(file, options):
    rows = [(p, day, 50 + p) for p in range(8) for day in ((20,) if p < 4 else (20, 220, 420))]
    found = run_json("mine", file("id,days,score", rows), *options)
    assert found["slot_hours"] == found["window_hours"] == 20 * 24


def test_without_a_support_one_is_used_that_fits():
    _, out, err = run("mine", "demo", "--max-patterns", 1000)
    assert "at least 50% of 363 patients" in out
    assert "usual support of 20% gives too many patterns to search, so 50% is used" in err


def test_a_range_says_which_ends_it_holds_and_names_no_impossible_value(file):
    crp = [2, 3, 4, 5, 6, 8, 10, 20, 120, 250]
    rows = [(p, day, crp[p - day], 3 + p, 0.8 * p + 0.5) for p in range(10) for day in (1, 2)]
    data = file("patient,day,CRP (mg/L),GCS,lactate", rows)
    options = "--max-length", 1, "--support", "10%"
    patterns = {one["pattern"] for one in run_json("mine", data, *options)["patterns"]}
    assert patterns >= {
        "CRP typical (up to 121.8 mg/L)",
        "GCS very low (under 9 points)",
        "GCS low (9 to under 14 points)",
        "lactate normal (up to 2 mmol/L)",
        "lactate high (above 2, up to 3.9 mmol/L)",
        "lactate very high (above 3.9 mmol/L)",
    }
    assert not any("−" in pattern for pattern in patterns)


def test_a_sentence_names_the_span_that_its_patients_were_counted_under():
    options = "--kind", "order", "--abnormal-only", "--slot", "12h", "--support", "10%"
    for found in run_json("mine", "demo", *options, "--maxspan", "12h")["patterns"]:
        assert found["pattern"].endswith(", within 12 h") == (found["events"][-1]["position"] > 0)
    assert "within" not in run("mine", "demo", *options)[1]


def test_the_gap_that_is_stated_is_the_one_that_was_used():
    options = "--slot", "8h", "--gap", "6h", "--variables", "pH", "--no-confirm"
    assert run_json("predict", "demo", *options)["gap_hours"] == 0
    assert "gaps of at most 0 h" in run("predict", "demo", *options)[1]


@pytest.mark.slow
def test_only_a_report_without_saved_settings_defaults_to_or_worse(tmp_path):
    def report(*options):
        run("report", "demo", "--quick", "-o", tmp_path / "r.html", "--abnormal-only", *options)
        return (tmp_path / "r.html").read_text("utf-8")

    (tmp_path / "old.toml").write_text("format_version = 1\n[search]\nsupport = 0.2\n")
    old = "--settings", tmp_path / "old.toml"
    assert "or worse" in report() and "or worse" in report(*old, "--or-worse")
    assert "or worse" not in report(*old) + report("--exact-bands")
    assert "or worse" not in run("mine", "demo", "--abnormal-only")[1]
    mined = run_json("mine", "demo", "--or-worse")
    assert any(e["state"] == "low or worse" for p in mined["patterns"] for e in p["events"])
    options = "--discretization", "clinical", "--support", "20%"
    assert run_json("compare", "demo", *options, "--or-worse")["bases"][0]["Q"] == mined["Q"]
    assert run_json("compare", "demo", *options)["bases"][0]["Q"] != mined["Q"]


def test_the_verdict_of_the_resamples_is_about_discretizations():
    out = run("compare", "demo", "--abnormal-only", "--resamples", 40)[1]
    assert "and clearly so: Entropy wins 100% of 40 resamples" in out


def test_patients_who_died_within_the_window_are_not_predicted(file):
    rows = []
    for patient in range(60):
        early, late = patient < 15, 15 <= patient < 20
        end = "2031-05-03 01:00" if early else "2031-05-09 08:00"
        for day, time in ("01", "11:00"), ("01", "23:00"), ("02", "11:00"), ("02", "23:00"):
            lactate = 7.5 if early and (day, time) == ("02", "23:00") else 1.2
            when = f"2031-05-{day} {time}"
            rows.append((patient, "2031-05-01 08:00", end, when, int(early or late), lactate))
    data = file("patient,admission,discharge,time,died,lactate", rows)
    found = run_json("predict", data, "--window", "48h", "--slot", "12h")
    assert (found["patients"], found["events"], found["confirmed"]) == (45, 5, 0)


def test_a_giveaway_is_named_with_the_option_that_leaves_it_out(file):
    noise = np.random.default_rng(0).normal(size=(40, 4, 2)).round(2)
    rows = [
        (p, 12 * n, 80 + 9 * noise[p, n, 0], 9 * (p < 12) + noise[p, n, 1], int(p < 12))
        for p, n in np.ndindex(40, 4)
    ]
    data = file("patient,hours,HR,Marker,died", rows)
    err = run("predict", data)[2]
    assert "Marker predicts the outcome almost perfectly" in err and '"Marker=ignore"' in err
    assert "almost perfectly" not in run("predict", data, "--role", "Marker=ignore")[2]


def test_the_table_lists_every_variable_under_its_catalogue_name(file):
    rows = [
        ("a", 1, 7.31, "", "AF", 1),
        ("a", 2, 7.35, "", "", ""),
        ("a", 24, "", 960, "SR", ""),
        ("=b", 13, 7.2, "", "", ""),
    ]
    data = file("patient,hours,pH,Urine (mL),rhythm,ventilated", rows)
    options = "--slot", "12h", "--window", "24h"
    names = "urine_output", "ph", "mechanical_ventilation", "rhythm"
    expected = [
        ("=b", 0, None, None, 0, None),
        ("=b", 12, None, 7.2, 0, None),
        ("a", 0, 40, 7.33, 1, "AF"),
        ("a", 12, 40, None, 0, "SR"),
    ]
    assert run_json("table", data, *options)["rows"] == [
        {"patient": who, "start_hours": start, "values": dict(zip(names, values, strict=True))}
        for who, start, *values in expected
    ]
    lines = list(csv.reader(io.StringIO(run("table", data, *options, "--format", "csv")[1])))
    assert lines[0] == ["patient", "start_hours", *names]
    assert lines[2:4] == [
        ["'=b", "12.0", "", "7.2", "0", ""],
        ["a", "0.0", "40.0", "7.33", "1", "AF"],
    ]
    chosen = run_json("table", data, *options, "--variables", "pH", "--limit", 1)["rows"]
    assert [row["values"] for row in chosen] == [{"ph": None}]


def test_a_column_of_drugs_can_be_chosen_as_a_whole(file):
    rows = [
        (p, at, "drug", drug) for p in "ab" for at in (0, 12) for drug in ("heparin", "propofol")
    ]
    data = file("patient,hours,variable,value", [*rows, ("a", 1, "pH", 7.3)])
    found = run_json("mine", data, "--variables", "Drug")
    assert found["variables"] == ["drug: heparin", "drug: propofol"]
