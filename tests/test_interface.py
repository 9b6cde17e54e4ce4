"""The Python interface gives what the commands give."""

import csv
import doctest
import inspect
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import icu_patterns
from icu_patterns.features.registry import COMMANDS
from tests.cli.running import run, run_json

CHECKOUT = Path(__file__).parents[1]
CALLS = {
    "overview": ({"courses_of": "lactate", "seed": 2}, "--courses-of lactate --seed 2"),
    "inspect": ({"window": "36h"}, "--window 36h"),
    "table": ({"slot": "1d", "summary": "mean"}, "--slot 1d --summary mean"),
    "mine": (
        {"support": 0.1, "kind": "order", "maxspan": 2, "cuts": {"lactate": [2, 3.5]}},
        "--support 10% --kind order --maxspan 2 --cuts lactate=2,3.5",
    ),
    "compare": (
        {"discretization": ["clinical", "sax"], "support": [0.1, "20%"], "resamples": 20},
        "--discretization clinical,sax --support 10%,0.2 --resamples 20",
    ),
    "fuzzy": (
        {"support": 0.3, "all_states": True, "filter": False, "max_length": 2},
        "--support 30% --all-states --no-filter --max-length 2",
    ),
    "predict": ({"gap": "12h", "trends": True, "seed": 3}, "--gap 12h --trends --seed 3"),
    "before": (
        {"define": "acidosis=pH<7.3", "event": "acidosis", "look_back": "18h", "lead": "6h"},
        "--define acidosis=pH<7.3 --event acidosis --look-back 18h --lead 6h",
    ),
    "score": ({"items": 3, "ban": ["pH"], "baselines": False}, "--items 3 --ban pH --no-baselines"),
}


@pytest.fixture(scope="module")
def frames():
    """Synthetic readings and outcomes."""
    random = np.random.default_rng(0)
    sick = random.random(120) < 0.4
    readings = pd.DataFrame({"patient": np.repeat(np.arange(1, 121), 9)})
    readings["hours"] = np.tile(np.arange(9) * 6.0, 120)
    course = np.repeat(sick, 9) * readings.hours / 24
    readings["lactate"] = random.lognormal(0.4 + 0.4 * course, 0.4).round(1)
    readings["pH"] = random.normal(7.4 - 0.05 * course, 0.05).round(2)
    return readings, pd.DataFrame({"patient": np.arange(1, 121), "died": sick})


@pytest.fixture(scope="module")
def files(frames, tmp_path_factory):
    paths = [tmp_path_factory.mktemp("data") / name for name in ("readings.csv", "outcomes.csv")]
    for frame, path in zip(frames, paths, strict=True):
        frame.to_csv(path, index=False)
    return paths[0], "--outcomes", paths[1]


def test_every_command_is_compared():
    assert {*CALLS, "report", "saved"} == set(COMMANDS)


@pytest.mark.parametrize("command", CALLS)
def test_frames_give_the_numbers_of_the_command_on_files(frames, files, command):
    keywords, typed = CALLS[command]
    result = getattr(icu_patterns.load(*frames), command)(**keywords)
    untimed = {"seconds": None}
    found = [own | untimed for own in (result.to_dict(), run_json(command, *files, *typed.split()))]
    for own in found:
        for table in own.get("ledger", {}).get("tables", ()):
            del table["name"]  # a frame has no file's name
    assert found[0] == found[1]
    status, out, err = run(command, *files, *typed.split(), "--format", "csv")
    written = result.to_frame().astype(object).to_csv(index=False)
    cells = [
        list(map(_value, row)) for text in (out, written) for row in csv.reader(io.StringIO(text))
    ]
    assert status == 0 and len(cells) > 2 and cells[: len(cells) // 2] == cells[len(cells) // 2 :]
    assert all(str(notice) in err for notice in result.notices)
    assert isinstance(result.plot(), go.Figure)
    assert result.blocks()[0].text in repr(result)
    assert re.search('<table|class="pattern"', result._repr_html_())


def _value(cell):
    try:
        return float(cell) if np.isfinite(float(cell)) else ""
    except ValueError:
        return cell


def test_the_report_is_that_of_the_command(frames, files, tmp_path):
    own, commands = tmp_path / "own.html", tmp_path / "commands.html"
    icu_patterns.load(*frames).report(output=own, quick=True, min_group=10)
    run("report", *files, "-o", commands, "--quick", "--min-group", 10)
    assert own.read_bytes() == commands.read_bytes()


def test_options_hold_for_one_call_and_those_of_load_for_all(frames):
    study = icu_patterns.load(*frames, slot="6h")
    assert study.mine(slot="1d").to_dict()["slot_hours"] == 24
    assert study.mine().to_dict()["slot_hours"] == 6


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"suport": 0.2}, "no option suport. Did you mean support"),
        ({"support": 20}, "20 is not a share"),
        ({"slot": 12}, "12 is not a duration"),
        ({"kind": "any"}, "'any' should be 'timed'"),
        ({"abnormal_only": "perhaps"}, "'perhaps' should be"),
        ({"cuts": 2}, "2 is not understood"),
        ({"settings": ""}, "cannot be read"),
    ],
)
def test_a_wrong_keyword_is_an_input_error(frames, keywords, message):
    with pytest.raises(icu_patterns.InputError, match=message):
        icu_patterns.load(*frames).mine(**keywords)


def test_filtered_row_numbers_are_never_taken_for_patients(frames):
    readings, outcomes = frames
    for unnamed in (outcomes[outcomes.patient > 1].died, outcomes[["died"]][1:]):
        with pytest.raises(icu_patterns.InputError, match="may be row numbers"):
            icu_patterns.load(readings, unnamed)
    study = icu_patterns.load(readings, outcomes.set_index("patient").died)
    assert study.inspect().to_dict()["outcome"]["positive"] == outcomes.died.sum()


def test_a_method_takes_the_options_for_reading_and_later_edits_of_a_frame_change_nothing(frames):
    readings = frames[0].copy()
    study = icu_patterns.load(readings)
    readings["pH"] = np.nan
    assert study.mine(role={"lactate": "ignore"}).to_dict()["variables"] == ["ph"]
    assert sorted(study.mine().to_dict()["variables"]) == ["lactate", "ph"]


def test_a_timedelta_is_a_duration(frames):
    study, half_a_day = icu_patterns.load(*frames), pd.Timedelta("12h")
    given = study.mine(slot=half_a_day, maxspan=half_a_day).to_frame()
    assert given.equals(study.mine(slot="12h", maxspan=1).to_frame())


@pytest.mark.parametrize("command", ["mine", "fuzzy"])
def test_an_empty_result_keeps_its_columns(frames, command):
    method = getattr(icu_patterns.load(*frames), command)
    empty, full = (method(support=own, abnormal_only=True).to_frame() for own in (1, 0.1))
    assert empty.empty and len(full) and list(empty) == list(full)


def test_an_error_comes_with_what_was_noticed_before_it():
    status, _, err = run("mine", "demo", "--max-patterns", 5, "--support", "20%")
    assert status == 2 and err.index("The window is") < err.index("Error:")


def test_names_stay_text_in_a_notebook(frames):
    study = icu_patterns.load(frames[0].rename(columns={"lactate": "<img src=x>"}))
    for html in (study._repr_html_(), study.mine()._repr_html_()):
        assert "&lt;img" in html and "<img" not in html
    assert isinstance(study.mine().plot(), go.Figure)  # also without an outcome


@pytest.mark.parametrize("command", COMMANDS)
def test_each_method_documents_its_keywords_and_has_an_example(command):
    method = getattr(icu_patterns.Study, command)
    keywords = list(inspect.signature(method).parameters)[1:]
    assert keywords and all(f"\n{name}" in method.__doc__ for name in keywords)
    assert doctest.DocTestParser().get_examples(method.__doc__)


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_importing_changes_no_environment_variable_and_loads_no_dashboard(tmp_path):
    code = (
        "import os, sys; before = dict(os.environ); import icu_patterns; icu_patterns.load('demo');"
        "print(before == dict(os.environ), 'streamlit' in sys.modules)"
    )
    assert python(code, tmp_path).stdout.split() == ["True", "False"]


@pytest.mark.parametrize("name", ["evaluation", "mining"])
def test_a_users_file_that_shadows_a_library_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").write_text("")
    assert f"{name}.py shadows the package" in python("import icu_patterns", tmp_path).stderr


@pytest.mark.slow
def test_the_example_notebook_draws_the_scatter_in_under_ten_lines():
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(CHECKOUT / "docs/reference/example.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert sum(len(list(filter(None, cell.source.splitlines()))) for cell in cells) < 10
    NotebookClient(notebook, resources={"metadata": {"path": CHECKOUT / "docs"}}).execute()
    figure = cells[-1].outputs[-1].data["application/vnd.plotly.v1+json"]
    assert figure["layout"]["xaxis"]["title"]["text"].startswith("E")
