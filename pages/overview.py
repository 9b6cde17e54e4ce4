"""What typically happens to these patients, and which few things go with the outcome."""

import streamlit as st

from icu_patterns.dashboard.widgets import note
from icu_patterns.errors import InputError
from icu_patterns.features.key_findings.view import findings_view, opened_finding
from icu_patterns.features.overview.presentation.text import WHAT_Q_IS, map_key
from icu_patterns.features.overview.view.courses import (
    course_controls,
    courses_view,
    found_courses,
    highest_q,
)
from icu_patterns.features.overview.view.opened import opened_course

if opened_finding():
    st.stop()
found = found_courses()
if not isinstance(found, InputError) and opened_course(found):
    st.stop()

with st.container(gap="xxsmall"):
    courses_view(found)
    with (row := st.container(horizontal=True, vertical_alignment="center")):
        course_controls(found)
    below = st.container()
note("" if isinstance(found, InputError) else map_key(found))
note(WHAT_Q_IS)
with st.container(horizontal=True):
    st.page_link("pages/patterns.py", label="All maximal patterns")
    st.page_link("pages/fuzzy.py", label="All fuzzy patterns")

# The courses are on screen by now, while these two are computed.
with below:
    findings_view()
with row:
    highest_q()
