"""Whether an opened pattern survives under the other discretizations."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.starring import pattern_summary_star
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import note
from icu_patterns.display.text import markdown
from icu_patterns.study.patterns.sequences import SequencePatterns

from ..analysis.sensitivity import sensitivities
from ..presentation import SENSITIVITY_TERMS, sensitivity_finding
from ..summary import sensitivity_rows


def pattern_sensitivity(patterns: SequencePatterns, index: int, support: float) -> None:
    """`patterns` are crisp, and mined under the current settings."""
    study, settings = state.study(), state.settings()
    if study.cohort.preslotted:
        note("This file is discretized already, so there is no other discretization to try.")
        return
    results = wait_for("survival", lambda: sensitivities(study, settings, patterns, index, support))
    patients = int(patterns.patients[index])
    st.markdown(f"**{markdown(sensitivity_finding(results, support, patients))}**")
    rows = partial(sensitivity_rows, results, patients)
    text_table(rows, "This pattern under each other discretization")
    note(SENSITIVITY_TERMS)
    kind = "other discretizations"
    pattern_summary_star(kind, f"under {kind}", patterns, index, number=support)
