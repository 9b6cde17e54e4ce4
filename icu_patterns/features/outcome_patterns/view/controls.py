"""The controls of the search for outcome patterns."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import setting
from icu_patterns.study.outcomes import chosen_outcome
from icu_patterns.study.slotting import grid_of, variables_of
from icu_patterns.study.units import counted, duration, listed, percent
from mining.recent.rules import MAX_STATES

from ..analysis.spec import PredictionSpec, gap_hours

_SWITCHES = {
    "abnormal_only": ("Hide normal states", "Leaves them out of the search."),
    "trends": ("Add trends", "Falling, steady or rising from one value to the next."),
    "raw_readings": ("Use raw readings", "Each reading at its own time, not one value per slot."),
    "lossy": ("Prune unpromising patterns", "A little faster, but it can miss patterns."),
    "confirm": ("Confirm by shuffling", "Without it, many of the patterns may be chance."),
}


def prediction_controls(spec: PredictionSpec) -> None:
    study, chosen = state.study(), spec.prediction
    slot, gap = grid_of(study, spec.scope).slot_hours, gap_hours(study, spec)
    if outcome := chosen_outcome(study.cohort, spec.scope):
        names = [one.name for one in study.cohort.outcomes]
        setting(st.selectbox, "Outcome", "scope.outcome", outcome.name, options=names, width=170)
    setting(
        st.selectbox,
        "Recency",
        "prediction.gap_hours",
        gap,
        options=sorted({gap, *(float(slot * slots) for slots in (1, 2, 3, 4, 6))}),
        format_func=duration,
        width=100,
        help="A pattern's last state is its variable's latest, or ends this close to the end of "
        "the window. Each earlier state ends at most this long before the next one starts.",
    )
    for label, field, shares, meaning in (
        (
            "Strictness",
            "delta",
            (0.9, 0.95, 0.99, 0.999),
            "How probable it must be that a pattern does better than every shorter one that it "
            "ends with (the Bayesian score).",
        ),
        (
            "Support",
            "support",
            (0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
            "The least share of an outcome group, such as those who died, who show the pattern.",
        ),
    ):
        options = sorted({*shares, getattr(chosen, field)})
        shown = {"options": options, "format_func": percent, "help": meaning, "width": 105}
        setting(st.selectbox, label, f"prediction.{field}", **shown)
    with st.popover("More"):
        lengths = range(1, MAX_STATES + 1)
        setting(st.selectbox, "Most states in a pattern", "prediction.max_states", options=lengths)
        for field, (label, meaning) in _SWITCHES.items():
            setting(st.toggle, label, f"prediction.{field}", help=meaning)


def sidebar_offer(spec: PredictionSpec) -> None:
    """Until they are chosen, this search has more variables and finer slots than the sidebar."""
    study, scope = state.study(), state.settings().scope
    names, slot = variables_of(study, scope), grid_of(study, scope).slot_hours
    shown, changes = [], dict[str, object]()
    if set(names) != set(variables_of(study, spec.scope)):
        shown.append(counted(len(names), "variable"))
        changes["variables"] = names
    if slot != grid_of(study, spec.scope).slot_hours:
        shown.append(f"slots of {duration(slot)}")
        changes["slot_hours"] = slot

    def follow() -> None:
        state.update("scope", **changes)

    if changes:
        st.button(
            f"Search the sidebar’s {listed(shown)} instead",
            on_click=follow,
            type="tertiary",
            icon=":material/arrow_back:",
        )
