"""`icu-patterns compare`."""

from typing import Annotated

from typer import Option

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import reading_options
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import parse_share

from .analysis import comparison
from .analysis.robustness import bootstrap
from .presentation.ranking import (
    base_record,
    ranking_finding,
    ranking_row,
    resampling_notes,
    unranked_notes,
)


def comparison_options(
    run: Invocation,
    discretization: Annotated[
        str | None,
        Option(help=f"A comma list of {options.METHOD_NAMES}. Default: the first three."),
    ] = None,
    support: Annotated[str | None, Option(help="A comma list. Default: 20%,30%,50%.")] = None,
    abnormal_only: options.AbnormalOnly = None,
    or_worse: options.OrWorse = None,
) -> None:
    shares = options.comma_list(support)
    run.set(
        "comparison",
        methods=options.comma_list(discretization and discretization.lower()),
        supports=shares and tuple(map(parse_share, shares)),
        abnormal_only=abnormal_only,
        or_worse=or_worse,
    )


@command(
    reading_options,
    options.scope_options,
    comparison_options,
    options.cuts_options,
    options.rule_options,
)
def compare(
    run: Invocation,
    resamples: Annotated[
        int | None,
        Option(min=20, max=2000, help="Resample the patients, say 200 times, for 95% intervals."),
    ] = None,
    format: output.Format = "table",
) -> None:
    """E, J and Q by discretization and support."""
    study, settings = run.study, run.settings
    spec = comparison.comparison_spec(study, settings)
    used = run.state_scope(settings.scope)
    bases = comparison.by_rank(comparison.compare(study, spec))
    sure = bootstrap(study, spec, resamples) if resamples else None
    options.note_unused_cuts(run, slot_table(study, settings.scope))
    notices = comparison.comparison_notices(study, settings) + unranked_notes(bases)
    for text in notices + (resampling_notes(bases, sure) if sure else []):
        output.notice(text)
    records = [base_record(base, sure) for base in bases]
    if format == "json":
        output.print_json(used | {"bases": records} | ({"resamples": resamples} if sure else {}))
    elif format == "csv":
        output.print_csv(records)
    else:
        rows = [ranking_row(base, sure) for base in bases]
        output.print_table(ranking_finding(bases, sure), rows)
