"""The guided tour. It runs on the demo in a study of its own, so the user's is never touched."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.tabs import this_tab
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError, Notice
from icu_patterns.study.settings.section import Section

from .presentation import STOPS

_TOUR = "tour"  # in the memory of the tour's own study
_KEPT = "What you saved during the tour is in a study of its own, which the Study menu lists."


class _Tour(Section):
    home: str  # the id of the study to go back to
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
        study, settings = state.study(), state.settings()
        try:
            st.markdown(markdown(wait_for("tour", lambda: stop.words(study, settings))))
        except InputError as error:  # the presenter changed a setting; the buttons must stay
            st.markdown(on_screen(error.notice))


def _running() -> _Tour | None:
    """If the user loads data of their own, the tour's study becomes one like any other."""
    running = state.memory().get(_TOUR)
    home = running and deployment.studies.get(running.home, state.kept().owner)
    if running and not state.current().state.first.is_demo:
        state.memory().pop(_TOUR, None)
        running = None
    if home:  # it counts as on screen while the tour is, also after a reload
        (home.viewers.add if running else home.viewers.discard)(this_tab())
    return running


def _start() -> None:
    running = _Tour(home=state.kept().id)
    state.switch_to(state.new_study(), will_return=True)
    _go(running, 0)


def _go(running: _Tour, at: int) -> None:
    state.memory().clear()
    state.memory().update(STOPS[at].shown | {_TOUR: running.but(at=at)})
    state.change(lambda _: STOPS[at].settings)
    state.current().notices.clear()
    st.switch_page(f"pages/{STOPS[at].page}.py")


def _end(running: _Tour) -> None:
    own = state.kept()
    state.go_on_with(running.home)
    if own.study.state.findings or own.study.state.second:
        own.study.memory.pop(_TOUR, None)
        own.viewers.discard(this_tab())
        if home := state.find():
            home.study.notices = [Notice(_KEPT)]
    else:
        deployment.studies.end(own)
    st.rerun()
