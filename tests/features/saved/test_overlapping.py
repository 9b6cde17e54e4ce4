"""Files that come while others are still being read, or asked about."""

from dataclasses import replace
from functools import partial

from icu_patterns.features.changes import open_file, revise
from icu_patterns.features.study_file import write_study
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.work.files import add_second
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.store import StudyStore
from tests.features.saved.wards import (
    NORTH,
    NORTH_OUTCOMES,
    PDF,
    SOUTH,
    SOUTH_OUTCOMES,
    answer,
    at_work,
    drop,
    dropping,
    file,
    readings,
    run,
    told,
)  # fmt: skip

EAST = readings("east.csv", ["E1", "E2"])


def correcting(study, name, **changes):
    shown = study.state.first.files

    def changed(files):
        return replace(files, options=files.options.with_variable(name, **changes))

    return lambda: revise(shown, changed, study.state, study.pending)


def test_each_drop_waits_for_the_one_before_and_none_is_passed_over_in_silence():
    study = OpenStudy()
    for source in (NORTH, file("cut.icustudy", "PK"), NORTH_OUTCOMES):
        study.begin(dropping(study, source))
    assert study.finish(60)
    assert study.state.first.files.sources == (NORTH, NORTH_OUTCOMES)
    assert "cut.icustudy is damaged" in told(study) and "Added north outcomes.csv" in told(study)


def test_cancel_also_drops_the_files_that_wait_their_turn():
    study = OpenStudy()
    for source in (NORTH, NORTH_OUTCOMES):
        study.begin(dropping(study, source))
    study.cancel()
    drop(study, SOUTH)
    assert study.state.first.files.sources == (SOUTH,) and not study.pending


def test_a_correction_that_is_made_while_the_last_is_applied_keeps_both():
    study = at_work()
    for work in (correcting(study, "HR", maximum=120), correcting(study, "pH", minimum=7.3)):
        study.begin(work)
    assert study.finish(60)
    series = study.state.first.cohort.series
    assert series["heart_rate"].value.max() <= 120 and series["ph"].value.min() >= 7.3


def test_a_correction_from_a_tab_that_shows_earlier_files_does_not_bring_them_back():
    study = at_work()
    late = correcting(study, "HR", maximum=120)
    drop(study, SOUTH)
    answer(study, "Replace")
    before = study.state
    run(study, late)
    assert study.state is before and "Other files have been loaded" in told(study)


def test_the_outcomes_of_new_patients_join_the_question_about_them():
    study = at_work()
    drop(study, SOUTH)
    drop(study, SOUTH_OUTCOMES)
    answer(study, "Replace")
    assert study.state.first.files.sources == (SOUTH, SOUTH_OUTCOMES)


def test_a_question_outlasts_a_refusal_and_its_files_are_named_if_others_take_their_place():
    study = at_work()
    drop(study, SOUTH)
    asked = study.pending
    drop(study, file("cut.icustudy", "PK"))
    study.answer("An answer from another tab")
    assert study.pending is asked
    drop(study, EAST)
    assert study.pending.names == ["east.csv"]
    assert told(study) == "Put aside, and not used: south.csv."


def test_undo_names_the_files_that_it_puts_aside():
    study = OpenStudy()
    drop(study, NORTH)
    drop(study, SOUTH)
    study.undo()
    assert told(study) == "Put aside, and not used: south.csv. Undid loading north.csv."


def test_a_file_that_cannot_be_read_is_named_when_the_next_is_used():
    study = OpenStudy()
    drop(study, PDF)
    drop(study, NORTH)
    assert "letter.pdf" in told(study)


def test_opening_a_study_says_what_becomes_of_the_second_cohort():
    study = at_work()
    saved = Source.from_bytes("a.icustudy", write_study(study.state, with_data=True))
    run(study, partial(add_second, study.state, None, (SOUTH,)))
    run(study, partial(open_file, study.state, saved))
    assert "opening it removes yours" in study.pending.text


def test_files_that_are_read_after_their_tab_closed_count_as_memory():
    studies = StudyStore()
    study = studies.new("kim").study
    empty = studies.bytes_held()
    study.begin(dropping(study, NORTH))
    assert study.reading.finishes_within(60)
    studies.sweep()
    assert studies.bytes_held() > empty + len(NORTH.data)
