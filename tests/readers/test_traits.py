"""Fixed traits are cleaned and corrected as variables are."""

import numpy as np
import pytest

from icu_patterns.features.data.analysis.table_one import table_one
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope

from .reading import answered, read, read_case, role, table

NAN = float("nan")


def files(header, cells, apart=True):
    rows = [(who, at, 80 + at, cell) for who, cell in enumerate(cells) for at in (0, 6)]
    if not apart:
        return table(f"id,hours,HR,{header}", rows)
    readings = table("id,hours,HR", [row[:3] for row in rows])
    return {"a.csv": readings, "b.csv": table(f"id,{header}", enumerate(cells))}


def only(cohort):
    (trait,) = cohort.traits.values()
    return trait


def test_ages_with_a_unit_and_many_diagnoses():
    traits = read_case("ageyrs.xlsx").traits
    assert traits["age"].values[:3].tolist() == [26, 27, 28]
    assert len(traits["Diagnosis"].categories) == 35
    assert not np.isnan(traits["Diagnosis"].values).any()


@pytest.mark.parametrize("apart", [True, False])
@pytest.mark.parametrize(
    ("header", "cells", "expected", "unit"),
    [
        ("Age", ["52 yrs", "6 months", "70", "81 y/o", "999"], [52, 0.5, 70, 81, NAN], "years"),
        ("Age (months)", [6, 18, 24], [0.5, 1.5, 2], "years"),
        ("Height", [1.6, 1.75, 1.8], [160, 175, 180], "cm"),
        ("height_m", [1.6, 1.75, 0], [160, 175, NAN], "cm"),
        ("Weight", ["80", "100 lb", "3.2 kg", "999"], [80, 45.359, 3.2, NAN], "kg"),
        ("Frailty", [3, 4, -999, "see notes"], [3, 4, NAN, NAN], ""),
    ],
)
def test_units_limits_and_missing_codes(header, cells, expected, unit, apart):
    trait = only(read(files(header, cells, apart)))
    np.testing.assert_allclose(trait.values, expected, atol=1e-3)
    assert trait.unit == unit


def test_an_extreme_is_pointed_out_and_limits_leave_it_out():
    given = files("Frailty", [*[1, 2, 3, 5, 8] * 8, 999])
    assert read(given).suggested_limits == {"Frailty": (1, 8)}
    trait = only(read(given, variables=[{"name": "Frailty", "minimum": 1, "maximum": 8}]))
    assert (np.nanmax(trait.values), np.isnan(trait.values).sum()) == (8, 1)


def test_a_unit_can_be_set_or_is_asked_for():
    in_days = read(files("Age", [365.25, 730.5]), variables=[{"name": "Age", "unit": "days"}])
    assert only(in_days).values.tolist() == [1, 2]
    assert only(answered(files("Height", [60, 70]), "in")).values.tolist() == [152.4, 177.8]


@pytest.mark.parametrize("apart", [True, False])
def test_numbers_can_be_made_a_category(apart):
    assert only(read(files("Unit", [1, 2, 3], apart))).categories == ("1", "2", "3")
    given = files("Team", [1, 2, 3], apart)
    assert only(read(given)).categories == ()
    assert only(read(given, variables=role("Team", "category"))).categories == ("1", "2", "3")


def test_codes_can_be_made_a_measurement():
    assert only(read(files("Group", [0, 1, 2]), variables=role("Group", "level"))).categories == ()


def test_words_that_hardly_repeat_are_no_trait():
    assert not read(
        files("History", [f"case {chr(0x61 + n % 26) * (2 + n)}" for n in range(40)])
    ).traits


def test_table_1_pools_the_rarer_of_many_categories():
    cohort = read(files("Diagnosis", [f"kind {chr(0x61 + n % 20)}" for n in range(61)]))
    lines = [own for own in table_one(StudyData(cohort), Scope()).lines if own.category]
    assert (len(lines), sum(own.counts[0] for own in lines)) == (15, 61)
    assert (lines[0].counts, lines[-1].category) == ((4,), "any other")
