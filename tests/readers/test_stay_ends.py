"""The columns that say when a stay ended."""

import numpy as np
import pytest

from tests.readers.reading import hours, read, table


def stays(column, *ends, died="died"):
    """Readings every 4 h until hour 40, and the first patient dies."""
    rows = [
        (p, "2024-03-13 00:00", at, 80, int(p == 0), end)
        for p, end in enumerate(ends)
        for at in range(0, 41, 4)
    ]
    return read(table(f"patient,admission,hours,HR,{died},{column}", rows))


@pytest.mark.parametrize(
    ("column", "ends"),
    [
        *((name, (1.75, 5)) for name in ("Days in ICU", "ICU days", "Duration of ICU stay")),
        *((name, (42, 120)) for name in ("Hours in ICU", "ICU exit (h)")),
        *(
            (name, ("2024-03-14 18:00", "2024-03-18 00:00"))
            for name in ("ICU exit", "End of stay", "Left ICU", "Date of discharge from ICU")
        ),
    ],
)
def test_the_units_own_end(column, ends):
    assert stays(column, *ends).stay_hours.tolist() == [42, 120]


def test_days_in_icu_that_count_up_are_the_time():
    cohort = read("patient,Days in ICU,HR\n1,1,80\n1,2,90\n")
    assert (hours(cohort, "heart_rate"), cohort.stay_hours) == ([0, 24], None)


def test_the_hospitals_end_only_shortens_a_stay():
    cohort = stays("Hospital LOS", 9, 1.75, 9)
    np.testing.assert_equal(cohort.stay_hours, [np.nan, 42, np.nan])
    np.testing.assert_equal(cohort.outcomes[0].hours, [216, np.nan, np.nan])
    assert stays("Hospital LOS", 9, 9, died="90-day mortality").outcomes[0].hours is None


def test_a_length_that_is_told_by_its_values():
    rows = [(p, at, 80, 2.125 + p % 5) for p in range(20) for at in range(0, 49 + p % 5 * 24, 4)]
    cohort = read(table("patient,hours,HR,Estancia", rows))
    assert (cohort.traits, cohort.stay_hours[:2].tolist()) == ({}, [51, 75])
