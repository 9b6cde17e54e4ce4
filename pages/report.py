"""The report's preview, and everything that can be taken away."""

from dataclasses import replace
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import download
from icu_patterns.dashboard.waiting import in_background, wait_for
from icu_patterns.dashboard.widgets import finding, note, remembered, setting
from icu_patterns.display.spreadsheets import csv_archive
from icu_patterns.features.patterns.report import PATTERNS
from icu_patterns.features.report import exports
from icu_patterns.features.report.document import ReportSubject
from icu_patterns.features.report.files import figure_archive, report_docx, report_html, report_pptx
from icu_patterns.features.report.view import preview_box, show_sections
from icu_patterns.features.saved.view.findings import saved_findings
from icu_patterns.features.saved.view.menu import save_buttons
from icu_patterns.features.settings_file import write_settings

headline = st.container(gap=None)
study, settings = state.study(), state.settings()
patients = "synthetic patients" if study.cohort.synthetic else "patients"
with headline:
    finding(f"The report on these {patients}, with the settings now chosen.")
    note(
        "It comes as a web page that opens offline, as a Word document and as slides. It names no "
        "patient, and withholds any figure that rests on a very small group. A preview follows."
    )

with st.container(horizontal=True):
    files = st.container(horizontal=True, width="content")
    with st.popover("Save study", icon=":material/save:"), st.container(gap="xsmall"):
        save_buttons("report")
    download("Save settings", "settings.toml", partial(write_settings, settings, study.cohort))
with st.container():
    saved_findings()
with (progress := st.container(horizontal=True, vertical_alignment="bottom")):
    setting(st.number_input, "Smallest group to describe", "min_group", help=True, width=210)
    thorough = remembered(
        st.toggle,
        "With resamples and outcome patterns",
        "report.thorough",
        True,
        help="These take the longest. They say how sure the highest Q is, and which patterns "
        "predict the outcome beyond chance.",
    )
whole = ReportSubject(study, settings, thorough, state.second_cohort(), state.findings())
quick = replace(whole, thorough=False)
with (preview := preview_box()):
    show_sections([quick.section(quick.chapters[0])])

with progress:
    draft = wait_for("report", quick.report)
    report = in_background("whole report", whole, whole.report)
shown, waiting = report or draft, report is None
with preview:
    show_sections(shown.sections[1:])

with files:
    offer = partial(download, disabled=waiting)
    offer("Report", "report.html", partial(report_html, shown), type="primary")
    offer("Word", "report.docx", partial(report_docx, shown))
    offer("Slides", "slides.pptx", partial(report_pptx, shown))
    offer("Tables (xlsx)", "tables.xlsx", partial(exports.report_xlsx, whole))
    with st.popover("More files"):
        offer("Figures (SVG and PNG)", "figures.zip", partial(figure_archive, shown))
        offer("Tables (CSV)", "tables.zip", lambda: csv_archive(exports.all_tables(whole)))
        note("Every figure and table of the report, with all patterns, and no patient ids.")
        mined = any(own.title == PATTERNS.title and own.complete for own in draft.sections)
        matrix = partial(exports.pattern_matrix, study, settings)
        download("Patient × pattern matrix", "matrix.csv", matrix, disabled=not mined)
        note(
            "It holds patient ids. 1: with the pattern; 0: without; empty: not measured enough to "
            f"tell, or only a more severe version. Up to the first "
            f"{exports.matrix_columns(len(study.cohort)):,} patterns."
        )
        spmf = partial(exports.spmf_archive, study, settings)
        download("Sequences for SPMF", "spmf.zip", spmf, disabled=not mined)
        note("Patient-level: each one's mined events, plain and timed, with a legend and no ids.")
