"""Each way in which work used to be lost, with what must happen instead."""

import threading
from dataclasses import replace
from functools import partial

import pytest

from icu_patterns.features.changes import FIRST, open_file
from icu_patterns.features.settings_file import write_settings
from icu_patterns.study.execution.jobs import Job
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Banding
from icu_patterns.study.settings.crisp import EditedCuts
from icu_patterns.study.slotting import grid_of, variables_of
from icu_patterns.study.work.files import add_second, load_files, remove_file
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.state import Question, Unread
from mining.control import Cancelled
from tests.features.saved.wards import (
    NORTH,
    NORTH_AGAIN,
    NORTH_IDS,
    NORTH_OUTCOMES,
    PDF,
    SHOPPING,
    SOUTH,
    SOUTH_OUTCOMES,
    answer,
    at_work,
    change,
    drop,
    edit_cuts,
    file,
    outcomes,
    readings,
    run,
    told,
)  # fmt: skip


def correct(study, name, **changes):
    files = study.state.first.files
    files = replace(files, options=files.options.with_variable(name, **changes))
    run(study, partial(load_files, FIRST, "correcting", files))


def test_the_demo_is_replaced_without_a_question_and_undo_brings_it_back():
    study = OpenStudy()
    drop(study, NORTH)
    assert len(study.state.first.cohort) == 24
    study.undo()
    assert study.state.first.is_demo and told(study) == "Undid loading north.csv."


def test_outcomes_are_added_and_removed_with_the_settings_kept():
    study = OpenStudy()
    drop(study, NORTH)
    edit_cuts(study, "lactate", 2.5)
    before = study.state.settings
    drop(study, NORTH_OUTCOMES)
    assert study.state.first.cohort.outcomes and study.state.settings == before
    change(study, "scope", filters=[{"trait": "age", "minimum": 50}])
    run(study, partial(remove_file, FIRST, study.state.first.files, NORTH_OUTCOMES))
    assert study.state.settings == before
    assert "Had to change the filters" in told(study) and "age" in told(study)


def test_outcomes_may_come_before_their_readings():
    study = OpenStudy()
    drop(study, NORTH_OUTCOMES)
    assert study.state.first.is_demo and isinstance(study.pending, Unread)
    drop(study, NORTH)
    assert study.state.first.cohort.outcomes and study.pending is None


@pytest.mark.parametrize("source", [PDF, SHOPPING, NORTH, outcomes("others.csv", ["x", "y", "z"])])
def test_a_file_that_is_of_no_use_is_refused_by_name(source):
    study = at_work()
    before = study.state
    drop(study, source)
    assert study.state is before
    assert source in study.pending.files.sources if study.pending else source.name in told(study)


def test_a_refused_file_does_not_stand_in_the_way_of_the_next():
    study = OpenStudy()
    drop(study, PDF)
    drop(study, NORTH)
    assert study.state.first.files.sources == (NORTH,)


def test_other_patients_are_asked_about_and_keep_the_settings_that_fit():
    study = at_work()
    correct(study, "HR", maximum=150)
    before = study.state
    drop(study, SOUTH, SOUTH_OUTCOMES)
    assert study.state is before
    assert list(study.pending.answers) == [
        "Add to the cohort (44 patients)",
        "Replace the cohort (20 patients)",
    ]
    answer(study, "Replace")
    assert study.state.settings.scope == before.settings.scope
    assert study.state.settings.banding == Banding()
    assert "Had to change the cuts to fit. These data lack lactate." in told(study)
    assert "corrections" in told(study) and not study.state.settings.reading.variables
    study.undo()
    assert study.state is before


def test_a_corrected_file_takes_the_place_of_its_namesake():
    study = at_work()
    correct(study, "HR", maximum=150)
    before = study.state.settings
    drop(study, NORTH_AGAIN)
    answer(study, "Use the new version")
    assert set(study.state.first.files.sources) == {NORTH_AGAIN, NORTH_OUTCOMES}
    assert study.state.settings == before


def test_a_second_cohort_is_added_to_and_replaced_like_the_first():
    study = at_work()
    for sources in ((SOUTH,), (SOUTH_OUTCOMES,), (readings("east.csv", ["E1", "E2"]),)):
        run(study, partial(add_second, study.state, study.pending, sources))
    assert study.state.second.cohort.outcomes and isinstance(study.pending, Question)
    assert len(study.state.second.cohort) == 20 and len(study.state.first.cohort) == 24


def test_a_variable_that_is_not_used_takes_only_its_own_settings_with_it():
    study = at_work()
    change(study, "scope", variables=("ph", "lactate"))
    edit_cuts(study, "ph", 7.3, 7.4)
    correct(study, "lactate", role="ignore")
    settings = study.state.settings
    assert (settings.scope.variables, settings.scope.slot_hours) == (("ph",), 24)
    assert settings.scope.filters and [own.variable for own in settings.banding.edits] == ["ph"]
    assert told(study).count("lack lactate") == 2
    assert len(mined(study.state.first.data, settings).patterns)


def test_settings_that_are_opened_before_their_data_wait_for_them():
    made = at_work()
    correct(made, "HR", maximum=150)
    saved = file("mine.toml", write_settings(made.state.settings, made.state.first.cohort))
    study = OpenStudy()
    run(study, partial(open_file, study.state, saved))
    assert told(study) == "Opened mine.toml." and study.state.awaiting
    drop(study, NORTH)
    drop(study, NORTH_OUTCOMES)
    assert study.state.settings == made.state.settings and not study.state.awaiting


def test_a_setting_that_is_changed_while_files_are_read_is_kept():
    study, files = OpenStudy(), replace(at_work().state.first.files, sources=(NORTH,))
    study.begin(partial(load_files, FIRST, "loading", files))
    change(study, "search", support=0.5)
    assert study.finish(60)
    assert (len(study.state.first.cohort), study.state.settings.search.support) == (24, 0.5)


def test_a_change_of_setting_stops_the_jobs():
    study, release = at_work(), threading.Event()
    study.jobs["shuffles"] = None, (job := Job(release.wait))
    change(study, "search", support=0.5)
    release.set()
    assert not study.jobs
    with pytest.raises(Cancelled):
        job.control.check()


def test_edits_of_one_discretization_neither_return_nor_vanish_when_another_is_edited():
    lactate, pulse = (EditedCuts(variable=own, cuts=(3,)) for own in ("lactate", "heart_rate"))
    first = Banding().with_edit(lactate)
    second = first.but(method="percentiles").with_edit(pulse)
    assert (second.learnt_by, second.edits) == ("percentiles", (pulse,))
    back = second.with_earlier(second.earlier[0])
    assert back.but(earlier=()) == first
    assert back.with_earlier(back.earlier[0]) == second


def test_a_span_stays_the_same_hours_when_the_slot_changes():
    study = at_work()
    change(study, "search", maxspan_hours=24, support=0.3, abnormal_only=False)
    for slot, slots in ((24, 1), (12, 2), (8, 3)):
        change(study, "scope", slot_hours=slot)
        assert mined(study.state.first.data, study.state.settings).patterns.base.maxspan == slots


def test_defaults_that_follow_the_window_are_announced():
    late = "\n".join(f"{own},40,{n % 9 + 4}" for n, own in enumerate(NORTH_IDS))
    study = OpenStudy()
    drop(study, NORTH, file("late.csv", f"patient,hours,GCS\n{late}"))
    data = study.state.first.data
    assert "gcs" in variables_of(data, study.state.settings.scope)
    slot = grid_of(data, study.state.settings.scope).slot_hours
    change(study, "scope", window_hours=24)
    assert "This window drops GCS." in told(study) and f"instead of {slot:g} h" in told(study)


def test_a_refused_value_is_explained_without_internal_names():
    study = at_work()
    assert not change(study, "search", support=20)
    assert told(study) == "20 should be less than or equal to 1. Nothing was changed."
