"""Every row is kept or counted, exactly as a row-by-row twin says, however the file is cut up."""

import random

import pytest

from icu_patterns.readers.formats import delimited
from icu_patterns.readers.loading import load
from tests.readers.reading import accounted, left_out, readings, sources, text_of
from tests.twins.reading import LIMITS, clean

TYPICAL = {"ph": 7.3, "heart_rate": 90, "sodium": 140, "": 1}


def random_rows(rng):
    def sometimes(usual, *others):
        return rng.choice(others) if rng.random() < 0.15 else usual

    rows = [("P0", "0.5", name, str(TYPICAL[name])) for name in LIMITS]
    for _ in range(rng.randint(60, 200)):
        variable = sometimes(rng.choice(list(LIMITS)), "")
        value = str(round(TYPICAL[variable] * rng.uniform(0.97, 1.03), 2))
        rows.append(
            (
                sometimes(f"P{rng.randrange(9)}", "") if variable else "P0",
                sometimes(str(rng.randrange(16) * 4), "", "later", "-2"),
                variable,
                sometimes(value, "", "n/a", "clotted", "0", "735"),
            )
        )
    return rows


@pytest.mark.parametrize("seed", range(40))
def test_rows_read_are_rows_kept_plus_rows_left_out(seed, monkeypatch):
    rng = random.Random(seed)
    rows = random_rows(rng)
    wanted, window = rng.choice([None, ("ph", "sodium")]), rng.choice([None, 24])
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", rng.choice([700, 10**6]))
    rng.shuffle(rows)
    text = text_of([("patient", "hours", "variable", "value"), *rows])
    cohort = accounted(load(sources(text), variables=wanted, window_hours=window))
    kept, reasons = clean(rows, wanted, window)
    assert cohort.readings_read == len(rows)
    assert {name: readings(cohort, name) for name in cohort.series} == kept
    assert left_out(cohort) == reasons


def test_a_narrow_load_still_knows_how_long_each_patient_was_measured():
    text = "patient,hours,pH,HR\n1,0,7.3,80\n1,70,,90\n2,0,,70\n2,5,,75\n"
    cohort = load(sources(text), variables=["pH"], window_hours=24)
    assert (cohort.ids, list(cohort.series)) == (("1", "2"), ["ph"])
    assert cohort.last_hours.tolist() == [70, 5]


@pytest.mark.parametrize("seed", range(5))
def test_outcomes_and_traits_do_not_depend_on_batches(seed, monkeypatch):
    rng = random.Random(seed)
    onset = {f"P{patient}": rng.choice([12, 30, 99]) for patient in range(9)}
    rows = [
        (id_, at, 7.4, "died" if at >= since else "alive", since)
        for id_, since in onset.items()
        for at in range(0, 48, 3)
    ]
    rng.shuffle(rows)
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", 400)
    cohort = load(sources(text_of([("id", "hours", "pH", "outcome", "age"), *rows])))
    outcome = cohort.outcomes[0]
    assert cohort.traits["age"].values.tolist() == list(onset.values())
    assert outcome.events.tolist() == [since < 48 for since in onset.values()]
    assert outcome.hours[outcome.events == 1].tolist() == [s for s in onset.values() if s < 48]
