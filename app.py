"""Navigation."""

import streamlit as st

from icu_patterns.dashboard.downloads import style_downloads
from icu_patterns.dashboard.shell.clickable import style_clickables
from icu_patterns.dashboard.shell.contrast import raise_contrast
from icu_patterns.dashboard.shell.frame import show
from icu_patterns.dashboard.shell.tabs import this_tab
from icu_patterns.dashboard.text_table import style_tables
from icu_patterns.features.registry import PAGES, parts, scope_used
from icu_patterns.features.saved.view.menu import study_menu
from icu_patterns.features.tour.view import tour, tour_button
from icu_patterns.server.application import options
from icu_patterns.server.memory import tidy_session
from icu_patterns.server.sign_in_page import sign_in_page, sign_out_button

# Drawn here, since the browser would fetch a named icon from an outside host.
ICON = (
    '<svg viewBox="0 0 24 24"><path d="M1 13h5l3-9 5 16 3-7h6" fill="none" stroke="#2a9aa3" '
    'stroke-width="3" stroke-linejoin="round"/></svg>'
)


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide")
    raise_contrast()
    style_downloads()
    style_clickables()
    style_tables()
    tidy_session()
    is_admitted = this_tab().owner is not None
    # A default page has no address of its own, so an unlisted one leads on to the first.
    start = st.Page(
        lambda: st.switch_page(f"pages/{PAGES[0].name}.py"),
        title="ICU patterns",
        default=True,
        visibility="hidden",
    )
    menus = {"": [start]}
    for own in PAGES:
        menus.setdefault(own.menu, []).append(st.Page(f"pages/{own.name}.py", title=own.title))
    page = st.navigation(menus, position="top" if is_admitted else "hidden")
    if not is_admitted:
        sign_in_page(page.url_path)
        return
    parts("meaning")  # so that any pattern can be starred
    show(page, scope_used(page.url_path), study_menu, tour, (tour_button, sign_out_button))


app = st.App(main, **options())
