"""What a study has to say above every page: progress, a question, or how the last action went."""

from dataclasses import replace

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import stage_of
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.display.text import markdown
from icu_patterns.errors import Notice, Severity
from icu_patterns.study.units import listed
from icu_patterns.study.work.edits import stop_awaiting
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.state import Question, Unread


def reading_progress(study: OpenStudy) -> None:
    """It returns when the files are read. A click interrupts this, but not the reading."""
    with st.container(horizontal=True, vertical_alignment="center"):
        bar = st.progress(0.0)
        st.button("Cancel", "reading.cancel", on_click=cancel_files)
    while (job := study.reading) and not study.finish(0.1):
        bar.progress(job.control.fraction, stage_of(job))


def cancel_files() -> None:
    study = state.current()
    if study.reading or study.pending:
        study.cancel()
        study.notices = [Notice("Cancelled. Those files were not used.")]


def messages(study: OpenStudy, page: str) -> None:
    _notices(study, page)
    if isinstance(pending := study.pending, Question):
        _question(pending)
    elif isinstance(pending, Unread) and page != "data":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(unread_words(pending), icon=":material/info:")
            st.page_link("pages/data.py", label="Correct this", icon=":material/edit:")
            st.button("Cancel", "unread.cancel", on_click=cancel_files)
    if saved := study.state.awaiting:
        shown = "Until then, this is the synthetic demo." * study.state.first.is_demo
        text = f"{saved.name} is waiting for its data. Drop them in on the Data page. {shown}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(markdown(text), icon=":material/hourglass:")
            st.button("Stop waiting", on_click=state.do, args=(stop_awaiting,))


def unread_words(unread: Unread) -> str:
    assert unread.survey.problem
    names = unread.files.names
    files = listed(names) if len(names) < 4 else f"these {len(names):,} files"
    which = "the second cohort" if unread.second else "the study"
    before = markdown(f"Nothing from {files} is in {which} yet.")
    problem = unread.survey.problem
    # The buttons of a question say what can be done.
    if problem.answers:
        others = tuple(cure for cure in problem.cures if not cure.answers)
        return f"{before} {on_screen(replace(problem, cures=others))}"
    return f"{on_screen(problem)} {before}"


def _notices(study: OpenStudy, page: str) -> None:
    """They stay until the next action or page, so a job that ends does not wipe them."""
    is_new = st.session_state.get("notices") is not study.notices
    if not is_new and st.session_state.get("notices' page") != page:
        study.notices = []
    st.session_state.update({"notices": study.notices, "notices' page": page})
    if not study.notices:
        return
    gravest = study.notices[0].severity
    box, icon = {
        Severity.ERROR: (st.warning, ":material/block:"),
        Severity.WARNING: (st.warning, ":material/warning:"),
        Severity.INFO: (st.info, ":material/check:"),
    }[gravest]
    text = "  \n".join(map(on_screen, study.notices))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        box(text, icon=icon)
        st.button("Dismiss", on_click=lambda: state.current().notices.clear(), type="tertiary")
    if is_new and gravest != Severity.INFO:  # the top of the page may be out of view
        st.toast(on_screen(study.notices[0]), icon=icon)


def _question(question: Question) -> None:
    with st.container(border=True):
        st.markdown(f"**{markdown(question.text)}**")
        with st.container(horizontal=True):
            for answer in question.answers:
                st.button(answer, on_click=lambda own=answer: state.current().answer(own))
            st.button("Cancel", "question.cancel", on_click=cancel_files)
