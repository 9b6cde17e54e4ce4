"""The courses on the Overview, and the line that leads to Compare."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import bound, chart, finding, notices, on_screen
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.data.view.filters import course_row
from icu_patterns.study.courses.typical import TypicalCourses
from icu_patterns.study.courses.variables import is_graded
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.disclosure import EXACT
from icu_patterns.study.settings.scope import CourseFilter
from icu_patterns.study.slotting import variable_named

from ..analysis import shown_courses
from ..presentation import text as words
from ..presentation.maps import course_maps
from ..settings import CourseSettings
from .opened import open_course

_EVERYTHING = ""


def found_courses() -> TypicalCourses | InputError:
    """The rest of the page can do without them, so a refusal is handed back."""
    study, settings = state.study(), state.settings()
    try:
        return wait_for("courses", lambda: shown_courses(study, settings))
    except InputError as refusal:
        return refusal


def courses_view(found: TypicalCourses | InputError) -> None:
    settings = state.settings()
    if isinstance(found, InputError):
        finding("There are no typical courses to show.")
        st.markdown(on_screen(found.notice))
    else:
        finding(words.courses_finding(found))
        chart(
            lambda own: course_maps(found, own, on_paper=own is not EXACT),
            "Each typical course as a map of variables by time, with its size and outcome rate",
            "overview.maps",
            on_click=lambda at: open_course(found.courses[at].name),
        )
        notices(words.course_notices(found, settings.banding))
    for at, rule in enumerate(settings.scope.filters):
        if isinstance(rule, CourseFilter):
            course_row(at, rule)


def course_controls(found: TypicalCourses | InputError) -> None:
    study, chosen = state.study(), CourseSettings.of(state.settings()).courses_of
    if study.cohort.preslotted:
        return
    variables = (study.cohort.series[name].variable for name in in_clinical_order(study))
    labels = {_EVERYTHING: "the whole patient"}
    labels |= {own.name: own.label for own in variables if is_graded(own)}
    bound(
        st.selectbox,
        "Courses of",
        variable_named(study.cohort, chosen) if chosen else _EVERYTHING,
        lambda name: state.update("overview", courses_of=name or None),
        "overview.courses_of",
        options=list(labels),
        format_func=lambda name: f"Courses of {labels[name]}",
        label_visibility="collapsed",
        width=245,
    )
    if not isinstance(found, InputError):
        bound(
            st.selectbox,
            "Open a course",
            None,
            open_course,
            "overview.open",
            options=[own.name for own in found.courses],
            index=None,
            placeholder="Open a course",
            label_visibility="collapsed",
            width=215,
        )


def highest_q() -> None:
    study, settings = state.study(), state.settings()
    try:
        bases = wait_for("highest Q", lambda: compare(study, comparison_spec(study, settings)))
    except InputError:  # Compare says why, beside the controls that cure it
        bases = ()
    st.page_link(
        "pages/compare.py",
        label=markdown(words.highest_q_line(bases)),
        icon=":material/arrow_forward:",
        icon_position="right",
        help=words.WHAT_Q_IS,
    )
