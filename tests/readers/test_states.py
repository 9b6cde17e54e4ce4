"""Drugs and events become a flag each; states that exclude each other stay categories."""

import random

import pytest

from icu_patterns.readers.assembly import states
from icu_patterns.readers.loading import load
from icu_patterns.study.slotting import variable_named
from tests.readers.reading import hours, left_out, read, readings, role, sources, table

DRUGS = [(0, "noradrenaline"), (0, "propofol"), (2, "heparin"), (2, "Vancomycin")]


def charted(name, entries, *, long=False):
    if long:
        return table("patient,hours,value,variable", [(1, *entry, name) for entry in entries])
    return table(f"patient,hours,{name}", [(1, *entry) for entry in entries])


@pytest.mark.parametrize("long", [True, False])
@pytest.mark.parametrize("name", ["drug", "Medikament"])
def test_no_drug_is_lost_to_another(name, long):
    cohort = read(charted(name, DRUGS, long=long))
    assert {n: readings(cohort, n) for n in cohort.series} == {
        f"{name}: {drug}": [("1", at, 1)] for at, drug in DRUGS
    }
    assert {series.variable.kind for series in cohort.series.values()} == {"flag"}
    for spelling in ("heparin", f"{name}: heparin"):
        assert variable_named(cohort, spelling) == f"{name}: heparin"


@pytest.mark.parametrize("wanted", ["heparin", "drug: heparin"])
def test_a_limited_load_finds_a_drug(wanted):
    assert "drug: heparin" in load(sources(charted("drug", DRUGS)), variables=[wanted]).series


def test_events_are_told_by_name_and_the_stays_end_is_none():
    cohort = read(charted("Event", [(0, "dialysis"), (3, "CT"), (5, "none"), (9, "discharged")]))
    lasting = {name: series.variable.lasting for name, series in cohort.series.items()}
    assert lasting == {"Event: CT": False, "Event: dialysis": True}


@pytest.mark.parametrize("name", ["Rhythm", "Ventilator mode", "Vent"])
def test_exclusive_states_stay_categories(name):
    (series,) = read(charted(name, [(0, "AB"), (0, "CD"), (4, "AB")])).series.values()
    assert series.variable.kind == "category"


def test_a_role_keeps_a_category():
    assert list(read(charted("drug", DRUGS), variables=role("drug", "category")).series) == ["drug"]


def test_numbered_columns_are_one_list():
    cohort = read("patient,hours,Drug 1,Drug 2\n1,0,heparin,propofol\n1,6,propofol,heparin\n")
    assert {n: hours(cohort, n) for n in cohort.series} == {
        "Drug: heparin": [0, 6],
        "Drug: propofol": [0, 6],
    }


@pytest.mark.parametrize("seed", range(10))
def test_every_listed_drug_is_flagged(seed):
    rng = random.Random(seed)
    drugs, separator = (
        [f"agent {letter}{n}" for letter in "abcde" for n in range(9)],
        ";,"[seed % 2],
    )
    lists = {at: rng.sample(drugs, rng.randint(1, 3)) for at in range(0, 300, 2)}
    cohort = read(charted("Drugs", [(at, f"{separator} ".join(d)) for at, d in lists.items()]))
    expected = {f"Drugs: {drug}": [at for at in lists if drug in lists[at]] for drug in drugs}
    assert {n: hours(cohort, n) for n in cohort.series} == {n: t for n, t in expected.items() if t}


def test_rare_values_and_prose_are_counted(monkeypatch):
    monkeypatch.setattr(states, "MAX_FLAGS", 1)
    cohort = read(charted("drug", [*DRUGS, (4, "propofol")]))
    assert list(cohort.series) == ["drug: propofol"]
    assert left_out(cohort) == {"too rare to be a variable": 3}
    prose = [(1, at, 80, f"seen by the team in bay {at}") for at in range(40)]
    assert left_out(read(table("patient,hours,HR,Events", prose))) == {"free text": 40}


@pytest.mark.parametrize(
    ("name", "lasting"),
    [
        *(
            (name, True)
            for name in ("CRRT", "on_ECMO", "Prone", "Intubated", "Vasopressors", "Vent")
        ),
        *((name, False) for name in ("Seizure", "Intubation", "Dialysis started")),
    ],
)
def test_lasting_flags(name, lasting):
    (series,) = read(charted(name, [(0, "yes"), (4, "no")])).series.values()
    assert series.variable.lasting == lasting
