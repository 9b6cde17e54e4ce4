"""The saved findings, with the user's names and notes."""

from collections.abc import Sequence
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
from icu_patterns.features.key_findings.analysis.replication import replication
from icu_patterns.features.key_findings.presentation.text import (
    VERDICTS,
    replication_headline,
    unadjusted_note,
)
from icu_patterns.features.key_findings.view import joint_view
from icu_patterns.features.what_if.view.controls import pin
from icu_patterns.study.cache import StudyData
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.patterns.meaning import PatternMeaning
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.work.edits import annotate, unstar
from icu_patterns.study.work.saved import (
    MAX_NAME,
    MAX_NOTE,
    SavedComparison,
    SavedFinding,
    SavedSummary,
)

from ..analysis import measured, verdict
from ..presentation import CHOSEN_NOTE, not_measurable, slots_note

_MAX_TOGETHER = 20


def saved_findings() -> None:
    if not (findings := state.findings()):
        note(
            "No finding is saved yet. Press ☆ Save beside any pattern, course, comparison or "
            "figure to put it in the report."
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("#### Your saved findings", anchors=False)
        second_cohort_box()
    for finding in findings:
        with st.container(border=True, gap="xsmall"):
            _one(finding, f"saved.{hash(finding.subject)}")
    note(CHOSEN_NOTE, VERDICTS * bool(state.second_cohort()))
    _in_one_model(findings)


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
            elif isinstance(subject, SavedSummary):
                note("The preview below shows it, under the settings that it was saved with.")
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
        _in_second_cohort(meaning, patterns, second, f"{key}.second")


def _in_second_cohort(
    meaning: PatternMeaning, patterns: PatternSet, second: StudyData, key: str
) -> None:
    study, scope = state.study(), state.settings().scope
    heading = st.empty()
    heading.markdown("**In the second cohort**")
    there = wait_for(key, lambda: meaning.in_second_cohort(second, study, scope))
    if not (patterns.context.outcomes and there.context.outcomes):
        _card(there)
        return
    result = wait_for(key, lambda: replication(second, study, patterns))
    heading.markdown(f"**{markdown(replication_headline(result))}**")
    _card(result.retests[0].there or there)
    note(unadjusted_note(result))


def _in_one_model(findings: Sequence[SavedFinding]) -> None:
    study, settings = state.study(), state.settings()
    names = {own.subject: own.name for own in findings if isinstance(own.subject, PatternMeaning)}
    if len(names) < 2 or not has_outcome(study.cohort, state.settings().scope):
        return
    numbered = {hash(meaning): meaning for meaning in names}
    chosen = remembered(
        st.multiselect,
        "Put saved findings together in one model",
        "saved.together",
        [],
        options=list(numbered),
        format_func=lambda number: names[numbered[number]],
        placeholder="Choose two or more, to see what each adds to the others",
        max_selections=_MAX_TOGETHER,
    )
    meanings = [numbered[number] for number in chosen]
    if len(meanings) > 1:
        try:
            sets = wait_for(
                "saved.model", lambda: [measured(study, settings, own) for own in meanings]
            )
        except InputError as error:
            note("One of these cannot be measured here.", error.notice.cause)
        else:
            joint_view([(own, 0) for own in sets], [names[own] for own in meanings], "saved.joint")


def _card(patterns: PatternSet) -> None:
    if patterns.patients[0]:
        st.html(card(patterns, 0))
    else:
        st.markdown(markdown(f"No patient shows this: {patterns.sentence(0)}."))
