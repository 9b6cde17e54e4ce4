import re
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.blocks import Cards
from icu_patterns.features.outcome_patterns.analysis.confirmed import (
    ConfirmationStatus,
    confirmed_patterns,
)
from icu_patterns.features.patterns.report import PATTERNS
from icu_patterns.features.report.document import ReportSubject
from icu_patterns.features.report.files import report_html
from icu_patterns.features.settings_file import read_settings
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns import crisp
from icu_patterns.study.settings import Settings
from tests.cli.running import run, run_json
from tests.features.report.studies import MARKUP, QUICK, awkward_study, report_of
from tests.making import study_of

DEMO = StudyData(demo_cohort())


def words(html):
    """The file less its script, and with the words of its figures and spreadsheets."""
    html = html[: html.index("<script>")]
    return re.sub(r';base64,([^"]*)', lambda own: b64decode(own[1]).decode(), html)


def section(report, title):
    return next(own for own in report.sections if own.title == title)


def test_the_command_reports_the_numbers_of_the_other_commands(tmp_path):
    file = tmp_path / "report.html"
    status, out, _ = run("report", "demo", "-o", file, "--support", "30%", "--quick")
    assert (status, out) == (0, "")
    html = words(file.read_text("utf-8"))
    mined = run_json("mine", "demo", "--support", "30%", "--or-worse", "--limit", 0)
    assert f"{mined['maximal']:,} maximal patterns occur in at least 30% of 363 patients" in html
    assert f"E {mined['E']:.3f}, J {mined['J']:.3f} and Q {mined['Q']:.3f}" in html
    for base in run_json("compare", "demo")["bases"]:
        assert "".join(f"<td>{base[name]:.3f}</td>" for name in "QEJ") in html
    assert "Synthetic data." in html and "resamples" not in html


def test_the_methods_state_the_settings_and_cite_what_was_used():
    saved = read_settings(
        (Path(__file__).parents[1] / "format-1.toml").read_bytes(), ""
    ).settings_for(StudyData(demo_cohort()))
    report = report_of(DEMO, saved.changed("prediction", raw_readings=False), True)
    assert all(own.complete for own in report.sections)
    for phrase in (
        "synthetic patients of 363 (Burned area ≥ 20 and ≤ 80 %; Inhalation injury: no)",
        "first 4 days",
        "8 slots of 12 h",
        "lowest reading",
        "We set the cuts of urine ourselves",
        "early, 0–24 h",
        "with any gaps",
        "at most 2 days from first to last event and 5 events",
        "the half that the cuts were not learnt from",
        "10% and 25% support",
        "50 bootstrap resamples",
        "4 even triangles",
        "a gap of at most 12 h",
        "the seed 11",
    ):
        assert phrase in report.methods
    citations = report.sections[-1].description.blocks[-2].citations
    cited = re.findall(r"\d+", "".join(re.findall(r"\[[\d, ]+\]", report.methods)))
    assert list(dict.fromkeys(map(int, cited))) == list(range(1, len(citations) + 1))
    assert any("Keogh" in work for work in citations)
    assert not any("TSET" in work for work in citations)


def test_only_confirmed_outcome_patterns_are_shown():
    def cards(study):
        blocks = section(report_of(study, QUICK, True), "Outcome patterns").description.blocks
        return [card for block in blocks if isinstance(block, Cards) for card in block.html()]

    assert cards(DEMO) and not any("nconfirmed" in card for card in cards(DEMO))
    outcome = DEMO.cohort.outcomes[0]
    noise = StudyData(replace(DEMO.cohort, outcomes=(replace(outcome, codes=outcome.codes[::-1]),)))
    assert confirmed_patterns(noise, QUICK).count(ConfirmationStatus.UNCONFIRMED) > 0
    assert cards(noise) == []


@pytest.mark.parametrize("has_outcome", [True, False])
def test_names_stay_text_and_no_patient_or_file_is_named(has_outcome):
    cohort = awkward_study().cohort
    study = StudyData(cohort if has_outcome else replace(cohort, outcomes=()))
    html = report_html(report_of(study, QUICK, True))
    assert "&lt;img src=" in html and "<img src" not in html and MARKUP[:10] not in html
    html = words(html)
    assert "MRN77" not in html
    assert "ynthetic data" not in html


@pytest.mark.parametrize(
    "study",
    [
        study_of([[("lactate", 0, 1)]]),
        study_of([[("x", 0, 1), ("x", 30, 1)]] * 3, died=[0, 0, 0]),
        study_of([[("x", 0, 1)], [("y", 30, 2)], []], died=[-1, -1, -1]),
    ],
    ids=["one patient", "a constant", "no known outcome"],
)
def test_a_section_without_a_result_says_why(study):
    report = report_of(study, QUICK.but(min_group=1), True)
    assert not section(report, "Outcome patterns").complete
    assert "Minimal predictive" not in report.methods
    assert "No base can be ranked" in report_html(report)


def test_a_search_that_is_too_large_is_not_shown_in_part():
    report = report_of(DEMO, QUICK.changed("search", max_patterns=50, support=0.2), False)
    assert not section(report, "Patterns").complete
    assert (
        "more than 50 frequent patterns" in section(report, "Patterns").description.blocks[0].text
    )


def test_the_command_replaces_nothing_but_a_report(tmp_path):
    data, link, file = (tmp_path / name for name in ("in.spmf", "link.html", "out.html"))
    data.write_text(sequences := "1 -1 2 -1 -2\n1 2 -1 -2\n")
    link.symlink_to(data)
    for place, message in (
        (data, "is not a report"),
        (link, "is not a report"),
        (tmp_path, "is a folder"),
        (tmp_path / "absent" / "out.html", "does not exist"),
    ):
        status, _, err = run("report", data, "-o", place)
        assert status == 2 and message in err
    assert data.read_text() == sequences
    assert [run("report", data, "-o", file, "--min-group", 2)[0] for _ in range(2)] == [0, 0]
    assert "the sequences of 2 patients" in file.read_text("utf-8")


def test_only_a_chosen_support_or_limit_makes_a_report_search_a_great_many_patterns(monkeypatch):
    monkeypatch.setattr(crisp, "PREVIEW_LIMIT", 2000)
    study, settings = StudyData(DEMO.source), Settings()
    chosen = settings.changed("search", support=0.2), settings.changed("search", max_patterns=10**6)
    for own, support in zip((settings, *chosen), ("40%", "20%", "20%"), strict=True):
        subject = ReportSubject(study, own, thorough=False)
        text = subject.section(PATTERNS).description.blocks[0].text
        assert f"at least {support} of 363" in text
        assert f"at least {support} of the" in PATTERNS.methods(subject.request, lambda *_: "")


def test_a_report_on_sequences_speaks_of_no_bands_and_no_medians(tmp_path):
    data, file = tmp_path / "in.spmf", tmp_path / "out.html"
    data.write_text("1 -1 2 -1 -2\n1 2 -1 -2\n" * 6)
    assert run("report", data, "-o", file, "--quick")[0] == 0
    text = file.read_text("utf-8")
    assert "of the patients showed." in text and "50% support. Each base" in text
    assert not any(own in text for own in ("typical states", "share of abnormal", "by medians"))
