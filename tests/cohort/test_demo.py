import numpy as np
import pytest

from icu_patterns.cohort.catalogue import ENTRIES, PARTS
from icu_patterns.cohort.demo import demo_cohort

DEMO = demo_cohort()


def chart(name):
    series = DEMO.series[name]
    return dict(zip(zip(series.patient, series.hours, strict=True), series.value, strict=True))


def test_it_is_labelled_synthetic_and_has_the_documented_size():
    assert DEMO.synthetic
    assert (len(DEMO), DEMO.window_hours, DEMO.outcomes[0].events.sum()) == (363, 120, 69)


def test_a_seed_gives_the_same_cohort_and_another_seed_does_not():
    values = DEMO.series["ph"].value
    assert np.array_equal(demo_cohort().series["ph"].value, values)
    assert not np.array_equal(demo_cohort(seed=1).series["ph"].value[:100], values[:100])


@pytest.mark.parametrize("patients", [1, 363, 2000])
def test_readings_are_sorted_plausible_and_inside_the_window(patients):
    cohort = demo_cohort(patients)
    assert len(set(cohort.ids)) == patients
    for name, series in cohort.series.items():
        order = np.lexsort((series.hours, series.patient))
        assert np.array_equal(order, np.arange(len(order)))
        assert series.hours.min() >= 0 and series.hours.max() <= 120
        value = series.value
        if series.variable.kind == "amount":
            value = value * cohort.traits["weight"].values[series.patient] / 2
        low, high = ENTRIES[name].plausible
        assert value.min() >= low and value.max() <= high, name


def test_the_fluid_chart_adds_up():
    intake, urine = chart("fluid_intake"), chart("urine_output")
    parts = [chart(name) for name in PARTS["fluid_intake"]]
    assert all(abs(sum(part[entry] for part in parts) - intake[entry]) < 1e-9 for entry in intake)
    balance = chart("fluid_balance")
    assert balance.keys() == intake.keys() & urine.keys()
    assert all(abs(intake[entry] - urine[entry] - balance[entry]) < 1e-9 for entry in balance)


def test_first_day_intake_is_near_parkland():
    intake = DEMO.series["fluid_intake"]
    first_day = np.bincount(intake.patient, intake.value * (intake.hours < 24))
    per_cent_burned = (first_day / DEMO.traits["burned_area"].values)[first_day > 0]
    assert 3.5 < np.median(per_cent_burned) < 4.5


def test_blood_gases_imply_a_believable_carbon_dioxide():
    ph, bicarbonate = DEMO.series["ph"].value, DEMO.series["bicarbonate"].value
    paco2 = bicarbonate / (0.0307 * 10 ** (ph - 6.1))
    assert 38 < np.median(paco2) < 44
    assert paco2.min() > 20 and paco2.max() < 70


def test_a_higher_revised_baux_score_means_more_deaths():
    age, area, inhalation, baux = (
        DEMO.traits[name].values
        for name in ("age", "burned_area", "inhalation_injury", "revised_baux")
    )
    assert np.array_equal(baux, age + area + 17 * inhalation)
    died = DEMO.outcomes[0].events
    assert died[baux < 70].mean() < 0.1 < 0.4 < died[baux > 110].mean()
