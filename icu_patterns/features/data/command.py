"""The commands `inspect` and `table`."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np

from icu_patterns.cohort.model import Variable
from icu_patterns.display.blocks import Description, TableBlock
from icu_patterns.display.charts import named_with_unit
from icu_patterns.features.commands import Invocation, command
from icu_patterns.features.options import LIMIT, SCOPE
from icu_patterns.features.results import Result
from icu_patterns.study.defaults import every_variable
from icu_patterns.study.outcomes import chosen_outcome
from icu_patterns.study.patterns.pattern_set import BATCH_RECORDS
from icu_patterns.study.slotting import slot_table

from .presentation.inventory import cohort_finding
from .presentation.ledger import ledger_data
from .report import inventory_of, left_out_blocks, measured_figure, variable_table


@command(*SCOPE)
def inspect(call: Invocation) -> Result:
    """What was read, and what was left out.

    Examples
    --------
    >>> import icu_patterns
    >>> icu_patterns.load("demo").inspect().to_frame().name[:2].tolist()
    ['fluid_intake', 'urine_output']
    """
    request, scope = call.request, call.settings.scope
    cohort, found = request.study.cohort, inventory_of(request)
    outcome = chosen_outcome(cohort, scope)
    call.state_scope(scope)
    variables: list[dict[str, Any]] = [
        {
            "name": summary.variable.name,
            "source_names": summary.variable.source_names,
            "unit": summary.unit,
            "readings": summary.readings,
            "median": summary.median,
            "patients": summary.patients,
            "chosen": summary.variable.name in call.used["variables"],
        }
        for summary in found.variables
    ]
    described = outcome and {
        "name": outcome.name,
        "positive": int((outcome.events == 1).sum()),
        "unknown": int((outcome.events < 0).sum()),
    }
    left_out = [
        {"reason": reason, "readings": n, "examples": list(map(asdict, found.examples(reason)))}
        for reason, n in found.by_reason.items()
    ]
    data = {"patients": len(cohort), "outcome": described, "left_out": left_out}
    data["ledger"] = ledger_data(cohort.ledger)
    blocks = TableBlock("", variable_table(request)), measured_figure(request)
    return Result(
        lambda _: Description(
            cohort_finding(request.study, scope, found), [*blocks, *left_out_blocks(request)]
        ),
        lambda: data | {"time_zero": cohort.time_zero, "variables": variables},
        lambda: [own | {"source_names": "|".join(own["source_names"])} for own in variables],
    )


@command(*SCOPE, LIMIT)
def table(call: Invocation, limit: int | None = None) -> Result:
    """The cleaned values, with a row per patient and slot.

    Examples
    --------
    >>> import icu_patterns
    >>> icu_patterns.load("demo").table(variables=["pH"]).to_frame().columns.tolist()
    ['patient', 'start_hours', 'ph']
    """
    study = call.study
    if call.settings.scope.variables is None:
        call.set("scope", variables=every_variable(study))
    found, names = slot_table(study, call.settings.scope), ("patient", "start_hours")
    call.state_scope(call.settings.scope)
    total = len(found) * found.grid.slots

    def lines(most: int | None = limit) -> Iterator[tuple[Any, ...]]:
        listed = np.arange(total)[:most]
        return chain.from_iterable(
            map(lines_at, np.array_split(listed, len(listed) // BATCH_RECORDS + 1))
        )

    def lines_at(listed: np.ndarray) -> Iterator[tuple[Any, ...]]:
        patient, slot = np.divmod(listed, found.grid.slots)
        columns = [
            [study.cohort.ids[place] for place in found.patients[patient].tolist()],
            (found.grid.edges[slot] - found.grid.zero_hours).astype(float).tolist(),
            *map(_cells, found.variables, (values.ravel()[listed] for values in found.values)),
        ]
        return zip(*columns, strict=True)

    def describe(most: int) -> Description:
        headings = "Patient", "From hour", *map(named_with_unit, found.variables)
        rows = [dict(zip(headings, map(_short, line), strict=True)) for line in lines(most)]
        blocks = TableBlock("", rows, total), measured_figure(call.request)
        return Description(f"{total:,} rows, one per patient and slot.", blocks)

    def data() -> dict[str, Any]:
        rows = (
            {
                "patient": who,
                "start_hours": start,
                "values": dict(zip(found.names, cells, strict=True)),
            }
            for who, start, *cells in lines()
        )
        return {"units": {own.name: own.unit for own in found.variables}, "rows": rows}

    header = (*names, *(f"{name} (variable)" if name in names else name for name in found.names))
    return Result(
        describe, data, lambda: (dict(zip(header, own, strict=True)) for own in lines()), header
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
