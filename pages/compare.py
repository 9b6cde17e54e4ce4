"""Which discretization and support give the highest Q, and how sure that is."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.starring import star_button, summary_star
from icu_patterns.dashboard.waiting import on_request, wait_for
from icu_patterns.dashboard.widgets import (
    finding,
    note,
    notices,
    remembered,
    view_switch,
)
from icu_patterns.display.sentences import MEASURES
from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.robustness import bootstrap
from icu_patterns.features.compare.analysis.spec import comparison_notices, comparison_spec
from icu_patterns.features.compare.presentation import ranking
from icu_patterns.features.compare.presentation.evidence_plane import evidence_plane, plane_key
from icu_patterns.features.compare.settings import Comparison
from icu_patterns.features.compare.summary import SUMMARIES
from icu_patterns.features.compare.view.checks import VIEWS
from icu_patterns.features.compare.view.controls import comparison_controls
from icu_patterns.features.compare.view.opening import base_chart, go_on_if_browsing, ranking_table
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.work.saved import SavedComparison

go_on_if_browsing()
study, settings = state.study(), state.settings()
headline = st.container(gap=None)
scatter, beside = st.columns(2, gap="small")
with beside:
    side = st.container(gap="xsmall")
with side:
    comparison_controls()
spec, resamples = comparison_spec(study, settings), Comparison.of(settings).resamples
with scatter:
    bases = wait_for("compare", lambda: compare(study, spec))

with side:
    sure, actions = None, st.container(horizontal=True, vertical_alignment="center")
    if sum(base.rank is not None for base in bases) > 1:
        work = partial(bootstrap, study, spec, resamples)
        with actions, st.container():
            sure = on_request("How sure is the winner?", "bootstrap", (spec, resamples), work)
    with actions:
        saved = SavedComparison.of(settings, "comparison")
        star_button(saved, lambda: "Ranking of the discretizations", "compare")
    ranking_table(bases, sure)
table = slot_table(study, settings.scope)
with headline:
    finding(ranking.ranking_finding(bases, sure))
    note(ranking.compared_sentence(spec, table), ranking.BASE, MEASURES, ranking.COHERENT)
with scatter, st.container(gap="xsmall"):
    place = st.container(gap="xsmall")
    with st.container(horizontal=True):
        whole = remembered(st.toggle, "Show the ideal corner", "compare.whole", False)
        published = remembered(st.toggle, "Overlay the published Table 1", "compare.paper", False)
    key = plane_key(intervals=bool(sure), published=published)
    note("Click a point or a row to browse its patterns.", *key)
with place:
    figure = evidence_plane(bases, sure=sure, published=published, zoomed=not whole, height=340)
    base_chart(figure, "E against J for each base", "compare.plane", bases)

notices(
    [
        ranking.shuffle_note(bases),
        ranking.fallback_note(table.variables, bases),
        *comparison_notices(study, settings),
        *ranking.unranked_notes(bases),
        *ranking.settings_notes(settings, bases),
        *(ranking.resampling_notes(bases, sure) if sure else ()),
    ]
)
with st.container(horizontal=True, vertical_alignment="center"):
    if (view := view_switch("compare.view", VIEWS)) in SUMMARIES:
        summary_star(view, view)
VIEWS[view](spec, bases)
