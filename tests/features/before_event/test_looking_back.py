"""Who is a case or a control, and that nothing from "now" or later is seen."""

from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Outcome, Trait
from icu_patterns.errors import InputError
from icu_patterns.features.before_event.analysis.looking_back import looked_back
from icu_patterns.features.before_event.analysis.samples import sample_of
from icu_patterns.features.before_event.analysis.spec import event_spec
from icu_patterns.features.before_event.presentation.text import event_notes
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import slot_table
from tests.features.before_event.cohorts import drifting
from tests.making import study_of
from tests.twins.matching import known_by

NAN = np.nan


def timed(onsets):
    codes = (~np.isnan(onsets)).astype(np.int8)
    return (Outcome("sepsis", ("no", "sepsis"), codes, 1, np.array(onsets, float)),)


def spec_of(study, slot=None, **before):
    return event_spec(
        study, Settings().changed("before", **before).changed("scope", slot_hours=slot)
    )


def values_at(study, now, slot=2, stay=0):
    spec = spec_of(study, slot, look_back_hours=12)
    data = looked_back(study.cohort, spec, np.array([stay]), np.array([now]), np.array([True]))
    table = slot_table(data, spec.settings.scope)
    return {name: own[0].tolist() for name, own in zip(table.names, table.values, strict=True)}


def same(values):
    return pytest.approx(values, nan_ok=True)


def test_slots_count_back_from_now_and_a_reading_at_now_is_not_used():
    readings = [("lactate", hours, hours) for hours in (1.2, 1.3, 3.2, 3.3, 13.2, 13.3, 14)]
    study = study_of([readings], outcomes=timed([13.3]))
    assert values_at(study, 13.3)["lactate"] == same([2.25, 3.3, NAN, NAN, NAN, 13.2])


def test_a_volume_is_known_only_once_it_is_charted():
    urine = [("urine_output", hours, 400) for hours in (4, 8, 12, 16)]
    study = study_of([urine], outcomes=timed([16]))
    assert values_at(study, 15)["urine_output"] == same([100, 100, 100, 100, 100, NAN])
    assert values_at(study, 16)["urine_output"] == same([100, 100, 100, 100, NAN, NAN])


def test_an_infusion_counts_with_what_had_run_by_now():
    study = study_of([[("fluid_intake", 1, 2400)]], outcomes=timed([20]))
    given = replace(
        study.cohort.series["fluid_intake"], spans=np.array([[1.0], [25.0]]), given=True
    )
    study = StudyData(replace(study.source, series={"fluid_intake": given}))
    assert values_at(study, 20)["fluid_intake"] == same([100] * 6)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ((7, 13), [1, 1, 1, 1, 1, 1]),  # from before the look-back, and 7 h old at its end
        ((7, 16), [0, 0, 0, 0, 1, 1]),
        ((11, 20, 21), [0, 1, 0, 0, 0, 0]),  # nobody knew yet that it would be charted again
    ],
)
def test_a_lasting_flag_is_bridged_by_earlier_entries_alone(entries, expected):
    study = study_of([[("MechVent", hours, 1) for hours in entries]], outcomes=timed([20]))
    (series,) = study.source.series.values()
    lasting = replace(series, variable=replace(series.variable, lasting=True))
    study = StudyData(replace(study.source, series={series.variable.name: lasting}))
    assert values_at(study, 20)[series.variable.name] == expected


@pytest.mark.parametrize("seed", range(12))
def test_no_value_changes_when_the_future_is_deleted(seed):
    random = np.random.default_rng(seed)
    ranges = {"heart_rate": (60, 150), "systolic_pressure": (70, 150), "creatinine": (1, 4)}
    ranges |= {"urine_output": (0, 300), "mechanical_ventilation": (1, 2)}
    readings = [
        (name, float(hours), float(random.integers(*own)))
        for name, own in ranges.items()
        for hours in [0.5, *np.unique(random.integers(2, 80, 25)) / 2]
    ]
    now = float(random.integers(12, 36))
    whole, past = (
        values_at(study_of([own], outcomes=timed([now])), now)
        for own in (readings, known_by(readings, now))
    )
    assert {"shock_index", "creatinine_rise"} < set(whole)
    assert all(whole[name] == same(past[name]) for name in whole)


def test_no_definition_changes_with_the_readings_from_now_on():
    study, stays = drifting(60), np.arange(60)
    now, spec = np.random.default_rng(0).integers(26, 60, 60) / 2, spec_of(study)
    altered = {
        name: replace(own, value=own.value * np.where(own.hours >= now[own.patient], 0.5, 1))
        for name, own in study.source.series.items()
    }
    first, second = (
        slot_table(looked_back(own.cohort, spec, stays, now, stays < 9), spec.settings.scope)
        for own in (study, StudyData(replace(study.source, series=altered)))
    )
    assert {"hypotension", "sirs"} <= set(first.names)
    np.testing.assert_array_equal(first.values, second.values)


def test_a_numbered_hour_that_holds_the_onset_is_not_looked_at():
    """The label is 1 from hour 14 on, whose readings stand at 13, and the outcome at 14."""
    rows = [("heart_rate", hours, 100 + hours) for hours in range(20)]
    stays = [rows, rows, rows[:13], rows[:14], rows]
    study = study_of(stays, outcomes=timed([14, 12, NAN, NAN, 14]), period_hours=1.0)
    sample = sample_of(study, spec_of(study, 1))
    assert (sample.person.tolist(), set(sample.now), sample.too_early) == ([0, 3, 4, 3], {13}, 1)
    assert slot_table(sample.data(), sample.spec.settings.scope).values[0].max() == 112


@pytest.mark.parametrize("split", [0, 1])
def test_a_set_shares_its_hour_and_its_fold_and_its_controls_were_at_risk(split):
    study = drifting()
    sample, cohort = sample_of(study, spec_of(study, lead_hours=3), split), study.cohort
    onset = cohort.outcomes[0].hours
    at, controls = onset[sample.sets], sample.person[~sample.case]
    assert (sample.now == at - 3).all() and (sample.now >= 12).all()
    assert (cohort.stay_hours[controls] > at[~sample.case]).all()
    assert not (onset[controls] <= at[~sample.case]).any() and (onset[controls] > 0).any()
    assert sample.too_early == (onset < 15).sum() > 0
    assert (sample.fold[sample.person] == sample.fold[sample.sets]).all() == bool(split)


def test_later_stays_unknown_outcomes_and_events_after_the_stay_are_left_out():
    rows = [("heart_rate", hours, 90) for hours in range(30)]
    (outcome,) = timed([20, NAN, NAN, NAN, 50, NAN])
    outcome.codes[2:4] = -1, 1
    fields = {"person": np.array([0, 0, 1, 2, 3, 4]), "stay_hours": np.full(6, 30.0)}
    study = study_of([rows] * 6, outcomes=(outcome,), **fields)
    sample = sample_of(study, spec_of(study))
    people = sample.people
    assert people.stay[sample.person].tolist() == [0, 4, 5]
    assert (people.later_stays, people.unknown, people.outside) == (1, 2, 1)


@pytest.mark.parametrize(("apart", "start"), [(1, 20), (4, 16), (24, 20)])
def test_a_treatment_starts_a_round_before_its_first_entry_and_the_untreated_are_controls(
    apart, start
):
    rows = [("heart_rate", hours, 90) for hours in range(30)]
    name = "mechanical_ventilation"
    study = study_of([[*rows, (name, 20, 1), (name, 20 + apart, 1)], [*rows, (name, 0, 1)], rows])
    sample = sample_of(study, spec_of(study, event="ventilation"))
    assert (sample.person.tolist(), sample.now.tolist(), sample.too_early) == (
        [0, 2],
        [start] * 2,
        1,
    )
    assert ("is put 4 h before" in str(event_notes(sample))) == (apart == 4)
    assert sample.spec.variables == ("heart_rate",)


def test_a_control_for_a_definition_was_known_to_be_free_of_it_before_and_after():
    def stay(*creatinine):
        return [("heart_rate", 40, 90), *(("creatinine", hours, own) for hours, own in creatinine)]

    stays = [
        stay((2, 1), (20, 2)),
        stay((2, 1), (30, 1)),
        stay((2, 1)),
        stay((25, 1), (30, 1)),
        stay(),
    ]
    study = study_of(stays)
    assert sample_of(
        study, spec_of(study, event="creatinine_rise", look_back_hours=12)
    ).person.tolist() == [0, 1]


def test_nothing_that_restates_the_event_is_searched():
    names = ("mean_arterial_pressure", "systolic_pressure", "heart_rate", "lactate")
    study = study_of([[(name, 1, 80) for name in names]])
    spec = spec_of(study, event="hypotension")
    assert {"heart_rate", "lactate"} <= set(spec.variables)
    assert set(spec.restating) == {"mean_arterial_pressure", "systolic_pressure", "shock_index"}
    with pytest.raises(InputError, match="Every chosen variable takes part in defining"):
        event_spec(study, Settings().changed("scope", variables=names[:2]))


@pytest.mark.parametrize(("lead", "said"), [(0, True), (3, False)])
def test_the_hours_that_it_takes_to_meet_a_definition_are_named(lead, said):
    study = drifting(30)
    notes = event_notes(sample_of(study, spec_of(study, event="hypotension", lead_hours=lead)))
    assert ("take 3 h to meet the definition of hypotension" in notes[0]) == said


def test_weight_does_not_precede_oliguria_nor_a_high_pao2_ventilation():
    names = ("urine_output", "weight", "heart_rate", "pao2", "mechanical_ventilation")
    weight = {"weight": Trait("weight", "weight", np.array([70.0]), "kg")}
    study = study_of([[(name, 1, 1) for name in names]], traits=weight)
    assert "weight" in spec_of(study, event="oliguria").restating
    assert spec_of(study, event="ventilation").restating == ("pao2",)


@pytest.mark.parametrize(("chosen", "used"), [(None, 2), (3, 3), (8, 6), (24, 12)])
def test_whole_slots_fill_the_look_back(chosen, used):
    assert spec_of(drifting(20), chosen).scope.slot_hours == used


def test_daily_data_look_back_over_days():
    rows = [("creatinine", 24 * day, 1) for day in range(9)]
    study = study_of([rows], outcomes=timed([120]), period_hours=24.0)
    assert (spec_of(study).look_back_hours, spec_of(study).scope.slot_hours) == (72, 24)
    with pytest.raises(InputError, match="whole multiples"):
        spec_of(study, lead_hours=6)
