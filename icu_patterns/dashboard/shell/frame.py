"""What surrounds every page."""

import logging
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.browser import attend
from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.gone import gone_page
from icu_patterns.dashboard.shell.messages import messages, reading_progress
from icu_patterns.dashboard.shell.plot import load_library
from icu_patterns.dashboard.sidebar import ScopeUsed, sidebar
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.errors import InputError

Part = Callable[[], None]
_PATIENCE = 0.5  # seconds before the reading of files shows its progress


def show(
    page: StreamlitPage, used: ScopeUsed, menu: Part, banner: Part, buttons: Sequence[Part]
) -> None:
    """`menu` heads the sidebar, `buttons` end it, and `banner` stands above the page."""
    # These keep their places whether or not they have anything to say.
    above, body, below = st.container(), st.container(), st.container(gap=None)
    if why := state.attach():
        with body:
            gone_page(why)
        return
    study = state.current()
    with below:
        attend(state.kept().id, study)
        st.fragment(_keep_watch, run_every=5 if deployment.sign_in else 30)()
    is_read = study.finish(_PATIENCE)
    state.mark_as_seen()
    with st.sidebar, _plainly():
        sidebar(used, menu, buttons)
    if not is_read:
        with above:
            reading_progress(study)
        st.rerun()
    with above, _plainly():
        messages(study, page.url_path)
        banner()
    with body, _plainly():
        page.run()
    with below:
        load_library()
        _load_widgets()


def _load_widgets() -> None:
    """A widget's code is fetched when one is first drawn, so let that be while the user reads."""
    if not st.session_state.get("widgets loaded"):
        st.html("<style>.st-key-unseen { display: none; }</style>")
        with st.container(key="unseen"):
            st.toggle("Unseen")
            st.slider("Unseen")
            st.pagination(2)
            st.text_input("Unseen")
        st.session_state["widgets loaded"] = True


def _keep_watch() -> None:
    """Clears the screen once the study or the sign-in has ended.

    While a timer like this runs, a browser also asks for the page again as soon as it reconnects.
    """
    state.kept()


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.warning(on_screen(error.notice), icon=":material/info:")
    except Exception as error:
        report_fault(error)


def report_fault(error: Exception) -> bool:
    """Log where a fault arose but not its message, which may quote patient data."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("icu_patterns").error("%s at:\n%s", type(error).__name__, frames)
    st.error(
        "This page met a fault in the program. Your data and settings are still loaded. "
        "The terminal that started the dashboard shows where it arose."
    )
    return True
