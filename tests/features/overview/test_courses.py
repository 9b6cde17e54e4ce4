"""Typical courses: who follows them, their names, and a course as a filter or a group."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import icu_patterns
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.overview import report
from icu_patterns.features.overview.analysis import course_counts
from icu_patterns.features.overview.presentation.maps import course_maps
from icu_patterns.features.overview.presentation.text import (
    course_notices,
    courses_finding,
    withheld_note,
)
from icu_patterns.features.overview.scope import used
from icu_patterns.features.settings_file import read_settings, write_settings
from icu_patterns.features.what_if.analysis.subgroups import course_subgroups
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import context_of
from icu_patterns.study.courses.membership import follows, signed_bands
from icu_patterns.study.courses.typical import typical_courses
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.settings.scope import Filter
from tests.cli.running import run, run_json
from tests.making import study_of
from tests.shared_data import shared
from tests.twins.courses import filled

DEMO = StudyData(demo_cohort())
TWO_DAYS = Settings(scope=Scope(window_hours=48, slot_hours=12))
LACTATE = {None: None, 0: 1.0, 1: 3.0, 2: 6.0}


def stay(**values):
    """Each variable's value in four slots of 12 h; None where it is not measured."""
    return [
        (name, 12 * slot + 6, value)
        for name, own in values.items()
        for slot, value in enumerate(own)
        if value is not None
    ]


def names(stays, variable=None, settings=TWO_DAYS):
    found = typical_courses(study_of(stays), settings, variable)
    return {own.name: own.patients for own in found.courses}


def test_gaps_are_filled_from_the_nearest_slot():
    random = np.random.default_rng(0)
    levels = random.choice([None, None, 0, 1, 2], (200, 7)).tolist()
    study = study_of([[*stay(lactate=map(LACTATE.get, own)), ("ph", 1, 7.4)] for own in levels])
    scope = Scope(variables=("lactate",), window_hours=84, slot_hours=12)
    signed = signed_bands(context_of(study, scope, Banding()))
    assert signed.points.tolist() == list(map(filled, levels))
    assert signed.measured[:, 0].tolist() == [[one is not None for one in own] for own in levels]


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ({"gcs": [4, 5, 5, 4]}, "Coma throughout"),
        ({"gcs": [4, 5, 15, 15]}, "Coma, then wakes"),
        ({"gcs": [4, 12, 12, 12]}, "Coma, then improves"),
        ({"lactate": [3, 3, 1, 1]}, "High lactate, then clears"),
        ({"ph": [7.3, 7.3, 7.4, 7.4]}, "Acidaemia, then normal"),
        ({"lactate": [3, 3, 6, 6]}, "High lactate, then worsens"),
        ({"lactate": [1, 1, 3, 3]}, "High lactate from 24 h"),
        ({"lactate": [1, 3, 3, 1]}, "Transient high lactate"),
        ({"lactate": [3, 1, 1, 3]}, "Intermittent high lactate"),
        ({"lactate": [3, None, None, None]}, "High lactate, seldom rechecked"),
        ({"ph": [7.3, 7.4, 7.4, 7.55]}, "Acidaemia, then alkalaemia"),
        ({"gcs": [4] * 4, "lactate": [3] * 4}, "Coma and high lactate"),
        ({"gcs": [4, 4, 15, 15], "lactate": [3] * 4}, "High lactate and early coma"),
    ],
)
def test_a_name_is_true_of_the_course(values, name):
    normal = {"gcs": [15] * 4, "lactate": [1] * 4, "ph": [7.4] * 4}
    stays = [stay(**normal)] * 40 + [stay(**normal | values)] * 20
    assert names(stays) == {"Near normal throughout": 40, name: 20}


def test_courses_that_differ_only_in_time_say_when():
    stays = [stay(lactate=own) for own in ([1] * 4, [3, 1, 1, 1], [3, 3, 3, 1]) for _ in range(20)]
    assert set(names(stays)) == {
        "Lactate normal throughout",
        "High lactate, then clears by 12 h",
        "High lactate, then clears by 36 h",
    }


def test_those_never_measured_stand_apart_only_for_that_variable():
    stays = [stay(lactate=[own] * 4, gcs=[15] * 4) for own in (1, 6, None) for _ in range(20)]
    assert names(stays, "lactate")["Lactate not measured"] == 20
    assert names(stays) == {"Near normal throughout": 40, "Very high lactate throughout": 20}


def test_without_steady_courses_the_patients_are_shown_together():
    found = typical_courses(study_of([stay(lactate=[1] * 4)] * 30), TWO_DAYS)
    assert courses_finding(found) == "No steady courses of lactate were found in these 30 patients."
    assert [own.name for own in found.courses] == ["All patients"]
    assert course_maps(found).data


def test_the_outcome_has_no_part_in_the_courses():
    expected = {own.name: own.rows.tolist() for own in typical_courses(DEMO, Settings()).courses}
    entropy = Settings(banding=Banding(method="entropy"))
    for study in (DEMO, StudyData(replace(DEMO.cohort, outcomes=()))):
        found = typical_courses(study, entropy)
        assert {own.name: own.rows.tolist() for own in found.courses} == expected
    assert "the commonest is" in courses_finding(found)
    assert "clinical ranges" in course_notices(found, entropy.banding)[-1]


def test_no_course_is_called_worst_by_chance():
    stays = [stay(lactate=[own] * 4) for own in (1, 6) for _ in range(20)]
    for deaths, words in ((5, "the commonest"), (18, "the worst")):
        died = [1] * 3 + [0] * (37 - deaths) + [1] * deaths
        assert words in courses_finding(typical_courses(study_of(stays, died), TWO_DAYS))


def test_a_filter_keeps_its_patients_whatever_else_changes():
    older = Filter(trait="age", minimum=35)
    settings = Settings(scope=Scope(filters=(older,)), banding=Banding(method="mean-sd"))
    found = typical_courses(DEMO, settings)
    assert found.steady
    for course in found.courses:
        expected = found.context.table.patients[course.rows].tolist()
        other = Scope(variables=("blood",), slot_hours=12, filters=(found.filter(course), older))
        text = write_settings(Settings(scope=other, seed=9), DEMO.cohort)
        saved = read_settings(text.encode(), "saved").settings
        assert saved.scope == other
        assert select(StudyData(DEMO.cohort), saved.scope.filters).patients.tolist() == expected
    assert typical_courses(DEMO, saved).context.table.patients.tolist() == expected


def test_a_filter_that_does_not_fit_says_why():
    found = typical_courses(DEMO, Settings())
    rule = found.filter(found.courses[0])
    with pytest.raises(InputError, match=r"cannot be told in these data\. These data lack"):
        select(study_of([stay(lactate=[1] * 4)]), (rule,))
    text = write_settings(Settings(scope=Scope(filters=(rule,))), DEMO.cohort)
    with pytest.raises(InputError, match="a number per variable and slot"):
        read_settings(text.replace("slot_hours = 24", "slot_hours = 12").encode(), "saved")


def test_a_command_takes_a_course_by_name_or_from_saved_settings(tmp_path):
    found = typical_courses(DEMO, Settings())
    worst = found.courses[-1]
    settings = Settings(scope=Scope(filters=(found.filter(worst),)))
    (saved := tmp_path / "settings.toml").write_text(write_settings(settings, DEMO.cohort))
    expected = {DEMO.cohort.ids[row] for row in np.flatnonzero(worst.rows)}
    for how in (("--course", worst.name.lower()), ("--settings", saved)):
        rows = run_json("table", "demo", "--variables", "blood", "--slot", "12h", *how)["rows"]
        assert {row["patient"] for row in rows} == expected
    status, _, err = run("mine", "demo", "--course", "Coma")
    assert status == 2 and worst.name in err


def test_two_courses_are_subgroups():
    found, settings = typical_courses(DEMO, Settings()), Settings().changed("search", support=0.5)
    best, *_, worst = found.courses
    for other, size in ((found.filter(best), best.patients), (None, 363 - worst.patients)):
        split = course_subgroups(DEMO, settings, found.filter(worst), other)
        assert split.patients == (worst.patients, size) and split.labels[0] == worst.name


def test_the_json_counts_each_course():
    found, died = typical_courses(DEMO, Settings()), DEMO.cohort.outcomes[0].events == 1
    listed = icu_patterns.load("demo").overview().to_dict()["courses"]
    assert [(own["name"], own["patients"], own["events"]) for own in listed] == [
        (own.name, own.rows.sum(), died[own.rows].sum()) for own in found.courses
    ]
    assert min(own["stability"] for own in listed) >= 0.75


def test_a_small_count_cannot_be_had_by_subtraction():
    sizes, deaths = (40, 30, 20, 3), (2, 10, 12, 0)
    stays = [
        stay(lactate=[own] * 4) + stay(gcs=[15] * 4)
        for own, size in zip((1, 3, 6, None), sizes, strict=True)
        for _ in range(size)
    ]
    died = [at < had for size, had in zip(sizes, deaths, strict=True) for at in range(size)]
    study = study_of(stays, died, traits={"age": Trait("age", "age", np.full(93, 50.0))})
    settings = TWO_DAYS.changed("overview", courses_of="lactate")
    found, disclosure = typical_courses(study, settings, "lactate"), disclosure_of(study, settings)
    counts = [(own.patients, own.outcome) for own in course_counts(found, disclosure)]
    assert counts == [(30, (10, 30)), (40, None), (None, None), (None, None)]
    request = Request(study, settings, disclosure)
    assert [row["outcome_rate"] for row in report.records(request)] == [0.33, None, None, None]
    drawn = " ".join(own.text for own in course_maps(found, disclosure).layout.annotations)
    assert "<b>33%</b> died" in drawn and "5%" not in drawn and "3 patients" not in drawn
    assert "not measured" not in drawn + str(report.records(request))


def test_neither_the_order_nor_the_headline_tells_which_course_had_a_withheld_rate():
    stays = [stay(lactate=[own] * 4) for own in (1, 3, 6) for _ in range(40)]
    told = []
    for deaths in ((2, 34, 38), (38, 34, 2)):
        study = study_of(stays, [at < had for had in deaths for at in range(40)])
        found, disclosure = typical_courses(study, TWO_DAYS), disclosure_of(study, TWO_DAYS)
        names = [own.name for own in course_counts(found, disclosure)]
        told.append((names, courses_finding(found, disclosure)))
    assert told[0] == told[1]
    assert "come last" in withheld_note(found, disclosure)
    unrated = withheld_note(replace(found, risks=None), replace(disclosure, min_group=41))
    assert "withheld" in unrated and "come last" not in unrated
    names, headline = told[0]
    assert headline.endswith(f"the worst whose outcome can be given is “{names[0]}”: 85% died.")


def test_a_rate_says_how_many_it_rests_on_where_some_left_early():
    stays = [stay(lactate=[own] * 4) for own in (1, 6) for _ in range(30)]
    hours = np.array([99.0] * 50 + [45.0] * 10)
    found = typical_courses(study_of(stays, [0] * 45 + [1] * 15, stay_hours=hours), TWO_DAYS)
    assert courses_finding(found).endswith("“Very high lactate throughout”: 25% of 20 died.")
    assert "still in the unit" in course_notices(found, Banding())[0]


@pytest.mark.slow
def test_the_courses_of_set_a_are_those_of_set_b():
    first, second = (
        icu_patterns.load(shared(f"physionet2012/set-{name}.tar.gz"))._read() for name in "ab"
    )
    learnt, own = (typical_courses(study, Settings()) for study in (first, second))
    assert 4 <= len(learnt.courses) <= 8
    carried = np.argmax([follows(second, learnt.filter(one)) for one in learnt.courses], axis=0)
    assert adjusted_rand_score(carried, np.argmax([one.rows for one in own.courses], axis=0)) >= 0.8


def test_the_sidebar_names_every_variable_that_the_key_findings_search():
    cohort = demo_cohort()
    searched = {*cohort.series, "oliguria", "aki"}
    assert set(used(StudyData(cohort), Settings()).variables) == searched
    alone = used(StudyData(replace(cohort, outcomes=())), Settings()).variables
    assert alone == ("ph", "urine_output", "fluid_balance", "bicarbonate")
