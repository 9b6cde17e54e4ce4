"""What surrounds every page."""

import logging
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from icu_patterns.dashboard import state
from icu_patterns.dashboard.sidebar import sidebar
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.display.charts import figure
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError


def show(page: StreamlitPage, banner: Callable[[], None], button: Callable[[], None]) -> None:
    """`banner` is drawn above every page, and `button` at the foot of the sidebar."""
    # One container whether or not it has anything to say, so that the page below keeps its place.
    above = st.container()
    if refusal := state.memory().pop("refusal", None):
        above.warning(markdown(refusal), icon=":material/block:")
        st.toast("That was refused. The top of the page says why.", icon=":material/block:")
    parts: list[Callable[[], None]] = [partial(sidebar, button), banner, page.run]
    for part, place in zip(parts, (st.sidebar, above, st.container()), strict=True):
        with place:
            try:
                part()
            except InputError as error:
                st.warning(on_screen(error.notice), icon=":material/info:")
            except Exception as error:
                report_fault(error)
    if not st.session_state.get("charts loaded"):
        st.session_state["charts loaded"] = True
        _load_charts()


def _load_charts() -> None:
    """An empty chart has the browser load Plotly while the user reads, not at the next click."""
    hidden, clear = {"visible": False}, "rgba(0,0,0,0)"
    look: dict[str, Any] = {
        "xaxis": hidden,
        "yaxis": hidden,
        "paper_bgcolor": clear,
        "plot_bgcolor": clear,
    }
    st.plotly_chart(figure([{}], height=10, **look), config={"staticPlot": True}, alt="No content")


def report_fault(error: Exception) -> bool:
    """Log where a fault arose but not its message, which may quote patient data."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("icu_patterns").error("%s at:\n%s", type(error).__name__, frames)
    st.error(
        "This page met a fault in the program. Your data and settings are still loaded. "
        "The terminal that started the dashboard shows where it arose."
    )
    return True
