"""An opened course: its curves, its Table 1, its patients, its moves and its outcome."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import with_min_group
from icu_patterns.dashboard.incidence import incidence_view
from icu_patterns.dashboard.patient_list import patient_list
from icu_patterns.dashboard.pattern_detail import patient_charts, side_by_side
from icu_patterns.dashboard.starring import summary_star
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.widgets import chart, finding, note, remembered, view_switch
from icu_patterns.display.patients.columns import patient_columns
from icu_patterns.display.pattern_figures import CURVES_KEY, group_curves
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.text import markdown, number
from icu_patterns.features.discretization.analysis.summaries import banded
from icu_patterns.features.discretization.presentation.flows import flow
from icu_patterns.features.discretization.view.bands import flow_slots
from icu_patterns.study.courses.typical import TypicalCourse, TypicalCourses
from icu_patterns.study.courses.variables import course_banding

from ..analysis import adjusted_risk, as_matches, by_likeness, telling_variables
from ..presentation import text as words
from ..presentation.patients import drawn_rows, patient_map
from ..summary import course_table

_OPENED = "overview.opened"
_CURVES = 4  # at first


def open_course(name: str | None) -> None:
    state.memory()[_OPENED] = name


def opened_course(found: TypicalCourses) -> bool:
    """Draw the course that is open, if one is."""
    course = next((own for own in found.courses if own.name == state.memory().get(_OPENED)), None)
    if course is None:
        open_course(None)
        return False
    finding(words.opened_course_finding(found, course))
    views: dict[str, Callable[[TypicalCourses, TypicalCourse], None]] = {
        "Curves": _curves,
        "Table 1": _table_one,
        "Patients": _patients,
    }
    views |= {"Flow": _flow} if found.context.table.grid.slots > 1 else {}
    views |= {"Outcome": _outcome} if found.risks else {}
    with st.container(horizontal=True, vertical_alignment="center"):
        view = view_switch("overview.detail", views)
        st.space("stretch")
        drawn = state.memory().get(f"overview.drawn.{course.name}.{_CURVES}", ())
        summary_star("course", f"The course “{course.name}”", names=[course.name, *drawn])
        st.button(
            "Study only these patients",
            help="Keep this course as a filter on every page, until you remove it.",
            on_click=_keep_only,
            args=(found, course),
            disabled=bool(course.rows.all()),
        )
        st.button("Close", on_click=open_course, args=(None,), icon=":material/close:")
    views[view](found, course)
    if course.stability >= 0:
        note(f"This course has a stability of {number(course.stability, 2)}.", words.STABILITY)
    return True


def _keep_only(found: TypicalCourses, course: TypicalCourse) -> None:
    filters = state.settings().scope.filters
    if state.update("scope", filters=(*filters, found.filter(course))):
        open_course(None)


def _variables(found: TypicalCourses, course: TypicalCourse, most: int) -> list[int]:
    """The user's choice, or those in which the course differs most."""
    table = found.context.table
    if len(table.variables) <= most:
        return telling_variables(found, course)
    labels = {own.name: own.label for own in table.variables}
    chosen = remembered(
        st.multiselect,
        "Variables to draw",
        f"overview.drawn.{course.name}.{most}",
        [table.names[at] for at in telling_variables(found, course)[:most]],
        options=list(labels),
        format_func=labels.get,
        label_visibility="collapsed",
    )
    return [table.names.index(name) for name in chosen]


def _curves(found: TypicalCourses, course: TypicalCourse) -> None:
    matches, variables = as_matches(found, course), found.context.table.variables
    figures = [
        (
            with_min_group(group_curves, matches, at, words.SIDES),
            f"{variables[at].label} in this course and the others",
        )
        for at in _variables(found, course, _CURVES)
        if not variables[at].categories
    ]
    if not figures:
        note("Only measurements have curves. Flow shows a yes/no over time.")
        return
    side_by_side(figures, "overview.curve")
    note(CURVES_KEY)


def _table_one(found: TypicalCourses, course: TypicalCourse) -> None:
    text_table(
        partial(course_table, state.study(), found, course), "Table 1: this course and the others"
    )
    note(words.TABLE_TERMS)


def _patients(found: TypicalCourses, course: TypicalCourse) -> None:
    cohort, rows = state.study().cohort, by_likeness(found, course)
    drawn = drawn_rows(rows)
    chart(patient_map(cohort, found, drawn), "A row per patient", "overview.patient_map")
    note(
        "Each row is a patient, from the most typical at the top to the least. An empty cell was "
        "not measured.",
        f"An even sample of {len(drawn):,} is drawn." * (len(drawn) < len(rows)),
    )
    columns = patient_columns(found.context)
    row = patient_list(columns, rows, "overview", "The patients of this course")
    st.markdown(markdown(f"Patient {columns[0].text(row)}:"))
    patient_charts(as_matches(found, course), row, _variables(found, course, 2), "overview")


def _flow(found: TypicalCourses, course: TypicalCourse) -> None:
    table, banding = found.context.table, course_banding(state.settings().banding)
    chosen, slots = _variables(found, course, 2), flow_slots(table.grid)
    columns = st.columns(2 if chosen[1:] else 1)
    for at, variable in enumerate(chosen):
        one = banded(state.study(), table.scope, banding, table.names[variable])
        with columns[at % 2].container(gap=None):
            st.markdown(f"**{markdown(one.variable.label)}**")
            alt = f"Moves between the bands of {one.variable.label} in this course"
            chart(with_min_group(flow, one, course.rows, slots), alt, f"overview.flow.{at}")
    note("A ribbon is as thick as the share of the course's patients who make that move.")


def _outcome(found: TypicalCourses, course: TypicalCourse) -> None:
    adjusted = adjusted_risk(state.study(), state.settings(), found, course)
    st.markdown(markdown(words.course_risk_sentence(found, course, adjusted)))
    groups = dict(zip(words.SIDES, (course.rows, ~course.rows), strict=True))
    incidence_view(found.context, groups, "overview")
    text_table(partial(words.course_rows, found), "The outcome in each course")
    note(
        who_counts(found.context), "A course is associated with its outcome; it need not cause it."
    )
