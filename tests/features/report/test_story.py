"""Saved findings, the second cohort and the methods in the report."""

from dataclasses import replace

import numpy as np
import pytest

import icu_patterns
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.blocks import Description, Slide, TableBlock, Text
from icu_patterns.features.discretization.analysis.summaries import banded
from icu_patterns.features.discretization.presentation.flows import flow
from icu_patterns.features.key_findings.presentation.forest import ForestRows
from icu_patterns.features.patterns.meaning import CrispMeaning
from icu_patterns.features.report.document import Report, ReportSection, ReportSubject
from icu_patterns.features.report.files import slides_of
from icu_patterns.features.study_file import write_study
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.incidence import Incidence, _curve, pooled
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.settings import Scope
from icu_patterns.study.work.saved import SavedComparison, SavedSummary
from icu_patterns.study.work.state import StudyState
from tests.features.report.saving import findings_of, kinds, whole_study
from tests.features.report.studies import QUICK
from tests.making import study_of


def said(subject, title):
    chapter = next(own for own in subject.chapters if own.title == title)
    blocks = subject.section(chapter).with_heading
    return " ".join(own.text for own in blocks if isinstance(own, Text))


@pytest.mark.slow
def test_every_kind_of_summary_is_reported_with_its_name_and_note():
    subject = whole_study()
    text = said(subject, "Saved findings")
    assert all(f". {kind} Ask on Thursday." in text for kind in kinds())
    assert "cannot be measured" not in text and "Withheld" not in text


@pytest.mark.slow
def test_the_methods_tell_of_the_second_cohort_only_if_there_is_one():
    subject = whole_study()
    alone = replace(subject, second=None, findings=()).report().methods
    assert "Volumes were taken as rates in slots of " in alone
    for phrase in (
        "used only for testing",
        "counted as replicated",
        "without recalibration",
        "chosen after",
    ):
        assert phrase in subject.report().methods and phrase not in alone
    for phrase in ("no sample size", "stratified five-fold", "scored 0", "log-odds", "DeLong"):
        assert phrase in alone
    assert "in the second cohort" in said(subject, "Key findings")
    assert "In a second cohort of" in said(subject, "Risk score")


@pytest.mark.slow
def test_a_second_cohort_that_is_no_test_leaves_the_rest_standing():
    subject = whole_study()
    subject = replace(
        subject, second=StudyData(replace(subject.study.source, name="smith.csv")), findings=()
    )
    assert "could not be used. The second cohort holds the same" in said(subject, "Cohort")
    assert "could not be tested" in said(subject, "Key findings")
    assert "Cross-validated" in said(subject, "Risk score")


@pytest.mark.slow
def test_a_study_file_gives_its_saved_summaries_to_the_command(tmp_path):
    subject, file = whole_study(), tmp_path / "thursday.icustudy"
    kept = tuple(
        own for own in subject.findings if own.name in ("course", "subgroups: patterns", "parts")
    )
    file.write_bytes(
        write_study(StudyState(settings=subject.settings, findings=kept), with_data=False)
    )
    study = icu_patterns.load("demo", settings=file)
    assert "3 findings were saved" in repr(study.report(quick=True))
    assert study.saved().to_frame().problem.isna().all()


def test_a_pattern_of_few_patients_loses_even_its_name():
    stays = [[("lactate", at, 9 if n < 3 else 1) for at in (1, 47)] for n in range(30)]
    study, settings = (
        study_of(stays, [0, 1] * 15),
        QUICK.changed("search", support=0.05, abnormal_only=True),
    )
    meaning = meaning_of(mined(study, settings).patterns, 0)
    assert isinstance(meaning, CrispMeaning)
    subject = ReportSubject(study, settings, False, findings=findings_of({"Rare": meaning}, "Odd"))
    for _ in range(2):
        text = said(subject, "Saved findings")
        assert "1. Withheld" in text and "Rare" not in text and "Odd" not in text
        subject = replace(subject, thorough=True)
    assert "1. Rare Odd" in said(
        replace(subject, settings=settings.but(min_group=3)), "Saved findings"
    )


def test_saved_filters_cannot_be_subtracted_from_the_reports():
    study = StudyData(demo_cohort(60))
    study.cohort.traits["age"].values[:2] = 101
    narrower = QUICK.changed("scope", filters=[{"trait": "age", "maximum": 100}])
    subjects = {
        "runs": SavedComparison.of(narrower, pinned=QUICK),
        "bands": SavedSummary.of("Over time", narrower, names=["ph"]),
    }
    text = said(
        ReportSubject(study, QUICK, False, findings=findings_of(subjects)), "Saved findings"
    )
    assert text.count("described by subtraction") == 2


def test_a_withheld_ratio_says_why():
    rows = ForestRows(["a"], {"Ratio": [None]}, {})
    assert rows.table() == [{"Finding": "a", "Ratio": "withheld: small group"}]
    assert "fewer than 5 patients" in rows.withheld_note(5)


@pytest.mark.parametrize("seed", range(20))
def test_a_pooled_curve_is_exact_at_its_steps_and_has_no_small_one(seed):
    random = np.random.default_rng(seed)
    size = random.integers(8, 80)
    ends, event = random.integers(1, 40, size).astype(float), random.random(size) < 0.3
    exact = _curve("all", ends, event, True)
    found = pooled(Incidence((exact,), "discharge", 0), 5)
    if any(0 < own.sum() < 5 for own in (event, ~event)):
        assert found is None
        return
    (curve,) = found.curves
    # With every patient followed to an end, the incidence is the plain share by then.
    by_then = np.array([(event & (ends <= hours)).sum() for hours in curve.hours])
    assert curve.share == pytest.approx(by_then / size)
    assert (np.diff(by_then) >= 5).all() and by_then[-1] == event.sum()


def test_a_flow_in_the_report_draws_no_band_or_move_of_a_few_patients():
    stays = [
        [("lactate", 1, 9 if n < 2 else 1), ("lactate", 13, 3 if n < 10 else 1)] for n in range(30)
    ]
    study, scope = study_of(stays), Scope(slot_hours=12, window_hours=24)
    one = banded(study, scope, QUICK.banding, "lactate")

    def counts(min_group):
        traces = flow(one, np.ones(30, bool), range(2), min_group).data
        bands = {n for own in traces[: len(one.bands)] for n in np.rint(30 * own.y)}
        return bands, {int(tip.split(": ")[1].split()[0]) for tip in traces[-1].hovertext}

    assert counts(1) == ({0, 2, 10, 20, 28}, {2, 8, 20})
    assert counts(5) == ({0, 10, 20, 28}, {8, 20})


def test_a_chapter_without_slides_of_its_own_gets_one_with_its_warning():
    table = TableBlock("", [{"a": 1}])
    blocks = [Text("It leaks.", aside=True), Text("Of 9."), Text("More."), table]
    report = Report((ReportSection("New", Description("It holds.", blocks)),), "", False, "")
    assert slides_of(report)[0] == Slide(
        "It holds.", [table], "It leaks. Of 9.", ["It leaks.", "Of 9.", "More."]
    )
