"""Progress and cancel. Work runs on another thread, so it must not touch `st` or `state`."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.study.execution.jobs import Job

T = TypeVar("T")

_PATIENCE = 0.5  # seconds before a progress bar is worth showing


def wait_for(key: str, work: Callable[[], T]) -> T:
    """The result of work that the rest of the page needs. Any other click stops it."""
    place = st.empty()
    if _is_stopped(key, state.settings()):
        with place.container():
            _offer_restart(key)
        st.stop()
    job = Job(work)
    try:
        if not job.finishes_within(_PATIENCE):
            with place.container(horizontal=True, vertical_alignment="center"):
                bar = st.progress(0.0)
                st.button(
                    "Cancel", key=f"{key}.cancel", on_click=_stop, args=(key, state.settings())
                )
            while not job.finishes_within(0.1):
                bar.progress(job.control.fraction, stage_of(job))
            place.empty()
        return job.result()
    finally:
        job.control.cancel()


def in_background(key: str, inputs: Hashable, work: Callable[[], T]) -> T | None:
    """The result of work that the page can do without, or None while its progress is shown.

    It goes on through other clicks and pages, and starts again when `inputs` differ. A change of
    the settings stops it.
    """
    if _is_stopped(key, inputs):
        _offer_restart(key)
        return None
    jobs = state.current().jobs
    started_with, job = jobs.get(key, (None, None))
    if job is None or started_with != inputs:
        if job is not None:
            job.control.cancel()
        job = Job(work)
        jobs[key] = inputs, job
    if job.finishes_within(0.02):
        return job.result()

    @st.fragment(run_every=0.4)
    def progress() -> None:
        if job.finishes_within(0):
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.control.fraction, stage_of(job))
            if st.button("Cancel", key=f"{key}.cancel"):
                _stop(key, inputs)
                st.rerun()

    progress()
    return None


def on_request(label: str, key: str, inputs: Hashable, work: Callable[[], T]) -> T | None:
    """Like `in_background`, but a button starts it, so that it slows no click before then."""
    asked = state.memory().setdefault(f"{key}.asked", set())
    if inputs in asked:
        return in_background(key, inputs, work)
    if outdated := state.current().jobs.pop(key, None):
        started_with, job = outdated
        if not job.finishes_within(0):
            job.control.cancel()
            asked.discard(started_with)
    st.button(label, f"{key}.ask", on_click=asked.add, args=(inputs,), type="primary")
    return None


def stage_of(job: Job[T]) -> str:
    return f"{job.control.stage or 'Working'} …"


def _stop(key: str, inputs: Hashable) -> None:
    state.memory()[f"{key}.stopped"] = {inputs}  # a set, which goes when the cohort does
    if running := state.current().jobs.pop(key, None):
        running[1].control.cancel()


def _is_stopped(key: str, inputs: Hashable) -> bool:
    return inputs in state.memory().get(f"{key}.stopped", ())


def _offer_restart(key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Cancelled. Change a setting, or start again.", width="content")
        st.button(
            "Start again",
            key=f"{key}.again",
            on_click=lambda: state.memory().pop(f"{key}.stopped", None),
        )
