from tests.cli.running import run
from tests.features.outcome_patterns.cohorts import written


def test_no_outcome_patterns_still_give_the_header(tmp_path):
    readings, outcomes = written(tmp_path, "a", 60, 0)
    command = "predict", readings, "--outcomes", outcomes, "--no-confirm", "--format", "csv"
    header, *rows = run(*command)[1].splitlines()
    assert rows
    assert run(*command, "--limit", 0)[1].splitlines() == [header]
