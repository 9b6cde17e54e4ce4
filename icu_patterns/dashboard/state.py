"""The study that this tab shows. It lives in the server's store, and the tab holds only its id."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.tabs import this_tab
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.edits import change_settings
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.saved import SavedFinding
from icu_patterns.study.work.state import Action, Change, StudyState
from icu_patterns.study.work.store import KeptStudy

_ID, _SEEN = "study id", "study as seen"


def attach() -> str:
    """Find this tab's study at the start of a run. If it is gone, this says why."""
    tab, store = this_tab(), deployment.studies
    assert tab.owner
    st.session_state[_ID] = wanted() or store.last_left(tab.owner)
    if st.session_state[_ID] is None:
        switch_to(new_study())
    if not (own := find()):
        return store.why_gone(st.session_state[_ID], tab.owner)
    own.viewers.add(tab)
    own.study.used = time.monotonic()
    return ""


def wanted() -> str | None:
    return st.session_state.get(_ID) or st.query_params.get("study")


def forget_ended_study() -> None:
    """Its widgets would hold its results, and so its cohort, until the next click."""
    if (id := st.session_state.get(_ID)) and this_tab().owner and not find():
        st.session_state.clear()
        st.session_state[_ID] = id


def find() -> KeptStudy | None:
    owner = this_tab().owner
    return deployment.studies.get(st.session_state.get(_ID) or "", owner) if owner else None


def kept() -> KeptStudy:
    if not (own := find()):
        st.rerun()  # it was closed, or its owner signed out, while this was on screen
    return own


def new_study() -> KeptStudy:
    identity = this_tab().identity
    assert identity and identity.has_access
    return deployment.studies.new(identity.owner, lasting=identity.lasting)


def switch_to(other: KeptStudy, *, will_return: bool = False) -> None:
    if (own := find()) and not will_return:
        own.viewers.discard(this_tab())
    other.viewers.add(this_tab())
    go_on_with(other.id)


def go_on_with(id: str) -> None:
    """If that study has ended, the next run says why."""
    st.session_state.update({_ID: id, _SEEN: None})


def current() -> OpenStudy:
    return kept().study


def study() -> StudyData:
    return current().state.study


def settings() -> Settings:
    return current().state.settings


def second_cohort() -> StudyData | None:
    return current().state.test


def findings() -> tuple[SavedFinding, ...]:
    return current().state.findings


def memory() -> dict[str, Any]:
    """What pages remember that is not a setting. Only plain values outlast a change of cohort."""
    return current().memory


def do(action: Action) -> None:
    """Unless it is refused; then the page says why, and nothing changes."""
    current().do(action)


def begin(reading: Callable[[StudyState, object], Action]) -> None:
    """For an action that has to read files first. Every page shows its progress.

    `reading` is given the state and what is pending, once any earlier files have been read.
    """
    own = current()
    own.begin(lambda: reading(own.state, own.pending))


def mark_as_seen() -> None:
    st.session_state[_SEEN] = _view_of(current().state)


def _view_of(state: StudyState) -> tuple[int, Settings]:
    return id(state.first), state.settings


def change(changed: Callable[[Settings], Settings]) -> bool:
    def action(state: StudyState) -> Change:
        # A widget's callback rests on what its page showed, such as the second filter or the cuts.
        if st.session_state.get(_SEEN) not in (None, _view_of(state)):
            raise InputError(
                "This page was out of date, perhaps because another tab shows the same study. "
                "Make your change again."
            )
        return change_settings(changed, state)

    is_accepted = current().do(action)
    mark_as_seen()
    return is_accepted


def update(section: str, **changes: Any) -> bool:
    return change(lambda old: old.changed(section, **changes))
