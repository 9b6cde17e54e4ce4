"""Errors and notices name the setting that cures them, and that setting does."""

import ast
from pathlib import Path

import pytest

from icu_patterns import readers
from icu_patterns.errors import Severity
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from tests.readers.reading import read, sources, table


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
        ("patient,hours,Größe\n1,0,3\n1,2,4\n".encode("cp1252"), "encoding", "windows-1252"),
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
    options = ReadOptions().with_variable(name, **{cure.setting: cure.value.split("=")[1]})
    assert survey(data, options).problem is None


def test_a_guess_is_a_warning_and_a_stated_unit_is_information():
    guess, stated = read("patient,time,Creatinine (µmol/L)\n1,0,90\n1,2,99\n").notices
    assert (guess.severity, stated.severity) == (Severity.WARNING, Severity.INFO)
    assert guess.is_cured_by("time_unit")


def test_extremes_come_with_the_limits_that_leave_them_out():
    (notice,) = read(column("Marker", [*[3, 5, 4, 6] * 10, 9000])).notices
    assert str(notice).endswith('(--limits "Marker=3.0:6.0").')
