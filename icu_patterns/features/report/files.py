"""The report as HTML, as a Word document and as slides, and its figures as an archive."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from icu_patterns.display.blocks import Cards, FigureBlock, Slide, TableBlock, Text
from icu_patterns.display.html import STYLE, TEMPLATES
from icu_patterns.display.office.package import is_sealed
from icu_patterns.display.spreadsheets import zip_file

from .document import Report, ReportSection

TITLE = "Temporal patterns in intensive care"
_SYNTHETIC = "Synthetic data. These patients are simulated, so nothing here is clinical evidence."


def report_html(report: Report) -> str:
    return TEMPLATES.get_template("report.html").render(
        report=report, title=_title(report), opening=_opening(report), style=STYLE
    )


def report_docx(report: Report) -> bytes:
    from icu_patterns.display.office.word import word_file

    summary = [own.finding for own in report.summary]
    return word_file(_title(report), _opening(report), summary, report.blocks, report.synthetic)


def report_pptx(report: Report) -> bytes:
    from icu_patterns.display.office.deck import deck_file

    return deck_file(TITLE, _opening(report), slides_of(report), report.synthetic)


def figure_archive(report: Report) -> bytes:
    return zip_file(
        {
            f"{number:02}-{figure.name}.{form}": figure.picture(form, report.synthetic)
            for number, figure in enumerate(report.figures, 1)
            for form in ("svg", "png")
        }
    )


def is_report(file: Path) -> bool:
    """Of a Word, PowerPoint or Excel file, only while nobody has edited it."""
    with file.open("rb") as stream:
        start = stream.read(200)
    return b'<meta name="generator" content="icu-patterns">' in start or is_sealed(file)


def slides_of(report: Report) -> list[Slide]:
    slides = [slide for own in report.sections if own.on_slides for slide in _slides(own)]
    on_outcomes = (
        "These are observational data. A pattern goes with an outcome, and need not cause it.",
        "The findings were picked in these patients, so their ratios are too large on average. "
        "Other patients are the fair test.",
    )
    without = (
        "These data have no outcome, so a pattern is only common, and neither good nor bad.",
    )
    limits = (
        *(on_outcomes if report.has_outcome else without),
        "Patterns depend on the bands, and on who was measured and when.",
        "This is for research and audit, not for decisions about a patient.",
    )
    return [*slides, Slide("Limitations", [Text("\n".join(limits))], notes=[report.methods])]


def _slides(section: ReportSection) -> Iterator[Slide]:
    """Its own, or else its finding over its first figure or table.

    Its warnings stand on the first slide, and the rest of its text is for the speaker.
    """
    blocks = section.description.blocks
    slides = [own for own in blocks if isinstance(own, Slide)]
    texts = [own for own in blocks if isinstance(own, Text) and own.text and not own.of_cards]
    warnings, leads = (
        [own.text for own in texts if own.kind == "paragraph" and own.aside == aside]
        for aside in (True, False)
    )
    figures = [own for own in blocks if isinstance(own, FigureBlock)]
    shown = [*figures, *(own for own in blocks if isinstance(own, TableBlock | Cards))]
    if not slides and shown and section.finding:
        slides = [Slide(section.finding, shown[:1], "".join(leads[:1]))]
    for at, slide in enumerate(slides):
        caption = " ".join([*warnings * (not at), slide.caption])
        yield replace(slide, caption=caption, notes=slide.notes or [own.text for own in texts])


def _title(report: Report) -> str:
    return TITLE + " (synthetic data)" * report.synthetic


def _opening(report: Report) -> list[str]:
    made = f"Made on {date.today().isoformat()} from the data with the digest {report.digest}."
    use = "For research and audit, not for decisions about a patient."
    return [f"{use} {made}", *[_SYNTHETIC] * report.synthetic]
