"""The report and the downloads, and clicks on the Data and Report pages."""

import subprocess
import tempfile
from functools import partial

from benchmarks.clicks import STOPWATCH
from benchmarks.timing import (
    COMMAND,
    OUTCOMES_A,
    OUTCOMES_B,
    SET_A,
    SET_B,
    process,
    report,
    seconds,
)
from icu_patterns.display.spreadsheets import workbook
from icu_patterns.features.report import exports
from icu_patterns.features.report.files import report_docx, report_html, report_pptx
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from tests.browser.driving import Visitor, chromium, dashboard
from tests.features.report.studies import report_of, tables_of


def run() -> None:
    time_commands()
    time_downloads()
    time_clicks()


def time_commands():
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (
            ("the demo", ["demo"]),
            ("set A", [SET_A, "--outcomes", OUTCOMES_A]),
            ("set A, --quick", [SET_A, "--outcomes", OUTCOMES_A, "--quick"]),
            ("set B", [SET_B, "--outcomes", OUTCOMES_B]),
        ):
            taken, _, status = process(COMMAND, "report", *data, "-o", f"{folder}/report.html")
            assert status == 0
            report(f"report, the whole process, {name}", taken, "s", at_most=10)


def time_downloads():
    study = StudyData(load([Source.from_path(SET_A)], Source.from_path(OUTCOMES_A)))
    settings = Settings()
    made = report_of(study, settings, True)
    report_html(made)  # which imports Matplotlib
    for name, make in (
        ("HTML, with its figures", partial(report_html, made)),
        ("Word", partial(report_docx, made)),
        ("slides", partial(report_pptx, made)),
        ("tables as xlsx", lambda: workbook(tables_of(study, settings, False))),
        ("patient × pattern matrix", partial(exports.pattern_matrix, study, settings)),
        ("sequences for SPMF", partial(exports.spmf_archive, study, settings)),
    ):
        report(f"set A: {name}", seconds(make, repeats=1, warm_up=False), "s")


def actions(visitor):
    def at_least(text):
        box = visitor.page.get_by_label("at least")
        box.fill(text)
        box.press("Enter")
        visitor.settle()

    for text in (
        *("When measured", "Also the variables that are not mined", "Left out", "Table 1"),
        *("Phases", "Add a phase", "Outcome and units", "Filters"),
    ):
        yield f"click: {text}", partial(visitor.click, text)
    yield "filter added", partial(visitor.choose, "Add a filter", "Age")
    yield "filter narrowed", partial(at_least, "65")


def time_clicks():
    with chromium() as browser, dashboard(stdout=subprocess.DEVNULL) as address:
        visitor = Visitor(browser, address)
        visitor.load_set_a()
        visitor.page.evaluate(STOPWATCH)
        for action, act in actions(visitor):
            act()
            taken = visitor.page.evaluate("(window.drawn - window.acted) / 1000")
            report(f"set A, Data page: {action}", taken, "s", at_most=0.5)
        visitor.page.get_by_role("link", name="Report", exact=True).click()
        for what, text in (("the preview", "We studied"), ("resamples too", "of 200 resamples")):
            visitor.page.get_by_text(text).first.wait_for()
            taken = visitor.page.evaluate("(performance.now() - window.acted) / 1000")
            report(f"set A, Report page: {what}", taken, "s")
