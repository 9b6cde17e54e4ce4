"""What typically happens to these patients, and which few things go with the outcome."""

import streamlit as st

from icu_patterns.dashboard.widgets import note
from icu_patterns.errors import InputError
from icu_patterns.features.overview.presentation.text import WHAT_Q_IS, map_key
from icu_patterns.features.overview.view.courses import (
    course_controls,
    courses_view,
    found_courses,
    highest_q,
)
from icu_patterns.features.overview.view.opened import opened_course

found = found_courses()
if isinstance(found, InputError) or not opened_course(found):
    with st.container(gap="xxsmall"):
        courses_view(found)
        with (row := st.container(horizontal=True, vertical_alignment="center")):
            course_controls(found)
    note("" if isinstance(found, InputError) else map_key(found))
    note(WHAT_Q_IS)
    with st.container(horizontal=True):
        st.page_link("pages/patterns.py", label="All maximal patterns", icon=":material/list:")
        st.page_link("pages/fuzzy.py", label="All fuzzy patterns", icon=":material/blur_on:")
    with row:  # last, so that nothing waits for it
        highest_q()
