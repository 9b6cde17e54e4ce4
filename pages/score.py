"""A points score, and its accuracy on unseen patients."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import download, spreadsheet_download
from icu_patterns.dashboard.giveaways import giveaway_warnings
from icu_patterns.dashboard.second_cohort import second_cohort_box
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import finding, note, notices, outcome_box
from icu_patterns.errors import InputError, Severity, gravest_first
from icu_patterns.features.score.analysis.learning import learnt_score
from icu_patterns.features.score.analysis.spec import NEEDED_EVENTS, score_spec
from icu_patterns.features.score.analysis.testing import score_test
from icu_patterns.features.score.presentation import text
from icu_patterns.features.score.presentation.card import card_html, card_notes, printable_card
from icu_patterns.features.score.presentation.items import item_rows
from icu_patterns.features.score.view import controls
from icu_patterns.features.score.view.accuracy import accuracy_view
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.outcomes import has_outcome, how_to_add_outcome, left_out, usable_outcomes

study, settings = state.study(), state.settings()
if not has_outcome(study.cohort, settings.scope):
    finding("These data have no outcome, so there is no risk to score.")
    note(how_to_add_outcome(study.cohort))
    outcome_box(320)
    st.stop()

warnings, headline = st.container(), st.empty()
with st.container(horizontal=True, vertical_alignment="bottom"):
    outcome_box(170)
    size_place, rules_place = st.container(width="content"), st.container(width="content")
    second = second_cohort_box()
    print_place = st.container(width="content")

try:
    spec = score_spec(study, settings, second)
    outcomes = usable_outcomes(study, spec.scope)
    if outcomes.rarer_count < NEEDED_EVENTS:
        with headline.container(gap=None):
            finding(text.TOO_FEW)
            note(text.too_few_note(outcomes), *left_out(study, spec.scope))
        st.stop()
    with size_place:
        controls.size_choice(spec)
    score = wait_for("score", lambda: learnt_score(study, spec))
except InputError:
    with headline:
        finding("No score can be learnt with these data and settings.")
    with rules_place:
        controls.item_controls(None)
    controls.shared_only_switch(lacks_items=False)
    raise
with rules_place:
    controls.item_controls(score)
with warnings:
    giveaway_warnings(spec.scope.but(excluded=settings.scope.excluded), all_traits=True)
with headline.container(gap=None):
    finding(text.score_finding(score, None, outcomes))
    note(text.TESTING if score.items else text.NO_ITEM_NOTE)
if not score.items:
    st.stop()

remarks = st.container()
with spreadsheet_download(
    lambda _: item_rows(score), "Points card", about=lambda _: card_notes(score, outcomes)
):
    st.html(card_html(score, outcomes))
test = wait_for("score.test", lambda: score_test(study, spec, second))
with headline.container(gap=None):
    finding(text.score_finding(score, test, outcomes))
    note(text.accuracy_sentence(test))
with print_place:
    disclosure, synthetic = (
        disclosure_of(study, settings.but(scope=spec.scope)),
        study.cohort.synthetic,
    )
    download(
        "Card to print",
        "score-card.html",
        lambda: printable_card(score, test, outcomes, disclosure, synthetic),
    )
read = [own.about("Second cohort.") for own in (second.cohort.notices if second else ())]
said = gravest_first(
    [*text.card_notices(study, spec, score), *text.accuracy_notices(score, test), *read]
)
with remarks:
    notices(own for own in said if own.severity < Severity.INFO)
    controls.shared_only_switch(bool(test.unmeasurable))
notices([*(own for own in said if own.severity == Severity.INFO), *left_out(study, spec.scope)])
if test.models:
    accuracy_view(score, test, second)
