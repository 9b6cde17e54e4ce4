"""What formulas compute."""

import random
from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Series, Trait, Variable
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.binding import check_definitions
from icu_patterns.study.settings.scope import Definition, Scope
from icu_patterns.study.slotting import slot_table
from tests.making import study_of
from tests.shared_data import shared
from tests.twins import definitions as twin

NUMBERS = (*twin.VITAL_SIGNS, "lactate", twin.VOLUME)
FLAGS = (twin.DRUG, twin.VENTILATION)
OF_NUMBERS = (*twin.SIGNS, "minus", "first", "lowest", "highest", "mean", "count", "where")
OF_CONDITIONS = (*twin.TESTS, "and", "or", "not", "for")


def defined(study, formula):
    definitions = (Definition(name="it", formula=formula),)
    check_definitions(study.source, definitions)
    return study.defining(definitions).cohort.series["it"]


def course(study, formula, patient=0):
    series = defined(study, formula)
    own = series.patient == patient
    return dict(zip(series.hours[own].tolist(), series.value[own].tolist(), strict=True))


def random_formula(dice, op, depth=2):
    def part(ops, names):
        if depth and dice.random() < 0.6:
            return random_formula(dice, dice.choice(ops), depth - 1)
        return dice.choice(names)

    def condition():
        plain = [(dice.choice(("<", ">=")), name, dice.randint(1, 4)) for name in NUMBERS]
        return part(OF_CONDITIONS, [*plain, *FLAGS])

    def number():
        return part(OF_NUMBERS, NUMBERS)

    if op in (*twin.SIGNS, *twin.TESTS):
        return op, *dice.sample([number(), dice.choice([number(), "age", 2])], 2)
    if op in twin.LOGIC:
        return (
            op,
            condition(),
            *(
                dice.choice([condition(), condition(), (">", "age", 2)])
                for _ in range(dice.randint(1, 2))
            ),
        )
    if op in ("for", "lowest", "highest", "mean"):
        return op, condition() if op == "for" else number(), dice.choice([1, 2, 3, 6, 26])
    if op == "where":
        return op, number(), condition()
    return {"minus": "-"}.get(op, op), condition() if op == "not" else number()


def random_stay(dice):
    """Bursts of readings, with gaps that outlast what is held."""
    readings = []
    for name in (*NUMBERS, *FLAGS):
        hours = 0.25
        while (hours := hours + dice.choice([0, 0.25, 0.75, 1, 1, 1, 2, 3, 9, 24, 25])) < 59:
            readings.append((name, hours, 1 if name in FLAGS else dice.randint(0, 5)))
            if name == twin.VENTILATION and dice.random() < 0.3:
                readings.append((name, hours := hours + 0.5, 0))
                hours += 0.25
    return readings


def ward(stays):
    """The last patient has every variable."""
    stays = [*stays, [(name, 0.5, 1) for name in (*NUMBERS, *FLAGS)]]
    age = Trait("age", "age", np.array([1, 3, np.nan, 2.0]))
    cohort = study_of(stays, traits={"age": age}, stay_hours=np.full(4, 60.0)).source
    drug = Variable(twin.DRUG, twin.DRUG, kind="flag", categories=("no", "yes"))
    series = cohort.series | {twin.DRUG: replace(cohort.series[twin.DRUG], variable=drug)}
    return StudyData(replace(cohort, series=series))


@pytest.fixture
def any_units_in_small_blocks(monkeypatch):
    monkeypatch.setattr("icu_patterns.study.definitions.computing._BLOCK", 2)
    monkeypatch.setattr(
        "icu_patterns.study.definitions.quantities.Quantity.is_like", lambda *_: True
    )


@pytest.mark.parametrize("op", [*OF_NUMBERS, *OF_CONDITIONS])
def test_each_function_equals_its_twin_and_needs_no_later_reading(op, any_units_in_small_blocks):
    dice, compared = random.Random(op), 0
    for _ in range(12):
        stays, formula = [random_stay(dice) for _ in range(3)], random_formula(dice, op)
        study, text, now = ward(stays), twin.typed(formula), dice.uniform(0, 60)
        cut = ward([[own for own in stay if own[1] <= now] for stay in stays])
        for patient, age in enumerate((1, 3, None)):
            found = course(study, text, patient)
            expected = twin.values(formula, stays[patient], {"age": age}, 60)
            assert {int(t): own for t, own in found.items()} == pytest.approx(expected), text
            compared += len(expected)
            then = course(cut, text, patient)
            assert {t: own for t, own in found.items() if t <= now}.items() <= then.items(), text
            assert all(found[t] == own for t, own in then.items() if t < int(now)), text
    assert compared > 100


def test_the_check_figures_of_set_a():
    study = StudyData(load([Source.from_path(shared("physionet2012/set-a.tar.gz"))]))
    names = ("shock_index", "pf_ratio", "hypotension", "creatinine_rise")
    shock, pf, low, rise = slot_table(study, Scope(variables=names, slot_hours=1)).values
    assert (np.isfinite(shock).sum(), round(np.nanmedian(shock), 3)) == (172_432, 0.723)
    assert (np.isfinite(pf).sum(), np.nanmedian(pf)) == (17_874, 237.5)
    assert [(own == 1).any(axis=1).sum() for own in (low, rise)] == [1_390, 955]


def weighing(*kilograms):
    return {"weight": Trait("weight", "weight", np.array(kilograms, float), "kg")}


def test_oliguria_needs_six_hours_and_dates_from_the_entry_that_shows_it():
    hourly = [("urine_output", hour, 10) for hour in range(1, 9)]
    rounds = [("urine_output", 4, 400), ("urine_output", 11.5, 75)]
    study = study_of([hourly, rounds], traits=weighing(80, 80))
    assert course(study, "oliguria") == {6: 1, 7: 1, 8: 1}
    assert course(study, "oliguria", 1) == {11.5: 1}


def test_urine_that_is_per_kg_already_is_not_divided_by_weight_again():
    cohort = study_of(
        [[("urine_output", 6, 6), ("urine_output", 12, 1)]], traits=weighing(80)
    ).source
    urine = cohort.series["urine_output"]
    urine = replace(urine, variable=replace(urine.variable, unit="mL/kg/h"))
    study = StudyData(replace(cohort, series={"urine_output": urine}))
    assert course(study, "aki") == {6: 0, 12: 1}


def test_a_rise_of_exactly_the_threshold_counts_for_48_hours():
    stays = [[("creatinine", 0, 0.8), ("creatinine", hours, 1.1)] for hours in (48, 49)]
    study = study_of(stays)
    assert [course(study, "aki", patient) for patient in (0, 1)] == [{0: 0, 48: 1}, {0: 0, 49: 0}]


def test_data_with_only_days_are_computed_by_the_day():
    readings = [("creatinine", 24 * day, value) for day, value in enumerate([1, 1.2, 1.3, 1.3])]
    readings += [("urine_output", 24 * day, ml) for day, ml in enumerate([2400, 480])]
    study = study_of([readings], traits=weighing(80), period_hours=24)
    assert course(study, "creatinine_rise") == {0: 0, 24: 0, 48: 1, 72: 0}
    assert course(study, "oliguria") == {0: 0, 24: 1}


def test_a_yes_no_is_yes_in_a_slot_with_any_yes_and_never_no_where_unknown():
    study = study_of([[("lactate", 1, 5), ("lactate", 2, 1), ("lactate", 9, 5), ("ph", 11, 7.4)]])
    scope = Scope(variables=("high",), slot_hours=4, window_hours=12)
    scope = scope.with_definition(Definition(name="high", formula="lactate > 2"))
    for summary in ("median", "last", "least"):
        (values,) = slot_table(study, scope.but(summary=summary)).values
        np.testing.assert_array_equal(values, [[1, np.nan, 1]])


def test_sirs_counts_the_criteria_that_are_known_and_clearance_needs_a_raised_lactate():
    readings = [("white_cells", 0, 15), ("heart_rate", 1, 120), ("temperature", 4, 37)]
    study = study_of([readings, [("lactate", 0, 4), ("lactate", 6, 3)], [("lactate", 0, 2)]])
    assert course(study, "sirs") == {0: 1, 1: 2, 4: 1}
    assert [course(study, "lactate_clearance", own) for own in (1, 2)] == [{0: 0, 6: 25}, {}]


def test_an_infusion_counts_where_it_ran_and_as_nothing_after():
    cohort = study_of([[("urine_output", 1, 50), ("urine_output", 4, 150)]]).source
    variable = replace(cohort.series["urine_output"].variable, name="fluid_intake")
    starts, ends, volumes = np.array([[1.5, 2.25], [3.5, 2.25], [200, 500]])
    intake = Series(
        variable, np.zeros(2, np.int32), starts, volumes, None, np.array([starts, ends]), True
    )
    study = StudyData(replace(cohort, series=cohort.series | {"fluid_intake": intake}))
    balance = course(study, "fluid_balance")
    assert {int(hours): own for hours, own in balance.items()} == {1: 0, 2: 550, 3: 0, 4: -50}
    assert all(hours % 1 > 0.99 for hours in balance)
