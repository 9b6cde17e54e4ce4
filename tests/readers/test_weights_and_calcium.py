"""Values that the limits of one kind of patient, or of test, would lose."""

import random

import pytest

from tests.readers.reading import left_out, read, table, values


@pytest.mark.parametrize("ages", [(0, 2, 70), ("", "", "")])
def test_children_keep_their_weights_and_adults_lose_their_slips(ages):
    weights = ([0.9, 0.95, 1.1], [12, 12.5, 12.2], [8.1, 81, 82])
    rows = [(p, ages[p], 24 * day, weights[p][day], 1) for p in range(3) for day in range(3)]
    cohort = read(table("id,age,hours,Weight,Urine (mL/kg/h)", rows))
    assert values(cohort, "weight") == [*weights[0], *weights[1], 81, 82]
    assert values(cohort, "urine_output")[::3] == [0.9, 12, 81]
    assert left_out(cohort) == {"outside the plausible range": 1}


def test_weights_in_grams():
    cohort = read(table("id,hours,Weight (g)", [(1, 0, 900), (1, 24, 950)]))
    assert values(cohort, "weight") == [0.9, 0.95]


def calcium(*clusters):
    rng = random.Random(1)
    drawn = [round(rng.gauss(mean, sd), 2) for count, mean, sd in clusters for _ in range(count)]
    return read(table("id,hours,Calcium", [(at % 5, at, x) for at, x in enumerate(drawn)]))


@pytest.mark.parametrize(("total", "in_mmol", "in_mg"), [(200, 50, 0), (200, 50, 20), (40, 200, 0)])
def test_ionised_calcium_among_the_total(total, in_mmol, in_mg):
    cohort = calcium((total, 8.4, 0.6), (in_mmol, 1.15, 0.07), (in_mg, 4.6, 0.25))
    assert len(values(cohort, "calcium")) == total
    assert values(cohort, "calcium_ionised") == pytest.approx([1.15] * (in_mmol + in_mg), abs=0.3)


def test_hypocalcaemia_and_totals_in_mmol_stay_total_calcium():
    for cohort in calcium((200, 8.4, 0.6), (20, 5, 0.3)), calcium((220, 2.05, 0.25)):
        assert (list(cohort.series), len(values(cohort, "calcium"))) == (["calcium"], 220)
