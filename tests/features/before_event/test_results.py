"""What is found before an event, and what is said when nothing can be."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import icu_patterns
from icu_patterns.features.before_event.analysis.findings import precursors, retests
from icu_patterns.features.before_event.analysis.replay import finding_checks, score_checks
from icu_patterns.features.before_event.analysis.samples import sample_of, second_sample
from icu_patterns.features.before_event.analysis.scoring import ranking
from icu_patterns.features.before_event.analysis.spec import event_spec
from icu_patterns.features.before_event.presentation.alarms import alarm_rows, finding_alarms
from icu_patterns.features.before_event.presentation.text import search_note, second_warnings
from icu_patterns.features.before_event.report import CHAPTERS, describe_before
from icu_patterns.features.before_event.summary import ALARM, FINDING, with_event
from icu_patterns.features.chapters import Request
from icu_patterns.features.report.document import ReportSubject
from icu_patterns.features.saved.described import described
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.saved import SavedFinding, SavedSummary
from tests.features.before_event.cohorts import (
    FEVER_LEAD,
    TACHYCARDIA_LEAD,
    drifting,
    frame_of,
    on_null_cohorts,
)
from tests.shared_data import shared


@pytest.fixture(scope="module")
def planted():
    return drifting(300, planted=1)


@pytest.mark.parametrize(
    ("name", "lead"), [("temperature", FEVER_LEAD), ("heart_rate", TACHYCARDIA_LEAD)]
)
def test_a_planted_sign_is_found_and_the_replay_recovers_its_lead_time(planted, name, lead):
    spec = event_spec(planted, Settings().changed("scope", variables=(name,), slot_hours=1))
    first, *_ = precursors(planted, spec, "findings").found
    assert first.odds.low > 5
    checks = finding_checks(planted, spec, "findings", first.meaning)
    record = checks.records(12)[len(checks.holds) - 1]  # as soon as the state appears
    assert checks.stays == 300 and record.warned > 0.75
    assert lead - 2 <= record.lead_quartiles[1] <= lead


@pytest.mark.parametrize(("limit", "words"), [(60, "3 abnormal states"), (0, "2 abnormal states")])
def test_the_note_gives_the_length_that_was_searched(planted, monkeypatch, limit, words):
    monkeypatch.setattr(
        "icu_patterns.features.outcome_patterns.analysis.spec.MAX_VARIABLES_FOR_TRIPLES", limit
    )
    study = StudyData(planted.source, planted.definitions)
    spec = event_spec(study, Settings())
    result = precursors(study, spec, "patterns")
    assert f"up to {words}" in search_note(sample_of(study, spec), result, "patterns")


def test_the_planted_course_is_an_outcome_pattern_and_the_score_beats_sirs(planted):
    spec = event_spec(planted, Settings().changed("scope", variables=tuple(planted.source.series)))
    found = precursors(planted, spec, "patterns").found
    assert {one.name for one in found[0].variables} <= {"temperature", "heart_rate"}
    ranked = ranking(planted, spec)
    assert ranked.score[0] > 0.97 and ranked.score[0] > ranked.sirs[0]
    *own, sirs = score_checks(planted, spec).records(12)
    assert own[0].warned > 0.9 and own[-1].warned > 0.5
    assert own[0].false_per_100_days < sirs.false_per_100_days


def test_a_lead_time_longer_than_the_course_hides_it(planted):
    spec = event_spec(planted, Settings().changed("before", lead_hours=FEVER_LEAD))
    assert not precursors(planted, spec, "findings").found


def test_drift_over_the_stay_is_not_taken_for_a_warning_sign():
    auroc, shares = on_null_cohorts(range(8))
    assert 0.45 <= auroc <= 0.55 and max(shares.values()) <= 1 / 8


def test_a_second_cohort_tests_the_findings_the_score_and_the_alarms(planted):
    spec = event_spec(planted, Settings())
    alike, unlike = drifting(250, 1, planted=1), drifting(250, 2)
    assert retests(alike, planted, spec, "findings")[0][0].verdict.replicated is True
    assert retests(unlike, planted, spec, "findings")[0][0].verdict.replicated is not True
    assert ranking(planted, spec, alike).score[0] > 0.97
    assert not ranking(planted, spec, unlike).beats_chance
    assert score_checks(planted, spec, alike).stays == 250
    with pytest.raises(icu_patterns.InputError, match="no other patients"):
        second_sample(StudyData(planted.source), planted, spec)


def test_what_a_second_cohort_lacks_is_unmeasured(planted):
    spec, other = event_spec(planted, Settings()), drifting(250, 1, planted=1).source
    other = StudyData(
        replace(other, series={"respiratory_rate": other.series["respiratory_rate"]}, traits={})
    )
    assert retests(other, planted, spec, "findings")[0][0].verdict == "not measurable"
    blocks = describe_before(Request(planted, Settings(), second=other)).blocks
    assert any("lacks counts as unmeasured" in getattr(own, "text", "") for own in blocks)


def test_another_outcome_of_a_second_cohort_is_named_above_the_result(planted):
    other = drifting(250, 1).source
    other = StudyData(replace(other, outcomes=(replace(other.outcomes[0], name="died"),)))
    spec = event_spec(planted, Settings())
    (said,) = second_warnings(sample_of(planted, spec), second_sample(other, planted, spec))
    assert "no event “sepsis”, so its “died” stands for that" in said.cause


def test_a_treatment_in_a_finding_is_said_to_mark_the_sicker_patients(planted):
    frame = frame_of(planted)
    frame["vasopressors"] = (frame.heart_rate > 150).astype(int)
    result = icu_patterns.load(frame).before(variables="vasopressors")
    assert "marks the sicker patients" in result.to_dict()["caution"]
    assert any("marks the sicker patients" in getattr(own, "text", "") for own in result.blocks())


def test_the_command_gives_odds_ratios_and_replays_a_finding(planted):
    result = icu_patterns.load(frame_of(planted)).before(replay=1)
    found = result.to_dict()
    assert found["matched"] and 3 * found["cases"] < found["controls"] <= 4 * found["cases"]
    assert (
        found["findings"][0]["low"]
        < found["findings"][0]["odds_ratio"]
        < found["findings"][0]["high"]
    )
    assert found["finding_alarms"][0]["warned"] > 0.5 and "SIRS" in found["alarms"][-1]["alarm"]
    assert "risk ratio" not in repr(result).lower()


def test_a_file_that_counts_back_is_not_matched_and_says_so():
    random, hours = np.random.default_rng(0), np.arange(-24, 1)
    case = np.repeat(np.arange(120) < 40, len(hours))
    frame = pd.DataFrame(
        {"patient": np.repeat(np.arange(120), len(hours)), "hours": np.tile(hours, 120)}
    )
    frame["heart rate"] = random.normal(85, 9, len(frame)) + 45 * (case & (frame.hours > -5))
    frame["lactate"] = np.where(case & (frame.hours == 0), 9, 1.0)  # at the event, so never seen
    result = icu_patterns.load(frame.assign(outcome=case.astype(int))).before()
    found = result.to_dict()
    assert (found["cases"], found["controls"], found["matched"], found["alarms"]) == (
        40,
        80,
        False,
        [],
    )
    assert {name for own in found["findings"] for name in own["variables"]} == {"heart_rate"}
    assert "not matched" in str(result.notices) and found["auroc"] > 0.95


def test_a_file_that_counts_back_without_an_outcome_is_asked_who_had_the_event():
    frame = pd.DataFrame({"patient": np.repeat(np.arange(8), 3), "hours": [-8, -4, 0] * 8})
    frame = frame.assign(HR=80 + frame.index, Arrest=np.where(frame.patient < 4, "yes", "no"))
    with pytest.raises(icu_patterns.InputError, match=r'who had it.*--outcome-column "Arrest"'):
        icu_patterns.load(frame).before()
    assert icu_patterns.load(frame, outcome_column="Arrest").before().to_dict()["cases"] == 4


def test_too_few_cases_get_a_plain_sentence():
    result = icu_patterns.load(frame_of(drifting(30))).before()
    assert result.blocks()[0].text.startswith("There are too few cases")
    assert (result.to_dict()["findings"], result.to_dict()["auroc"]) == ([], None)


def test_no_possible_controls_get_a_plain_sentence():
    cohort = drifting(30).source
    everyone = replace(cohort.outcomes[0], codes=np.ones(30, np.int8), hours=np.full(30, 20.0))
    study = StudyData(replace(cohort, outcomes=(everyone,)))
    assert describe_before(Request(study, Settings())).finding.startswith(
        "There are no possible controls"
    )


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("Death in hospital", "do not say when"),
        ("pH", "is no event"),
        ("rain", "have no event “rain”"),
    ],
)
def test_what_cannot_be_an_event_is_refused_with_those_that_can(event, message):
    with pytest.raises(icu_patterns.InputError, match=f"{message}.*oliguria"):
        icu_patterns.load("demo").before(event=event)


def test_the_report_has_the_chapter_only_with_an_event_to_study(planted):
    (chapter,), demo = CHAPTERS, icu_patterns.load("demo")._read()
    assert chapter.applies(planted, Settings()) and not chapter.applies(drifting(30), Settings())
    assert not chapter.applies(demo, Settings())
    assert chapter.applies(demo, Settings().changed("before", event="oliguria"))


def test_the_report_withholds_a_finding_that_rests_on_a_few_people():
    study = drifting(300, planted=0.5)
    first = precursors(study, spec := event_spec(study, Settings()), "findings").found[0]
    fewest = min(filter(None, first.people)) + 1
    exact, careful = (
        describe_before(Request(study, Settings(), Disclosure(n))) for n in (1, fewest)
    )
    assert first.name in exact.finding.lower() and first.name not in careful.finding.lower()
    assert sample_of(study, spec).cases > fewest


@pytest.mark.slow
def test_before_sepsis_in_physionet_2019():
    found = icu_patterns.load(sorted(shared("physionet2019").glob("*.tar.gz"))).before().to_dict()
    assert (found["cases"], found["too_early"]) == (213, 104)
    assert found["auroc"] >= 0.62 and found["auroc"] > found["sirs_auroc"]
    assert any("temperature" in own["variables"] for own in found["findings"])


def test_a_saved_finding_keeps_its_event_and_cuts_in_a_study_file_and_in_the_report(planted):
    spec = event_spec(planted, settings := Settings().changed("before", lead_hours=2))
    first = precursors(planted, spec, "findings").found[0]
    subject = SavedSummary.of(FINDING, with_event(settings, spec), patterns=[first.meaning])
    saved = SavedFinding(name="Sign", subject=subject)
    assert SavedFinding.model_validate_json(saved.model_dump_json()) == saved
    later = Settings().changed("before", look_back_hours=24).changed("banding", method="sax")
    said, (table, *_) = described(Request(planted, later), subject)
    assert f"odds ratio {first.odds.ratio:.1f}" in said
    assert table.rows[0]["Finding"].lower() == first.sentence.lower()


def test_a_saved_alarm_keeps_its_replay(planted):
    spec = event_spec(planted, settings := Settings().changed("before", horizon_hours=6))
    first = precursors(planted, spec, "findings").found[0]
    subject = SavedSummary.of(ALARM, with_event(settings, spec), patterns=[first.meaning])
    shown = finding_alarms(first, finding_checks(planted, spec, "findings", first.meaning), 6)
    _, table, *_ = described(Request(planted, Settings()), subject).blocks
    assert shown and table.rows == alarm_rows(shown)


@pytest.mark.slow
def test_the_chapter_has_its_methods_and_its_table(planted):
    report = ReportSubject(planted, Settings(min_group=2), True)
    (chapter,) = CHAPTERS
    section = report.section(chapter)
    assert chapter in report.chapters and section.complete
    assert "nested case–control" in chapter.methods(report.request, lambda *_: "")
    assert chapter.tables["Before an event"](report.request)
