"""The saved findings, with the user's names and notes."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import state
from icu_patterns.dashboard.pattern_detail import pattern_detail
from icu_patterns.dashboard.second_cohort import second_cohort_box
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import bound, note, remembered
from icu_patterns.display.pattern_cards import card
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.features.what_if.view.controls import pin
from icu_patterns.study.patterns.meaning import PatternMeaning
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.work.edits import annotate, unstar
from icu_patterns.study.work.saved import MAX_NAME, MAX_NOTE, SavedComparison, SavedFinding

from ..analysis import measured, verdict
from ..presentation import CHOSEN_NOTE, not_measurable, slots_note


def saved_findings() -> None:
    if not (findings := state.findings()):
        note(
            "No finding is saved yet. Press ☆ Save beside any pattern or comparison to keep it "
            "here."
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("#### Your saved findings", anchors=False)
        second_cohort_box()
    for finding in findings:
        with st.container(border=True, gap="xsmall"):
            _one(finding, f"saved.{hash(finding.subject)}")
    note(CHOSEN_NOTE)


def _one(finding: SavedFinding, key: str) -> None:
    subject = finding.subject

    def edit(field: str, text: str) -> None:
        state.do(partial(annotate, subject, field, text))

    hidden = {"label_visibility": "collapsed"}
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        name = partial(edit, "name")
        bound(
            st.text_input, "Name", finding.name, name, f"{key}.name", max_chars=MAX_NAME, **hidden
        )
    result = st.container(gap="xsmall")
    bound(
        st.text_area, "Note", finding.note, partial(edit, "note"), f"{key}.note",
        max_chars=MAX_NOTE, placeholder="Your note", height=68, **hidden,
    )  # fmt: skip
    with top:
        opening = st.container(width="content")
        st.button("Remove", f"{key}.remove", on_click=state.do, args=(partial(unstar, subject),))
    with result:
        try:
            if isinstance(subject, SavedComparison):
                _comparison(subject, key, opening)
            else:
                _pattern(subject, key, opening)
        except InputError as error:
            st.markdown(markdown(not_measurable(error)))


def _comparison(saved: SavedComparison, key: str, opening: DeltaGenerator) -> None:
    study = state.study()
    st.markdown(markdown(wait_for(key, lambda: verdict(study, saved))))
    asked = opening.button("Use its settings", f"{key}.open")
    if asked and state.change(saved.applied_to):
        if saved.pinned:
            pin(saved.pinned)
        st.switch_page(f"pages/{'what_if' if saved.pinned else 'compare'}.py")
    elif asked:
        st.rerun()


def _pattern(meaning: PatternMeaning, key: str, opening: DeltaGenerator) -> None:
    study, settings, second = state.study(), state.settings(), state.second_cohort()
    patterns = wait_for(key, lambda: measured(study, settings, meaning))
    _card(patterns)
    note(slots_note(patterns))
    if remembered(opening.toggle, "Open", f"{key}.open", False):
        pattern_detail(patterns.matches(0), key)
    if second:
        st.markdown("**In the second cohort**")
        _card(
            wait_for(
                f"{key}.second", lambda: meaning.in_second_cohort(second, study, settings.scope)
            )
        )


def _card(patterns: PatternSet) -> None:
    if patterns.patients[0]:
        st.html(card(patterns, 0))
    else:
        st.markdown(markdown(f"No patient shows this: {patterns.sentence(0)}."))
