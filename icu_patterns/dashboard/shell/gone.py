"""The page in place of a study that is gone, and the list of the owner's other studies."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.tabs import this_tab
from icu_patterns.display.text import markdown
from icu_patterns.study.units import counted
from icu_patterns.study.work.store import KeptStudy


def gone_page(why: str) -> None:
    st.space("large")
    st.subheader("This study is no longer open", anchor=False)
    st.write(f"{why} If you saved it, start a new study and open the file from its Study menu.")
    st.button(
        "Start a new study", on_click=lambda: state.switch_to(state.new_study()), type="primary"
    )
    other_studies()


def other_studies() -> None:
    shown = state.find()
    others = [own for own in deployment.studies.of(this_tab().owner or "") if own is not shown]
    if others := [own for own in others if own.has_work]:
        st.markdown("Or go on with one that is still open:")
    for own in others:
        st.button(markdown(_label(own)), f"study.{own.id}", on_click=state.switch_to, args=(own,))


def _label(kept: KeptStudy) -> str:
    own = kept.study.state
    findings = f", {counted(len(own.findings), 'saved finding')}" * bool(own.findings)
    return f"{own.first.cohort.name}: {counted(len(own.first.cohort), 'patient')}{findings}"
