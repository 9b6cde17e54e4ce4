"""The command `overview`."""

from dataclasses import replace
from typing import Any

from icu_patterns.display.blocks import Description, Text
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.features.commands import Invocation, command, options_of
from icu_patterns.features.key_findings.analysis.search import findings_scope
from icu_patterns.features.key_findings.report import (
    describe_findings,
    findings_caution,
    findings_rows,
    findings_summary,
    second_cohort_notices,
)
from icu_patterns.features.options import (
    ADJUST,
    BANDING,
    SCOPE,
    SECOND_COHORT,
    note_unused_cuts,
    read_second_cohort,
)
from icu_patterns.features.results import Result
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import listed

from . import report
from .analysis import shown_courses
from .presentation.text import course_notices
from .settings import CourseSettings


@command(*SCOPE, *BANDING, *options_of(CourseSettings), ADJUST, *SECOND_COHORT)
def overview(call: Invocation, test: Any = None, test_outcomes: Any = None) -> Result:
    """Typical courses and key findings.

    Examples
    --------
    >>> import icu_patterns
    >>> courses = icu_patterns.load("demo").overview().to_dict()["courses"]
    >>> sum(course["patients"] for course in courses)
    363
    """
    request, found = call.request, shown_courses(call.study, call.settings)
    study, settings, table = request.study, request.settings, found.context.table
    scope = (
        findings_scope(study, settings)
        if has_outcome(study.cohort, settings.scope)
        else table.scope
    )
    call.state_scope(scope, judged=True)
    note_unused_cuts(call, slot_table(study, scope))
    call.notices.append(f"The courses are of {listed([own.label for own in table.variables])}.")
    call.notices += course_notices(found, settings.banding)
    second = read_second_cohort(call, test, test_outcomes)
    call.notices += second_cohort_notices(study, settings, second) if second else []
    courses, findings = report.records(request), findings_rows(study, settings, second)
    data = {"course_variables": table.names, "courses": courses, "findings": findings}

    def describe(_: int) -> Description:
        first, then = (
            report.describe_courses(request),
            describe_findings(replace(request, second=second)),
        )
        blocks = [*first.blocks, Text(then.finding, "finding"), *then.blocks]
        return Description(first.finding, blocks)

    return Result(
        describe,
        lambda: data | findings_summary(study, settings),
        lambda: _in_one_table(courses, findings),
        caution=findings_caution(study, settings),
    )


def _in_one_table(courses: Rows, findings: Rows) -> Rows:
    """A finding's sentence stands where a course has its name."""
    rows = [{"kind": "course", **own} for own in courses]
    for own in map(dict, findings):
        own["variables"] = ", ".join(own["variables"])
        rows.append({"kind": "finding", "name": own.pop("pattern"), **own})
    columns = dict.fromkeys(name for row in rows for name in row)
    return [columns | row for row in rows]
