"""From tables to a plan: a database's own, or one that is guessed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from icu_patterns.errors import Cure, InputError, Notice, choice, warning

from .databases.recognising import recognise
from .formats.table import NAMINGS, ORIGIN, Table
from .layout.columns import Columns, NotUnderstood
from .layout.guessing import guess_layout
from .layout.guessing_ids import id_columns
from .layout.plan import IdLevel, Layout, ReadPlan
from .layout.reshaping.flowsheets import with_dates_in_rows
from .layout.reshaping.late_cells import to_guess_from
from .layout.reshaping.treatment_logs import as_logs
from .options import FIRST_READING, NO_COLUMN, ReadOptions
from .parsing import names

Planned = list[tuple[Table, Layout]]
_ONE_PATIENT = {"An id is one patient after all": "same-patient"}


def make_plan(tables: list[Table], outcome_tables: list[Table], options: ReadOptions) -> ReadPlan:
    tables = [with_dates_in_rows(table) for table in tables]
    _check_named_columns([*tables, *outcome_tables], options)
    plan, others = recognise([*tables, *outcome_tables])
    if plan:
        return _with_own_outcomes(plan, others, outcome_tables, options)
    notices: list[Notice] = []
    tables = [log for table in tables for log in as_logs(table)]
    planned = _guess(tables, options, notices)
    planned += _guess_outcomes(outcome_tables, options, notices)
    _check_centres(planned)
    return ReadPlan(_joined(_from_the_unit(planned)), notices=tuple(notices))


def _check_named_columns(tables: list[Table], options: ReadOptions) -> None:
    named = {name: value for name, value in options if name.endswith(("_column", "_zero"))}
    for option, column in named.items():
        if column not in ("", NO_COLUMN, FIRST_READING) and not any(t.find(column) for t in tables):
            columns = list(dict.fromkeys(column for table in tables for column in table.columns))
            raise InputError(
                f"{tables[0].name} has no column “{column}”.", _choose_column(option, columns)
            )


def _check_centres(planned: Planned) -> None:
    centres = {column for _, layout in planned for column in layout.apart} - {ORIGIN}
    for table, layout in planned if centres else ():
        if not set(layout.apart) - {ORIGIN}:
            raise InputError(
                f"Each “{min(centres)}” numbers its own patients, and {table.name} does not say "
                "which its rows are from. Add that column to it.",
                choice("Or say that ids are shared", "repeated_ids", _ONE_PATIENT),
            )


def _choose_column(option: str, columns: Sequence[str]) -> Cure:
    return Cure(f"Set the {option.replace('_', ' ')} to one of: {', '.join(columns[:30])}", option)


def _guess(tables: list[Table], options: ReadOptions, notices: list[Notice]) -> Planned:
    if options.ids == "per-file":
        naming = _naming(tables)
        tables = [replace(table, naming=naming) for table in tables]
    guesses = [Columns(table, options, alone=len(tables) == 1) for table in tables]
    nameless = [each for each in guesses if each.table.columns and not id_columns(each)]
    one_per_patient = _are_patients(nameless)
    if one_per_patient and (naming := _naming([each.table for each in nameless])) != NAMINGS[0]:
        for each in nameless:
            renamed = replace(each.table, naming=naming)
            guesses[guesses.index(each)] = Columns(renamed, options, alone=each.alone)
    planned: Planned = []
    failed: list[tuple[Table, InputError]] = []
    for columns in guesses:
        table = columns.table
        if (sample := to_guess_from(table)) is not table:
            columns = Columns(sample, options, alone=columns.alone)
        try:
            first, *others = guess_layout(columns, named_by_file=one_per_patient).by_time()
            planned += [(table, first), *((replace(table), own) for own in others)]
            notices += columns.notices
        except NotUnderstood as error:
            failed.append((table, error))
    has_readings = any(layout.has_readings for _, layout in planned)
    for table, problem in sorted(failed, key=lambda pair: -len(pair[0].columns)):
        if table.named or not has_readings:
            raise problem
        if table.columns:
            cause = f"{table.name} is skipped: it lacks a column of ids, times or values."
            notices.append(warning(cause))
    if not has_readings:
        widest = max(tables, key=lambda table: len(table.columns))
        return [(widest, guess_layout(Columns(widest, options)))]
    return [
        (table, layout) for table, layout in planned if layout.has_readings or layout.id != ORIGIN
    ]


def _are_patients(nameless: list[Columns]) -> bool:
    """Whether files or sheets without ids are one patient each, and not "Vitals" and "Labs"."""
    for each in nameless:
        people = (each[column] for column in each.named([names.PERSONAL_NAME]))
        if any(p.different > len(each.table.paths) and not p.names_variables for p in people):
            return False
    headers = [
        {names.normalise(c) for c in each.table.columns if not names.match(c, names.TIME)}
        for each in nameless
    ]
    return any(len(each.table.paths) > 1 for each in nameless) or any(
        len(one & other) > min(len(one), len(other)) / 2 for one, other in combinations(headers, 2)
    )


def _naming(tables: list[Table]) -> slice:
    """The shortest names that tell apart the files or sheets with one header."""
    paths = [(table.columns, path.split("/")) for table in tables for path in table.paths]
    unique = (n for n in NAMINGS if len({(c, *parts[n]) for c, parts in paths}) == len(paths))
    return next(unique, NAMINGS[-1])


def _guess_outcomes(tables: list[Table], options: ReadOptions, notices: list[Notice]) -> Planned:
    planned: Planned = []
    problem = None
    for table in tables:
        columns = Columns(table, options)
        try:
            planned.append((table, guess_layout(columns, readings=False)))
            notices += columns.notices
        except NotUnderstood as error:
            problem = error
    has_outcome = any(layout.outcomes or layout.dated_outcome for _, layout in planned)
    if tables and options.outcome_column != NO_COLUMN and not has_outcome:
        raise problem or InputError(
            f"{tables[0].name} has no column that looks like an outcome, such as “died”.",
            _choose_column("outcome_column", tables[0].columns),
        )
    return planned


def _with_own_outcomes(
    plan: ReadPlan, others: list[Table], given: list[Table], options: ReadOptions
) -> ReadPlan:
    """A database, with any table of outcomes that the user made for it."""
    notices: list[Notice] = []
    own = [table for table in others if table in given]
    if not any(layout.outcomes for _, layout in plan.tables):
        own = own or [t for t in others if t.named and names.ranked(t.columns, names.OUTCOME)]
    planned = list(plan.tables)
    for at, (table, layout) in enumerate(planned):
        if own or options.outcome_column == NO_COLUMN:
            planned[at] = table, replace(layout, outcomes=(), event_time=None)
        elif options.outcome_column and (column := table.find(options.outcome_column)):
            planned[at] = table, replace(layout, outcomes=(column,), event_time=None)
    zero = options.time_zero
    if zero not in ("", FIRST_READING) and not any(table.find(zero) for table in own):
        raise InputError(
            f"In {plan.conventions.name}, time zero is the admission or the first reading.",
            Cure("Clear the setting", "time_zero"),
        )
    planned += [
        (table, replace(layout, admission=None, other_ids={}))
        for table, layout in _guess_outcomes(own, options, notices)
    ]
    if skipped := [table.name for table in others if table.named and table not in own]:
        notices.append(
            Notice(f"Not needed for {plan.conventions.name}, and skipped: {', '.join(skipped)}.")
        )
    return ReadPlan(_joined(planned, len(plan.tables)), plan.conventions, tuple(notices))


def _from_the_unit(planned: Planned) -> Planned:
    """Where another table dates the ICU admission, the hospital's starts no second stay."""

    def is_hospitals(layout: Layout) -> bool:
        return bool(layout.admission and names.match(layout.admission.column, r"(.* )?hosp.*"))

    if not any(layout.admission and not is_hospitals(layout) for _, layout in planned):
        return planned
    return [
        (table, replace(layout, admission=None) if is_hospitals(layout) else layout)
        for table, layout in planned
    ]


def _joined(planned: Planned, settled: int = 0) -> tuple[tuple[Table, Layout], ...]:
    """Where one table ties stays to people, another that names only people joins on them."""
    links: dict[str, IdLevel] = {
        names.normalise(column): link
        for _, layout in planned
        for link, column in layout.other_ids.items()
    }

    def link_of(layout: Layout) -> IdLevel:
        return "stay" if layout.other_ids else links.get(names.normalise(layout.id), "stay")

    return (
        *planned[:settled],
        *((table, replace(layout, link=link_of(layout))) for table, layout in planned[settled:]),
    )
