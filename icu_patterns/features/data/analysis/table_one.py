"""Table 1: the studied patients' traits and first values, by outcome."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.model import Trait
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import outcomes_of, people_of
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import SlotTable, slot_table
from icu_patterns.study.validation.second_cohort import SecondCohort

EVERYONE, UNKNOWN = "All", "Outcome unknown"


@dataclass(frozen=True)
class TableOneLine:
    """A measurement, or one category of a trait.

    Tuples have one entry per group. They stop short where further groups' figures are withheld.
    """

    label: str
    unit: str
    first_slot: bool  # a variable's value in the first slot, and not a fixed trait
    known: tuple[int, ...]
    difference: float  # standardised: those with the event less those without
    quartiles: tuple[tuple[float, ...], ...] = ()
    category: str = ""
    counts: tuple[int, ...] = ()


@dataclass(frozen=True)
class TableOne:
    groups: tuple[str, ...]
    sizes: tuple[int, ...]
    lines: tuple[TableOneLine, ...]


_MAX_LINES = 15  # for the categories of one trait
Few = Callable[[np.ndarray], bool]  # whether some rows are too few people to describe


@step
def table_one(study: StudyData, scope: Scope, min_group: int = 1) -> TableOne:
    """No figure rests on fewer than `min_group` people, or lets one be had by subtraction."""
    table, outcomes = slot_table(study, scope), outcomes_of(study, scope)
    few = partial(_few, people_of(study, scope), min_group)
    groups, event = [(EVERYONE, np.ones(len(table), bool))], np.full(len(table), -1)
    classes = enumerate(outcomes.classes if outcomes else ())
    by_class = [(name, outcomes.recorded == code) for code, name in classes if outcomes]
    if outcomes and not any(few(who) for _, who in by_class):
        unknown = outcomes.recorded < 0
        if few(unknown):
            at = max(range(len(by_class)), key=lambda code: by_class[code][1].sum())
            by_class[at] = f"{by_class[at][0]} or unknown", by_class[at][1] | unknown
        elif unknown.any():
            by_class.append((UNKNOWN, unknown))
        groups += by_class
        event = np.where(unknown, -1, outcomes.recorded == outcomes.bad)
    return table_by(study, table, groups, event, few if min_group > 1 else None)


@step
def counted_table(test: StudyData, second: SecondCohort, min_group: int) -> TableOne:
    """Of the second cohort's patients who count, as all its other figures are."""
    outcomes, few = second.outcomes, partial(_few, people_of(test, second.scope), min_group)
    by_class = [(name, outcomes.codes == code) for code, name in enumerate(outcomes.classes)]
    groups = [(EVERYONE, outcomes.counted), *by_class * (not any(few(w) for _, w in by_class))]
    event = np.where(outcomes.counted, outcomes.had_event, -1)
    return table_by(test, second.table, groups, event, few if min_group > 1 else None)


def group_table(
    study: StudyData, table: SlotTable, rows: np.ndarray, names: tuple[str, str], min_group: int = 1
) -> TableOne:
    """Some rows against the others."""
    groups = [(EVERYONE, np.ones_like(rows)), (names[0], rows), (names[1], ~rows)]
    few = partial(_few, people_of(study, table.scope), min_group)
    return table_by(study, table, groups, rows.astype(int), few if min_group > 1 else None)


def table_by(
    study: StudyData,
    table: SlotTable,
    groups: list[tuple[str, np.ndarray]],
    event: np.ndarray,
    few: Few | None = None,
) -> TableOne:
    """Everyone comes first among `groups`. Differences set `event` 1 against 0; −1 is neither."""
    members = [who for _, who in groups]
    traits = [
        (replace(trait, values=trait.values[table.patients]), False)
        for trait in study.cohort.traits.values()
        if not _names_people(trait)
    ]
    traits += [
        (Trait(own.name, own.label, values[:, 0], own.unit, own.categories), True)
        for own, values in zip(table.variables, table.values, strict=True)
        if own.kind != "item"
    ]
    lines = []
    for trait, first_slot in traits:
        trait = _with_commonest(trait)
        if few:
            trait, shown = _safe(trait, members, few)
        else:
            shown = members
        lines += _lines(
            trait, first_slot, shown, event if len(shown) > 1 else np.full_like(event, -1)
        )
    sizes = tuple(int(who.sum()) for who in members)
    return TableOne(tuple(name for name, _ in groups), sizes, tuple(lines))


def _few(people: np.ndarray, min_group: int, rows: np.ndarray) -> bool:
    return 0 < int(np.count_nonzero(np.bincount(people[rows]))) < min_group


def _safe(trait: Trait, members: list[np.ndarray], few: Few) -> tuple[Trait, list[np.ndarray]]:
    """The trait with rare categories pooled, and the groups that it can be shown for."""
    for shown in (members, members[:1]):
        if any(few(who & ~np.isnan(trait.values)) for who in shown):
            continue
        if pooled := _pooled(trait, shown, few) if trait.categories else trait:
            return pooled, shown
    return replace(trait, categories=()), []


def _pooled(trait: Trait, members: list[np.ndarray], few: Few) -> Trait | None:
    """Small cells join each other, and then the smallest others. None if that leaves only one."""

    def has_small_cell(codes: list[int]) -> bool:
        return any(few(who & np.isin(trait.values, codes)) for who in members)

    rows = {code: members[0] & (trait.values == code) for code in range(len(trait.categories))}
    present = [code for code in rows if rows[code].any() or trait.categories == FLAG_STATES]
    pool = [code for code in present if has_small_cell([code])]
    kept = sorted(set(present) - set(pool), key=lambda code: -rows[code].sum())
    while kept and has_small_cell(pool):
        pool.append(kept.pop())
    if not kept:
        return None
    names = [trait.categories[code] for code in sorted(kept)]
    if pool:  # a rare category's very name could point to a patient
        named = [trait.categories[code] for code in sorted(pool) if not few(rows[code])]
        names.append(" or ".join(named + ["other"] * (len(named) < len(pool))))
    values = np.where(np.isin(trait.values, pool), len(kept), np.nan)
    for new, old in enumerate(sorted(kept)):
        values[trait.values == old] = new
    return replace(trait, values=values, categories=tuple(names))


def _with_commonest(trait: Trait) -> Trait:
    """A hundred diagnoses would bury the table, so the rarer ones share a line."""
    if len(trait.categories) <= _MAX_LINES:
        return trait
    known = ~np.isnan(trait.values)
    codes = trait.values[known].astype(np.intp)
    counts = np.bincount(codes, minlength=len(trait.categories))
    kept = np.argsort(-counts, kind="stable")[: _MAX_LINES - 1]
    line = np.full(len(counts), len(kept))
    line[kept] = np.arange(len(kept))
    values = trait.values.copy()
    values[known] = line[codes]
    categories = (*(trait.categories[code] for code in kept), "any other")
    return replace(trait, values=values, categories=categories)


def _names_people(trait: Trait) -> bool:
    """In a small cohort a column of names or record numbers can pass for categories."""
    return len(trait.categories) > max(2, np.count_nonzero(~np.isnan(trait.values)) / 2)


def _lines(
    trait: Trait, first_slot: bool, members: list[np.ndarray], event: np.ndarray
) -> list[TableOneLine]:
    values = trait.values
    known = ~np.isnan(values)
    samples = [values[who & known] for who in members]
    with_, without = (values[known & (event == code)] for code in (1, 0))
    common = trait.label, trait.unit, first_slot, tuple(map(len, samples))
    if not trait.categories:
        quartiles = tuple(
            tuple(np.percentile(sample, [25, 50, 75]).tolist()) if len(sample) else ()
            for sample in samples
        )
        return [TableOneLine(*common, _standardised(with_, without, ddof=1), quartiles)]
    return [
        TableOneLine(
            *common,
            _standardised(with_ == code, without == code, ddof=0),
            category=name,
            counts=tuple(int((sample == code).sum()) for sample in samples),
        )
        for code, name in enumerate(trait.categories)
        if code or trait.categories != FLAG_STATES
    ]


def _standardised(first: np.ndarray, second: np.ndarray, ddof: int) -> float:
    if min(len(first), len(second)) < 2:
        return math.nan
    spread = math.sqrt((first.var(ddof=ddof) + second.var(ddof=ddof)) / 2)
    return float(first.mean() - second.mean()) / spread if spread else math.nan
