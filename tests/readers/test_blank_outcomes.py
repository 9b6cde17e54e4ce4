"""Outcomes that are filled in only for those who had them."""

import numpy as np
import pytest

from icu_patterns.errors import InputError

from .reading import answered, question, read, read_case, table


def files(header, *cells):
    readings = [(who, f"2024-03-{day} 08:00", 80) for who in range(len(cells)) for day in (13, 14)]
    rows = [(who, 50, *np.atleast_1d(cell)) for who, cell in enumerate(cells)]
    return {"a.csv": table("id,time,HR", readings), "b.csv": table(f"id,age,{header}", rows)}


@pytest.mark.parametrize("name", ["tick.xlsx", "dod.xlsx"])
def test_one_question_settles_the_blanks(name):
    with pytest.raises(InputError, match="Does a blank mean that the patient survived"):
        read_case(name)
    (outcome,) = read_case(name, blank_outcome="no").outcomes
    assert (outcome.classes, np.bincount(outcome.events).tolist()) == (
        ("survived", "died"),
        [45, 15],
    )
    assert (read_case(name, blank_outcome="unknown").outcomes[0].events == -1).sum() == 45


@pytest.mark.parametrize(
    ("header", "cell"),
    [("Died", "x"), ("Died", 1), ("Outcome", "Died"), ("DOD", "2024-03-20"), ("Days to death", 7)],
)
def test_a_typed_unknown_is_no_blank(header, cell):
    (outcome,) = answered(
        files(header, cell, "", "unknown", "NA", cell), "Blank means survived"
    ).outcomes
    assert outcome.events.tolist() == [1, 0, -1, 0, 1]


def test_a_date_of_death_gives_the_time_too():
    cohort = answered(files("Date of death", "2024-03-15 08:00", ""), "Blank means survived")
    np.testing.assert_array_equal(cohort.outcomes[0].hours, [48, np.nan])


def test_any_column_of_dates_can_be_chosen():
    given = files("Sepsis", "2024-03-13 20:00", "")
    (outcome,) = answered(given, "Blank means no", outcome_column="Sepsis").outcomes
    assert (outcome.events.tolist(), outcome.hours[0]) == ([1, 0], 12)


def test_ticks_for_the_survivors():
    assert answered(files("Survived", "x", ""), "Blank means died").outcomes[0].events.tolist() == [
        0,
        1,
    ]


def test_a_list_of_only_the_dead():
    given = files("Died", "", "", "") | {"b.csv": "id,date of death\n1,2024-03-20\n"}
    assert "1 of 3 patients" in str(question(given))


def test_a_tick_on_a_later_row_dates_the_event():
    rows = [(who, at, 80, "x" * (who == 1 and at >= 12)) for who in (1, 2) for at in (0, 6, 12, 18)]
    cohort = read(table("id,hours,HR,sepsis", rows), outcome_column="sepsis", blank_outcome="no")
    np.testing.assert_array_equal(cohort.outcomes[0].hours, [12, np.nan])


def test_nothing_is_asked_where_both_answers_are_given():
    (outcome,) = read(
        files("Died,Date of death", ("yes", "2024-03-20"), ("no", ""), ("", ""))
    ).outcomes
    assert outcome.events.tolist() == [1, 0, -1]
