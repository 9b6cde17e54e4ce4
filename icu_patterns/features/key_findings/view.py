"""The key findings on a page: the forest plot, its controls, and an opened finding."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import pattern_browser as browser
from icu_patterns.dashboard import state
from icu_patterns.dashboard.giveaways import giveaway_warnings
from icu_patterns.dashboard.second_cohort import second_cohort_box
from icu_patterns.dashboard.starring import summary_star
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import (
    bound,
    chart,
    finding,
    note,
    notices,
    setting,
    view_switch,
)
from icu_patterns.display.pattern_tables import adjusters_note, risk_sentence
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.study.adjusters import Adjustment, adjuster_names
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.patterns.adjusted import ChosenPattern
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.units import listed

from .analysis.patterns import KeyFindings
from .analysis.replication import Replication, ratios_by_group, replication
from .analysis.search import findings_scope, key_findings, obstacle
from .presentation import text
from .presentation.forest import FILE_WIDTH, ForestRows, forest_drawer
from .presentation.rows import finding_rows, group_rows, joint_rows, replication_rows, sentences
from .summary import JOINT_ALT

KEY = "findings"
ALONE, TOGETHER, SECOND = "Each by itself", "In one model", "In a second cohort"


def opened_finding() -> bool:
    """Draws the finding that the user opened, if there is one."""
    if not (opened := browser.opened(KEY)):
        return False
    patterns, index = opened
    finding(f"{risk_sentence(patterns, index) or capitalised(patterns.sentence(index))}.")
    browser.show_opened(patterns, KEY, index, lambda: note(*text.opened_notes(patterns)))
    return True


def findings_view() -> None:
    study, settings = state.study(), state.settings()
    above = st.container(gap="xsmall")
    if not has_outcome(study.cohort, settings.scope):
        note(obstacle(study, settings))
        return
    # The controls are drawn first, so that they are there even if the search is cancelled.
    with st.container(horizontal=True, vertical_alignment="bottom"):
        switch = st.container(width="content")
        _adjusters_box()
        opener = st.container(width=190)
    with above:
        if reason := wait_for(KEY, lambda: obstacle(study, settings)):
            st.info(markdown(reason), icon=":material/info:")
            return
        found = wait_for(f"{KEY}.search", lambda: key_findings(study, settings))
        giveaway_warnings(findings_scope(study, settings))
    if not len(found):
        with above:
            _headline(text.headline(found))
            note(*text.search_notes(found))
        return
    with switch:
        usual = SECOND if state.second_cohort() else ALONE
        view = view_switch(f"{KEY}.view", [ALONE, *[TOGETHER] * (len(found) > 1), SECOND], usual)
    with opener:
        _opener(found)
    if view == SECOND:
        _in_second_cohort(found, above)
    elif view == TOGETHER:
        with above:
            _headline("What each finding adds to the others.")
            chosen = [(found, index) for index in range(len(found))]
            rows = partial(joint_rows, chosen, sentences(found))
            fitted = partial(study.remember, (joint_rows, found), rows)
            _plot(found, rows, wait_for(f"{KEY}.joint", fitted))
        note(text.JOINT, text.OPTIMISM, found.caution())
        _joint_star(chosen)
    else:
        with above:
            _headline(text.headline(found))
            rows = partial(finding_rows, found)
            _plot(found, rows, study.remember((finding_rows, found), rows))
        note(*text.terms(found))
    note(*text.search_notes(found))


def joint_view(chosen: Sequence[ChosenPattern], names: Sequence[str], key: str) -> None:
    """Any patterns in one model. They must be over the same rows, and have their adjusters."""
    rows = partial(joint_rows, chosen, names)
    chart(forest_drawer(wait_for(key, rows), rows), JOINT_ALT, key, FILE_WIDTH)
    cautions = dict.fromkeys(patterns.caution(index) for patterns, index in chosen)
    note(text.JOINT, adjusters_note(chosen[0][0].context), *cautions)
    _joint_star(chosen)


def _joint_star(chosen: Sequence[ChosenPattern]) -> None:
    meanings = [meaning_of(*own) for own in chosen]
    summary_star("one model", "What each finding adds to the others", patterns=meanings)


def groups_view(groups: np.ndarray, names: Sequence[str], labels: Sequence[str]) -> str:
    """Draws the key findings in two groups, given as bool[group, row], and gives their headline.

    `labels` head the columns.
    """
    study, settings = state.study(), state.settings()
    if reason := wait_for(KEY, lambda: obstacle(study, settings)):
        note(reason)
        return "There are no key findings to compare."
    found = wait_for(f"{KEY}.search", lambda: key_findings(study, settings))
    if not len(found):
        return text.headline(found)
    result = ratios_by_group(found, *groups)
    rows = partial(group_rows, found, result, labels)
    chart(forest_drawer(rows(), rows), text.GROUPS_ALT, f"{KEY}.groups", FILE_WIDTH)
    note(text.groups_note(result), adjusters_note(found.context), found.caution())
    return text.groups_headline(found, result, names)


def _headline(words: str) -> None:
    st.markdown(f"##### {markdown(words)}", anchors=False)


def _plot(
    found: KeyFindings, rows: Callable[[Disclosure], ForestRows], exact: ForestRows | None = None
) -> None:
    exact = exact or rows(EXACT)
    alt = "; ".join(", ".join(filter(None, row.values())) for row in exact.table())
    opener = partial(browser.open_pattern, found, KEY)
    chart(forest_drawer(exact, rows), f"Forest plot. {alt}", f"{KEY}.forest", FILE_WIDTH, opener)


def _opener(found: KeyFindings) -> None:
    """The plot's rows can be clicked too, but not from the keyboard."""
    bound(
        st.selectbox,
        "Open a finding",
        None,
        partial(browser.open_pattern, found, KEY),
        f"{KEY}.opener",
        options=range(len(found)),
        format_func=lambda index: capitalised(found.sentence(index, lambda own, _: own.text)),
        placeholder="Or click its row",
    )


def _adjusters_box() -> None:
    cohort = state.study().cohort
    if cohort.traits:
        setting(
            st.multiselect,
            "Adjust for, on every page",
            f"{Adjustment.section}.traits",
            adjuster_names(cohort, state.settings()),
            options=list(cohort.traits),
            format_func=lambda name: cohort.traits[name].label,
            placeholder="Nothing",
            select_all=False,
            help=True,
        )


def _in_second_cohort(found: KeyFindings, above: DeltaGenerator) -> None:
    study, result, row = state.study(), None, st.container(horizontal=True)
    with row:
        second = second_cohort_box()
    try:
        result = second and wait_for(f"{KEY}.second", lambda: replication(second, study, found))
    except InputError as refusal:
        st.error(markdown(refusal.notice.words()))
    with above:
        _headline(text.replication_headline(result) if result else text.headline(found))
        _plot(
            found,
            partial(replication_rows, found, result) if result else partial(finding_rows, found),
        )
    if result:
        with row:
            _offer_to_learn_again(result)
        note(*text.replication_notes(result))
        notices(result.second.notices)
    elif not second:
        note(text.NO_SECOND)
    note(found.caution())


def _offer_to_learn_again(result: Replication) -> None:
    if not result.is_incomplete:
        return
    lacking = [own.label for part in (result.second.missing, result.unadjusted) for own in part]

    def learn_again() -> None:
        state.change(partial(result.on_shared_only, state.study()))

    st.button(
        "Learn again on what both cohorts have",
        f"{KEY}.again",
        on_click=learn_again,
        type="primary",
        help=markdown(f"This leaves out {listed(lacking)}, on every page."),
    )
