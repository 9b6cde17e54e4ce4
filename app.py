"""Navigation."""

import streamlit as st

from icu_patterns.dashboard.frame import show
from icu_patterns.features.registry import FEATURES
from icu_patterns.features.tour.view import tour, tour_button
from icu_patterns.server.application import options
from icu_patterns.server.sessions import forget_old_widgets
from icu_patterns.server.sign_in import require_sign_in

# Drawn here, since the browser would fetch a named icon from an outside host.
ICON = (
    '<svg viewBox="0 0 24 24"><path d="M1 13h5l3-9 5 16 3-7h6" fill="none" stroke="#2a9aa3" '
    'stroke-width="3" stroke-linejoin="round"/></svg>'
)


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide")
    require_sign_in()
    forget_old_widgets()
    pages = [st.Page(f"pages/{own.name}.py", title=own.title) for own in FEATURES]
    # A default page has no address of its own, so an unlisted one leads on to Patterns.
    start = st.Page(
        lambda: st.switch_page("pages/patterns.py"),
        title="ICU patterns",
        default=True,
        visibility="hidden",
    )
    show(st.navigation([start, *pages], position="top"), tour, tour_button)


app = st.App(main, **options())
