"""What an item measures, how it is typed, and how it reads."""

from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.features.score.analysis.measures import Measure, measure_table, second_values
from icu_patterns.features.score.analysis.rules import Item, measure_rule, read_rule
from icu_patterns.features.score.analysis.sense import sensible
from icu_patterns.features.score.analysis.spec import score_spec
from icu_patterns.features.score.presentation.items import condition
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from icu_patterns.study.validation.second_cohort import second_cohort
from mining.score.conditions import Conditions
from tests.making import study_of
from tests.twins import score as twin

WINDOW = {"window_hours": 48, "complete": True}


def table_of(study, **scope):
    return measure_table(study, score_spec(study, Settings().changed("scope", **scope)).scope)


@pytest.mark.parametrize("seed", range(5))
def test_the_summaries_are_those_of_the_readings_in_the_window(seed):
    random = np.random.default_rng(seed)
    stays = [
        sorted(zip(random.permutation(56)[:count], random.integers(1, 99, count) / 10, strict=True))
        for count in random.integers(0, 9, 30)
    ]
    readings = [[("lactate", *one) for one in stay] for stay in stays]
    table = table_of(study_of(readings, np.arange(30) % 2, **WINDOW), variables=["lactate"])
    assert len(table.measures) == 8
    for stay, values in zip(stays, table.values.T, strict=True):
        expected = twin.summaries([one for one in stay if one[0] <= 48], 24)
        wanted = [expected.get((own.kind, own.late), np.nan) for own in table.measures]
        np.testing.assert_allclose(values, wanted, atol=1e-9)


@pytest.fixture(scope="module")
def varied():
    names = ("lactate", "gcs", "sodium", "alp", "fio2", "marker > 2", "mechanical_ventilation")
    stay = [(name, hours, 1) for name in names for hours in (1, 5, 9)]
    stay += [("urine_output", hours, 40 if hours <= 24 else 20) for hours in range(1, 49)]
    codes = np.arange(6.0)
    traits = [
        Trait("age", "Age", 60 + codes, "years"),
        Trait("height", "height", 160 + codes),
        Trait("weight", "weight", 80 + 0 * codes, "kg"),
        Trait("SOFA", "SOFA", codes, severity_score=True),
        Trait("ward", "ward", codes % 3, categories=("burns", "cardiac", "medical")),
        Trait("copd", "COPD", codes % 2, categories=("no", "yes")),
        Trait("sex", "sex", codes % 2 + 1),
    ]
    return study_of([stay] * 6, codes % 2, traits={t.name: t for t in traits}, **WINDOW)


def item_of(text, study):
    rule, table = read_rule(text, study.cohort), table_of(study)
    return Item(next(filter(rule.covers, table.measures)), rule.comparison, rule.threshold), table


def test_volumes_and_flags_follow_the_rules_of_slots(varied):
    table, per_kg = table_of(varied), table_of(varied, per_kg=True)
    urine = [
        Measure("urine_output", *own) for own in [("average",), ("average", True), ("change",)]
    ]
    assert [table.values_of(own)[0] for own in urine] == [30, 20, -20]
    assert per_kg.values_of(urine[1])[0] == 0.25 and per_kg.origin_of(urine[1]).unit == "mL/kg/h"
    ventilated = [Measure("mechanical_ventilation", "any", late, "yes") for late in (False, True)]
    assert [table.values_of(own)[0] for own in ventilated] == [1, 0]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("GCS<=8", "Last GCS 8 or less"),
        ("Highest Lactate > 4", "Lactate over 4 mmol/L at any reading"),
        ("lowest late lactate ≥ 2", "Lactate 2 mmol/L or more at every reading on day 2"),
        ("highest late gcs < 10", "GCS under 10 at every reading on day 2"),
        ("median FiO2 >= 0.6", "Median FiO2 0.6 or more"),
        ("change in Na < −5", "Sodium fell by over 5 mmol/L"),
        ("change sodium < 5", "Change in sodium under 5 mmol/L"),
        ("average late urine < 30", "Average urine under 30 mL/h on day 2"),
        ("lowest urine < 10", "Urine under 10 mL/h in any 4 h slot"),
        ("any late ventilation = yes", "Ventilation on day 2"),
        ("age >= 80", "Age 80 years or more"),
        ("ward != Cardiac", "Ward: not cardiac"),
        ("copd = yes", "COPD"),
        ("sex = 2", "Sex: 2"),
    ],
)
def test_an_item_reads_as_it_was_meant_and_its_rule_can_be_typed_again(varied, typed, words):
    item, table = item_of(typed, varied)
    assert condition(item, table) == words
    assert item_of(item.rule, varied)[0] == item


def test_a_window_of_one_slot_has_no_second_half(varied):
    table = table_of(varied, slot_hours=48)
    assert not any(own.late for own in table.measures)
    assert condition(Item(Measure("gcs", "median"), "<", 9), table) == "Median GCS under 9"


def test_a_name_may_hold_a_sign_and_a_mistake_is_named(varied):
    assert read_rule("marker > 2", varied.cohort).name == "marker > 2"
    assert item_of("lowest marker > 2 < 7", varied)[0].threshold == 7
    with pytest.raises(InputError, match="Did you mean lactate"):
        read_rule("highest lactatte > 4", varied.cohort)
    for text in ("lactate > high", "lactate > nan"):
        with pytest.raises(InputError, match="does not end in a number"):
            read_rule(text, varied.cohort)


def test_every_rule_that_the_page_offers_is_read_back_whatever_signs_its_names_hold():
    stay = [(name, hours, 1) for name in ("ICP", "hours of ICP > 20") for hours in (1, 30)]
    bands = Trait("band", "band", np.arange(4.0), categories=("<40", "=40", ">40", "≥ 65"))
    study = study_of([stay] * 4, np.arange(4) % 2, traits={"band": bands}, **WINDOW)
    for measure in table_of(study).measures:
        assert read_rule(measure_rule(measure), study.cohort).covers(measure)
        for item in (Item(measure, "<", 1), Item(measure, ">=", 1)):
            assert item_of(item.rule, study)[0] == item


@pytest.mark.parametrize(
    ("typed", "makes_sense"),
    {
        "lactate >= 2": True,
        "lactate < 2": False,  # it would say only that someone ordered the test
        "ALP >= 80": False,
        "GCS < 9": True,
        "GCS >= 15": False,
        "sodium >= 150": True,
        "sodium >= 148": False,  # the other pages call it normal
        "sodium < 130": True,
        "sodium < 131": False,
        "sodium >= 141": False,
        "change in sodium >= 6": True,
        "change in sodium >= 1": False,
        "change in lactate < -2": False,
        "age >= 80": True,
        "height < 160": False,
        "SOFA >= 10": False,
        "copd = yes": True,
        "copd = no": False,
        "ward != cardiac": True,
        "any ventilation != yes": False,
    }.items(),
)
def test_only_what_a_clinician_would_call_a_risk_may_be_an_item(varied, typed, makes_sense):
    item, table = item_of(typed, varied)
    in_a_third = item.threshold + np.array([[1, -1, -1]]) * (1 if item.above else -1)
    conditions = Conditions.of(in_a_third, [np.array([item.threshold])])
    allowed = sensible(conditions, (item.measure,), (table.origin_of(item.measure),))
    assert allowed[int(item.above)] == makes_sense


def test_a_second_cohort_is_measured_by_meaning_and_not_by_code(varied):
    ward = Trait("ward", "ward", np.arange(6.0) % 2, categories=("medical", "other"))
    lactate = replace(varied.cohort.series["lactate"], value=np.arange(18.0))
    test = StudyData(replace(varied.cohort, series={"lactate": lactate}, traits={"ward": ward}))
    table, scope = table_of(varied), score_spec(varied, Settings()).scope
    found = replace(table, values=second_values(test, second_cohort(test, varied, scope), table))
    assert found.values_of(Measure("lactate", "last")).tolist() == [2, 5, 8, 11, 14, 17]
    assert found.values_of(Measure("ward", "trait", category="medical"))[0] == 1
    assert np.isnan(found.values_of(Measure("gcs", "last"))).all()
