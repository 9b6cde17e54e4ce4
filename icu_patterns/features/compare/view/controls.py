"""Choosing the bases to compare, and opening one."""

from collections.abc import Sequence

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.search_controls import SUPPORTS, pattern_rules, state_switches
from icu_patterns.dashboard.sidebar import method_options
from icu_patterns.dashboard.widgets import setting
from icu_patterns.study.units import percent

from ..analysis.comparison import AS_GIVEN, RankedBase, methods_of, opening
from ..settings import Comparison


def comparison_controls() -> None:
    study, settings = state.study(), state.settings()
    labels = method_options(settings.banding)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting(
            st.multiselect,
            "Discretizations",
            "comparison.methods",
            [name for name in methods_of(study, settings) if name in labels],
            options=list(labels),
            format_func=lambda name: AS_GIVEN if study.cohort.preslotted else labels[name],
            disabled=study.cohort.preslotted,
            wrap=True,
            width=400,
        )
        setting(
            st.multiselect,
            "Supports",
            "comparison.supports",
            options=sorted({*SUPPORTS, *Comparison.of(settings).supports}),
            format_func=percent,
            help=True,
            select_all=False,
            wrap=True,
        )
        with st.popover("More"):
            state_switches("comparison")
            setting(st.number_input, "Resamples", "comparison.resamples")
            pattern_rules()


def browse(bases: Sequence[RankedBase], place: int) -> None:
    """Have Patterns list exactly this base. A callback cannot change the page, so it is noted."""
    memory = state.memory()
    memory["compare.browse"] = state.change(lambda old: opening(old, bases[place]))
    for leftover in ("patterns.view", "patterns.search", "patterns.opened"):
        memory.pop(leftover, None)


def go_on_if_browsing() -> None:
    if state.memory().pop("compare.browse", False):
        st.switch_page("pages/patterns.py")
