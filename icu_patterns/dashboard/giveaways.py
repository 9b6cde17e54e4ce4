"""The warning above a result that one column may have given the outcome away."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.display.text import markdown
from icu_patterns.study.giveaways import giveaways, leaving_out
from icu_patterns.study.settings import Scope
from icu_patterns.study.units import listed


def giveaway_warnings(scope: Scope, all_traits: bool = False) -> None:
    """`scope` is the one that the page's result rests on."""
    study = state.study()
    for number, found in enumerate(giveaways(study, scope, all_traits)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(markdown(giveaway_notice(found)), icon=":material/warning:")
            leave_out = partial(_leave_out, found.name)
            st.button("Leave it out", f"giveaway.{number}", on_click=leave_out)
    if left_out := [name for name in scope.excluded if name not in (scope.variables or ())]:
        labels = {name: one.variable.label for name, one in study.cohort.series.items()}
        labels |= {name: trait.label for name, trait in study.cohort.traits.items()}
        names = listed([labels.get(name, name) for name in left_out])
        st.button(
            markdown(f"Left out at your request: {names}. Undo"),
            "giveaway.undo",
            on_click=_take_back,
            type="tertiary",
            icon=":material/undo:",
        )


def _leave_out(name: str) -> None:
    state.change(lambda old: leaving_out(state.study(), old, name))


def _take_back() -> None:
    scope, series = state.settings().scope, state.study().cohort.series
    returning = [name for name in scope.excluded if name in series]
    state.update("scope", excluded=(), variables=scope.variables and (*scope.variables, *returning))
