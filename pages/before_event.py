"""What comes just before an event, against controls at the same hour of their stay."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.second_cohort import second_cohort_box
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import finding, note, notices, on_screen, view_switch
from icu_patterns.errors import InputError
from icu_patterns.features.before_event.analysis.events import event_choices, no_event
from icu_patterns.features.before_event.analysis.findings import (
    cases_needed,
    has_enough,
    leading_method,
    suspects,
)
from icu_patterns.features.before_event.analysis.samples import sample_of, second_sample
from icu_patterns.features.before_event.analysis.spec import event_of, event_spec
from icu_patterns.features.before_event.presentation import text
from icu_patterns.features.before_event.view import controls, results

study, settings = state.study(), state.settings()
if not event_choices(study.cohort):
    refused = no_event(study.cohort).notice
    finding(refused.cause)
    note(*(f"{own.text} on the Data page." for own in refused.cures))
    st.stop()

warnings, top = st.container(), st.empty()


def headline(words: str, *notes: str) -> None:
    with top.container(gap=None):
        finding(words)
        note(*notes)


with st.container(horizontal=True, vertical_alignment="bottom"):
    event_place = st.container(width="content")
    controls.time_boxes()
    second = second_cohort_box()

event = None
try:
    event = wait_for("before.event", lambda: event_of(study, settings))
    spec = event_spec(study, settings)
    sample = wait_for("before.sample", lambda: sample_of(study, spec))
except InputError:
    headline("Nothing can be looked back at with these data and settings.")
    raise
finally:
    with event_place:
        controls.event_box(event)
if not has_enough(study, spec):
    headline(
        text.too_few(sample, cases_needed(study, spec)), text.left_out(sample), text.cure(sample)
    )
    st.stop()

headline(f"Cases and controls in {text.stretch(sample)}.", text.sample_sentence(sample))
remarks = [text.left_out(sample), *text.event_notes(sample), text.cuts_note(settings)]
with warnings:
    said = text.warnings(sample, wait_for("before.suspects", lambda: suspects(study, spec)))
    if second:
        try:
            there = wait_for("before.second", partial(second_sample, second, study, spec))
            said += text.second_warnings(sample, there)
            remarks += text.second_notes(there)
        except InputError as refusal:
            said, second = [*said, refusal.notice], None
    for notice in said:
        st.warning(on_screen(notice), icon=":material/warning:")


def show(words: str) -> None:
    headline(words, text.sample_sentence(sample))


leading = wait_for("before.search", lambda: leading_method(study, spec))
usual = results.FINDINGS if leading == "findings" else results.PATTERNS
view = view_switch(f"{results.KEY}.view", results.VIEWS, usual)
if view == results.CURVES:
    results.curves_view(sample, show)
elif view == results.SCORE:
    results.score_view(sample, second, show)
elif view == results.ALARM:
    results.alarm_view(sample, second, show)
else:
    results.findings_view(
        sample, second, show, "findings" if view == results.FINDINGS else "patterns"
    )
notices(filter(None, remarks))
