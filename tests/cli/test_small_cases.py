"""Files small enough to work out by hand, and options that cannot apply."""

import pytest

from icu_patterns.study.settings import Banding
from icu_patterns.study.settings.crisp import EditedCuts
from tests.cli.running import run, run_json

READINGS = """patient,hours,variable,value
a,0,pH,7.33
a,12,pH,7.25
a,48,pH,7.49
a,1,urine,120
a,11.9,urine,300
a,3,rhythm,AF
b,0,pH,7.31
b,1,pH,7.35
b,12,pH,7.249
b,48.1,pH,7.0
b,36,urine,2400
b,47,urine,384
b,3,rhythm,SR
"""


@pytest.fixture
def readings(tmp_path):
    (tmp_path / "readings.csv").write_text(READINGS)
    return tmp_path / "readings.csv"


def test_values_on_cuts_and_at_the_ends_of_slots(readings):
    options = "--slot", "12h", "--window", "48h", "--kind", "anchored", "--variables", "pH,urine"
    found = {
        frozenset(tuple(event.values()) for event in pattern["events"])
        for pattern in run_json("mine", readings, *options)["patterns"]
    }
    a = {(0, "ph", "normal"), (0, "urine_output", "normal"), (1, "ph", "low"), (3, "ph", "normal")}
    b = {(0, "ph", "normal"), (1, "ph", "very low"), (3, "urine_output", "low")}
    b |= {(1, "urine_output", "normal"), (2, "urine_output", "normal")}
    assert found == {frozenset(a), frozenset(b)}


@pytest.mark.parametrize(
    ("options", "notice"),
    [
        (["--per-kg"], "no body weight"),
        (["--cuts", "rhythm=1"], "cuts of rhythm are not used"),
        (["--kind", "anchored", "--maxspan", "1"], "span is not used with fixed times"),
    ],
)
def test_an_option_that_cannot_do_what_it_says_gets_a_notice(readings, options, notice):
    assert notice in run("mine", readings, *options)[2]
    assert notice not in run("mine", readings)[2]


def test_patients_without_a_weight_are_counted(tmp_path):
    (tmp_path / "r.csv").write_text("patient,hours,urine,weight\na,1,90,70\na,2,60,70\nb,1,50,\n")
    assert "unmeasured in 1 patient without" in run("mine", tmp_path / "r.csv", "--per-kg")[2]


def test_daily_urine_beside_hourly_readings_keeps_its_rate(tmp_path):
    rows = [f"{patient},{hour}.5,HR,{70 + hour}" for patient in "ab" for hour in range(48)]
    rows += ["a,8,urine,800", "a,32,urine,2400", "b,8,urine,200", "b,32,urine,600"]
    (tmp_path / "r.csv").write_text("\n".join(["patient,hours,variable,value", *rows]))
    patterns = run_json("mine", tmp_path / "r.csv")["patterns"]
    states = {e["state"] for p in patterns for e in p["events"] if e["variable"] == "urine_output"}
    assert states == {"normal", "low"}  # 100 and 25 mL/h


def test_a_slot_past_the_end_of_the_records_does_not_dilute_an_amount():
    def patterns(window):
        options = "--slot", "2d", "--window", window, "--variables", "urine", "--kind", "anchored"
        found = run_json("mine", "demo", *options)["patterns"]
        return [(pattern["events"], pattern["patients"]) for pattern in found]

    assert patterns("6d") == patterns("5d")


def test_compare_adds_typed_cuts_to_the_chosen_methods(readings):
    options = "--discretization", "mean-sd", "--cuts", "pH=7.3", "--support", "50%"
    bases = run_json("compare", readings, *options)["bases"]
    assert [base["discretization"] for base in bases] == ["mean-sd", "custom"]


def test_a_fuzzy_sum_on_a_typed_cut_is_normal(tmp_path):
    (tmp_path / "r.csv").write_text(
        "patient,hours,intake,crystalloid,colloid,blood\na,1,300.7,100.4,200.3,0\nb,1,900,400,400,100\n"
    )
    options = "--slot", "1h", "--window", "1h", "--cuts", "intake=300.7", "--fuzziness", "0"
    assert "not used" not in run("fuzzy", tmp_path / "r.csv", *options)[2]
    (total,) = run_json("fuzzy", tmp_path / "r.csv", *options)["levels"][1]["concepts"]
    assert (total["name"], total["patients"]) == ("fluid intake", 1)


def test_a_sequence_file_is_compared_once_per_support(tmp_path):
    (tmp_path / "s.txt").write_text("1 -1 2 3 -1 -2\n1 -1 3 -1 -2\n")
    bases = run_json("compare", tmp_path / "s.txt", "--discretization", "clinical,sax")["bases"]
    assert [base["support"] for base in bases] == [0.2, 0.3, 0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine", "--support", ""], "Write it as 20% or 0.2"),
        (["mine", "--slot", ""], "Write it as 30min"),
        (["mine", "--cuts", "pH=nan"], "Write it as lactate=2,4"),
        (["fuzzy", "--fuzziness", "2"], "from 0 to 100%"),
    ],
)
def test_a_mistyped_value_gets_an_example(readings, arguments, message):
    status, out, err = run(*arguments, readings)
    assert (status, out) == (2, "")
    assert message in err


def test_cuts_given_under_an_alias_are_replaced_and_reset():
    typed = Banding().with_edit(EditedCuts(variable="HCO3", cuts=(20,)))
    edit = EditedCuts(variable="bicarbonate", cuts=(22,))
    assert typed.with_edit(edit).edits == (edit,)
    assert typed.without_edits("bicarbonate") == Banding()
    assert typed.without_edits("ph") == typed
