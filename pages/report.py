"""The report's preview, and everything that can be taken away."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import download
from icu_patterns.dashboard.waiting import in_background, wait_for
from icu_patterns.dashboard.widgets import finding, note, remembered, setting
from icu_patterns.display.spreadsheets import csv_archive, workbook
from icu_patterns.features.patterns.report import PATTERNS
from icu_patterns.features.report import exports
from icu_patterns.features.report.document import chapters_of, report_html, report_of, section_of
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
        "It is one file that opens offline and prints. It names no patient, and withholds any "
        "figure that rests on a very small group. A preview follows."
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
with (preview := preview_box()):
    show_sections([section_of(study, settings, False, chapters_of(study, False)[0])])

with progress:
    draft = wait_for("report", partial(report_of, study, settings, False))
    work = partial(report_of, study, settings, thorough)
    report = in_background("whole report", (settings, thorough), work)
shown, waiting = report or draft, report is None
with preview:
    show_sections(shown.sections[1:])

tables = partial(exports.tables_of, study, settings, thorough)
with files:
    download("Report", "report.html", partial(report_html, shown), type="primary", disabled=waiting)
    download("Tables (xlsx)", "tables.xlsx", lambda: workbook(tables()), disabled=waiting)
    with st.popover("More files"):
        download("Tables (CSV)", "tables.zip", lambda: csv_archive(tables()), disabled=waiting)
        note("Every table of the report, with all patterns, and no patient ids.")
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
