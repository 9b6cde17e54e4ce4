"""A load with its guesses, for a user to confirm. It says what it can if the load fails."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError, Notice

from .assembly.scanning.routing import MAX_VARIABLES
from .formats.sources import Source
from .formats.table import ORIGIN, Table
from .layout.plan import Layout, ReadPlan
from .layout.profiles import ColumnProfile
from .loading import Loader
from .options import ReadOptions
from .parsing.cells import distinct, row_texts
from .parsing.words import MAX_CATEGORIES

PREVIEW_ROWS = 4
MAX_PREVIEWS = 20


@dataclass(frozen=True)
class Preview:
    name: str
    cells: dict[str, list[str]]  # the first rows, by column
    uses: dict[str, str]  # what each column is read as; empty if that is not known


@dataclass
class Survey:
    cohort: Cohort | None = None
    problem: Notice | None = None
    format: str = ""  # a published format's name, where there was nothing to guess
    previews: list[Preview] = field(default_factory=list)
    guesses: dict[str, str] = field(default_factory=dict)  # by field of ReadOptions
    outcome_values: list[str] = field(default_factory=list)
    # The variables and other columns that the user may correct, each with how it is used.
    variables: dict[str, str] = field(default_factory=dict)
    unused: list[Source] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for each in self.previews for column in each.cells))

    def is_cured_by(self, *settings: str) -> bool:
        return bool(self.problem and self.problem.is_cured_by(*settings))

    @property
    def variable_to_correct(self) -> str:
        """The variable whose setting would cure the problem, or ""."""
        cures = self.problem.cures if self.problem else ()
        return next((cure.variable for cure in cures if cure.variable in self.variables), "")


def survey(
    sources: Sequence[Source],
    options: ReadOptions,
    variables: Collection[str] | None = None,
    window_hours: float | None = None,
) -> Survey:
    found = Survey()
    try:
        loader = Loader(sources, None, options)
        if loader.is_sequences:
            found.format = "SPMF sequences"
        else:
            _look_at_tables(loader, found)
        first = None if loader.is_sequences else loader.plan
        try:
            found.cohort = cohort = loader.cohort(variables, window_hours, must_exist=True)
        finally:
            if first and loader.plan is not first:  # a check had the files read otherwise
                _look_at_tables(loader, found)
    except InputError as error:
        found.problem = error.notice
        return found
    found.guesses |= {"time_zero": cohort.time_zero.removeprefix("the "), "outcome_column": ""}
    found.guesses["time_direction"] = "forward" if cohort.countdown_hours is None else "back"
    if cohort.outcomes:
        main = cohort.outcomes[0]
        found.guesses |= {"outcome_column": main.name, "bad_outcome": main.classes[main.bad]}
    if not found.format:
        found.variables = _as_loaded(found.variables, cohort)
    elif not cohort.preslotted:
        found.variables = dict.fromkeys(cohort.series, "variable")
    return found


def _as_loaded(variables: dict[str, str], cohort: Cohort) -> dict[str, str]:
    """Loading sets some traits aside, and names some variables after their specimen."""
    unused = {column.name for column in cohort.ledger.columns if not column.use}
    set_aside = (name for name, use in variables.items() if use == "fixed trait" and name in unused)
    every = (series.variable for series in cohort.series.values())
    named = (name for each in every if not each.categories for name in each.source_names)
    added = {name: "variable" for name in named if name not in variables}
    return variables | dict.fromkeys(set_aside, "not used") | added


def _look_at_tables(loader: Loader, found: Survey) -> None:
    try:
        plan = loader.plan
    except InputError:
        found.previews = [_preview(t, {}) for t in loader.tables[:MAX_PREVIEWS] if t.columns]
        raise
    found.format, found.unused = plan.conventions.name, loader.unused
    if found.format:
        return
    pairs = sorted(plan.tables, key=lambda pair: not pair[1].has_readings)
    uses: dict[str, dict[str, str]] = {}  # a table has a layout for each column of times
    for table, layout in pairs:
        uses.setdefault(table.name, {}).update(layout.uses)
    tables = list({table.name: table for table, _ in reversed(pairs)}.values())[::-1]
    found.previews = [_preview(table, uses[table.name]) for table in tables[:MAX_PREVIEWS]]
    found.guesses = _guesses(pairs[0][1]) | {"language": loader.options.language}
    found.variables = _variables(plan)
    for table, layout in pairs:
        if layout.outcomes and not found.outcome_values:
            values = ColumnProfile(table.head[layout.outcomes[0]]).texts
            found.outcome_values = sorted(values)[:MAX_CATEGORIES]


def _preview(table: Table, uses: dict[str, str]) -> Preview:
    shown = (*[ORIGIN] * (ORIGIN in uses or len(table.origins) > 1), *table.columns)
    cells = {column: row_texts(table.head[column][:PREVIEW_ROWS]) for column in shown}
    return Preview(table.name, cells, {c: uses.get(c, "not used") for c in cells} if uses else {})


def _guesses(layout: Layout) -> dict[str, str]:
    return {
        "layout": "long" if layout.value else "wide" if layout.time else "time-in-headers",
        "patient_column": layout.id,
        "person_column": layout.other_ids.get("person", ""),
        "centre_column": next((column for column in layout.apart if column in layout.traits), ""),
        "stay_column": layout.id_suffix,
        "split_column": next(iter(layout.split.values()), ""),
        "time_column": layout.time.column if layout.time else "",
        "time_unit": layout.time.unit if layout.time else layout.header_unit,
        "variable_column": layout.variable,
        "value_column": layout.value,
        "unit_column": layout.unit,
    }


def _variables(plan: ReadPlan) -> dict[str, str]:
    variables: dict[str, str] = {}
    others: dict[str, str] = {}
    for table, layout in plan.tables:
        names = [column.variable for column in layout.columns]
        if layout.variable:
            names += sorted(distinct(table.head[layout.variable])[1][:MAX_VARIABLES].to_pylist())
        variables |= dict.fromkeys(filter(None, names), "variable")
        uses = layout.uses
        others |= {column: "not used" for column in table.columns if column not in uses}
        if layout.specimen in table.columns:
            others[layout.specimen] = "specimen"
        others |= dict.fromkeys(layout.traits, "fixed trait")
    return variables | {name: use for name, use in others.items() if name not in variables}
