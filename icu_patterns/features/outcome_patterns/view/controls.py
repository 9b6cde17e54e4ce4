"""The controls of the search for outcome patterns."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import outcome_box, setting
from icu_patterns.study.slotting import grid_of
from icu_patterns.study.units import duration, percent
from mining.recent.rules import MAX_STATES

from ..analysis.spec import PredictionSpec, gap_hours, max_states

_SWITCHES = {
    "abnormal_only": "Hide normal states",
    "trends": "Add trends",
    "raw_readings": "Use raw readings",
    "lossy": "Prune unpromising patterns",
    "confirm": "Confirm by shuffling",
}


def prediction_controls(spec: PredictionSpec) -> None:
    study, chosen = state.study(), spec.prediction
    slot, gap = grid_of(study, spec.scope).slot_hours, gap_hours(study, spec)
    outcome_box(170)
    setting(
        st.selectbox,
        "Recency",
        "prediction.gap_hours",
        gap,
        options=sorted({gap, *(float(slot * slots) for slots in (1, 2, 3, 4, 6))}),
        format_func=duration,
        width=100,
        help=True,
    )
    for label, field, shares in (
        ("Strictness", "delta", (0.9, 0.95, 0.99, 0.999)),
        ("Support", "support", (0.02, 0.05, 0.1, 0.2, 0.3, 0.5)),
    ):
        options = sorted({*shares, getattr(chosen, field)})
        shown = {"options": options, "format_func": percent, "help": True, "width": 105}
        setting(st.selectbox, label, f"prediction.{field}", **shown)
    with st.popover("More"):
        most, lengths = max_states(study, spec), range(1, MAX_STATES + 1)
        setting(
            st.selectbox, "Most states in a pattern", "prediction.max_states", most, options=lengths
        )
        for field, label in _SWITCHES.items():
            setting(st.toggle, label, f"prediction.{field}", help=True)
