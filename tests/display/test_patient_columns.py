"""A list of patients sorts by meaning, and finds an id."""

import math

import numpy as np
import pytest

from icu_patterns.cohort.model import Trait
from icu_patterns.display.patients.columns import PatientColumn, pattern_columns
from icu_patterns.study.patterns.crisp import mined
from tests.display.test_headlines import SETTINGS
from tests.making import study_of


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("falling", [False, True])
def test_ties_keep_their_order_and_unknown_values_come_last(seed, falling):
    random = np.random.default_rng(seed)
    values, rows = random.choice([9, 10, 100, -2.5, np.nan], 30), random.permutation(30)[:20]
    known = [row for row in rows if not math.isnan(values[row])]
    expected = sorted(known, key=values.__getitem__, reverse=falling)
    expected += [row for row in rows if row not in known]
    assert PatientColumn("Age", values).sorted(rows, falling).tolist() == expected


def test_an_id_typed_in_full_comes_before_those_that_hold_it():
    ids, rows = PatientColumn("Patient", np.arange(4), ("A112", "A7", "a12b", "A12")), np.arange(4)
    assert ids.holding(rows, " a12 ").tolist() == [3, 2]
    assert ids.holding(rows, "12").tolist() == [0, 2, 3]
    assert ids.holding(rows, ".*").tolist() == []
    assert ids.holding(rows, " ").tolist() == [0, 1, 2, 3]


def test_numbers_are_written_out():
    column = PatientColumn("Count", np.array([1234567.0, 7.284, 0.00123456, 70.0, np.nan]))
    assert list(map(column.text, range(5))) == ["1234567", "7.28", "0.00123", "70", "–"]


def test_a_trait_does_not_take_the_place_of_a_column_of_the_same_name():
    traits = {"outcome": Trait("outcome", "Outcome", np.arange(3.0, 23.0))}
    stays = [[("ph", 1, ph), ("ph", 23, ph)] for ph in [7.3] * 10 + [7.4] * 10]
    study = study_of(stays, [0, 1] * 10, traits=traits)
    columns = pattern_columns(mined(study, SETTINGS).patterns.matches(0))
    assert [own.text(1) for own in columns if own.title == "Outcome"] == ["died", "4"]
