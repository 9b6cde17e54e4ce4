from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.volumes import charted_spans
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import slot_table
from tests.hour_by_hour import so_far
from tests.making import study_of
from tests.twins import slots as twin

URINE, VENTILATION = "urine_output", "mechanical_ventilation"


def table(study, name, slot, window=48):
    scope = Scope(variables=(name,), slot_hours=slot, window_hours=window)
    return slot_table(study, scope).values[0]


def charted(times, rate=40):
    gaps = np.diff(times, prepend=0)
    return [(URINE, time, rate * gap) for time, gap in zip(times, gaps, strict=True)]


def random_times(random, longest_gap, until=48):
    times = np.cumsum(random.integers(1, 4 * longest_gap + 1, 300)) / 4
    return [*times[times < until], until]


@pytest.mark.parametrize("slot", [0.5, 1, 5, 12, 24])
def test_charted_volumes_equal_their_definition(slot):
    random = np.random.default_rng(1)
    stays = [
        [(hours / 4, volume) for hours, volume in random.integers(0, (260, 500), (size, 2))]
        for size in random.integers(1, 25, 60)
    ]
    found = table(study_of([[(URINE, *entry) for entry in stay] for stay in stays]), URINE, slot)
    expected = [twin.charted_rates(stay, slot, 48) for stay in stays]
    assert found == pytest.approx(np.array(expected), nan_ok=True)


@pytest.mark.parametrize("slot", [0.25, 1, 7, 12, 48])
def test_a_steady_rate_reads_the_same_however_it_is_charted(slot):
    random = np.random.default_rng(2)
    stays = [charted(random_times(random, gap)) for gap in (1, 2, 4, 8, 12, 24) * 10]
    assert table(study_of(stays), URINE, slot) == pytest.approx(40)


@pytest.mark.parametrize("slot", [1, 4, 12])
def test_volume_is_conserved(slot):
    random = np.random.default_rng(3)
    stays = [
        [(URINE, time, random.integers(900)) for time in random_times(random, 24)]
        for _ in range(50)
    ]
    totals = [sum(volume for *_, volume in stay) for stay in stays]
    assert table(study_of(stays), URINE, slot).sum(axis=1) * slot == pytest.approx(totals)


@pytest.mark.parametrize("name", [URINE, VENTILATION, "heart_rate"])
def test_no_reading_after_the_window_changes_a_slot_value(name):
    random = np.random.default_rng(4)
    names = (URINE, VENTILATION, "heart_rate")

    def stay(start, end, flag):
        times = random.uniform(start, end, random.integers(1, 9))
        return [
            (own, time, flag if own == VENTILATION else random.integers(200))
            for time, own in zip(times, random.choice(names, len(times)), strict=True)
        ]

    inside = [stay(0, 24, 1) for _ in range(80)]
    longer = [own + stay(24.01, 40, random.integers(2)) for own in inside]
    found = [table(study_of(stays), name, 3, 24) for stays in (inside, longer)]
    assert found[0] == pytest.approx(found[1], nan_ok=True)


def test_a_numbered_day_covers_itself():
    study = study_of([[(URINE, 0, 960), (URINE, 48, 480)]], period_hours=24)
    assert table(study, URINE, 24, 72)[0] == pytest.approx([40, np.nan, 20], nan_ok=True)


@pytest.mark.parametrize(
    ("chart", "hourly_rows", "starts"),
    [
        ({1: 40, 2: 40, 4: 45, 6: 35}, True, [0, 1, 3, 5]),
        ({1: 40, 2: 40, 4: 45}, False, [0, 1, 2]),
        ({1: 40, 2: 40, 4: 80, 8: 150}, True, [0, 1, 2, 4]),
        ({4: 160, 8: 160}, True, [0, 4]),
        ({5: 40, 6: 40}, True, [4, 5]),
        ({5: 200, 6: 40}, True, [0, 5]),
    ],
)
def test_a_numbered_hour_covers_itself_only_after_missed_entries(chart, hourly_rows, starts):
    patient, (numbers, volumes) = np.zeros(len(chart), np.int32), np.array([*chart.items()]).T
    spans = charted_spans(patient, numbers - 1.0, 1, volumes if hourly_rows else None)
    assert spans.tolist() == [starts, list(chart)]


@pytest.mark.parametrize("missed", [False, True])
def test_a_steady_rate_reads_the_same_in_an_hourly_chart_with_blanks(missed):
    random = np.random.default_rng(6)
    gaps = np.column_stack([np.ones(30), random.integers(1, 5, (30, 20))])
    patient, volumes = np.repeat(np.arange(30), 21), 40 * np.where(missed, 1, gaps).ravel()
    starts, ends = charted_spans(patient, gaps.cumsum(axis=1).ravel() - 1, 1, volumes)
    assert volumes / (ends - starts) == pytest.approx(40)


def test_a_transfusion_stays_where_it_was_given_and_other_time_counts_as_none():
    stays = [[("blood", 13, 300), ("blood", 25, 300)], [("ph", 1, 7.4)], [("fluid_intake", 9, 80)]]
    cohort = study_of(stays, stay_hours=np.array([30.0, 48, 48])).cohort
    blood = cohort.series["blood"]
    cohort.series["blood"] = replace(blood, spans=np.array([blood.hours] * 2), given=True)
    expected = np.array([[0, 25, 50, np.nan], [np.nan] * 4, [0] * 4])
    assert table(StudyData(cohort), "blood", 12) == pytest.approx(expected, nan_ok=True)
    del cohort.series["fluid_intake"]
    assert table(StudyData(cohort), "blood", 12)[1:].tolist() == [[0] * 4] * 2


@pytest.mark.parametrize("slot", [0.5, 2, 5, 12])
def test_a_lasting_state_equals_its_definition(slot):
    random = np.random.default_rng(5)
    ends = random.integers(10, 70, 60).astype(float)
    stays = [random.integers(0, 4 * end, random.integers(0, 12)) / 4 for end in ends]
    study = study_of([[(VENTILATION, at, 1) for at in times] for times in stays], stay_hours=ends)
    expected = [twin.lasting_flag(t, slot, 48, end) for t, end in zip(stays, ends, strict=True)]
    assert table(study, VENTILATION, slot) == pytest.approx(np.array(expected), nan_ok=True)


def test_a_flag_that_is_also_charted_as_no_stays_unmeasured_where_it_is_blank():
    stay = [(VENTILATION, 1, 1), (VENTILATION, 7, 1), (VENTILATION, 13, 0), (VENTILATION, 20, 0)]
    expected = [1, 1, 1, np.nan, 0, np.nan, 0]
    assert table(study_of([stay]), VENTILATION, 3, 21)[0] == pytest.approx(expected, nan_ok=True)


def test_a_charted_extubation_leaves_the_others_unventilated():
    stays = [[(VENTILATION, 1, 1), (VENTILATION, 13, 0)], [("ph", 20, 7.4)]]
    assert table(study_of(stays), VENTILATION, 12, 24).tolist() == [[1, 0], [0, 0]]


def test_a_state_from_the_past_alone_equals_its_definition():
    random = np.random.default_rng(6)
    stays = []
    for size in random.integers(0, 12, 60):
        times = np.sort(random.choice(4 * 48, size, replace=False)) / 4
        stays.append([(at, int(n % 2 == 0 or random.random() < 0.5)) for n, at in enumerate(times)])
    readings = [[*((VENTILATION, *own) for own in stay), ("ph", 47.9, 7.4)] for stay in stays]
    cohort = study_of(readings).cohort
    found = so_far(cohort, VENTILATION)
    assert found.tolist() == [twin.flag_so_far(stay, 1, 48) for stay in stays]
