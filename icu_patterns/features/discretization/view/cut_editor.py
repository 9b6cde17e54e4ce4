"""Moving, adding and removing a variable's cuts, for the whole stay or by phase."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import bound, note, remembered
from icu_patterns.display.text import markdown
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import variables_of
from icu_patterns.study.units import in_full

from ..analysis import cut_edits
from ..analysis.cut_edits import CutsByPhase
from ..analysis.summaries import Banded, PhaseSlots


def variable_box(label: str) -> str:
    """The variable whose bands are shown, which is the same on every page."""
    study = state.study()
    names = variables_of(study, state.settings().scope)
    return remembered(
        st.selectbox,
        label,
        "bands.variable",
        names[0],
        options=names,
        format_func=lambda name: study.cohort.series[name].variable.label,
        label_visibility="collapsed",
        width=240,
    )


def cut_editor(one: Banded, step: float) -> None:
    """A row of cuts for each part of the stay. `step` is what the + and − buttons move a cut by."""
    cuts = cut_edits.cuts_by_phase(one.bands)
    for part in one.parts if one.bands.cuts else ():
        _row(one, cuts, part, step)
    with st.container(horizontal=True, vertical_alignment="center"):
        _add_or_remove(one, cuts, step)
        _phases(one, cuts)
        if one.bands.method == CUSTOM:
            st.button("Reset these cuts", on_click=_reset, args=(one.variable.name,))
        reset_all_button()


def reset_all_button() -> None:
    if state.settings().banding.method == CUSTOM:
        st.button("Reset all variables", on_click=_reset_all)


def _row(one: Banded, cuts: CutsByPhase, part: PhaseSlots, step: float) -> None:
    def move(index: int, value: float | None) -> None:
        if value is not None:
            _adopt(one, lambda: cut_edits.moved(cuts, part.phase, index, round(value, 9)))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = f"Cuts in {one.variable.unit}" if one.variable.unit else "Cuts"
        st.markdown(f"**{markdown(title)}**  \n{markdown(part.name)}", width=130)
        for index, text in enumerate(in_full(part.cuts)):
            bound(
                st.number_input,
                _between(one, index),
                float(text.replace("−", "-")),
                partial(move, index),
                f"cut.{one.variable.name}.{part.phase}.{index}",
                step=step,
                format="%g",
                width=155,
            )


def _add_or_remove(one: Banded, cuts: CutsByPhase, step: float) -> None:
    def add() -> None:
        if (value := st.session_state["cut.new"]) is not None:
            _adopt(one, lambda: cut_edits.added(cuts, round(value, 9)))

    with st.popover("Add or remove a cut"):
        with st.form("cut.add", border=False, clear_on_submit=True):
            st.number_input("New cut at", value=None, step=step, format="%g", key="cut.new")
            st.form_submit_button("Add the cut", on_click=add)
        for index in range(len(one.bands.cuts) if len(one.bands.cuts) > 1 else 0):
            st.button(
                f"Remove {_between(one, index)}",
                on_click=_adopt,
                args=(one, partial(cut_edits.removed, cuts, index)),
            )


def _phases(one: Banded, cuts: CutsByPhase) -> None:
    def switch(phase: str, own: bool) -> None:
        others = {name: kept for name, kept in cuts.items() if name != phase}
        _adopt(one, lambda: others | ({phase: cuts[""]} if own else {}))

    table = one.context.table
    phases = [p.name for p in table.phases if table.grid.slots_between(p.start_hours, p.end_hours)]
    if not (phases and one.bands.cuts):
        return
    with st.popover("Cuts by phase"):
        note("A phase can have its own values for the same bands.")
        for phase in dict.fromkeys(phases):
            label, key = markdown(f"Own cuts in {phase}"), f"cut.own.{phase}"
            bound(st.toggle, label, phase in cuts, partial(switch, phase), key)


def _between(one: Banded, index: int) -> str:
    return f"{one.states[index].name} / {one.states[index + 1].name}"


def _adopt(one: Banded, cuts: Callable[[], CutsByPhase]) -> None:
    state.change(
        lambda old: old.but(banding=cut_edits.with_cuts(old.banding, one.variable, cuts()))
    )


def _reset(name: str) -> None:
    state.change(lambda old: old.but(banding=old.banding.without_edits(name)))


def _reset_all() -> None:
    state.update("banding", method=state.settings().banding.learnt_by, edits=())
