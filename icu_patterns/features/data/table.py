"""`icu-patterns table`."""

from typing import Annotated, Any

import numpy as np
from typer import Option

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import reading_options
from icu_patterns.cohort.model import Variable
from icu_patterns.display.charts import named_with_unit
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.slotting import slot_table


@command(reading_options, options.scope_options)
def table(
    run: Invocation,
    limit: Annotated[
        int | None,
        Option(min=0, help="List at most this many rows. Default: 25 in a table, else all."),
    ] = None,
    format: output.Format = "table",
) -> None:
    """The cleaned values, with a row per patient and slot."""
    study, scope = run.study, run.settings.scope
    scope = scope.but(variables=in_clinical_order(study)) if scope.variables is None else scope
    found, used = slot_table(study, scope), run.state_scope(scope)
    total = len(found) * found.grid.slots
    listed = np.arange(total)[: output.limit_for(format, limit)]
    patient, slot = np.divmod(listed, found.grid.slots)
    columns = [
        [study.cohort.ids[place] for place in found.patients[patient].tolist()],
        found.grid.edges[slot].astype(float).tolist(),
        *(
            _cells(variable, values.ravel()[listed])
            for variable, values in zip(found.variables, found.values, strict=True)
        ),
    ]
    lines, names = zip(*columns, strict=True), found.names
    if format == "json":
        rows = [
            {"patient": who, "start_hours": start, "values": dict(zip(names, cells, strict=True))}
            for who, start, *cells in lines
        ]
        units = {variable.name: variable.unit for variable in found.variables}
        output.print_json(used | {"units": units, "rows": rows})
    elif format == "csv":
        output.print_lines([("patient", "start_hours", *names), *lines])
    else:
        headings = "Patient", "From hour", *map(named_with_unit, found.variables)
        more = " The first follow; --format csv lists all." * (len(listed) < total)
        output.print_table(
            f"{total:,} rows, one per patient and slot.{more}",
            [dict(zip(headings, map(_short, line), strict=True)) for line in lines],
        )


def _cells(variable: Variable, values: np.ndarray) -> list[Any]:
    """Numbers, 1 or 0 for a yes/no, or a category's name; None where unmeasured."""
    measured = ~np.isnan(values)
    if variable.kind == "item":
        return measured.astype(int).tolist()
    if variable.categories:
        states = (0, 1) if variable.kind == "flag" else variable.categories
        values = np.array(states, object)[np.nan_to_num(values).astype(int)]
    return np.where(measured, values, np.array(None)).tolist()


def _short(value: object) -> object:
    return "" if value is None else f"{value:.5g}" if isinstance(value, float) else value
