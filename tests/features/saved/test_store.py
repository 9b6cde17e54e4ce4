import time

from icu_patterns.dashboard.shell.tabs import Tab
from icu_patterns.features.changes import use_demo
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.work import store
from icu_patterns.study.work.store import StudyStore
from tests.features.saved import wards

HOUR = 3600


def working(studies, owner="kim", on_screen=False, **options):
    kept = studies.new(owner, **options)
    kept.viewers.add(Tab(None, closed=None if on_screen else time.monotonic()))
    wards.drop(kept.study, wards.NORTH)
    mined(kept.study.state.first.data, kept.study.state.settings)
    return kept


def squeeze(studies):
    """Make the bound one byte less than what is held."""
    studies.gigabytes = (studies.bytes_held() - 1) / 2**30
    studies.sweep()
    return studies.bytes_held() <= studies.gigabytes * 2**30


def test_a_study_is_its_owners_alone_and_others_learn_nothing_of_it():
    studies = StudyStore()
    kept = working(studies)
    assert studies.get(kept.id, "kim") is kept and studies.get(kept.id, "lee") is None
    assert studies.last_left("lee") is None and studies.of("lee") == []
    unknown = studies.why_gone(kept.id[:-1], "lee")
    assert studies.why_gone(kept.id, "lee") == unknown
    studies.end(kept)
    assert [studies.why_gone(kept.id, own) for own in ("kim", "lee")] == [store.CLOSED, unknown]
    assert StudyStore().why_gone(kept.id, "kim") == store.RESTARTED


def test_a_new_tab_goes_on_with_the_last_study_that_no_other_tab_shows():
    studies = StudyStore()
    left, _, _ = working(studies), working(studies, on_screen=True), studies.new("kim")
    assert studies.last_left("kim") == left.id


def test_a_study_stays_for_12_hours_and_its_owner_is_told_once_that_it_ended():
    studies = StudyStore()
    kept = working(studies)
    studies.sweep(time.monotonic() + 11.9 * HOUR)
    assert studies.of("kim") == [kept]
    studies.sweep(time.monotonic() + 12.1 * HOUR)
    assert studies.of("kim") == [] and studies.last_left("kim") == kept.id
    assert studies.why_gone(kept.id, "kim") == store.EXPIRED
    assert studies.last_left("kim") is None


def test_behind_a_proxy_that_names_nobody_it_ends_two_minutes_after_its_tab():
    studies = StudyStore()
    left, shown = (working(studies, on_screen=own, lasting=False) for own in (False, True))
    studies.sweep(time.monotonic() + 110)
    assert len(studies.of("kim")) == 2
    studies.sweep(time.monotonic() + 130)
    assert studies.of("kim") == [shown] and studies.why_gone(left.id, "kim") == store.LEFT


def test_what_goes_first_when_memory_runs_out():
    studies = StudyStore()
    small, old, new = working(studies, "lee"), working(studies), working(studies)
    shown, untouched = working(studies, on_screen=True), studies.new("kim")
    shown.study.do(use_demo)
    mined(shown.study.state.first.data, shown.study.state.settings)
    assert squeeze(studies) and untouched not in studies.of("kim")
    for kept in (small, old, new, shown):
        assert kept.study.state.first.data.result_bytes
        assert squeeze(studies) and not kept.study.state.first.data.result_bytes
    assert shown.study.past
    assert squeeze(studies) and not shown.study.past
    for kept in (old, new, small):  # first those of the owner who holds most
        assert studies.get(kept.id, kept.owner)
        assert squeeze(studies) and studies.why_gone(kept.id, kept.owner) == store.CROWDED_OUT
    assert not squeeze(studies) and studies.of("kim") == [shown]


def test_data_that_would_crowd_out_a_study_on_screen_are_refused():
    studies = StudyStore()
    shown = working(studies, on_screen=True)
    size = shown.study.state.first.data.cohort_bytes + len(wards.NORTH.data)
    studies.gigabytes = 1.6 * size / 2**30
    other = working(studies, "lee", on_screen=True)
    assert other.study.state.first.is_demo and "limit" in wards.told(other.study)


def test_a_cohort_does_not_stand_in_the_way_of_its_own_replacement():
    studies = StudyStore()
    study = working(studies, on_screen=True).study
    size = study.state.first.data.cohort_bytes + len(wards.NORTH.data)
    studies.gigabytes = 1.6 * size / 2**30
    wards.drop(study, wards.SOUTH)
    wards.answer(study, "Replace")
    assert study.state.first.files.sources == (wards.SOUTH,)
