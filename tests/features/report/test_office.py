"""The Word, PowerPoint and Excel files."""

import io
import zipfile
from dataclasses import replace
from functools import cache

import docx
import lxml.html
import pptx
import pytest
from python_calamine import CalamineWorkbook

from icu_patterns.features.key_findings.analysis.replication import replication
from icu_patterns.features.key_findings.analysis.search import key_findings
from icu_patterns.features.key_findings.presentation.rows import finding_rows, replication_rows
from icu_patterns.features.report.document import ReportSubject
from icu_patterns.features.report.exports import report_xlsx
from icu_patterns.features.report.files import report_docx, report_html, report_pptx
from icu_patterns.features.score.analysis.learning import learnt_score
from icu_patterns.features.score.analysis.spec import score_spec
from icu_patterns.features.score.analysis.testing import score_test
from icu_patterns.features.score.presentation.items import item_rows
from icu_patterns.features.score.presentation.tables import all_models, model_rows
from icu_patterns.study.work.saved import SavedComparison, SavedFinding
from tests.cli.running import run
from tests.features.report.saving import SECOND_FILE, whole_study
from tests.features.report.studies import FORMULA, MARKUP, QUICK, awkward_study


def files_of(subject):
    report = subject.report()
    return {"docx": report_docx(report), "pptx": report_pptx(report), "xlsx": report_xlsx(subject)}


@cache
def whole():
    subject = replace(whole_study(), findings=whole_study().findings[:4])
    return subject, files_of(subject)


def tables_in(form, content):
    """Each as its lines of text."""
    if form == "xlsx":
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        )
        return [
            [[f"{c:g}" if isinstance(c, float) else str(c).strip() for c in line] for line in own]
            for own in sheets
        ]
    if form == "docx":
        tables = docx.Document(io.BytesIO(content)).tables
    else:
        slides = pptx.Presentation(io.BytesIO(content)).slides
        tables = [own.table for slide in slides for own in slide.shapes if own.has_table]
    return [[[cell.text.strip() for cell in row.cells] for row in own.rows] for own in tables]


def lines(rows):
    return [list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]


def all_text(content):
    """Every part of a file, its properties and the pictures' own too."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(archive.read(name).decode("utf-8", "ignore") for name in archive.namelist())


@pytest.mark.slow
def test_the_numbers_are_those_of_the_pages():
    subject, files = whole()
    study, settings, second = subject.study, subject.settings, subject.second
    found, spec = key_findings(study, settings), score_spec(study, settings, second)
    card = lines(item_rows(learnt_score(study, spec)))
    accuracy = lines(model_rows(all_models(score_test(study, spec, second), None)))
    on_pages = [
        lines(finding_rows(found, rates=True).table()),
        lines(replication_rows(found, replication(second, study, found)).table()),
        card,
    ]
    for form in ("docx", "xlsx"):
        tables = tables_in(form, files[form])
        assert [own for own in on_pages if own not in tables] == []
        assert [line[:6] for line in accuracy] in [[line[:6] for line in own] for own in tables]
    on_slides = tables_in("pptx", files["pptx"])
    assert card in on_slides and [line[:2] for line in accuracy] in on_slides


@pytest.mark.slow
def test_every_table_and_figure_of_the_web_page_is_in_the_other_forms():
    subject, files = whole()
    page = lxml.html.fromstring(report_html(subject.report()))
    tables = [
        [[(c.text or "").strip() for c in row] for row in own.iter("tr")]
        for own in page.iter("table")
    ]
    for form in ("docx", "xlsx"):
        there = tables_in(form, files[form])
        assert len(tables) > 15 and [own for own in tables if own not in there] == []
    document = docx.Document(io.BytesIO(files["docx"]))
    alts = [own._inline.docPr.get("descr") for own in document.inline_shapes]
    assert alts == [own.get("alt") for own in page.iter("img")]
    headings = [own.text for own in document.paragraphs if own.style.name == "Heading 1"]
    assert headings == [own.text for own in page.iter("h2")]
    story = ["Cohort", "Typical courses", "Saved findings", "Key findings", "Risk score"]
    story.append("Before an event")
    assert headings[:6] == story and headings[-2:] == ["Outcome patterns", "Methods"]


@pytest.mark.slow
def test_the_deck_has_a_slide_for_each_finding_and_nothing_runs_off_one():
    subject, files = whole()
    deck = pptx.Presentation(io.BytesIO(files["pptx"]))
    titles = [slide.shapes.title.text for slide in deck.slides]
    findings = {own.title: own.finding for own in subject.report().sections}
    assert {findings[name] for name in ("Cohort", "Key findings", "Risk score")} <= set(titles)
    assert {own.name for own in subject.findings} <= set(titles) and len(titles) < 22
    for shape in (own for slide in deck.slides for own in slide.shapes):
        assert 0 <= shape.left < shape.left + shape.width <= deck.slide_width
        assert 0 <= shape.top < shape.top + shape.height <= deck.slide_height


@pytest.mark.slow
def test_neither_cohort_nor_a_note_gives_away_an_id_or_a_file():
    subject, files = whole()
    for text in (*map(all_text, files.values()), report_html(subject.report())):
        assert "See [a patient]." in text and "ynthetic" in text
        assert "MRN88" not in text and SECOND_FILE not in text


def test_names_and_notes_stay_text_and_no_patient_is_named():
    study, note = awkward_study(), f"{FORMULA} </w:t></a:t> http://example.org \x0b\x01 mrn7703"
    saved = SavedFinding(name=MARKUP, note=note, subject=SavedComparison.of(QUICK))
    files = files_of(ReportSubject(study, QUICK, False, findings=(saved,)))
    for form, content in files.items():
        text = all_text(content)
        assert f"{FORMULA} &lt;/w:t&gt;&lt;/a:t&gt; http://example.org" in text
        assert any(
            MARKUP in cell for own in tables_in(form, content) for line in own for cell in line
        )
        for unwanted in ("mrn77", "<img", "<f>", 'targetmode="external"', "python-", "/thumbnail"):
            assert unwanted not in text.lower()


@pytest.mark.parametrize("form", ["docx", "pptx", "XLSX"])
def test_the_ending_chooses_the_form_and_an_edited_file_is_kept(form, tmp_path):
    data, file = tmp_path / "in.spmf", tmp_path / f"out.{form}"
    data.write_text("1 -1 2 -1 -2\n1 2 -1 -2\n")
    command = "report", data, "-o", file, "--min-group", 2, "--quick"
    assert [run(*command)[0] for _ in range(2)] == [0, 0]
    assert tables_in(form.lower(), file.read_bytes())
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("comments.xml", "<mine/>")
    edited, (status, _, error) = file.read_bytes(), run(*command)
    assert status == 2 and "has been edited" in error and file.read_bytes() == edited


def test_a_form_that_is_not_made_is_refused(tmp_path):
    status, _, error = run("report", "demo", "-o", tmp_path / "report.pdf")
    assert status == 2 and ".docx" in error and not list(tmp_path.iterdir())
