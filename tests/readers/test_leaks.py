"""What gives the outcome away is set aside, and real measurements are not."""

import math
import random

import numpy as np
import pytest

from icu_patterns.readers.assembly.leaks import GIVES_AWAY, keeps_pace
from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from tests.readers.reading import left_out, read, role, sources, table
from tests.twins import reading as twin


def cohort_with(name, cell, *, seed=0, patients=30, los=False, until=math.inf):
    """`cell` is given the row's number, the patient's times, the place in them, and the stay."""
    rng, rows = random.Random(seed), []
    for patient in range(patients):
        stay = rng.randint(2, 9) * 24
        times = [0, *sorted(rng.sample(range(2, stay - 6), 6)), stay - 3]
        for place, at in enumerate(times):
            if at <= until:
                value = cell(len(rows), times, place, stay)
                rows.append([patient, at, rng.randint(60, 120), value, *[stay / 24] * los])
    rng.shuffle(rows)
    return table(f"patient,hours,HR,{name}" + ",LOS" * los, rows)


LEAKS = {
    "counts rows": lambda row, *_: row + 1,
    "counts rows, again for each patient": lambda _, __, place, ___: place + 1,
    "counts rows, in another order": lambda row, *_: row * 77 % 240,
    "copies the time": lambda _, times, place, __: times[place] * 60,
    "copies the time, in whole days": lambda _, times, place, __: times[place] // 24 + 1,
    "is the next row's time": lambda _, times, place, stay: [*times, stay][place + 1],
    "counts down": lambda _, times, place, stay: round((stay - times[place]) / 24, 1),
    "counts down, in weeks": lambda _, times, place, stay: round((stay - times[place]) / 168, 2),
    "copies the time, as a share": lambda _, times, place, stay: round(times[place] / stay, 3),
    "equals the stay's length": lambda *row: row[-1] // 24,
    "equals the stay's length, in hours": lambda *row: row[-1],
}


@pytest.mark.parametrize("behaviour", LEAKS)
def test_told_by_behaviour(behaviour):
    text = cohort_with("Zahl", LEAKS[behaviour])
    cohort = read(text)
    assert (list(cohort.series), cohort.traits) == (["heart_rate"], {})
    assert any(f"“Zahl” {behaviour.split(',')[0]}" in str(notice) for notice in cohort.notices)
    assert left_out(cohort)[GIVES_AWAY] == (0 if "length" in behaviour else 240)
    assert "Zahl" in read(text, variables=role("Zahl", "level")).series


def test_a_length_is_told_by_the_discharge_or_a_countdown():
    assert not read(cohort_with("Zahl", lambda *row: row[-1] // 24, los=True, until=30)).traits
    rows = [(p, at, 80, 3 + p % 7 - at / 24, 3 + p % 7) for p in range(20) for at in (0, 12, 24)]
    cohort = read(table("patient,hours,HR,Restante,Estancia", rows))
    assert (list(cohort.series), cohort.traits) == (["heart_rate"], {})


def test_fixed_values_in_a_long_table():
    rows = [(p, at, "HR", 80) for p in range(20) for at in range(0, 24 * (2 + p % 5), 12)]
    rows += [(p, 0, name, 2 + p % 5) for p in range(20) for name in ("Estancia", "Max SOFA")]
    assert list(read(table("patient,hours,variable,value", rows)).series) == ["heart_rate"]


@pytest.mark.parametrize("seed", range(40))
def test_real_scores_and_traits_survive(seed):
    rng, own = random.Random(seed), {}
    cells = (
        lambda *_: rng.randint(0, 4),
        lambda _, __, place, ___: 20 - place - rng.randint(0, 1),
        lambda _, times, *__: own.setdefault(tuple(times), rng.randint(2, 8)),
    )
    for cell in cells:
        cohort = read(cohort_with("Zahl", cell, seed=seed, patients=rng.choice([4, 12, 40])))
        assert "Zahl" in {*cohort.series, *cohort.traits}


def with_trait(name):
    return f'patient,hours,HR,"{name}"\n1,0,80,5\n1,6,81,5\n2,0,90,9\n2,6,91,9\n'


@pytest.mark.parametrize(
    "name",
    [
        "SOFA max", "Max SOFA", "SOFAmax", "sofa_min", "worst PF ratio", "Peak lactate",
        "mean SOFA", "Total transfused units", "Lactate (max)", "Tmax", "Max HR", "Peak IL-6",
        "Highest NGAL (ng/mL)", "Max noradrenaline dose", "Total ventilation hours",
    ],
)  # fmt: skip
def test_summaries_of_the_stay_are_no_traits(name):
    assert survey(sources(with_trait(name)), ReadOptions()).variables[name] == "not used"
    assert not read(with_trait(name)).traits
    assert name in read(with_trait(name), variables=role(name, "trait")).traits


@pytest.mark.parametrize(
    "name",
    [
        "SOFA", "SOFA total", "APACHE II total score", "Total protein", "Total burn area",
        "Worst SOFA first 24 h", "Bypass time (min)", "Mean corpuscular volume", "eGFR mL/min",
        "Total APACHE II score", "Total SOFA", "Total Charlson", "Mean BP on arrival", "Max AIS",
        "Highest education", "Total IgG (g/L)",
    ],
)  # fmt: skip
def test_other_traits_stay(name):
    assert list(read(with_trait(name)).traits) == [name]


def test_keeping_pace_is_told_as_the_twin_tells_it():
    rng, answers = random.Random(0), set()
    for _ in range(500):
        rows, noise, precision = [], rng.choice([0, 0.02, 0.3]), rng.choice([1, 4])
        for patient in range(rng.randint(1, 25)):
            offset = rng.randrange(9)
            for clock in sorted(rng.choices(range(12), k=rng.randint(1, 5))):
                value = (clock + offset) // precision * precision + (rng.random() < noise)
                rows.append((patient, value, clock))
        answers.add(answer := keeps_pace(*np.array(rows).T, precision))
        assert answer == twin.keeps_pace(rows, precision)
    assert answers == {True, False}


def test_a_doubtful_summary_is_pointed_out():
    notices = read(with_trait("Max NGAL")).notices
    assert any("Kept as fixed traits: Max NGAL" in str(notice) for notice in notices)


def test_a_measurement_that_only_falls_is_no_clock():
    text = cohort_with("Zahl", lambda _, times, place, __: round(200 * 0.98 ** times[place], 1))
    assert "Zahl" in read(text).series
