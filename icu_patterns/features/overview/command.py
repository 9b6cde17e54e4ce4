"""The command `overview`."""

from icu_patterns.features.commands import Invocation, command, options_of
from icu_patterns.features.options import BANDING, SCOPE, note_unused_cuts
from icu_patterns.features.results import Result

from . import report
from .analysis import shown_courses
from .presentation.text import course_notices
from .settings import CourseSettings


@command(*SCOPE, *BANDING, *options_of(CourseSettings))
def overview(call: Invocation) -> Result:
    """Typical courses and key findings.

    Examples
    --------
    >>> import icu_patterns
    >>> courses = icu_patterns.load("demo").overview().to_dict()["courses"]
    >>> sum(course["patients"] for course in courses)
    363
    """
    request, found = call.request, shown_courses(call.study, call.settings)
    call.state_scope(found.context.table.scope)
    note_unused_cuts(call, found.context.table)
    call.notices += course_notices(found, call.settings.banding)
    records = report.records(request)
    return Result(
        lambda _: report.describe_courses(request), lambda: {"courses": records}, lambda: records
    )
