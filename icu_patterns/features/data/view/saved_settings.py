"""Opening a settings file, after the data or before them."""

from dataclasses import dataclass

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.features.fit import check_fit
from icu_patterns.features.settings_file import data_notice, read_settings
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

from . import uploads


@dataclass
class _Saved:
    name: str
    settings: Settings
    digest: str | None
    given_to: list[Source] | None = None  # the files that were last read with its mapping
    due: bool = True  # not yet tried on the cohort


def open_settings(name: str, content: bytes) -> None:
    """Keep a settings file for `apply_saved_settings`."""
    try:
        st.session_state["saved"] = _Saved(name, *read_settings(content, name))
    except InputError as error:
        state.memory()["refusal"] = f"{error.notice.words()} Nothing was changed."


def settings_opener() -> None:
    """The button that takes a settings file."""
    key = f"settings file.{st.session_state.get('settings files', 0)}"

    def dropped() -> None:
        file = st.session_state[key]
        st.session_state["settings files"] = st.session_state.get("settings files", 0) + 1
        open_settings(file.name, file.getvalue())

    with st.popover("Open settings", icon=":material/upload:", key=f"{key}.popover"):
        st.file_uploader("A settings file saved from the Report page", key=key, on_change=dropped)
        st.caption("You can open it before your data. They are then read as you saved it.")


def apply_saved_settings() -> None:
    """Try an opened file on the cohort, and say how that went. Call it before files are read."""
    saved: _Saved | None = st.session_state.get("saved")
    upload = uploads.current()
    if saved and upload and upload.survey is None:
        _prepare(saved, upload)
    elif saved and saved.due:
        _try(saved, upload)
        st.rerun()  # the sidebar is drawn already
    if text := state.memory().pop("opened settings", None):
        st.success(markdown(text), icon=":material/check:")
    if saved:
        with st.container(horizontal=True, vertical_alignment="center"):
            waiting = f"{saved.name} will be used for the next files dropped in on the Data page."
            st.caption(markdown(waiting), width="content")
            st.button("Forget it", on_click=_forget, type="tertiary")


def _prepare(saved: _Saved, upload: uploads.Upload) -> None:
    """New files are read with the saved mapping, until the user corrects it."""
    if upload.settings is not None:
        return
    if upload.sources == saved.given_to:
        saved.settings = saved.settings.but(reading=upload.options)
    else:
        upload.options, upload.confirmed = saved.settings.reading, True
    saved.given_to, saved.due = upload.sources, True


def _try(saved: _Saved, upload: uploads.Upload | None) -> None:
    study, reread = state.study(), None
    try:
        if upload and (upload.options != saved.settings.reading or not _is_loaded(upload)):
            study, reread = _read_again(upload, saved.settings)
        check_fit(study, saved.settings)
    except InputError as error:
        saved.due = False
        why = error.notice.words()
        state.memory()["refusal"] = f"{saved.name} does not fit. {why} No setting was changed."
        return
    if reread:
        state.open_cohort(study.cohort, reread.options)
        st.session_state["upload"] = reread
    # The mapping now belongs to the loaded files, and must not be taken for the next ones.
    st.session_state["loaded with"] = saved.settings.reading
    state.change(lambda _: saved.settings)
    saved.due, differs = False, data_notice(study.cohort, saved.digest)
    state.memory()["opened settings"] = f"Opened {saved.name}. {differs}"
    if not differs or (upload and study.cohort.outcomes):  # or else its data may be still to come
        _forget()


def _is_loaded(upload: uploads.Upload) -> bool:
    return upload.survey is not None and upload.survey.cohort is not None


def _read_again(upload: uploads.Upload, settings: Settings) -> tuple[StudyData, uploads.Upload]:
    """The files under the saved mapping, without replacing the loaded cohort yet."""
    from icu_patterns.readers.survey import survey

    found = wait_for(
        "saved settings", lambda: survey(upload.sources, settings.reading, *upload.part)
    )
    if found.cohort is None:
        assert found.problem is not None
        raise InputError(found.problem.cause, *found.problem.cures)
    return StudyData(found.cohort), uploads.Upload(
        upload.sources, settings.reading, upload.part, survey=found, confirmed=True
    )


def _forget() -> None:
    st.session_state.pop("saved", None)
