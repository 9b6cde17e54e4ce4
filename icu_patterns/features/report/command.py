"""The command `report`."""

from pathlib import Path

from icu_patterns.display.blocks import Description
from icu_patterns.errors import InputError, warning
from icu_patterns.features.commands import Invocation, Option, command, options_of
from icu_patterns.features.fit import check_fit
from icu_patterns.features.options import ADJUST, BANDING, SCOPE, SEARCH
from icu_patterns.features.results import Result
from icu_patterns.study.settings import Settings
from icu_patterns.writing import would_replace, write_whole, writing

from .document import is_report, report_html, report_of


@command(
    Option(
        "output", "The HTML file to write.", lambda name: Path(str(name)).expanduser(), short="o"
    ),
    Option("quick", "Leave out the resamples and the outcome patterns.", form="switch"),
    *options_of(Settings, "min_group"),
    *SCOPE,
    *BANDING,
    *SEARCH,
    ADJUST,
    prints=False,
)
def report(call: Invocation, output: Path | None = None, quick: bool = False) -> Result:
    """The HTML report.

    Its patterns have “or worse” states, unless saved settings or an option say otherwise.

    Examples
    --------
    >>> import icu_patterns, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = icu_patterns.load("demo").report(output=f"{folder}/report.html", quick=True)
    >>> result.to_frame().section[:2].tolist()
    ['Cohort', 'Bands']
    """
    if output:
        with writing(output):
            _check_place(output)
    if not call.saved and "or_worse" not in call.given:
        call.set("search", or_worse=True)
    check_fit(call.study, call.settings)
    call.state_scope(call.settings.scope, judged=True)
    made = report_of(call.study, call.settings, not quick)
    for section in (own for own in made.sections if not own.complete):
        call.notices.append(warning(f"{section.title}: no result. The report says why."))
    if output:
        write_whole(output, report_html(made).encode())
        call.notices.append(f"Wrote {output}.")
    rows = [{"section": own.title, "finding": own.finding} for own in made.sections]
    blocks = [block for own in made.sections for block in own.with_heading]
    return Result(lambda _: Description("", blocks), lambda: {"sections": rows}, lambda: rows)


def _check_place(file: Path) -> None:
    """Only an earlier report is ever replaced, so no input can be, under any of its names."""
    if not file.parent.is_dir():
        raise InputError(f"The folder {file.parent} does not exist. Make it, or name another.")
    if file.is_dir():
        raise InputError(f"{file} is a folder. Name a file, such as {file / 'report.html'}.")
    if would_replace(file) and not is_report(file):
        raise InputError(f"{file} exists and is not a report, so it is kept. Choose another name.")
