"""Dropping in files, or going back to the demo."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.readers.formats.sources import Source

from . import uploads
from .data_folder import chosen_part, chosen_sources
from .saved_settings import open_settings


def loading_panel() -> None:
    key = f"uploads.{st.session_state.get('uploader', 0)}"

    def dropped() -> None:
        files = st.session_state[key]
        known = st.session_state.get("dropped files", set())
        st.session_state["dropped files"] = {file.file_id for file in files}
        sources = {file.file_id: Source.from_bytes(file.name, file.getvalue()) for file in files}
        # The box lists a settings file for as long as the data, but it is opened only once.
        _take([s for id_, s in sources.items() if not (id_ in known and _is_settings(s))])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.file_uploader(
            "Drop in your files: Excel, CSV, Parquet, an archive, or a public database",
            accept_multiple_files=True,
            key=key,
            on_change=dropped,
            help="Readings and outcomes may be in one file or several. Add a saved settings file "
            "to read them as you did last time. Nothing is written to disk.",
        )
        with st.container(width="content", gap="xsmall"):
            st.download_button(
                "Template workbook", _template, "icu-patterns-template.xlsx",
                icon=":material/download:", type="tertiary", on_click="ignore",
            )  # fmt: skip
            if uploads.current() or not state.study().cohort.synthetic:
                st.button(
                    "Use the synthetic demo", icon=":material/science:", type="tertiary",
                    on_click=uploads.use_demo,
                )  # fmt: skip
    if sources := chosen_sources():
        _take(sources, chosen_part())
        st.rerun()  # saved settings are applied further up the page
    if upload := uploads.current():
        _show(upload)


def _is_settings(source: Source) -> bool:
    return source.name.lower().endswith(".toml")


def _take(sources: list[Source], part: uploads.Subset = uploads.EVERYTHING) -> None:
    for source in filter(_is_settings, sources):
        open_settings(source.name, source.data)
    if data := [source for source in sources if not _is_settings(source)]:
        uploads.receive(data, part)


def _template() -> bytes:
    from icu_patterns.readers.template import template_workbook

    return template_workbook()


def _show(upload: uploads.Upload) -> None:
    # Imported here so that the demo opens without the readers.
    from .reading_guesses import guesses_panel

    if upload.survey is None:
        uploads.read(upload)
    assert upload.survey
    above = st.container()
    if problem := upload.survey.problem:
        message = f"{on_screen(problem)} The cohort that was loaded stays."
        above.warning(message, icon=":material/info:")
    guesses_panel(upload.survey, upload.options, confirmed=upload.confirmed)
