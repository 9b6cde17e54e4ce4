"""Which discretization and support give the highest Q, and how sure that is."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import on_request, wait_for
from icu_patterns.dashboard.widgets import clickable_chart, finding, note, remembered, view_switch
from icu_patterns.display.sentences import MEASURES
from icu_patterns.features.compare.analysis.comparison import (
    by_rank,
    compare,
    comparison_notices,
    comparison_spec,
)
from icu_patterns.features.compare.analysis.robustness import bootstrap
from icu_patterns.features.compare.presentation import ranking
from icu_patterns.features.compare.presentation.evidence_plane import evidence_plane, plane_key
from icu_patterns.features.compare.settings import Comparison
from icu_patterns.features.compare.view.checks import VIEWS
from icu_patterns.features.compare.view.controls import (
    browse,
    comparison_controls,
    go_on_if_browsing,
)
from icu_patterns.study.slotting import slot_table

ROWS_THAT_FIT = 9

go_on_if_browsing()
study, settings = state.study(), state.settings()
headline = st.container(gap=None)
comparison_controls()
spec, resamples = comparison_spec(study, settings), Comparison.of(settings).resamples
bases = wait_for("compare", lambda: compare(study, spec))

scatter, statuses = st.columns([10, 9], gap="small")
with statuses:
    table, sure = st.container(), None
    if sum(base.rank is not None for base in bases) > 1:
        work = partial(bootstrap, study, spec, resamples)
        sure = on_request("How sure is the winner?", "bootstrap", (spec, resamples), work)
    note(ranking.shuffle_note(bases))
with table:
    rows = [ranking.rank_row(base, sure) for base in by_rank(bases)]
    text_table(rows, "Ranking by Q", height=300 if len(rows) > ROWS_THAT_FIT else "content")
with headline:
    finding(ranking.ranking_finding(bases, sure))
    variables = slot_table(study, settings.scope).variables
    note(MEASURES, ranking.BASE, ranking.fallback_note(variables, bases))
with scatter, st.container(gap="xsmall"):
    place = st.container()
    with st.container(horizontal=True):
        whole = remembered(st.toggle, "Show the ideal corner", "compare.whole", False)
        published = remembered(st.toggle, "Overlay the published Table 1", "compare.paper", False)
with place:
    figure = evidence_plane(bases, sure=sure, published=published, zoomed=not whole, height=370)
    clickable_chart(figure, "E against J for each base", "compare.plane", partial(browse, bases))

note("Click a point to browse its patterns.", *plane_key(intervals=bool(sure), published=published))
note(*ranking.resampling_notes(bases, sure) if sure else ())
note(
    *comparison_notices(study, settings),
    *ranking.unranked_notes(bases),
    *ranking.settings_notes(settings, bases),
)
VIEWS[view_switch("compare.view", VIEWS)](spec, bases)
