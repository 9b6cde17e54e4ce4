"""Outcomes and fixed traits, and the columns that must be neither."""

import pytest

from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from tests.readers.reading import read, refusal, sources, text_of

READINGS = "id,hours,pH\n" + "".join(f"{id_},{at},7.4\n" for id_ in "123" for at in (0, 6))


def with_patients(header, *cells):
    rows = [[id_, cell] for id_, cell in zip("123", cells, strict=False)]
    return {"gases.csv": READINGS, "patients.csv": text_of([["ID", header], *rows])}


@pytest.mark.parametrize(
    ("header", "cells", "events"),
    [
        ("died", [0, 1, ""], [0, 1, -1]),
        ("died", [0, 1], [0, 1, -1]),
        ("28-day mortality", ["No", "YES", "unknown"], [0, 1, -1]),
        ("Survived", [1, 0, 1], [0, 1, 0]),
        ("Survival", ["yes", "no", "yes"], [0, 1, 0]),
        ("Outcome", ["Alive", "Expired", "dead"], [0, 1, 1]),
        ("Discharge status", ["Home", "Died", "Transferred"], [0, 1, 0]),
        ("status", [0, 2, 1], [0, 1, 0]),
    ],
)
def test_which_value_is_bad(header, cells, events):
    assert read(with_patients(header, *cells)).outcomes[0].events.tolist() == events


def test_the_outcome_and_its_bad_value_can_be_set():
    files = with_patients("AKI", "no", "yes", "no")
    assert read(files).outcomes == ()
    chosen = read(files, outcome_column="aki")
    assert (chosen.outcomes[0].events.tolist(), chosen.traits) == ([0, 1, 0], {})
    reverse = read(with_patients("Mortality", 0, 1, 1), bad_outcome="0").outcomes[0]
    assert (reverse.events.tolist(), reverse.classes[reverse.bad]) == ([1, 0, 0], "died")
    assert "never holds" in refusal(files, outcome_column="AKI", bad_outcome="maybe")


def test_an_outcome_that_contradicts_itself_is_unknown():
    files = {"a.csv": READINGS, "b.csv": "id,died\n1,0\n1,1\n2,1\n3,0\n"}
    assert read(files).outcomes[0].events.tolist() == [-1, 1, 0]


def test_an_outcome_that_sets_in_has_a_time():
    outcome = read("id,hours,pH,died\n1,0,7.3,0\n1,30,7.1,1\n2,0,7.4,0\n").outcomes[0]
    assert (outcome.events.tolist(), outcome.hours[0]) == ([1, 0], 30)


@pytest.mark.parametrize(
    "header",
    [
        "LOS",
        "Length_of_stay",
        "ICU stay (days)",
        "Survival",
        "futime",
        "Ventilator-free days",
        "Cause of death",
        "Name",
    ],
)
def test_what_gives_the_outcome_away_is_no_trait(header):
    cohort = read(with_patients(header, 3, 9, 20))
    assert (cohort.traits, cohort.outcomes, list(cohort.series)) == ({}, (), ["ph"])


def test_traits_and_outcomes_among_a_long_tables_rows():
    cohort = read("id,hours,variable,value\n1,0,pH,7.3\n1,,Age,50\n1,0,died,1\n1,0,LOS,4\n")
    assert (list(cohort.series), list(cohort.traits)) == (["ph"], ["age"])
    assert cohort.outcomes[0].events.tolist() == [1]


def test_a_column_is_a_trait_if_it_is_fixed_within_patients():
    cohort = read(
        "MRN,day,PT,Sex,APACHE II,SOFA,Weight\n"
        "1,1,12,M,20,5,70\n1,2,13,M,20,6,70\n2,1,14,f,11,3,60\n2,2,14,F,,3,60\n"
    )
    assert (cohort.ids, list(cohort.series)) == (("1", "2"), ["PT", "SOFA"])
    assert list(cohort.traits) == ["APACHE II", "sex", "weight"]
    assert cohort.traits["APACHE II"].severity_score
    assert cohort.traits["sex"].categories == ("female", "male")


def test_a_survey_shows_the_guesses_or_what_would_settle_them():
    found = survey(sources(with_patients("Outcome", "Alive", "Died")), ReadOptions())
    assert found.previews[0].uses == {"id": "patient", "hours": "time", "pH": "variable"}
    assert (found.guesses["outcome_column"], found.outcome_values) == ("Outcome", ["Alive", "Died"])

    foreign = sources("Fall,Stunde,pH\n1,0,7.4\n1,6,7.3\n")
    failed = survey(foreign, ReadOptions())
    assert (failed.cohort, failed.columns) == (None, ["Fall", "Stunde", "pH"])
    settled = survey(foreign, ReadOptions(patient_column="Fall", time_column="Stunde"))
    assert settled.cohort.series["ph"].hours.tolist() == [0, 6]
