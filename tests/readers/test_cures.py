"""Errors and notices name the setting that cures them, and that setting does."""

import ast
from pathlib import Path

import pytest

import icu_patterns
from icu_patterns import readers
from icu_patterns.errors import Severity
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from tests.readers.reading import answered, read, readings, sources, table


def column(header, numbers):
    return table(f"patient,hours,{header}", [(1, 2 * at + 2, x) for at, x in enumerate(numbers)])


def test_no_text_names_an_option():
    for path in Path(readers.__file__).parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        assert not [n.value for n in nodes if isinstance(n, ast.Constant) and "--" in str(n.value)]


@pytest.mark.parametrize(
    ("data", "setting", "value"),
    [
        ("who,hours,pH\n1,0,7.3\n1,2,7.4\n", "patient_column", "who"),
        ("patient,time,pH\n1,0,7.3\n1,2000,7.4\n", "time_unit", "minutes"),
        ("patient,date,pH\n1,01/02/2024,7.3\n1,02/02/2024,7.4\n", "date_order", "day-first"),
        ("patient,hours,HR\n1,0,80\n1,2,90\n".encode("utf-16-le"), "encoding", "utf-16-le"),
    ],
)
def test_a_problem_names_its_setting(data, setting, value):
    found = survey(sources(data), ReadOptions())
    assert found.problem.severity == Severity.ERROR
    assert found.is_cured_by(setting)
    assert not found.variable_to_correct
    assert survey(sources(data), ReadOptions(**{setting: value})).problem is None


@pytest.mark.parametrize(
    ("name", "numbers"), [("Urine", [0.2, 0.1, 0.3]), ("Cumulative drain (mL)", [50, 90, 200])]
)
def test_a_variables_problem_names_the_variable_and_a_value_that_cures_it(name, numbers):
    data = sources(column(name, numbers))
    found = survey(data, ReadOptions())
    cure = found.problem.cures[0]
    assert found.variable_to_correct == cure.variable == name
    for answer in cure.answers:
        assert survey(data, ReadOptions().with_answer(cure, answer)).problem is None
    assert len(cure.answers) > 1


@pytest.mark.parametrize(
    ("data", "label", "expected"),
    [
        ("patient,time,MAP\n1,0,70\n1,1200,80\n", "Minutes", [(0, 70), (20, 80)]),
        ("id,date,MAP\n1,01/02/2024,70\n1,02/02/2024,80\n", "Day first", [(0, 70), (24, 80)]),
        ('id,hours,Marker\n1,0,"1,250"\n1,2,3\n', "It means 1250", [(0, 1250), (2, 3)]),
        ('id,hours,Marker\n1,0,"1,250"\n1,2,3\n', "It means 1.250", [(0, 1.25), (2, 3)]),
        ("id,hours,MAP,outcome\n1,0,70,1\n2,2,80,2\n", "“2” is the bad one", [(0, 70), (2, 80)]),
        (column("Cumulative drain (mL)", [50, 90]), "It is a running total", [(2, 50), (4, 40)]),
    ],
)
def test_an_answer_has_the_file_read_its_way(data, label, expected):
    cohort = answered(data, label)
    assert [row[1:] for row in readings(cohort, *cohort.series)] == expected


def test_the_answers_are_options_and_keywords_too(tmp_path):
    (path := tmp_path / "drain.csv").write_text(column("Cumulative drain (mL)", [50, 90]))
    with pytest.raises(icu_patterns.InputError) as raised:
        icu_patterns.load(path)
    name = "Cumulative drain (mL)"
    assert f'(--role "{name}=running-total" or --role "{name}=amount")' in str(raised.value)
    study = icu_patterns.load(path, **raised.value.answers["It is a running total"])
    assert study.inspect().to_dict()["variables"][0]["median"] == 45


def test_a_guess_is_a_warning_and_a_stated_unit_is_information():
    guess, stated = read("patient,time,Creatinine (µmol/L)\n1,0,90\n1,2,99\n").notices
    assert (guess.severity, stated.severity) == (Severity.WARNING, Severity.INFO)
    assert guess.is_cured_by("time_unit")


def test_extremes_come_with_the_limits_that_leave_them_out():
    (notice,) = read(column("Marker", [*[3, 5, 4, 6] * 10, 9000])).notices
    assert str(notice).endswith('(--limits "Marker=3.0:6.0").')
