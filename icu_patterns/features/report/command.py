"""`icu-patterns report`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import reading_options
from icu_patterns.errors import InputError
from icu_patterns.features.fit import check_fit
from icu_patterns.study.settings import MAX_MIN_GROUP

from .document import is_report, report_html, report_of


def _for_reading(run: Invocation) -> None:
    """A report's pattern lists are read, so they default to "or worse" as the page does."""
    if not run.saved:
        run.set("search", or_worse=True)


@command(
    reading_options,
    _for_reading,
    options.scope_options,
    options.banding_options,
    options.cuts_options,
    options.support_options,
    options.rule_options,
)
def report(
    run: Invocation,
    file: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    quick: Annotated[
        bool, Option("--quick", help="Leave out the resamples and the outcome patterns.")
    ] = False,
    min_group: Annotated[
        int | None,
        Option(min=1, max=MAX_MIN_GROUP, help="Describe no group of fewer people. Default: 5."),
    ] = None,
) -> None:
    """The HTML report."""
    with _writing(file):
        _check_place(file)
    run.settings = run.settings.but(min_group=min_group or run.settings.min_group)
    check_fit(run.study, run.settings)
    run.state_scope(run.settings.scope, judged=True)
    made = report_of(run.study, run.settings, not quick)
    with _writing(file):
        file.write_text(report_html(made), encoding="utf-8")
    for section in made.sections:
        if not section.complete:
            output.notice(f"{section.title}: no result. The report says why.")
    output.notice(f"Wrote {file}.")


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None


def _check_place(file: Path) -> None:
    """Only an earlier report is ever replaced, so no input can be, under any of its names."""
    if not file.parent.is_dir():
        raise InputError(f"The folder {file.parent} does not exist. Make it, or name another.")
    if file.is_dir():
        raise InputError(f"{file} is a folder. Name a file, such as {file / 'report.html'}.")
    if file.is_file() and file.stat().st_size and not is_report(file):
        raise InputError(f"{file} exists and is not a report, so it is kept. Choose another name.")
