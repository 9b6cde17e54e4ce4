"""Wrong guesses about visits: their numbers taken for ids, or their times overlooked."""

import numpy as np

from icu_patterns.errors import Cure, InputError, choice, warning

from ..formats.table import ORIGIN, Batch, Table, rows_in, take
from ..layout.plan import Layout, ReadPlan
from ..layout.profiles import ColumnProfile
from ..layout.stays import ids_of
from ..options import NO_COLUMN, ReadOptions
from ..parsing import names
from ..parsing.cells import distinct
from ..parsing.variable_mapping import guess_mapping
from .rereading import Rereading

_ROWS_TRIED = 3_000
_MOST = 0.8
_VISIT = ".*(visit|encounter|episode).*"


def check_visits(plan: ReadPlan, options: ReadOptions) -> Rereading | None:
    for table, layout in plan.tables:
        if not layout.has_readings or layout.id == ORIGIN:
            continue
        head = take(table.head, np.arange(min(rows_in(table.head), _ROWS_TRIED)))
        better = None
        if layout.time and not (options.patient_column or options.stay_column):
            better = _ids_are_visits(table, layout, head)
            if not better and sum(own.has_readings for _, own in plan.tables) == 1:
                _check_ids_are_no_samples(table, layout, head)
        elif not (layout.time or layout.variable or options.time_column):
            better = _rows_are_times(table, layout, head) if options.layout == "auto" else None
        if better:
            return better
    return None


def _ids_are_visits(table: Table, layout: Layout, head: Batch) -> Rereading | None:
    """A visit's number recurs in every patient, and stands for one time in each."""
    assert layout.time
    id_ = layout.id_suffix or layout.id
    if names.match(id_, names.PERSON[0]):
        return None
    visit, time = distinct(head[id_])[0], distinct(head[layout.time.column])[0]
    rivals = [layout.id] if layout.id_suffix else _rivals(layout, head)
    for column in rivals if names.match(id_, _VISIT) else filter(_is_named_as_id, rivals):
        patient = distinct(head[column])[0]
        pairs = _combined(visit, patient)
        visits = np.unique(pairs, return_index=True)[1]
        if all(
            np.mean(holds) >= _MOST
            for holds in (
                _different(time, pairs) == 1,
                _different(patient, visit)[visit[visits]] > 1,
                _different(time, patient)[patient[visits]] > 1,
                _different(visit, patient)[patient[visits]] > 1,
            )
        ):
            is_named = column == layout.id or _is_named_as_id(column)
            # Every patient has a first visit, but no id goes with every value of a measurement.
            if not is_named and _different(patient, visit).max() < _MOST * len(np.unique(patient)):
                continue
            if not (is_named and names.match(id_, _VISIT)):
                raise _which_id(f"{table.name}: each “{id_}” has one time in each", column, id_)
            cause = f"“{id_}” numbers the visits, so “{column}” is taken to name the patients."
            return Rereading(
                warning(cause, Cure("If that is wrong, set the patient column", "patient_column")),
                {"patient_column": column, "person_column": NO_COLUMN},
            )
    return None


def _check_ids_are_no_samples(table: Table, layout: Layout, head: Batch) -> None:
    """The number of a row or a sample has one time, and the patient's id has several of them."""
    assert layout.time
    if names.match(layout.id, names.PERSON[0]) or layout.other_ids:
        return
    id_, time = distinct(head[layout.id])[0], distinct(head[layout.time.column])[0]
    if np.mean(_different(time, id_) > 1) > 0.05:
        return
    fixed = [c for c in layout.traits if names.trait_name(c)] + list(layout.outcomes)
    for column in _rivals(layout, head):
        patient = distinct(head[column])[0]
        # A site has several times too, but also several ages and outcomes.
        if names.match(column, names.PLACE) or any(_varies(head, c, patient) for c in fixed):
            continue
        times, samples = _different(time, patient), _different(id_, patient)
        is_id = ColumnProfile(head[column]).may_be_ids or _is_named_as_id(column)
        if is_id and np.mean(times[samples > 0] > 1) >= _MOST:
            cause = f"{table.name}: each “{layout.id}” has one time, and there are several in each"
            raise _which_id(cause, column, layout.id)


def _varies(head: Batch, column: str, group: np.ndarray) -> bool:
    """Whether it has several values in most groups. A birthday gives it two in only a few."""
    filled = ColumnProfile(head[column]).filled
    if not filled.any():
        return False
    counts = _different(distinct(head[column])[0][filled], group[filled])
    return bool(np.mean(counts[counts > 0] > 1) > 0.5)


def _which_id(cause: str, rival: str, id_: str) -> InputError:
    return InputError(
        f"{cause} “{rival}”. Which of them names the patients?",
        choice("Set it", "patient_column", {f"“{c}”": c for c in (rival, id_)}),
    )


def _rivals(layout: Layout, head: Batch) -> list[str]:
    """The columns that could name the patients instead, those with such a name first."""
    others = (*layout.unused, *layout.traits, *(column.header for column in layout.columns))
    known = (_VISIT, *names.TIME, *names.TRAITS.values())
    found = [c for c in others if not (names.match(c, known) or guess_mapping(c).entry)]
    found = [c for c in found if _is_named_as_id(c) or not head[c].null_count]
    return sorted(found, key=lambda column: not _is_named_as_id(column))


def _is_named_as_id(column: str) -> bool:
    return names.match(column, (*names.PATIENT, r".*(?<!ac)(?<!flu)(?<!lip)id"))


def _rows_are_times(table: Table, layout: Layout, head: Batch) -> Rereading | None:
    """Numbered headers are no times if they stay the same while a measurement changes."""
    patient = ids_of(head, layout)[0]
    if len(np.unique(patient)) > len(patient) / 2:
        return None
    changing = [c for c in table.columns if not ColumnProfile(head[c]).is_fixed(patient)]
    changing = [column for column in changing if not ColumnProfile(head[column]).is_empty]
    if set(changing) & set(layout.value_columns) or not changing:
        return None
    times = [
        column
        for column in changing
        if not guess_mapping(column).entry
        and ColumnProfile(head[column]).has_digits
        and len(np.unique(_combined(patient, distinct(head[column])[0]))) == len(patient)
        and ColumnProfile(head[column]).different <= len(patient) / 2
    ]
    cause = f"{table.name} has several rows for a patient, in which “{changing[0]}” changes."
    if len(times) == 1:
        cure = Cure("If that is wrong, set the time column", "time_column")
        notice = warning(f"{cause} “{times[0]}” is taken as their time.", cure)
        return Rereading(notice, {"time_column": times[0]})
    raise InputError(
        f"{cause} Which column holds their times?",
        choice("Set the time column", "time_column", {f"“{c}”": c for c in times or changing[:4]}),
        choice("Or set the layout", "layout", {"The headers hold the times": "time-in-headers"}),
    )


def _combined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.unique(one.astype(np.int64) * (other.max() + 1) + other, return_inverse=True)[1]


def _different(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """How many different values each group has."""
    return np.bincount(group[np.unique(_combined(group, values), return_index=True)[1]])
