import statistics
from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import grid_of, slot_table, variables_of
from tests.making import study_of

SUMMARIES = {
    "median": statistics.median,
    "mean": statistics.mean,
    "last": lambda values: values[-1],
    "least": min,
    "greatest": max,
}


def slot_values(study, slot, window, summary="median"):
    return slot_table(study, Scope(slot_hours=slot, window_hours=window, summary=summary)).values[0]


@pytest.mark.parametrize("summary", SUMMARIES)
def test_slot_values_equal_their_definition(summary):
    random = np.random.default_rng(0)
    stays = [
        sorted(("x", *pair) for pair in random.integers(0, (30, 9), (size, 2)).tolist())
        for size in random.integers(0, 60, 40)
    ]
    found = slot_values(study_of(stays), 6, 24, summary)
    for patient, slot in np.ndindex(40, 4):
        inside = [v for _, h, v in stays[patient] if h <= 24 and min(h // 6, 3) == slot]
        expected = SUMMARIES[summary](inside) if inside else np.nan
        assert found[patient, slot] == pytest.approx(expected, nan_ok=True)


def test_a_median_lands_exactly_on_a_cut():
    study = study_of([[("ph", 1, 7.31), ("ph", 2, 7.35)]])
    assert slot_values(study, 12, 12)[0, 0] == 7.33


def test_the_third_day_is_outside_a_window_of_two():
    study = study_of([[("x", 0, 1), ("x", 24, 2), ("x", 48, 9)]], period_hours=24)
    assert slot_table(study, Scope(window_hours=48)).values[0].tolist() == [[1, 2]]
    with pytest.raises(InputError, match="one entry per 1 day"):
        slot_table(study, Scope(slot_hours=12))


def test_a_rate_can_be_shown_per_kilogram():
    stay = [("urine_output", 2, 300), ("urine_output", 12, 300), ("urine_output", 18, 360)]
    weight = {"weight": Trait("weight", "weight", np.array([50.0]))}
    study = study_of([stay], stay_hours=np.array([18.0]), traits=weight)
    scope = Scope(slot_hours=12, window_hours=24)
    assert slot_table(study, scope).values[0].tolist() == [[50, 60]]
    per_kg = slot_table(study, scope.but(per_kg=True))
    assert per_kg.values[0].tolist() == [[1, 1.2]]
    assert per_kg.variables[0].clinical.cuts[:2] == (0.3, 0.5)


def test_the_line_is_preferred_to_the_cuff_within_a_slot():
    cohort = study_of([[("x", 1, 60), ("x", 2, 90), ("x", 13, 80)]]).cohort
    cohort.series["x"] = replace(cohort.series["x"], cuff=np.array([False, True, True]))
    assert slot_values(StudyData(cohort), 12, 24).tolist() == [[60, 80]]


@pytest.mark.parametrize(
    ("every", "until", "slot", "window"),
    [
        (1, 47, 12, 48),
        (1, 20, 6, 24),
        (24, 48, 24, 48),
        (6, 110, 24, 120),
        (1, 5, 1, 5),
        (200, 0, 6, 24),
        (1, 30, 6, 30),
        (1, 49, 12, 48),
    ],
)
def test_default_slot_and_window_follow_the_data(every, until, slot, window):
    study = study_of([[("x", hours, 1) for hours in range(0, until + 1, every)]] * 3)
    assert grid_of(study, Scope()) == Grid(slot, window)


def test_the_default_window_stops_where_an_export_of_the_first_hours_does():
    study = study_of([[("x", hours, 1) for hours in range(48)]] * 3, stay_hours=np.full(3, 260.0))
    assert grid_of(study, Scope()) == Grid(12, 48)


def test_default_variables_are_common_ones_in_clinical_order():
    common = [("another", 1, 1), ("heart_rate", 1, 80), ("ph", 1, 7.4)]
    study = study_of([[*common, ("lactate", 1, 2)], common, common])
    assert variables_of(study, Scope()) == ("ph", "heart_rate", "another")
    assert variables_of(study, Scope(variables=("HR", "pulse", "LACT"))) == (
        "heart_rate",
        "lactate",
    )
    with pytest.raises(InputError, match="Did you mean lactate"):
        variables_of(study, Scope(variables=("lactte",)))
