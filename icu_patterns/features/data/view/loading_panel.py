"""The study's files: dropping them in, correcting how they are read, and removing them."""

from dataclasses import replace
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import download
from icu_patterns.dashboard.shell.messages import cancel_files, unread_words
from icu_patterns.dashboard.shell.uploads import drop_box
from icu_patterns.display.text import markdown
from icu_patterns.features.changes import revise, take, use_demo
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.work.state import FileSet, Unread

from .data_folder import chosen_files

_MAX_LISTED = 30


def loading_panel() -> None:
    study = state.current()
    loaded = study.state.first
    with st.container(horizontal=True, vertical_alignment="bottom"):
        drop_box(
            "Drop in your files: Excel, CSV, SPSS, Stata, SAS, Parquet, an archive, a public "
            "database or a saved study",
            "uploads",
            lambda sources: receive(FileSet(sources)),
            accept_multiple_files=True,
            help="Readings and outcomes may be in one file or several, and you can add more later. "
            "Add saved settings to read them as you did last time. Nothing is written to disk.",
        )
        with st.container(width="content", gap="xsmall"):
            download(
                "Template workbook", "template.xlsx", _template, of_data=False, type="tertiary"
            )
            if not loaded.is_demo:
                st.button(
                    "Use the synthetic demo", icon=":material/science:", type="tertiary",
                    on_click=state.do, args=(use_demo,),
                )  # fmt: skip
    if files := chosen_files():
        receive(files)
        st.rerun()
    if isinstance(study.pending, Unread):
        _unread(study.pending)
    elif (own := loaded.files) and loaded.survey:
        from .reading_guesses import guesses_panel  # here, so that the demo opens without readers

        _file_list(own)
        guesses_panel(loaded.survey, own)


def receive(files: FileSet) -> None:
    state.begin(partial(take, files=files))


def _template() -> bytes:
    from icu_patterns.readers.template import template_workbook

    return template_workbook()


def _unread(unread: Unread) -> None:
    from .reading_guesses import answer_buttons, guesses_panel

    files = unread.files
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(unread_words(unread), icon=":material/info:")
        st.button("Cancel", "unread.cancel", on_click=cancel_files)
    answer_buttons(unread.survey, files)
    _file_list(files)
    guesses_panel(unread.survey, files)


def _without(source: Source, files: FileSet) -> FileSet:
    return replace(files, sources=tuple(own for own in files.sources if own != source))


def _file_list(files: FileSet) -> None:
    if not 1 < len(files.sources) <= _MAX_LISTED:
        return
    with st.container(horizontal=True, gap="xsmall"):
        for at, source in enumerate(files.sources):
            st.button(
                markdown(f"Remove {source.name}"), f"file.{at}.{source.name}",
                on_click=state.begin, args=(partial(revise, files, partial(_without, source)),),
                icon=":material/close:",
            )  # fmt: skip
