"""Choosing the bases to compare, and opening one."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.search_controls import SUPPORTS, pattern_rules, state_switches
from icu_patterns.dashboard.sidebar import method_options
from icu_patterns.dashboard.widgets import setting
from icu_patterns.study.units import percent

from ..analysis.comparison import AS_GIVEN
from ..analysis.spec import methods_of, supports_of


def comparison_controls() -> None:
    study, settings = state.study(), state.settings()
    labels = method_options(settings.banding)
    setting(
        st.multiselect,
        "Discretizations",
        "comparison.methods",
        [name for name in methods_of(study, settings) if name in labels],
        options=list(labels),
        format_func=lambda name: AS_GIVEN if study.cohort.preslotted else labels[name],
        disabled=study.cohort.preslotted,
        wrap=True,
    )
    supports = supports_of(study, settings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting(
            st.multiselect,
            "Supports",
            "comparison.supports",
            supports,
            options=sorted({*SUPPORTS, *supports}),
            format_func=percent,
            help=True,
            select_all=False,
            wrap=True,
        )
        with st.popover("More"):
            state_switches("comparison")
            setting(st.number_input, "Resamples", "comparison.resamples")
            pattern_rules()
