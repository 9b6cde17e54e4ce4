"""The typical courses and key findings, for the report and the command."""

from evaluation.steadiness import MAX_GROUPS, MIN_JACCARD, MIN_SHARE, RESAMPLES
from icu_patterns.display.blocks import (
    PAGE_PIXELS,
    Block,
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    note,
)
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.features.key_findings.report import (
    FINDINGS_TABLES,
    describe_findings,
    findings_methods,
)
from icu_patterns.study.courses.variables import course_banding
from icu_patterns.study.units import listed, percent

from .analysis import shown_courses
from .presentation import text as words
from .presentation.maps import course_maps

_HENNIG = (
    "Hennig C. Cluster-wise assessment of cluster stability. Comput Stat Data Anal 2007;52:258-271."
)


def describe_courses(request: Request) -> Description:
    found, disclosure = shown_courses(request.study, request.settings), request.disclosure
    finding = words.courses_finding(found, disclosure)
    withheld = words.withheld_note(found, disclosure)
    maps = FigureBlock(
        "typical-courses",
        "Each typical course as a map of variables by time",
        lambda: course_maps(found, disclosure, on_paper=True),
        PAGE_PIXELS,
    )
    blocks: list[Block] = [
        maps,
        Slide(finding, [maps], f"{words.map_key(found)} {withheld}"),
        note(words.map_key(found), aside=True),
        note(*words.course_notices(found, request.settings.banding), aside=True),
        TableBlock("The typical courses", words.course_rows(found, disclosure)),
        note(withheld, words.STABILITY * found.steady, who_counts(found.context, disclosure)),
    ]
    return Description(finding, blocks)


def records(request: Request) -> Rows:
    found = shown_courses(request.study, request.settings)
    return words.course_records(found, request.disclosure)


def _methods(request: Request, cite: Cite) -> str:
    found = shown_courses(request.study, request.settings)
    variables = listed([own.label for own in found.context.table.variables])
    return (
        f"To find typical courses, we coded each slot of {variables} by its band "
        f"(“{course_banding(request.settings.banding).label}”), from −2 (very low) to +2 (very "
        "high). For this grouping only, an unmeasured slot took the nearest measured one's band, "
        "and a variable that was never measured took 0. "
        + "Patients without any of these values formed a group apart. "
        * found.apart
        + "Patients were grouped by k-means, without the outcome. We took the largest number of "
        f"groups, up to {MAX_GROUPS - found.apart}, at which each held {percent(MIN_SHARE)} of the "
        f"patients and had a mean Jaccard index of at least {MIN_JACCARD} in {RESAMPLES} bootstrap "
        f"samples{cite(_HENNIG)}."
    )


CHAPTERS = (
    Chapter(
        "Typical courses",
        2,
        describe_courses,
        _methods,
        {"Courses": records},
        needs_bands=True,
    ),
    Chapter(
        "Key findings",
        4,
        describe_findings,
        findings_methods,
        FINDINGS_TABLES,
        needs_bands=True,
    ),
)
