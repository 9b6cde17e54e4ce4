"""An opened course, saved for the report."""

from icu_patterns.display.blocks import (
    Block,
    Description,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.pattern_figures import CURVES_KEY, group_curves
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.data.analysis.table_one import group_table
from icu_patterns.features.data.presentation.cohort_tables import table_one_rows
from icu_patterns.features.discretization.analysis.summaries import banded
from icu_patterns.features.discretization.presentation.flows import (
    FLOW_KEY,
    FLOW_SLOTS,
    flow,
    small_cells_note,
)
from icu_patterns.features.summaries import (
    SummaryKind,
    TooFewToName,
    disclosed_figure,
    incidence_blocks,
)
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.typical import TypicalCourse, TypicalCourses
from icu_patterns.study.courses.variables import course_banding
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.work.saved import SavedSummary

from .analysis import adjusted_risk, as_matches, course_counts, shown_courses, telling_variables
from .presentation import text as words
from .presentation.text import SIDES

_CURVES, _FLOWS = 4, 1


def course_table(
    study: StudyData, found: TypicalCourses, course: TypicalCourse, disclosure: Disclosure
) -> Rows:
    if any(
        own.course is course and own.patients is None for own in course_counts(found, disclosure)
    ):
        raise disclosure.refusal()
    table = found.context.table
    described = group_table(study, table, course.rows, SIDES, disclosure.min_group)
    return table_one_rows(described, table.grid, disclosure)


def _course(request: Request, saved: SavedSummary) -> Description:
    """`names` are the course's, and those of the variables to draw if the user chose any."""
    study, settings, disclosure = request.study, request.settings, request.disclosure
    found, (name, *chosen) = shown_courses(study, settings), saved.names
    counts = next(
        (own for own in course_counts(found, disclosure) if own.course.name == name), None
    )
    if counts is None:
        raise InputError("These patients have no typical course of that name.")
    if counts.patients is None:
        raise TooFewToName("Its figures would describe a small group.")
    course, table, matches = counts.course, found.context.table, as_matches(found, counts.course)
    drawn = [table.names.index(own) for own in chosen if own in table.names]
    drawn = drawn or telling_variables(found, course)[:_CURVES]
    blocks: list[Block] = []
    if counts.outcome:
        adjusted = adjusted_risk(study, settings, found, course)
        groups = dict(zip(SIDES, (course.rows, ~course.rows), strict=True))
        blocks.append(Text(words.course_risk_sentence(found, course, adjusted)))
        blocks += incidence_blocks(request, found.context, groups)
    for at in (own for own in drawn if not table.variables[own].categories):
        alt = f"{table.variables[at].label} in this course and the others"
        figure = group_curves(matches, at, SIDES, disclosure.min_group)
        blocks.append(disclosed_figure(request, "course-curve", alt, figure))
    blocks.append(note(CURVES_KEY))
    for at in drawn[: _FLOWS * (table.grid.slots > 1)]:
        one = banded(study, table.scope, course_banding(settings.banding), table.names[at])
        if not one.variable.categories:
            alt = f"Moves between the bands of {one.variable.label} in this course"
            figure = flow(
                one, course.rows, range(min(FLOW_SLOTS, table.grid.slots)), disclosure.min_group
            )
            blocks += [
                disclosed_figure(request, "course-flow", alt, figure),
                note(FLOW_KEY, small_cells_note(disclosure.min_group)),
            ]
    blocks += [
        TableBlock("This course and the others", course_table(study, found, course, disclosure)),
        note(words.TABLE_TERMS, who_counts(found.context, disclosure)),
    ]
    return Description(words.opened_course_finding(found, course, disclosure), blocks)


SUMMARIES = {"course": SummaryKind(_course)}
