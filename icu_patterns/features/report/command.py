"""The command `report`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from icu_patterns.display.blocks import Description
from icu_patterns.errors import InputError, warning
from icu_patterns.features.commands import Invocation, Option, command, options_of
from icu_patterns.features.fit import check_fit
from icu_patterns.features.options import (
    ADJUST,
    BANDING,
    SCOPE,
    SEARCH,
    SECOND_COHORT,
    read_second_cohort,
)
from icu_patterns.features.results import Result
from icu_patterns.study.settings import Settings
from icu_patterns.writing import would_replace, write_whole, writing

from .document import ReportSubject
from .exports import report_xlsx
from .files import is_report, report_docx, report_html, report_pptx

_WRITERS: dict[str, Callable[[ReportSubject], bytes]] = {
    ".docx": lambda subject: report_docx(subject.report()),
    ".pptx": lambda subject: report_pptx(subject.report()),
    ".xlsx": report_xlsx,
}
# HTML under one of these endings would not open.
_NOT_MADE = (".pdf", ".doc", ".ppt", ".xls", ".odt", ".odp", ".ods", ".rtf", ".zip")


@command(
    Option(
        "output",
        "The file to write. Its ending chooses the form: .html, .docx for Word, .pptx for "
        "slides, or .xlsx for the tables.",
        lambda name: Path(str(name)).expanduser(),
        short="o",
    ),
    Option("quick", "Leave out the resamples and the outcome patterns.", form="switch"),
    *options_of(Settings, "min_group"),
    *SCOPE,
    *BANDING,
    *SEARCH,
    ADJUST,
    *SECOND_COHORT,
    prints=False,
)
def report(
    call: Invocation,
    output: Path | None = None,
    quick: bool = False,
    test: Any = None,
    test_outcomes: Any = None,
) -> Result:
    """The report as HTML or Word, its slides, or its tables.

    It holds the saved findings of a study file.
    Its patterns have “or worse” states, unless saved settings or an option say otherwise.

    Examples
    --------
    >>> import icu_patterns, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = icu_patterns.load("demo").report(output=f"{folder}/report.html", quick=True)
    >>> result.to_frame().section[:2].tolist()
    ['Cohort', 'Typical courses']
    """
    if output:
        with writing(output):
            _check_place(output)
    if not call.saved and "or_worse" not in call.given:
        call.set("search", or_worse=True)
    check_fit(call.study, call.settings)
    call.state_scope(call.settings.scope, judged=True)
    second, findings = (
        read_second_cohort(call, test, test_outcomes),
        call.saved and call.saved.findings,
    )
    subject = ReportSubject(call.study, call.settings, not quick, second, findings or ())
    made = subject.report()
    for section in (own for own in made.sections if not own.complete):
        call.notices.append(warning(f"{section.title}: no result. The report says why."))
    if output:
        writer = _WRITERS.get(output.suffix.lower())
        write_whole(output, writer(subject) if writer else report_html(made).encode())
        call.notices.append(f"Wrote {output}.")
    rows = [{"section": own.title, "finding": own.finding} for own in made.sections]
    return Result(lambda _: Description("", made.blocks), lambda: {"sections": rows}, lambda: rows)


def _check_place(file: Path) -> None:
    """Only an earlier report is ever replaced, so no input can be, under any of its names."""
    if not file.parent.is_dir():
        raise InputError(f"The folder {file.parent} does not exist. Make it, or name another.")
    if file.is_dir():
        raise InputError(f"{file} is a folder. Name a file, such as {file / 'report.html'}.")
    if would_replace(file) and not is_report(file):
        raise InputError(
            f"{file} exists and is not a report, or has been edited, so it is kept. Choose another "
            "name."
        )
    if file.suffix.lower() in _NOT_MADE:
        raise InputError(
            f"A report cannot be written as {file.suffix}. End its name in .html, .docx, .pptx or "
            ".xlsx. For a PDF, print one of those."
        )
