"""A pinned run beside the current one, and two subgroups beside each other."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.search_controls import search_controls, support_slider
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import view_switch
from icu_patterns.errors import InputError
from icu_patterns.features.data.view.filters import filters_view
from icu_patterns.features.what_if.view.controls import cut_controls, pinned_settings
from icu_patterns.features.what_if.view.differences import two_runs, two_subgroups
from icu_patterns.study.patterns.crisp import DEFAULT_SUPPORT, mined

CUT, SEARCH = "Move a cut", "Support and timing"
FILTER, SUBGROUPS = "Narrow the cohort", "Compare two subgroups"

cohort, support = state.study().cohort, state.settings().search.support
headline = st.container(gap=None)
try:
    pinned = pinned_settings()
except InputError:
    with search_controls():
        support_slider(support if isinstance(support, float) else DEFAULT_SUPPORT)
    raise
if not isinstance(support, float):
    study, settings = state.study(), state.settings()
    support = wait_for("support", lambda: mined(study, settings)).support

row = st.container(horizontal=True, vertical_alignment="center")
with row:
    views = [CUT] * (not cohort.preslotted) + [SEARCH]
    views += [FILTER, SUBGROUPS] * bool(cohort.traits or not cohort.preslotted)
    view = view_switch("what_if.view", views)
if view == CUT:
    cut_controls(row)
elif view == SEARCH:
    with search_controls():
        support_slider(support)
elif view == FILTER:
    filters_view()

if view == SUBGROUPS:
    two_subgroups(headline, support)
else:
    two_runs(headline, pinned)
