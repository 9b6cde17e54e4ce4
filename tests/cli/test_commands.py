import csv

import pytest

from tests.cli.running import run, run_json
from tests.shared_data import shared


@pytest.fixture
def table(tmp_path):
    def write(text, name="cohort.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_compare_ranks_nine_bases_and_mine_gives_each_the_same_numbers():
    bases = run_json("compare", "demo")["bases"]
    assert [base["rank"] for base in bases] == list(range(1, 10))
    assert [base["Q"] for base in bases] == sorted((base["Q"] for base in bases), reverse=True)
    for base in bases:
        chosen = "--discretization", base["discretization"], "--support", base["support"]
        alone = run_json("mine", "demo", *chosen, "--limit", 2)
        assert [alone[key] for key in ("maximal", *"EJQ")] == [
            base[key] for key in ("maximal", *"EJQ")
        ]
        assert len(alone["patterns"]) == 2


def test_options_may_be_spelled_in_either_way():
    first = run_json("mine", "demo", "--support", "30%", "--maxspan", "2d", "--variables", "BE,UO")
    second = run_json(
        "mine", "demo", "--support", "0.3", "--maxspan", "2", "--variables", "base_excess, urine"
    )
    assert first["patterns"] == second["patterns"]
    assert max(e["position"] for p in first["patterns"] for e in p["events"]) == 2


def test_own_cuts_are_compared_beside_the_methods():
    bases = run_json("compare", "demo", "--cuts", "pH=7.38", "--support", "50%")["bases"]
    q = {base["discretization"]: base["Q"] for base in bases}
    assert q["custom"] == run_json("mine", "demo", "--cuts", "pH=7.38", "--support", "50%")["Q"]
    assert q["custom"] != q["clinical"]


def test_an_spmf_item_is_a_variable_without_a_state(table):
    result = run_json("mine", table("<0> 7 -1 <2> 12 -1 -2\n" * 2, "two.spmf"))
    assert [pattern["events"] for pattern in result["patterns"]] == [
        [
            {"position": 0, "variable": "7", "state": None},
            {"position": 2, "variable": "12", "state": None},
        ]
    ]
    assert result["Q"] == 2


@pytest.mark.slow
def test_set_a_from_the_archive():
    data = (
        shared("physionet2012/set-a.tar.gz"),
        "--outcomes",
        shared("physionet2012/Outcomes-a.txt"),
    )
    found = run_json("inspect", *data)
    assert (found["patients"], found["outcome"]["positive"]) == (4000, 554)
    variables = {v["name"]: (v["readings"], v["median"]) for v in found["variables"]}
    assert variables["ph"] == (24344, 7.38)
    assert variables["heart_rate"] == (228525, 86)
    assert variables["lactate"] == (8024, 2.1)
    assert [base["rank"] for base in run_json("compare", *data)["bases"]] == list(range(1, 10))


def test_without_an_outcome_compare_skips_entropy_and_says_so(table):
    path = table("patient,day,pH\n1,1,7.3\n1,2,7.4\n2,1,7.2\n2,2,7.45\n")
    status, out, err = run("compare", path, "--format", "csv")
    assert status == 0 and "entropy" in err
    assert {row["discretization"] for row in csv.DictReader(out.splitlines())} == {
        "clinical",
        "mean-sd",
    }
    status, _, err = run("mine", path, "--discretization", "entropy")
    assert status == 2 and "Add an outcomes table" in err


def test_no_frequent_pattern_is_a_result_without_measures():
    result = run_json("mine", "demo", "--support", "100%", "--abnormal-only")
    assert [result[key] for key in ("maximal", *"EJQ", "patterns")] == [0, None, None, None, []]
    as_csv = run("mine", "demo", "--support", "100%", "--abnormal-only", "--format", "csv")[1]
    with_patterns = run("mine", "demo", "--limit", 1, "--format", "csv")[1]
    assert as_csv.splitlines() == with_patterns.splitlines()[:1]
    assert "Lower the support" in run("mine", "demo", "--support", "100%", "--abnormal-only")[1]


def test_a_name_is_never_a_formula_in_csv(table):
    path = table("patient,day,variable,value\n1,1,=1+1,1\n2,1,=1+1,2\n3,1,=1+1,9\n")
    rows = list(csv.DictReader(run("mine", path, "--format", "csv")[1].splitlines()))
    assert rows and all(row["pattern"].startswith("'=1+1") for row in rows)


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["--support", "20"], "20% or 0.2"),
        (["--support", "0"], "20% or 0.2"),
        (["--slot", "soon"], "30min, 12h or 2d"),
        (["--slot", "1min"], "wider slots"),
        (["--variables", "lactate"], "have no variable 'lactate'"),
        (["--discretization", "best"], "choose from clinical"),
        (["--cuts", "pH=7.4,7.3"], "must rise"),
        (["--cuts", "pH"], "lactate=2,4"),
        (["--settings", "absent.toml"], "absent.toml"),
        (["--max-patterns", "1000", "--support", "20%"], "A support of 50% fits"),
    ],
)
def test_a_mistake_exits_with_2_and_names_the_cure(options, cure):
    status, out, err = run("mine", "demo", *options)
    assert (status, out) == (2, "")
    assert cure in err and "Traceback" not in err


def test_the_ranking_of_an_spmf_file_names_no_discretization():
    status, text, _ = run("compare", shared("sequences/six-12h-clinical.timed.spmf"))
    assert status == 0 and "are most coherent at 50% support" in " ".join(text.split())
