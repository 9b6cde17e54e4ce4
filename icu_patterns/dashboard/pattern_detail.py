"""An opened pattern of any kind: its outcome, its curves, its patients, and one patient."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import with_min_group
from icu_patterns.dashboard.incidence import pattern_incidence
from icu_patterns.dashboard.patient_list import patient_list
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.widgets import chart, note, remembered, view_switch
from icu_patterns.display.charts import Figure
from icu_patterns.display.office.single_files import Drawer
from icu_patterns.display.patients.chart import VOLUMES_KEY, patient_curve
from icu_patterns.display.patients.columns import pattern_columns
from icu_patterns.display.patients.listing import patient_story, who_shows
from icu_patterns.display.pattern_figures import group_curves, onset_bars
from icu_patterns.display.pattern_tables import adjusters_note, comparison_sentence, group_rows
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.text import markdown
from icu_patterns.study.patterns.adjusted import estimate
from icu_patterns.study.patterns.comparison import WITHOUT, comparison_groups
from icu_patterns.study.patterns.drill_down import variables_in
from icu_patterns.study.patterns.pattern_set import Matches

View = Callable[[Matches, str], None]


def pattern_detail(
    matches: Matches,
    key: str,
    beside: Callable[[str], None] = lambda view: None,
    **more_views: View,
) -> None:
    """`beside` draws next to the choice of view."""
    if not matches.groups.shown.any():
        note("No patient shows this pattern.")
        return
    views: dict[str, View] = {"Curves": _curves, "Patients": _patients}
    if matches.context.outcomes is not None:
        views |= {"Outcome": _outcome, "Outcome over time": pattern_incidence}
    views |= more_views
    note(who_shows(matches))
    with st.container(horizontal=True, vertical_alignment="center"):
        beside(view := view_switch(f"{key}.detail", views))
    views[view](matches, key)


def _curves(matches: Matches, key: str) -> None:
    note(
        "Lines are medians; shading holds the middle half of the patients. “Without” means "
        "measured often enough to show the pattern, and showing neither it nor a worse version."
    )
    variables = matches.context.table.variables
    figures = [
        (
            with_min_group(group_curves, matches, v),
            f"{variables[v].label} with and without the pattern",
        )
        for v in variables_in(matches)
        if not variables[v].categories
    ]
    side_by_side([*figures, (onset_bars(matches), "When the pattern first starts")], f"{key}.curve")


def _patients(matches: Matches, key: str) -> None:
    above, rows = st.container(), np.flatnonzero(matches.groups.shown)
    row = patient_list(pattern_columns(matches), rows, key, "The patients who show the pattern")
    with above:
        st.markdown(markdown(patient_story(state.study().cohort, matches, row)))
        patient_charts(matches, row, variables_in(matches), key)
        if any(len(one.sources) > 1 for one in matches.states):
            note("A system or group matches as a whole, so a marked variable may itself be normal.")


def patient_charts(matches: Matches, row: int, chosen: Sequence[int], key: str) -> None:
    variables = matches.context.table.variables
    figures = [
        (patient_curve(matches, row, at), f"This patient's {variables[at].label}") for at in chosen
    ]
    if figures:
        side_by_side(figures, f"{key}.reading")
    note(VOLUMES_KEY * any(variables[at].kind == "amount" for at in chosen))


def _outcome(matches: Matches, key: str) -> None:
    context, others = matches.context, comparison_groups(matches)
    text_table(partial(group_rows, matches), "The outcome by group", key)
    note(
        "“Not assessable” patients were not measured in slots that could have matched.",
        who_counts(context),
    )
    name = remembered(
        st.selectbox, "Compare with", f"{key}.comparison", WITHOUT, options=list(others), width=520
    )
    sides = context, matches.groups.shown, others[name]
    crude, adjusted = estimate(*sides, context.covariates[:, :0]), estimate(*sides)
    st.markdown(markdown(comparison_sentence(matches, crude, adjusted)))
    note(
        adjusters_note(context),
        "The adjusters are chosen on the Overview page." * bool(state.study().cohort.traits),
        "This group holds unmeasured patients, so the ratio also reflects who was tested."
        * bool((others[name] & ~matches.groups.assessable).any()),
    )


def side_by_side(figures: Sequence[tuple[Figure | Drawer, str]], key: str) -> None:
    columns = st.columns(min(2, len(figures)))
    for at, (figure, alt) in enumerate(figures):
        with columns[at % 2]:
            chart(figure, alt, f"{key}.{at}")
