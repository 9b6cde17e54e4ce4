"""Maximal patterns under the chosen settings."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import pattern_browser as browser
from icu_patterns.dashboard import state
from icu_patterns.dashboard.giveaways import giveaway_warnings
from icu_patterns.dashboard.search_controls import (
    search_controls,
    support_preview,
    support_slider,
    timing_box,
)
from icu_patterns.dashboard.starring import summary_star
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import finding, note, notices, view_switch
from icu_patterns.display.sentences import (
    MEASURES,
    PATTERN_TERMS,
    limits_sentence,
    opened_finding,
    patterns_finding,
    q_note,
    support_notice,
)
from icu_patterns.features.patterns.summary import SUMMARIES
from icu_patterns.features.patterns.view.builder import pattern_builder
from icu_patterns.features.patterns.view.sensitivity import pattern_sensitivity
from icu_patterns.study.context import context_of
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.patterns.crisp import (
    AUTO_PATTERNS,
    DEFAULT_SUPPORT,
    band_notices,
    evidence_of,
    mined,
    patterns_by_support,
)

KEY = "patterns"
study, settings = state.study(), state.settings()
search = settings.search
if opened := browser.opened(KEY):
    patterns, index = opened
    finding(opened_finding(patterns, index))
    sensitivity = partial(pattern_sensitivity, patterns, index, mined(study, settings).support)
    browser.show_opened(
        patterns, KEY, index, views={"Other discretizations": lambda *_: sensitivity()}
    )
    st.stop()

headline, controls, preview = st.container(gap=None), st.container(), st.container()
views = ["All patterns", "Short list"]
views += ["Support and risk"] * has_outcome(study.cohort, settings.scope)
with st.container(horizontal=True, vertical_alignment="center"):
    view = view_switch("patterns.view", [*views, "Build your own"])
    if view.lower() in SUMMARIES:
        summary_star(view.lower(), f"Patterns: {view.lower()}")
if view not in views:  # it needs no search, so none can stand in its way
    with headline:
        finding("Build any pattern, and see which patients show it.")
    with controls:
        timing_box()
    pattern_builder(wait_for("bands", lambda: context_of(study, settings.scope, settings.banding)))
    st.stop()
with controls:
    slider = search_controls()

# The slider must be there even if the search is refused or cancelled.
support = search.support if isinstance(search.support, float) else DEFAULT_SUPPORT
try:
    if support != search.support:
        support = wait_for(KEY, lambda: mined(study, settings)).support
finally:
    with slider:
        support_slider(support)
with preview:
    support_preview(wait_for("preview", lambda: patterns_by_support(study, settings)))
result = wait_for("mining", lambda: mined(study, settings))
patterns = result.patterns
wait_for("risks", lambda: patterns.risks)

with headline:
    giveaway_warnings(settings.scope)
    limits = search.kind, patterns.base.maxspan, search.max_length, patterns.context.table.grid
    found = patterns_finding(result), limits_sentence(*limits), PATTERN_TERMS
    browser.patterns_headline(patterns, *found)
    automatic = (
        f"Support starts at the highest of 20% and 10% to give {AUTO_PATTERNS} maximal patterns, "
        "else at 5%."
    ) * (search.support == "auto")
    notices([support_notice(result) or automatic, *band_notices(patterns.context)])

if len(patterns):
    words = " ".join(filter(None, found))
    if view == "All patterns":
        browser.pattern_list(patterns, KEY, "Maximal patterns", words)
    elif view == "Short list":
        browser.pattern_short_list(patterns, KEY, words)
    else:
        browser.risk_plot(patterns, KEY)
    scored = wait_for("Q", lambda: evidence_of(study, settings.scope, settings.banding, search))
    note(q_note(scored), MEASURES)
else:
    browser.hold_out_switch(patterns.context)  # half of the patients may give no cuts
