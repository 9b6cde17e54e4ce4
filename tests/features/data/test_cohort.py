"""Who is studied: filters, their flow, Table 1, the map of measurements, and phases."""

from itertools import pairwise

import numpy as np
import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.features.data.analysis.inventory import measured_shares
from icu_patterns.features.data.analysis.phases import (
    with_phase_added,
    with_phase_changed,
    without_phase,
)
from icu_patterns.features.data.analysis.table_one import table_one
from icu_patterns.features.data.presentation.cohort_tables import flow_of, table_one_rows
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.settings.crisp import EditedCuts
from icu_patterns.study.settings.scope import Filter
from icu_patterns.study.slotting import grid_of, slot_table
from tests.making import study_of
from tests.twins import table_one as twin


def study_with(patients, **fields):
    def column(name):
        return np.array([patient.get(name, np.nan) for patient in patients], float)

    traits = {
        "age": Trait("age", "age", column("age"), "years"),
        "smoker": Trait("smoker", "smoker", column("smoker"), categories=("no", "yes")),
    }
    readings = [
        [("lactate", 0, 1), ("lactate", patient.get("last", 47), 2)] for patient in patients
    ]
    died = [patient["died"] for patient in patients]
    return study_of(readings, died, traits=traits, window_hours=48, **fields)


@pytest.mark.parametrize("seed", range(10))
def test_table_one_and_the_flow_equal_their_twin(seed):
    random = np.random.default_rng(seed)
    patients = [
        {"died": int(random.integers(-1, 2)), "last": int(random.choice([5, 47, 47]))}
        | ({"age": int(random.integers(18, 90))} if random.random() < 0.9 else {})
        | ({"smoker": int(random.integers(2))} if random.random() < 0.8 else {})
        for _ in range(120)
    ]
    study = study_with(patients)
    scope = Scope(slot_hours=12, filters=[Filter(trait="age", minimum=30, maximum=80)])
    kept = twin.kept(patients, [("age", 30, 80)])

    table = table_one(study, scope)
    age, smoker, _ = table.lines
    assert table.groups == ("All", "survived", "died", "Outcome unknown")
    for at, died in enumerate((None, 0, 1, -1)):
        assert table.sizes[at] == len(twin.values(kept, "died", died))
        assert age.quartiles[at] == pytest.approx(twin.quartiles(twin.values(kept, "age", died)))
        smokers = twin.values(kept, "smoker", died)
        assert (smoker.counts[at], smoker.known[at]) == (sum(smokers), len(smokers))
    for line, difference in (age, twin.difference_in_means), (smoker, twin.difference_in_shares):
        groups = (twin.values(kept, line.label, died) for died in (1, 0))
        assert line.difference == pytest.approx(difference(*groups))

    stages = flow_of(study, scope)
    lasted = [patient for patient in kept if patient["died"] >= 0 and patient["last"] == 47]
    assert [stage.patients for stage in stages] == [120, len(kept), len(lasted)]
    for before, after in pairwise(stages):
        assert before.patients - sum(count for count, _ in after.dropped) == after.patients


def test_table_one_reads_as_in_a_paper():
    ages = (20, 30, 40, 61, 70)
    study = study_with([{"age": age, "smoker": age > 35, "died": age > 50} for age in ages])
    rows = table_one_rows(table_one(study, Scope()), grid_of(study, Scope()))
    assert list(rows[0].values()) == [
        "Age (years)",
        "40.0 (30.0 to 61.0)",
        "30.0 (25.0 to 35.0)",
        "65.5 (63.2 to 67.8)",
        "4.24",
        "0",
    ]
    assert (rows[1]["Characteristic"], rows[1]["Died (n = 2)"]) == ("Smoker: yes", "2 (100%)")


def test_a_filter_that_leaves_nobody_is_refused():
    study = study_with([{"age": 40, "died": 0}])
    with pytest.raises(InputError, match="No patient is left with age ≥ 41 years"):
        slot_table(study, Scope(filters=[Filter(trait="age", minimum=41)]))


def test_the_map_shows_the_slots_that_have_values():
    study = StudyData(demo_cohort())
    scope = Scope(slot_hours=6, filters=[Filter(trait="burned_area", minimum=40)])
    table = slot_table(study, scope)
    for name, values in zip(table.names, table.values, strict=True):
        shares = measured_shares(study, name, table.grid, scope.filters)
        assert shares == pytest.approx((~np.isnan(values)).mean(axis=0))


def phases(settings):
    return [tuple(dict(phase).values()) for phase in settings.scope.phases]


def test_phases_are_added_moved_renamed_and_removed():
    cohort = demo_cohort()
    edit = EditedCuts(variable="ph", cuts=(7.1, 7.2, 7.3, 7.4), phase="stabilisation")
    settings = Settings().changed("banding", edits=[edit])
    settings = with_phase_added(cohort, settings, grid_of(StudyData(cohort), Scope()))
    settings = with_phase_changed(cohort, settings, 1, start_hours=24, name="ebb")
    assert phases(settings) == [("resuscitation", 0, 24), ("ebb", 24, 84), ("phase 3", 84, 120)]
    assert settings.banding.edits[0].phase == "ebb"
    with pytest.raises(InputError, match="Two phases are called ebb"):
        with_phase_changed(cohort, settings, 2, name="ebb")
    settings = without_phase(cohort, settings, 1)
    assert phases(settings) == [("resuscitation", 0, 24), ("phase 3", 84, 120)]
    with pytest.raises(InputError, match="resuscitation and phase 3 overlap"):
        with_phase_changed(cohort, settings, 0, end_hours=90)
