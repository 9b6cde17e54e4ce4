"""The cohort, as a section of the report."""

from dataclasses import replace

from icu_patterns.display.blocks import (
    Block,
    Cards,
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    Text,
    note,
    without_columns,
)
from icu_patterns.display.charts import named_with_unit
from icu_patterns.display.scope import scope_sentence, variables_sentence
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.selection import select
from icu_patterns.study.slotting import grid_of, slot_table, variables_of
from icu_patterns.study.units import capitalised, counted, duration, listed, window_name

from .analysis.inventory import Inventory, inventory
from .analysis.table_one import table_one
from .presentation import inventory as words
from .presentation import ledger as accounts
from .presentation.cohort_tables import (
    flow_chart,
    flow_of,
    flow_rows,
    table_one_rows,
    table_one_terms,
)
from .presentation.definitions import definition_methods
from .presentation.design import design_methods, second_cohort_blocks
from .presentation.measured_map import MAP_ALT, MAX_ROWS, map_terms, measured_map

_SUMMARIES = {"least": "lowest", "greatest": "highest"}
_MAX_NAMED = 40
READINGS_LEFT_OUT = "Readings left out"


def inventory_of(request: Request) -> Inventory:
    return inventory(request.study, grid_of(request.study, request.settings.scope))


def measured_figure(request: Request) -> FigureBlock:
    study, scope = request.study, request.settings.scope
    names = variables_of(study, scope)
    return FigureBlock(
        "measured",
        MAP_ALT,
        lambda: measured_map(study, scope, names, request.disclosure),
        lists_points=True,
    )


def left_out_blocks(request: Request) -> list[Text | TableBlock]:
    """A report gets the counts alone, without files, ids or examples."""
    ledger, readings = request.study.cohort.ledger, words.left_out_finding(inventory_of(request))
    finding = f"{accounts.cells_finding(ledger)} {readings}".strip()
    table = TableBlock(READINGS_LEFT_OUT, readings_left_out(request))
    if request.for_report:
        if lost := sum(own.count for own in ledger.patients):
            finding += f" Patients without a usable reading: {request.disclosure.total(lost)}."
        return [Text(finding), table]
    return [
        Text(finding),
        TableBlock("Patients lost in reading", accounts.patient_rows(ledger)),
        table,
        TableBlock("Columns and cells not used", accounts.cell_rows(ledger)),
        TableBlock("Files and sheets", accounts.table_rows(ledger)),
    ]


def variable_table(request: Request, *, mined_only: bool = False) -> Rows:
    study, found = request.study, _described(request)
    names = variables_of(study, request.settings.scope)
    if mined_only:
        mined = (own for own in found.variables if own.variable.name in names[:MAX_ROWS])
        found = replace(found, variables=tuple(mined))
    return words.variable_rows(found, len(study.cohort), names, request.disclosure)


def _described(request: Request) -> Inventory:
    """The inventory, less the variables that too few people have."""
    found, fewest = inventory_of(request), request.disclosure.min_group
    kept = (own for own in found.variables if own.people >= fewest or fewest == 1)
    return replace(found, variables=tuple(kept))


def readings_left_out(request: Request) -> Rows:
    nameable = _described(request).names if request.for_report else None
    return words.left_out_rows(inventory_of(request), nameable)


def _flow(request: Request) -> Rows:
    stages = flow_of(request.study, request.settings.scope, request.disclosure)
    return flow_rows(stages, request.disclosure)


def _flow_table(request: Request) -> Rows:
    return [
        {"Patients": f"{count:,}" if isinstance(count, int) else count, "Step": capitalised(step)}
        for step, count in (own.values() for own in _flow(request))
    ]


def table_one_of(request: Request) -> Rows:
    study, scope, disclosure = request.study, request.settings.scope, request.disclosure
    table = table_one(study, scope, disclosure.min_group)
    return table_one_rows(table, grid_of(study, scope), disclosure)


def _describe(request: Request) -> Description:
    study, scope, disclosure = request.study, request.settings.scope, request.disclosure
    flow, traits = flow_chart(flow_of(study, scope, disclosure), disclosure), table_one_of(request)
    small_groups = (disclosure.min_group > 1) * (
        f"No group of fewer than {disclosure.min_group} people is described. Such figures are "
        "pooled or withheld, and patterns that so few show or lack are not listed."
        + " Totals that would reveal such a group are rounded."
        * disclosure.rounded
    )
    variables = without_columns(variable_table(request, mined_only=True), "Mined")
    stages = Cards(lambda: [flow], lambda: _flow(request), on_paper=lambda: _flow_table(request))
    finding = words.cohort_finding(study, scope, inventory_of(request), disclosure)
    labels = [own["Variable"] for own in variables]
    first = TableBlock("Table 1. The patients searched for patterns", traits)
    blocks: list[Block] = [
        *(Text(giveaway_notice(found)) for found in giveaways(study, scope)),
        Text(scope_sentence(study, scope, disclosure)),
        stages,
        note(small_groups),
        first,
        note(table_one_terms(traits) if traits else ""),
        TableBlock("The mined variables", variables),
        note(words.VARIABLE_TERMS),
        measured_figure(request),
        note(map_terms(len(variables_of(study, scope)))),
        *left_out_blocks(request),
        *second_cohort_blocks(request),
        Slide(
            finding,
            [stages],
            f"{scope_sentence(study, scope, disclosure)} {variables_sentence(labels)}",
        ),
        *[Slide("Who the patients were", [first], table_one_terms(traits))] * bool(traits),
    ]
    return Description(finding, blocks)


def _methods(request: Request, cite: Cite) -> str:
    return "\n".join(filter(None, [_data_methods(request, cite), *design_methods(request)]))


def _data_methods(request: Request, cite: Cite) -> str:
    study, settings = request.study, request.settings
    table = slot_table(study, settings.scope)
    cohort, scope, grid = study.cohort, settings.scope, table.grid
    who = counted(len(table), "synthetic patient" if cohort.synthetic else "patient")
    if exclusions := select(study, scope.filters).exclusions:
        conditions = "; ".join(own.condition for own in exclusions)
        who += f" of {request.disclosure.total(len(cohort))} ({conditions})"
    variables = table.variables
    if grid.preslotted:
        return f"We studied the sequences of {who}, over {counted(len(variables), 'item')}."
    what = counted(len(variables), "variable")
    if len(variables) <= _MAX_NAMED:
        what = listed([named_with_unit(variable) for variable in variables])
    kinds = {variable.kind for variable in variables}
    summary = _SUMMARIES.get(scope.summary, scope.summary)
    values = {
        "level": f"a measurement's {summary} reading",
        "amount": "a volume's rate per hour (each entry spread over the time that it covered)",
        "flag": "whether a yes/no held",
        "rate": "a rate's mean",
        "category": "the last category recorded",
    }
    rules = listed([text for kind, text in values.items() if kind in kinds])
    return (
        f"We studied {what} in {who}, over {window_name(grid, cohort.time_zero)}. "
        "Missing-value codes and readings outside the plausible limits, "
        f"where a variable had any, were left out. Each stay was cut into "
        f"{counted(grid.slots, 'slot')} of {duration(grid.slot_hours)}"
        f"{f', represented by {rules}' if rules else ''}. No measurement was imputed. "
        + definition_methods(study, scope, cite)
    ).strip()


_TABLES = {
    "Flow": _flow,
    "Table 1": table_one_of,
    "Variables": variable_table,
    "Left out": readings_left_out,
}
CHAPTERS = (Chapter("Cohort", 1, _describe, _methods, _TABLES),)
