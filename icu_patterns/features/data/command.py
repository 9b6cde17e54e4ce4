"""`icu-patterns inspect`."""

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import reading_options
from icu_patterns.study.outcomes import chosen_outcome
from icu_patterns.study.slotting import grid_of, variables_of

from .analysis.inventory import inventory
from .presentation.inventory import cohort_finding, left_out_rows, variable_rows


@command(reading_options, options.scope_options)
def inspect(run: Invocation, format: output.Format = "table") -> None:
    """What was read, and what was left out."""
    study, scope = run.study, run.settings.scope
    grid, outcome = grid_of(study, scope), chosen_outcome(study.cohort, scope)
    found, chosen = inventory(study, grid), variables_of(study, scope)
    run.state_scope(scope)
    variables = [
        {
            "name": summary.variable.name,
            "source_names": summary.variable.source_names,
            "unit": summary.unit,
            "readings": summary.readings,
            "median": summary.median,
            "patients": summary.patients,
            "chosen": summary.variable.name in chosen,
        }
        for summary in found.variables
    ]
    if format == "csv":
        output.print_csv(
            [
                record | {"source_names": "|".join(summary.variable.source_names)}
                for record, summary in zip(variables, found.variables, strict=True)
            ]
        )
    elif format == "json":
        described = outcome and {
            "name": outcome.name,
            "positive": int((outcome.events == 1).sum()),
            "unknown": int((outcome.events < 0).sum()),
        }
        left_out = [{"reason": reason, "readings": n} for reason, n in found.by_reason.items()]
        output.print_json(
            {"patients": len(study.cohort), "outcome": described, "left_out": left_out}
            | {"slot_hours": grid.slot_hours, "window_hours": grid.window_hours}
            | {"time_zero": study.cohort.time_zero, "variables": variables}
        )
    else:
        heading = cohort_finding(study, scope, found)
        output.print_table(heading, variable_rows(found, len(study.cohort), chosen))
        left_out_total = sum(found.by_reason.values())
        output.print_table(f"Readings left out: {left_out_total:,}.", left_out_rows(found))
