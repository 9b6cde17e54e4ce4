"""Whether each id is one patient: with one age and sex, and one set of readings for their times."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from icu_patterns.errors import Cure, InputError, Notice, choice, warning

from ..assembly.raw.clock import CALENDAR_DAYS
from ..assembly.scanning.raw_readings import RawCohort
from ..formats.table import ORIGIN, Batch, Table, rows_in
from ..layout.plan import ReadPlan
from ..layout.profiles import ColumnProfile
from ..layout.stays import ids_of
from ..options import ReadOptions
from ..parsing.times import HOUR
from ..parsing.variable_mapping import guess_mapping
from ..parsing.words import natural_order
from .clashes import Clashes, DoubtedRows
from .rereading import Rereading, with_table
from .suspects import COMMON

PERSON_NUMBER = "which person of the id"
_ROWS_GATHERED = 200_000
_COLUMNS_TRIED = 30
_COLUMNS_OFFERED = 2


def check_identity(
    plan: ReadPlan, scanned: RawCohort, doubted: set[str], options: ReadOptions
) -> Rereading | None:
    found, is_all = [], True
    for tally in scanned.tallies:
        layout = tally.reader.layout
        if layout.link == "stay" and PERSON_NUMBER not in layout.apart and tally.cells.rows:
            most = max(_ROWS_GATHERED * len(scanned.stays) // tally.cells.rows, 1)
            rows = DoubtedRows.of(tally.reader, scanned.stays, sorted(doubted)[:most])
            found.append((rows, rows.clashes()))
            is_all &= len(doubted) <= most
    # People who are numbered in one table can be found in another only by their traits.
    clashing = {id_ for _, clashes in found for id_ in clashes.ids}
    held = [(ids, own) for rows, own in found if (ids := clashing & set(rows.places["id"]))]
    may_number = is_all and (len(held) == 1 or all(ids <= set(own.traits) for ids, own in held))
    # Traits are the surer sign.
    for rows, clashes in sorted(found, key=lambda own: not own[1].traits):
        if clashes.ids and (better := _settle(plan, scanned, rows, clashes, options, may_number)):
            return better
    return None


def _settle(
    plan: ReadPlan,
    scanned: RawCohort,
    rows: DoubtedRows,
    clashes: Clashes,
    options: ReadOptions,
    may_number: bool,
) -> Rereading | None:
    layout, columns = rows.layout, _separating(rows, clashes)
    if layout.time and not (clashes.traits or clashes.restarted):
        # Some results are repeated by chance, and several on one day are nothing unusual.
        is_common = len(clashes.doubled) >= max(2, len(scanned.stays) * COMMON)
        is_whole = rows.wholly_doubled and (columns or not _counts_days(rows, scanned))
        if not (is_whole or (columns and is_common)):
            return None
    cause = _cause(rows, clashes)
    numbers = _numbering(rows, clashes) if may_number else None
    if options.repeated_ids == "different-people" and numbers is not None:
        numbered = replace(layout, apart=(*layout.apart, PERSON_NUMBER))
        table = rows.reader.table
        return Rereading(
            Notice(f"{cause} They are read as different people."),
            plan=with_table(plan, table, _with_numbers(table, numbers), numbered),
        )
    cures = [cure for column in columns for cure in _cures(rows, column, clashes, options)]
    cures.sort(key=lambda cure: cure.setting != "patient_column")
    is_widespread = len(clashes.traits) >= max(3, len(scanned.stays) / 3)
    if is_widespread and len(columns) == len(cures) == 1 and not rows.unnamed:
        (answer,) = cures[0].answers
        return Rereading(
            warning(
                f"{cause} {answer.label}, so they are kept apart.",
                Cure("If that is wrong, set repeated ids to the same patient", "repeated_ids"),
            ),
            {cures[0].setting: answer.value},
        )
    answers = {"They are different people": "different-people"} if numbers is not None else {}
    answers = {} if cures and not clashes.traits else answers
    raise InputError(
        f"{cause} Is that one patient?",
        *cures,
        choice(
            "Say who they are" if answers else "If it is, say so",
            "repeated_ids",
            answers | {"It is one patient": "same-patient"},
        ),
        *[Cure("If they are different people, give each an id")] * (not (cures or answers)),
    )


def _cause(rows: DoubtedRows, clashes: Clashes) -> str:
    id_ = min(clashes.traits or clashes.ids, key=natural_order)
    what = "two sets of readings for the same times"
    if clashes.traits:
        column = clashes.traits[id_][0]
        cells = rows.cells[column][rows.places["id"] == id_]
        one, other, *_ = cells[cells != ""].unique()
        what = f"both {one} and {other} under “{column}”"
    more = len(clashes.ids) - 1
    others = f", and {more:,} more {'ids clash' if more > 1 else 'id clashes'} too" * bool(more)
    return f"{rows.reader.table.name}: the patient “{id_}” has {what}{others}."


def _counts_days(rows: DoubtedRows, scanned: RawCohort) -> bool:
    time = rows.layout.time
    assert time
    clock = scanned.clocks.get(CALENDAR_DAYS if rows.reader.has_only_dates() else time.unit)
    return bool(clock and clock.period > HOUR)


def _separating(rows: DoubtedRows, clashes: Clashes) -> list[str]:
    """The columns that tell the clashing rows apart, without being a measurement of each row."""
    layout, found, seen = rows.layout, [], list[np.ndarray]()
    taken = {*layout.place_columns, *layout.outcomes, *layout.split.values()}
    taken |= set(rows.traits) - set(rows.unnamed)
    taken |= {layout.variable, layout.value, layout.unit, layout.specimen}
    taken |= {column.header for column in layout.columns if column.seconds is not None}
    clashing = rows.places["id"].isin(clashes.ids)
    places, cells = rows.places[clashing], rows.cells[clashing]
    cells = cells.loc[:, (cells != "").all()]
    for column in cells.nunique().sort_values(kind="stable").loc[lambda n: n > 1].index:
        if column in taken or guess_mapping(column).entry or len(seen) == _COLUMNS_TRIED:
            continue
        parts = places.groupby(["id", cells[column]], sort=False)
        if layout.time:
            is_label = parts["seconds"].nunique().mean() > 1.5
        else:  # a centre has several patients, and a patient's own measurements do not
            head = rows.reader.table.head[column]
            is_label = ColumnProfile(head).different <= len(head) / 2
        numbers = parts.ngroup().to_numpy()
        if is_label and not any(np.array_equal(numbers, other) for other in seen):
            seen.append(numbers)
            if len(rows.clashes(rows.cells[column]).ids) <= len(clashes.ids) // 20:
                found.append(column)
    return found[:_COLUMNS_OFFERED]


def _cures(rows: DoubtedRows, column: str, clashes: Clashes, options: ReadOptions) -> list[Cure]:
    """What the column may be. What the user has set is not offered again."""
    offers = [("centre_column", f"Each “{column}” numbers its own patients", column)]
    if column == ORIGIN:
        offers = [("ids", "Each file or sheet numbers its own patients", "per-file")]
    elif ColumnProfile(rows.reader.table.head[column]).names_variables and not rows.layout.variable:
        offers = [("variable_column", f"“{column}” names the variables", column)]
    elif _lies_within_ids(rows, column):
        offers = [("patient_column", f"“{column}” names the patients", column)]
    elif column in rows.unnamed and _is_personal(rows, column):
        offers = []
    elif rows.layout.has_readings and (rows.unnamed or not clashes.traits):
        offers.append(("stay_column", f"“{column}” numbers each patient's stays", column))
        if not clashes.traits:
            offers.append(("split_column", f"Each “{column}” is a different measurement", column))
    return [
        choice(f"If {label[0].lower()}{label[1:]}, say so", setting, {label: value})
        for setting, label, value in offers
        if getattr(options, setting) in ("", "auto")
    ]


def _is_personal(rows: DoubtedRows, column: str) -> bool:
    """An age has nearly as many values as there are ids, unlike a centre or a stay's number."""
    head = rows.reader.table.head
    return ColumnProfile(head[column]).different > max(len(ids_of(head, rows.layout)[1]) / 3, 5)


def _lies_within_ids(rows: DoubtedRows, column: str) -> bool:
    """Whether each of its values has one id, as each patient has one bed."""
    head = rows.reader.table.head
    pairs = pd.DataFrame({"id": ids_of(head, rows.layout)[0], "own": head[column].to_pandas()})
    return bool(pairs.groupby("own", observed=True)["id"].nunique().max() == 1)


def _numbering(rows: DoubtedRows, clashes: Clashes) -> "pd.Series | None":
    """1, 2, … for each row of the clashing ids, where traits or order tell whose it is."""
    id_ = rows.places["id"][rows.places["id"].isin(clashes.ids)]
    for parts in rows.numberings():
        numbers = parts.loc[id_.index].groupby(id_).rank(method="dense").astype(int)
        times = rows.places["seconds"].groupby([id_, numbers]).nunique().mean()
        if (times > 1.5 or not rows.layout.time) and not rows.clashes(parts).ids:
            return numbers
    return None


def _with_numbers(table: Table, numbers: "pd.Series") -> Table:
    def scan(columns: Sequence[str]) -> Iterator[Batch]:
        first = 0
        for batch in table.scan(columns):
            own = numbers.reindex(range(first, first := first + rows_in(batch)))
            yield batch | {PERSON_NUMBER: pa.array(own, from_pandas=True)}

    return replace(table, scan=scan)
