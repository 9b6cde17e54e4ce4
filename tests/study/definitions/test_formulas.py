"""What can be written in a formula, and what is said about the rest."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from icu_patterns.cohort.model import Trait, Variable
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.binding import check_definitions
from icu_patterns.study.definitions.needs import to_read
from icu_patterns.study.settings.scope import Definition, DefinitionFilter, Scope
from tests.making import study_of

_VALUES = {"lactate": 3, "heart_rate": 120, "systolic_pressure": 80, "mean_arterial_pressure": 60}
_VALUES |= {"sodium": 140, "glucose": 180, "drug: heparin": 1, "ph": 7.2}
_TRAITS = {
    "age": Trait("age", "age", np.array([70.0]), "years"),
    "sex": Trait("sex", "sex", np.array([0.0]), categories=("female", "male")),
}
_READ = study_of([[(name, 0.5, value) for name, value in _VALUES.items()]], traits=_TRAITS).source
_DRUG = Variable("drug: heparin", "heparin", "", "flag", categories=("no", "yes"), treatment=True)
STUDY = StudyData(
    replace(
        _READ, series=_READ.series | {_DRUG.name: replace(_READ.series[_DRUG.name], variable=_DRUG)}
    )
)


def defined(formula, **others):
    named = ({"it": formula} | others).items()
    definitions = tuple(Definition(name=name, formula=own) for name, own in named)
    check_definitions(STUDY.source, definitions)
    return StudyData(STUDY.source, definitions).cohort.series["it"]


@pytest.mark.parametrize(
    ("formula", "value", "unit"),
    [
        ("HR / SBP", 1.5, "bpm/mmHg"),
        ("MAP ≤ 60 mmHg AND 'heart rate' > 100 for 1 hour", 1, ""),
        ("lactate - 1 - 2 * -lactate / 4", 3.5, ""),
        ("lactate - first(lactate)", 0, "mmol/L"),
        ("2 * sodium + glucose / 18", 290, ""),
        ("glucose / 18 > 9 mmol/L", 1, ""),
        ("on heparin and shock_index > 1", 1, ""),
        ('not "drug: heparin" = yes or lactate > 4 and age > 60', 0, ""),
        ("sex = Female and age >= 70 years", 1, ""),
        ("(lactate > 2) + (pH < 7.3)", 2, ""),
    ],
)
def test_formulas_as_people_write_them(formula, value, unit):
    series = defined(formula)
    assert (series.value.tolist(), series.variable.unit) == ([value], unit)
    assert series.variable.treatment == ("heparin" in formula)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (
            "MAP < 65 and lactatte > 2",
            "character 14, “lactatte”.* no variable.* Did you mean lactate",
        ),
        ("age > 1 and lactate > MAP", "character 13, “lactate > MAP”.* in mmol/L .* in mmHg"),
        ("lactate > 18 mg/dL", "in mmol/L cannot be compared with one in mg/dL"),
        ("pH < lactate", "without a unit cannot be compared"),
        ("sodium + glucose", "cannot be added"),
        ("lactate + it", "character 11, “it”.* circular: it uses it"),
        ("lactate and MAP < 65", "character 1, “lactate”.* a yes/no is needed"),
        ("lactate >", "at its end. A variable or a number is missing"),
        ("", "at its end"),
        ("(lactate > 2", "closing bracket"),
        ("lactate > 2)", "character 12.* closes nothing"),
        ("lactate > 2,5", "decimals with a point"),
        ("1 < lactate < 4", "character 13, “<”.* two things at a time"),
        ("MAP < 65 for 3", "character 14, “3”.* whole hours or days"),
        ("MAP < 65 for 30min", "whole hours"),
        ("mean(MAP, 31d)", "1h to 30d"),
        ("lowest(MAP)", "how far back"),
        ("lowest(age, 2h)", "“age”.* does not change over time"),
        ("sex > 0", 'as in sex = "female"'),
        ("sex = woman", "“woman”.* Choose from: female, male"),
        ("1 + 2", "needs a variable"),
        ("lactate > " + "9" * 400, "too large"),
        ("__import__('os').getcwd()", "character 1, “__import__”.* no such function"),
        ("lactate.real", "character 8, “.”.* no meaning"),
        ("lactate ** 2", r"character 10, “\*”"),
        ("lactate + " * 200 + "1", "character 1,001.* at most 1,000 characters"),
        ("(" * 99 + "lactate" + ")" * 99, "character 31.* nested more than 30 deep"),
        ("not " * 200 + "heparin", "nested more than 30 deep"),
        ("pH" + "+1" * 400, "nested more than 30 deep"),
    ],
    ids=lambda own: own[:24],
)
def test_a_mistake_is_pointed_to(formula, message):
    with pytest.raises(InputError, match=f"^The formula of it has a mistake.*{message}"):
        defined(formula)


def test_definitions_that_use_each_other_stay_within_the_limits():
    with pytest.raises(InputError, match=r"formula of c .*“it”.* it uses b uses c uses it"):
        defined("b > 1", b="c + 1", c="lactate where it")
    doubling = {f"d{n}": f"d{n + 1} + d{n + 1}" for n in range(12)} | {"d12": "lactate"}
    with pytest.raises(InputError, match="too long once the definitions"):
        defined("d0", **doubling)
    with pytest.raises(InputError, match="nested more than"):
        defined("d0", **{f"d{n}": f"d{n + 1}" for n in range(45)} | {"d45": "lactate"})


@pytest.mark.parametrize("name", ["lactate", "Heart rate", "MAP", "age"])
def test_a_name_of_the_data_is_refused(name):
    with pytest.raises(InputError, match="another name"):
        defined("pH", **{name: "pH"})


def test_shipped_ones_follow_the_data_and_yield_to_them():
    def formulas(*names):
        cohort = study_of([[(name, 0, 1) for name in names]]).cohort
        return {
            name: own.variable.formula for name, own in cohort.series.items() if name not in names
        }

    assert formulas("creatinine", "urine_output")["aki"] == "creatinine_rise"  # without a weight
    assert formulas("creatinine", "AKI").keys() == {"creatinine_rise"}
    assert formulas("heart_rate", "temperature") == {}
    assert "paco2" not in formulas("heart_rate", "temperature", "respiratory_rate")["sirs"]


def test_of_large_files_the_inputs_are_read():
    scope = Scope(variables=("ph", "mine"), window_hours=24)
    scope = scope.with_definition(Definition(name="mine", formula="pf_ratio / MAP"))
    assert set(to_read(scope).variables) >= {"ph", "pao2", "fio2", "MAP"}
    assert to_read(scope).window_hours == 24
    for own in ({"outcome": "aki"}, {"filters": [DefinitionFilter(definition="aki")]}):
        needed = to_read(scope.but(**own))
        assert {"creatinine", "urine_output"} <= set(needed.variables) and not needed.window_hours


_NAMES = st.sampled_from(["lactate", "MAP", "pH", "heparin", "age", "sex", "male", "0", "2", "it"])
_SHAPES = ["{} + {}", "{} / {}", "{} * {}", "{} < {}", "{} = {}", "({}) or {}", "{} and {}", "-{}"]
_SHAPES += ["({} where {})", "not {}", "on {}", "({}) for 2h", "mean({}, 3h)", "lowest({}, 2d)"]
_SHAPES += ["first({})", "count({}, {})", "({} > 1)"]
_FORMULAS = st.recursive(
    _NAMES,
    lambda inner: st.builds(str.format, st.sampled_from(_SHAPES), inner, inner),
    max_leaves=6,
)
_NOISE = st.one_of(st.just(""), st.text(max_size=3), st.sampled_from([*"()\"',.%", " for ", "h"]))


@settings(max_examples=400, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(_FORMULAS, _NOISE, st.integers(0, 60))
def test_any_text_gives_finite_values_or_a_message_with_its_place(formula, noise, place):
    try:
        series = defined(formula[:place] + noise + formula[place:])
    except InputError as error:
        assert re.match(r"The formula of it has a mistake at (character \d|its end)", str(error))
    else:
        assert np.isfinite(series.value).all() and len(series.value) == len(series.hours)
