"""Fuzzy patterns and rules, from organ system down to variable."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import pattern_browser as browser
from icu_patterns.dashboard import state
from icu_patterns.dashboard.giveaways import giveaway_warnings
from icu_patterns.dashboard.starring import summary_star
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import note, notices, remembered, view_switch
from icu_patterns.display.sentences import MEASURES
from icu_patterns.errors import InputError
from icu_patterns.features.fuzzy.analysis.outline import outline_of
from icu_patterns.features.fuzzy.analysis.results import crisp_evidence, fuzzy_result
from icu_patterns.features.fuzzy.presentation import text
from icu_patterns.features.fuzzy.settings import Fuzzy
from icu_patterns.features.fuzzy.summary import SUMMARIES
from icu_patterns.features.fuzzy.view.browser import RULES, rule_list, show_if_opened
from icu_patterns.features.fuzzy.view.controls import fuzzy_controls
from icu_patterns.features.fuzzy.view.hierarchy import hierarchy_view
from icu_patterns.features.fuzzy.view.memberships import membership_view
from icu_patterns.study.patterns.crisp import band_notices

KEY = "fuzzy"
study, settings = state.study(), state.settings()
mine = partial(wait_for, KEY, lambda: fuzzy_result(study, settings))
if browser.opened(KEY) and show_if_opened(mine(), KEY):
    st.stop()

headline = st.container(gap=None)
try:
    outline = outline_of(study, settings)
    number = fuzzy_controls(outline.level_names)
    result = mine()
except InputError:
    if Fuzzy.of(settings) != Fuzzy() and st.button("Reset the fuzzy settings"):
        state.change(lambda old: old.but(fuzzy=Fuzzy()))
        st.rerun()
    raise
level = result.levels[number - 1]

with headline:
    giveaway_warnings(outline.scope)
    limits = text.fuzzy_limits(Fuzzy.of(settings), level)
    browser.patterns_headline(level.maximal, text.fuzzy_finding(result), limits, text.FUZZY_TERMS)
    notices([*outline.notices, *band_notices(result.graded.context), *text.filter_notices(result)])

views = ["Patterns", RULES, "Support and risk", "Memberships", "Hierarchy", "Quality"]
if result.graded.context.outcomes is None:
    views.remove("Support and risk")
switches = st.container(horizontal=True, vertical_alignment="center", gap="medium")
with switches:
    view = view_switch("fuzzy.view", views)
    if (kind := f"fuzzy {view.lower()}") in SUMMARIES:
        summary_star(kind, f"Fuzzy patterns: {view.lower()}", number=number)
if view == "Memberships":
    membership_view(result.graded)
elif view == "Hierarchy":
    hierarchy_view(result)
elif view == "Quality":
    crisp = wait_for("fuzzy.crisp", lambda: crisp_evidence(study, settings))
    text_table(text.quality_rows(result, crisp), "E, J and Q of each level")
    note(
        MEASURES,
        "Here each maximal pattern weighs as much as its fuzzy support. These bases are of "
        "another kind than those on Compare, and are not ranked with them.",
        "At fuzziness 0 the search is too large." * (crisp is None),
    )
elif not len(level.large.base):
    note("No pattern of this level reaches the thresholds. Lower them, or see the Hierarchy.")
    browser.hold_out_switch(result.graded.context)
elif view == RULES:
    rule_list(level, KEY)
else:
    maximal = remembered(switches.toggle, "Maximal only", "fuzzy.maximal", True)
    patterns = level.maximal if maximal else level.large
    wait_for("fuzzy.risks", lambda: patterns.risks)
    if view == "Patterns":
        name = f"{'Maximal' if maximal else 'Large'} fuzzy patterns"
        browser.pattern_list(patterns, KEY, name, text.level_words(level))
    else:
        browser.risk_plot(patterns, KEY)
