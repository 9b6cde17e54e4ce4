"""Whether a variable pools different things, which another column tells apart."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from icu_patterns.errors import InputError, Notice, choice

from ..formats.table import ORIGIN, Batch, Table, joined, rows_in, take
from ..layout.plan import NAME_OR_NOTE, Layout, ReadPlan
from ..layout.profiles import ColumnProfile
from ..options import NO_COLUMN, ReadOptions
from ..parsing.cells import Labels, groups, is_missing
from ..parsing.names import trait_name
from ..parsing.units import unit_key
from ..parsing.variable_mapping import correction, guess_mapping
from ..parsing.words import yes_or_no
from .rereading import Rereading, with_table

_ROWS_TRIED = 20_000
_MIN_READINGS = 5  # on each side of a gap
_MIN_SHARE = 0.05
_QUANTILES = (0.5, 0.1, 0.25, 0.75, 0.9)


def check_mixtures(plan: ReadPlan, options: ReadOptions) -> Rereading | None:
    if options.split_column == NO_COLUMN:
        return None
    for table, layout in plan.tables:
        if not layout.has_readings:
            continue
        chosen = table.find(options.split_column) if options.split_column else ""
        candidates = _candidates(table, layout, chosen, options)
        if not (tried := [own for own in candidates if own[0] not in layout.split.values()]):
            continue
        needed = {name for column, values in tried for name in (column, *values)}
        sample = _sample(table, needed | {layout.variable, layout.unit, layout.specimen, ORIGIN})
        for column, values in tried:
            if mixed := _mixed(table, sample, layout, column, values, is_chosen=column == chosen):
                split = replace(
                    layout,
                    split={**layout.split, **dict.fromkeys(mixed, column)},
                    columns=tuple(own for own in layout.columns if own.header != column),
                    traits={c: name for c, name in layout.traits.items() if c != column},
                )
                names = ", ".join(mixed[:8]) + ", …" * (len(mixed) > 8)
                notice = Notice(f"The readings of {names} are told apart by “{column}”.")
                return Rereading(notice, plan=with_table(plan, table, table, split))
    return None


def _sample(table: Table, columns: set[str]) -> Batch:
    """Rows from all over the table, which may be sorted by the very column that parts them.

    They are drawn at random, since every nth row could always be the same test.
    """
    share, random = _ROWS_TRIED / max(rows_in(table.head), 1), np.random.default_rng(0)
    parts = [
        take({name: batch[name] for name in columns if name}, random.random(rows_in(batch)) < share)
        for batch in table.batches(list(columns))
    ]
    return joined(parts)


def _candidates(
    table: Table, layout: Layout, chosen: str, options: ReadOptions
) -> Iterator[tuple[str, list[str]]]:
    """Columns that may describe readings, each with the columns of those readings."""
    if chosen:
        yield chosen, layout.value_columns
    values = [column for column in layout.value_columns if _profile(table, column).is_numbers]
    spare = [c for c, why in layout.unused.items() if why not in (NAME_OR_NOTE, "empty")]
    spare = [column for column in spare if correction(column, options).role == "auto"]
    free = {*spare, *layout.traits, *layout.value_columns} - {*values}
    for before, column in zip(table.columns, table.columns[1:], strict=False):
        if before in values and column in free and _profile(table, column).is_units:
            yield column, [before]
    if chosen or not layout.time:
        return
    # In a table sorted by specimen, the first batch makes that look like a fixed trait.
    traits = [] if table.is_one_batch else [c for c in layout.traits if not trait_name(c)]
    traits = [c for c in traits if _profile(table, c).different == 1]
    if layout.value:
        yield from ((column, values) for column in (*spare, *traits))
        return
    # In a wide table words are variables, and may well go with another's values.
    gases = [column for column in values if guess_mapping(column).is_blood_gas]
    nameless = values if len(values) == 1 and not guess_mapping(values[0]).entry else []
    for column in (*layout.value_columns, *traits) if gases or nameless else ():
        if column not in values and correction(column, options).role == "auto":
            yield column, gases or nameless


def _profile(table: Table, column: str) -> ColumnProfile:
    return ColumnProfile(table.head[column][:_ROWS_TRIED])


def _mixed(
    table: Table, sample: Batch, layout: Layout, column: str, values: list[str], *, is_chosen: bool
) -> list[str]:
    """The variables to split by the column. Where that is in doubt, it asks."""
    kinds = Labels.of(sample[column])
    known = kinds.where(lambda text: not is_missing(text))
    is_unit = _profile(table, column).is_units
    if not is_chosen and all(yes_or_no(t) is not None or is_missing(t) for t in kinds.texts):
        return []
    several, gaps = [], {}
    for name, rows_of, numbers in _variables(table, layout, sample, values):
        kind, numbers = kinds.code[rows_of][known[rows_of]], numbers[known[rows_of]]
        found = {kinds.texts[code] for code in np.unique(kind).tolist()}
        if len({*map(unit_key, found)} if is_unit else found) > 1:
            several.append(name)
            if gap := _gap(kind, numbers):
                gaps[name] = [f"{median:g} for “{kinds.texts[code]}”" for code, median in gap]
    if is_unit or is_chosen or not gaps:
        return several if is_unit else list(gaps) or several * is_chosen
    name, (low, high) = next(iter(gaps.items()))
    raise InputError(
        f"{table.name}: {name} is about {low} and {high} under “{column}”, with a gap between. "
        "Are these different measurements?",
        choice(
            "Say whether to keep them apart",
            "split_column",
            {f"Keep each “{column}” apart": column, "They are one measurement": NO_COLUMN},
        ),
    )


def _variables(
    table: Table, layout: Layout, head: Batch, values: list[str]
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each variable with its rows and numbers, in a part for each unit and specimen."""
    named = {column.header: column.variable for column in layout.columns}
    for column in values:
        numbers = table.values(head, column).number
        rows = np.flatnonzero(~np.isnan(numbers))
        names = Labels.same(named.get(column, ""), len(numbers))
        names = names if names.texts[0] else Labels.of(head[layout.variable])
        others = (Labels.of(head[other]) for other in (layout.unit, layout.specimen) if other)
        for (name, *_), own in groups(*(labels[rows] for labels in (names, *others))):
            if name not in layout.split:
                yield name, rows[own], numbers[rows[own]]


def _gap(kind: np.ndarray, numbers: np.ndarray) -> list[tuple[int, float]]:
    """Two kinds, with their medians, between which the values leave a gap wider than their spread.

    Flags such as "high" part the values too, but leave no gap.
    """
    codes, counts, quantiles = _spreads(kind, numbers)
    median, bottom, lower, upper, top = quantiles
    spread, share = upper - lower, np.cumsum(counts)[:-1] / len(kind)
    is_wide = bottom[1:] - top[:-1] > np.maximum(spread[:-1], spread[1:]).clip(0) * 1.5
    for low in np.flatnonzero(is_wide & (share >= _MIN_SHARE) & (share <= 1 - _MIN_SHARE)):
        between = np.count_nonzero((numbers > top[low]) & (numbers < bottom[low + 1]))
        if between <= 0.2 * (counts[low] + counts[low + 1]):
            return [(int(codes[at]), median[at]) for at in (low, low + 1)]
    return []


def _spreads(kind: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kinds with enough different values, by their median: codes, counts and quantiles."""
    counts, ordered = np.bincount(kind), numbers[np.lexsort((numbers, kind))]
    starts, is_varied = np.cumsum(counts) - counts, np.zeros(len(counts), bool)
    quantiles = np.empty((len(_QUANTILES), len(counts)))
    # There can be thousands of kinds, so those of one size are taken together.
    for count in np.unique(counts[counts >= _MIN_READINGS]):
        codes = np.flatnonzero(counts == count)
        own = ordered[starts[codes, None] + np.arange(count)]
        is_varied[codes] = np.count_nonzero(own[:, 1:] != own[:, :-1], axis=1) >= 2
        quantiles[:, codes] = np.quantile(own, _QUANTILES, axis=1)
    codes = np.flatnonzero(is_varied)
    codes = codes[np.lexsort(quantiles[::-1, codes])]
    return codes, counts[codes], quantiles[:, codes]
