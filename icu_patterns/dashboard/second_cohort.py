"""The study's second cohort, which every page that tests a result shares."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.uploads import drop_box
from icu_patterns.display.text import markdown
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.cache import StudyData
from icu_patterns.study.units import counted
from icu_patterns.study.work.edits import remove_second
from icu_patterns.study.work.files import add_second


def second_cohort_box() -> StudyData | None:
    second = state.second_cohort()
    size = counted(len(second.cohort), "patient") if second else ""
    label = f"Second cohort: {size}" if second else "Test on a second cohort"
    # A new key closes it, so that it does not hide what the drop has led to.
    with st.popover(label, key=f"second.box.{st.session_state.get('second.drops')}"):
        if second:
            st.markdown(f"**{markdown(second.cohort.name)}**")
            st.button("Remove it", on_click=state.do, args=(remove_second,))
        label = "More of its files, or another cohort" if second else "Its readings and outcomes"
        drop_box(label, "second", _receive, accept_multiple_files=True)
    return second


def _receive(sources: tuple[Source, ...]) -> None:
    state.begin(partial(add_second, sources=sources))
