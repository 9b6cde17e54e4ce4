"""Definitions in the form, in every analysis, and in saved work."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import icu_patterns
from icu_patterns.errors import InputError
from icu_patterns.features.changes import define, undefine
from icu_patterns.features.data.analysis.definition_form import TESTS, Criterion, draft_of
from icu_patterns.features.data.analysis.definitions import blank_draft
from icu_patterns.features.key_findings.analysis.search import key_findings
from icu_patterns.features.registry import parts
from icu_patterns.features.saved.analysis import measured
from icu_patterns.features.saved.presentation import slots_note
from icu_patterns.features.study_file import write_study
from icu_patterns.study.courses.typical import typical_courses
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.patient_readings import patient_readings
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import Definition, DefinitionFilter, Scope
from icu_patterns.study.validation.second_cohort import second_cohort
from icu_patterns.study.work.edits import change_settings, star
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.state import Loaded, StudyState
from tests.cli.running import run, run_json
from tests.making import study_of

parts("meaning")
SHOCK = "shock=shock_index >= 1.1 for 2h"


def ward(seed=0, patients=400):
    """Synthetic. Death goes with heart rate over pressure at the end, and little with either."""
    random, hours = np.random.default_rng(seed), np.arange(24)
    size = (patients, len(hours))
    sick = random.random(patients) < 0.3
    pressure = random.uniform(60, 180, (patients, 1)) + random.normal(0, 3, size)
    index = random.normal(0.7, 0.05, size) + 0.5 * (sick[:, None] & (hours >= 12))
    columns = {
        "heart_rate": pressure * index,
        "SBP": pressure,
        "lactate": random.gamma(4, 0.5, size),
    }
    died = random.random(patients) < np.where(sick, 0.7, 0.1)
    fixed = {"patient": np.arange(patients) + 1000 * seed, "died": died}
    return pd.DataFrame(
        {name: own.repeat(len(hours)) for name, own in fixed.items()}
        | {"hours": np.tile(hours + 0.5, patients)}
        | {name: own.ravel().round(1) for name, own in columns.items()}
    )


@pytest.fixture(scope="module")
def study():
    return icu_patterns.load(ward(), window="24h", slot="6h")


@pytest.fixture
def opened(study):
    own = OpenStudy()
    own.state = StudyState(
        Loaded(study._read()), Settings(scope={"slot_hours": 6, "window_hours": 24})
    )
    assert own.do(partial(define, Definition(name="shock", formula="shock_index > 1")))
    return own


def change(opened, **scope):
    assert opened.do(partial(change_settings, lambda old: old.changed("scope", **scope)))


@pytest.mark.parametrize("command", ["table", "mine", "fuzzy", "predict", "overview", "score"])
def test_a_definition_is_a_variable_in_every_analysis(study, command):
    result = study.run(command, define=SHOCK, variables="shock,shock index")
    assert result.to_dict()["variables"] == ["shock", "shock_index"]
    assert "shock" in result.to_frame().to_csv().lower()


def test_only_key_findings_and_the_score_gain_the_shipped_ones(study):
    charted = ["heart_rate", "lactate", "systolic_pressure"]
    for result in (study.mine(), study.table(), study.predict(), study.mine(variables="all")):
        assert result.to_dict()["variables"] == charted
    assert study.table(define=SHOCK).to_dict()["variables"] == [*charted, "shock"]
    findings = [list(own["variables"]) for own in study.overview().to_dict()["findings"]]
    assert findings[0] == ["shock_index"]
    assert not {"heart_rate", "systolic_pressure"} & {own[0] for own in findings if not own[1:]}
    tested = study.score(test=ward(1)).to_dict()
    assert "shock index" in tested["items"][0]["condition"].lower() and tested["auroc"] > 0.75


def test_no_pair_is_made_of_a_definition_and_its_input(opened):
    found = key_findings(opened.state.study, opened.state.settings)
    for patterns in (found, *found.families):
        for names in map(set, map(patterns.variables, range(len(patterns)))):
            assert len(names) == 1 or "lactate" in names or not names & {"shock", "shock_index"}


def test_the_command_line_defines_selects_and_refuses():
    arguments = "table", "demo", "--define", "acid=pH <= 7.3", "--variables", "acid,ph"
    options = "--summary", "least", "--window", "2d"
    rows = pd.json_normalize(run_json(*arguments, *options)["rows"]).dropna()
    assert (rows["values.acid"] == (rows["values.ph"] <= 7.3)).all()
    ever = rows.groupby("patient")["values.acid"].max()
    for given, met in (("acid", 1), ("not acid", 0)):
        kept = {own["patient"] for own in run_json(*arguments, *options, "--only", given)["rows"]}
        assert kept == set(ever.index[ever == met]) != set()
    status, _, said = run("inspect", "demo", "--define", "acid=pH < urine")
    assert status == 2 and "character 1" in said
    assert "lack the inputs of pf_ratio" in run("mine", "demo", "--variables", "pf_ratio")[2]


def test_an_outcome_comes_after_the_window_and_is_not_predicted_from_its_inputs():
    def stay(*lactates):
        return [("ph", 1, 7.4), ("ph", 40, 7.4), *(("lactate", *own) for own in lactates)]

    study = study_of([stay((1, 5)), stay((1, 1), (30, 5)), stay((30, 1)), stay((1, 1)), stay()])
    scope = Scope(outcome="high", window_hours=24, variables=("ph", "lactate_clearance", "lactate"))
    scope = scope.with_definition(Definition(name="high", formula="highest(lactate, 6h) > 4"))
    study = study.defining(scope.definitions)
    assert outcomes_of(study, scope).codes.tolist() == [-1, 1, 0, -1, -1]
    assert mined(study, Settings(scope=scope)).patterns.context.table.names == ("ph",)
    with pytest.raises(InputError, match="defined from the very variables"):
        mined(study, Settings(scope=scope.but(variables=("lactate",))))


def test_a_second_cohort_has_the_same_defined_outcome_or_none(opened):
    change(opened, outcome="shock", window_hours=12, variables=("lactate",))

    def second(frame):
        state = replace(opened.state, second=Loaded(icu_patterns.load(frame)._read()))
        return second_cohort(state.test, state.study, state.settings.scope)

    frame = ward(1)
    shocked = (frame.heart_rate / frame.SBP > 1).groupby(frame.patient).any()
    assert second(frame).outcomes.had_event.tolist() == shocked.tolist()
    with pytest.raises(InputError, match="no outcome 'shock'"):
        second(frame.drop(columns="SBP"))


def test_saved_work_keeps_its_meaning_when_a_definition_changes(opened, tmp_path):
    change(opened, variables=("shock",))
    study, settings = opened.state.study, opened.state.settings
    patterns = mined(study, settings).patterns
    meaning, shown = meaning_of(patterns, 0), patterns.matches(0).groups.shown
    courses = typical_courses(study, settings)
    course = courses.filter(courses.courses[0])
    following = select(study, (course,)).patients
    opened.do(partial(star, meaning, "mine"))
    for action in (
        partial(define, Definition(name="shock_index", formula="lactate / 2")),
        partial(define, Definition(name="shock", formula="lactate")),
        partial(undefine, "shock"),
    ):
        assert opened.do(action)
        study = opened.state.study
        again = measured(study, opened.state.settings, meaning)
        assert (again.matches(0).groups.shown == shown).all()
        assert "shock = shock_index > 1; shock_index = heart_rate /" in slots_note(again)
        assert len(patient_readings(again.context.table, 0, 0).hours) == 24
        assert (select(study, (course,)).patients == following).all()
    (file := tmp_path / "a.icustudy").write_bytes(write_study(opened.state, with_data=True))
    reopened = icu_patterns.load(file)
    assert set(reopened.variables) == {"heart_rate", "lactate", "systolic_pressure"}
    values = reopened.table(summary="least").to_frame()
    assert values.shock_index.to_numpy() == pytest.approx(values.lactate.to_numpy() / 2)
    assert reopened.saved().to_dict()["findings"][0]["patients"] == shown.sum()


def test_removing_a_definition_names_what_rested_on_it(opened):
    change(opened, filters=[DefinitionFilter(definition="shock")])
    opened.do(partial(define, Definition(name="worse", formula="shock and lactate > 2")))
    assert not opened.do(partial(undefine, "shock"))
    assert "used to define worse" in opened.notices[0].cause
    assert opened.do(partial(undefine, "worse")) and opened.do(partial(undefine, "shock"))
    assert "Had to change the filters" in opened.notices[0].cause
    opened.undo()
    assert len(select(opened.state.study, opened.state.settings.scope.filters).patients) < 200


def test_the_methods_print_each_formula_and_cite_only_unchanged_ones(study, tmp_path):
    study.report(define=SHOCK, output=(file := tmp_path / "a.html"), quick=True)
    text = file.read_text("utf-8")
    assert "Shock: shock index ≥ 1.1 for 2h." in text and "Koch E" in text
    assert ": heart rate divided by systolic pressure." in text and "shock_index" not in text
    study.report(define="shock_index=HR / SBP * 2", output=file, quick=True)
    assert "Shock index: HR / SBP × 2" in (text := file.read_text("utf-8")) and "Koch" not in text


def test_the_form_reads_back_what_it_wrote_and_the_shipped_definitions():
    study = icu_patterns.load("demo")._read()
    blank = blank_draft(study)
    for test in list(TESTS)[:-2]:
        subject = "oliguria" if test in ("is yes", "is no") else "base_excess"
        row = Criterion(subject=subject, test=test, value=-12.5 if test[0] == "i" else 20, hours=72)
        formula = blank.but(criteria=(row, row), joined="and").formula
        cohort = study.defining((Definition(name="it", formula=formula),)).cohort
        draft = draft_of(cohort, "it", blank)
        assert (draft.kind, draft.formula, draft.criteria[0].test) == ("Yes/no", formula, test)
    names = ("creatinine", "urine_output", "mean_arterial_pressure", "pao2", "fio2", "lactate")
    ward = study_of(
        [[(name, 1, 1) for name in names]], traits={"weight": study.cohort.traits["weight"]}
    )
    for name, own in ward.cohort.series.items():
        if own.variable.formula:
            draft = draft_of(ward.cohort, name, blank_draft(ward))
            assert draft.formula == own.variable.formula
            assert (draft.kind == "Formula") == (name == "lactate_clearance")


def test_a_definition_that_lacks_a_criterion_is_named_so():
    rows = {"patient": [1, 1, 2], "hours": [1, 9, 1], "creatinine": [1, 2, 1], "HR": 80, "RR": 25}
    study = icu_patterns.load(pd.DataFrame(rows | {"temperature": 37}))
    said = str(study.table(variables=["acute kidney injury", "sirs"]).notices)
    assert "acute kidney injury by creatinine alone and SIRS count (no white cells)" in said
    assert set(study.table(only="acute kidney injury", window="12h").to_frame().patient) == {"1"}


@pytest.mark.parametrize(
    ("formula", "is_off"),
    [
        ("fio2 > 60", True),
        ("120 < highest(creatinine, 2d)", True),
        ("fio2 > 0.6 or creatinine > 0", False),
    ],
)
def test_a_threshold_in_another_unit_is_pointed_out(formula, is_off):
    rows = {"patient": [1, 1, 2], "hours": [1, 9, 1], "FiO2 (%)": 70, "creatinine (umol/L)": 150}
    result = icu_patterns.load(pd.DataFrame(rows), define={"ill": formula}).table()
    assert ("Is that number in another unit?" in str(result.notices)) == is_off


def test_whoever_could_only_be_a_case_does_not_count_in_a_defined_outcome():
    def stay(pressure, lactate=None):
        readings = [("heart_rate", 1, 80), ("mean_arterial_pressure", 30, pressure)]
        return readings + [("lactate", 30, lactate)] * bool(lactate)

    either = Definition(name="shock", formula="lactate > 4 or mean_arterial_pressure < 65")
    study = study_of([stay(50, 1), stay(80, 1), stay(80, 6), stay(50), stay(80)])
    scope = Scope(definitions=[either], outcome="shock", window_hours=24)
    assert outcomes_of(study.defining((either,)), scope).codes.tolist() == [1, 0, 1, -1, -1]
