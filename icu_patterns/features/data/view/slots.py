"""What a slot's value is, which outcome is studied, and the phases of the stay."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import streamlit as st

from icu_patterns.cohort.model import Cohort, Phase
from icu_patterns.cohort.slots import Summary
from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import bound, note, outcome_box, setting
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import grid_of, phases_of, weight_applies

from ..analysis.phases import with_phase_added, with_phase_changed, without_phase


def slot_and_outcome_view() -> None:
    cohort, scope = state.study().cohort, state.settings().scope
    outcome_box(320)
    summaries = get_args(Summary)
    setting(st.selectbox, "A slot's value", "scope.summary", options=summaries, width=320)
    note(
        "This sums up a measurement's readings in a slot. A volume, such as urine, is spread over "
        "the time since the entry before it, and given per hour. Variables, slot and window are in "
        "the sidebar."
    )
    if scope.per_kg or any(weight_applies(cohort, name) for name in cohort.series):
        setting(st.toggle, "Fluids in mL/kg/h", "scope.per_kg")
        note("Patients without a recorded weight then have no fluid values.")


def phases_view() -> None:
    study, scope = state.study(), state.settings().scope
    cohort, grid = study.cohort, grid_of(study, scope)
    note(
        "A phase is a named stretch of the stay. It shows on every timeline, and can have its own "
        "cuts on the Discretization page. A slot belongs to the phase that holds its middle."
    )
    for at, phase in enumerate(phases_of(cohort, scope)):
        _phase_row(cohort, at, phase)
    with st.container(horizontal=True):
        added = partial(with_phase_added, cohort, grid=grid)
        st.button("Add a phase", icon=":material/add:", on_click=_change, args=(added,))
        if scope.phases is not None and cohort.phases:
            restore = partial(_change, lambda old: old.changed("scope", phases=None))
            st.button("Restore the cohort's phases", on_click=restore, type="tertiary")


def _change(changed: Callable[[Settings], Settings]) -> None:
    state.change(changed)


def _phase_row(cohort: Cohort, at: int, phase: Phase) -> None:
    def change(field: str, value: Any) -> None:
        state.change(lambda old: with_phase_changed(cohort, old, at, **{field: value}))

    def move(field: str, hours: float) -> None:
        change(field, hours + zero)

    zero = cohort.countdown_hours or 0
    has_preset = any(name == phase.name for _, name in cohort.phase_cuts)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(
            st.text_input,
            "Name",
            phase.name,
            lambda name: change("name", name.strip() or phase.name),
            f"phases.{at}.name",
            disabled=has_preset,
            help="Some clinical cuts are tied to this name." if has_preset else None,
            width=260,
        )
        for field, label in (("start_hours", "From hour"), ("end_hours", "To hour")):
            bound(
                st.number_input,
                label,
                float(getattr(phase, field)) - zero,
                partial(move, field),
                f"phases.{at}.{field}",
                min_value=0.0 - zero,
                step=1.0,
                format="%g",
                width=150,
            )
        removed = partial(without_phase, cohort, at=at)
        st.button("Remove", f"phases.{at}.remove", None, _change, (removed,), type="tertiary")
