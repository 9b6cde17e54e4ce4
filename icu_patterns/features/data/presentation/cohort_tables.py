"""Who is studied: Table 1, and the flow of who was excluded."""

import math
from dataclasses import dataclass, replace
from html import escape
from itertools import zip_longest

from icu_patterns.cohort.grid import Grid
from icu_patterns.display.colours import FAINT
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import WITHHELD, number, rate
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.units import slot_name

from ..analysis.table_one import TableOne, TableOneLine


def table_one_terms(rows: Rows) -> str:
    return "Median (quartiles), or patients (share of those in whom it is recorded)." + (
        " SMD is the standardised mean difference, those with the outcome less those without; "
        "beyond about ±0.1 the groups differ noticeably."
    ) * any("SMD" in row for row in rows)


def table_one_rows(
    table: TableOne, grid: Grid, disclosure: Disclosure = EXACT
) -> list[dict[str, str]]:
    headings = [
        f"{capitalised(name)} (n = {size:,})"
        for name, size in zip(table.groups, table.sizes, strict=True)
    ]
    return [
        {"Characteristic": _line_name(line, grid)}
        | dict(zip_longest(headings, _cells(line), fillvalue=WITHHELD))
        | ({"SMD": _signed(line.difference, 2)} if headings[1:] else {})
        | {"Missing": _missing(table, line, disclosure)}
        for line in table.lines
    ]


def _missing(table: TableOne, line: TableOneLine, disclosure: Disclosure) -> str:
    if not line.known:
        return WITHHELD
    return replace(disclosure, rounded=False).total(table.sizes[0] - line.known[0])


def _line_name(line: TableOneLine, grid: Grid) -> str:
    name = capitalised(line.label) + (f", {slot_name(grid, 0)}" if line.first_slot else "")
    if line.category:
        return f"{name}: {line.category}"
    return f"{name} ({line.unit})" if line.unit else name


def _cells(line: TableOneLine) -> list[str]:
    if line.counts:
        return [f"{n:,} ({rate(n, of)})" for n, of in zip(line.counts, line.known, strict=True)]
    decimals = _decimals([value for quartiles in line.quartiles for value in quartiles])
    return [
        "{1} ({0} to {2})".format(*(_signed(value, decimals) for value in quartiles))
        if quartiles
        else "–"
        for quartiles in line.quartiles
    ]


def _decimals(values: list[float]) -> int:
    """Enough for three figures of the largest value, and no more than any of them needs."""
    largest = max(map(abs, values), default=0) or 1
    most = max(0, 2 - math.floor(math.log10(largest)))
    return next(n for n in range(most + 1) if all(round(v, n) == round(v, most) for v in values))


def _signed(value: float, decimals: int) -> str:
    return number(round(value, decimals) + 0.0, decimals).replace("-", "−")


@dataclass(frozen=True)
class Stage:
    """A box of the flow, and who dropped out on the way to it."""

    patients: int
    text: str
    dropped: tuple[tuple[int, str], ...] = ()


def flow_of(study: StudyData, scope: Scope, disclosure: Disclosure = EXACT) -> list[Stage]:
    selection, outcomes = select(study, scope.filters), outcomes_of(study, scope)
    excluded = []
    for exclusion in selection.exclusions:
        excluded.append((exclusion.outside, f"do not meet “{exclusion.condition}”"))
        excluded.append((exclusion.unknown, f"have no record of {exclusion.label}"))
    stages = [
        Stage(len(study.cohort), "loaded"),
        Stage(len(selection.patients), "searched for patterns", _some(excluded)),
    ]
    if outcomes:
        (left, left_events), events = outcomes.left_early, int(outcomes.had_event.sum())
        early = f"had left {whereabouts(study.cohort)} or had the outcome by the window's end"
        if not disclosure.is_small(left):
            early += f" ({outcomes.event}: {disclosure.total(left_events)})"
        dropped = [
            (outcomes.unknown, "have no recorded outcome"),
            (left, early),
            (outcomes.later_stays, "are later stays of a person who counts already"),
        ]
        text = f"in outcome figures ({outcomes.event}: {disclosure.total(events)})"
        stages.append(Stage(int(outcomes.counted.sum()), text, _some(dropped)))
    return stages


def _some(reasons: list[tuple[int, str]]) -> tuple[tuple[int, str], ...]:
    return tuple(reason for reason in reasons if reason[0])


def flow_rows(stages: list[Stage], disclosure: Disclosure = EXACT) -> list[dict[str, object]]:
    steps = []
    for stage in stages:
        steps += [(count, f"left out: {why}") for count, why in stage.dropped]
        steps.append((stage.patients, stage.text))
    return [
        {"step": step, "patients": disclosure.total(count) if disclosure.rounded else count}
        for count, step in steps
    ]


def flow_chart(stages: list[Stage], disclosure: Disclosure = EXACT) -> str:
    """The flow as HTML, for the page and the report."""
    parts = []
    for at, stage in enumerate(stages):
        if at:
            reasons = [
                f"<b>− {disclosure.total(count)}</b> {escape(why)}" for count, why in stage.dropped
            ]
            parts.append(
                f'<div style="margin-left:1.5rem;border-left:2px solid {FAINT};font-size:0.9em;'
                f'padding:0.45rem 0.8rem">{"<br>".join(reasons) or "nobody left out"}</div>'
            )
        parts.append(
            f'<div style="border:2px solid {FAINT};border-radius:0.5rem;padding:0.35rem 0.8rem">'
            f"<b>{disclosure.total(stage.patients, 'patient')}</b> {escape(stage.text)}</div>"
        )
    return f'<div style="max-width:30rem;break-inside:avoid">{"".join(parts)}</div>'
