"""The next way to read the files, where a check shows what it should be."""

from dataclasses import dataclass, field, replace

from icu_patterns.errors import Notice

from ..formats.table import Table
from ..layout.plan import Layout, ReadPlan


@dataclass(frozen=True)
class Rereading:
    """With further options, or else with a plan of its own."""

    notice: Notice
    options: dict[str, str] = field(default_factory=dict)
    plan: ReadPlan | None = None


def with_table(plan: ReadPlan, old: Table, table: Table, layout: Layout) -> ReadPlan:
    tables = ((table, layout) if own is old else (own, was) for own, was in plan.tables)
    return replace(plan, tables=tuple(tables))
