"""Undo, and saving, opening and closing the study, at the top of the sidebar."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import download
from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.gone import other_studies
from icu_patterns.dashboard.shell.uploads import drop_box
from icu_patterns.dashboard.widgets import note
from icu_patterns.display.text import markdown
from icu_patterns.features.changes import open_file
from icu_patterns.features.study_file import SUFFIX, write_study
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.work.store import KEPT_HOURS


def study_menu() -> None:
    study = state.current()
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        # A new key closes it, so that it does not hide what an action has led to.
        key = f"study menu.{state.kept().id}.{st.session_state.get('study file.drops')}"
        if (menu := st.popover("Study", key=key, width="stretch", on_change="rerun")).open:
            with menu:
                _menu()
        for label, revisions, act in (
            ("Undo", study.past, lambda: state.current().undo()),
            ("Redo", study.future, lambda: state.current().redo()),
        ):
            what = markdown(f"{label} {revisions[-1].label}") if revisions else None
            st.button(label, label, what, act, disabled=not revisions)


def save_buttons(place: str) -> None:
    save = partial(write_study, state.current().state)
    download(
        "Save study without patient data",
        f"study{SUFFIX}",
        partial(save, with_data=False),
        place=place,
    )
    note("It holds the settings, the saved findings and your notes, but no id or file name.")
    name = f"study-with-patient-data{SUFFIX}"
    download("Save study with patient data", name, partial(save, with_data=True), place=place)
    note("It also holds every cleaned reading, with ids. Keep it as safe as the data themselves.")


def _menu() -> None:
    with st.container(gap="xsmall"):
        save_buttons("menu")
        drop_box("Open study, or saved settings", "study file", _open)
        with st.container(horizontal=True):
            st.button("New study", on_click=lambda: state.switch_to(state.new_study()))
            is_closing = st.button("Close study")
        if is_closing:
            st.warning("Whatever you have not saved will be lost, and Undo cannot bring it back.")
            st.button(
                "Close it", type="primary", on_click=lambda: deployment.studies.end(state.kept())
            )
        stays = f"{KEPT_HOURS} hours without use" if state.kept().lasting else "as long as this tab"
        note(f"This study stays in the server’s memory for {stays}, or until the server stops.")
        other_studies()


def _open(sources: tuple[Source, ...]) -> None:
    state.begin(lambda now, _: open_file(now, sources[0]))
