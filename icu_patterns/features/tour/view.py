"""The guided tour. It runs on the demo, and then puts back whatever was loaded."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData

from .presentation import STOPS

_SET_ASIDE = ("study", "settings", "memory", "upload", "loaded with", "saved")


@dataclass
class _Tour:
    study: StudyData
    set_aside: dict[str, Any]
    at: int = 0


def tour_button() -> None:
    """Starts the tour, or ends the one that runs."""
    if running := _running():
        if st.button("End the tour", "tour.leave", icon=":material/close:", width="stretch"):
            _end(running)
    elif st.button(
        "Guided tour",
        "tour.start",
        "Six steps on the synthetic demo. Your data and settings come back when it ends.",
        icon=":material/tour:",
        width="stretch",
    ):
        _start()


def tour() -> None:
    """The current step's panel, if a tour runs."""
    if not (running := _running()):
        return
    stop, at, last = STOPS[running.at], running.at, len(STOPS) - 1
    with st.container(border=True, gap="xxsmall", key="tour-panel"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f":primary-badge[Tour {at + 1} of {len(STOPS)}] **{markdown(stop.title)}**",
                width="stretch",
            )
            if st.button("Back", "tour.back", disabled=at == 0):
                _go(running, at - 1)
            if st.button("Next" if at < last else "Finish", "tour.next", type="primary"):
                if at == last:
                    _end(running)
                _go(running, at + 1)
        settings = state.settings()
        try:
            st.markdown(markdown(wait_for("tour", lambda: stop.words(running.study, settings))))
        except InputError as error:  # the presenter changed a setting; the buttons must stay
            st.markdown(on_screen(error.notice))


def _running() -> _Tour | None:
    running = st.session_state.get("tour")
    if running and running.study is not state.study():  # other data were loaded meanwhile
        del st.session_state["tour"]
        return None
    return running


def _start() -> None:
    state.study()
    set_aside = {key: st.session_state.pop(key) for key in _SET_ASIDE if key in st.session_state}
    state.open_cohort(demo_cohort())
    st.session_state["tour"] = running = _Tour(state.study(), set_aside)
    _go(running, 0)


def _go(running: _Tour, at: int) -> None:
    running.at = at
    state.memory().clear()
    state.memory().update(STOPS[at].shown)
    state.change(lambda _: STOPS[at].settings)
    st.switch_page(f"pages/{STOPS[at].page}.py")


def _end(running: _Tour) -> None:
    for key in (*_SET_ASIDE, "tour"):
        st.session_state.pop(key, None)
    st.session_state.update(running.set_aside)
    st.rerun()
