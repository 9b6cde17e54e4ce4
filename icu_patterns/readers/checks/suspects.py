"""Quick signs, from all the data, that an id may stand for several people.

They only choose whose rows `identity` looks at again, so they err on the side of doubt.
"""

from collections import defaultdict

import numpy as np

from icu_patterns.cohort.model import Cohort, Series

from ..assembly.raw.buffers import ReadingBuffer
from ..assembly.raw.fact_values import Facts
from ..assembly.scanning.raw_readings import RawCohort
from ..layout.stays import ids_of
from ..parsing import names
from .pauses import unnamed_traits

IDENTIFYING = ("age", "sex")
COMMON = 0.1  # a share of the patients
_VARIABLES_TRIED = 6


def in_scan(scanned: RawCohort) -> set[str]:
    """Ids with two ages, sexes or births, with times that start again, or with two rows of one."""
    found, ids = set[str](), scanned.stays.ids["stay"]
    fixed = [own for name, own in scanned.traits.items() if names.trait_name(name) in IDENTIFYING]
    for facts in filter(None, (*fixed, scanned.milestones.get("birth"))):
        found |= _with_several_values(facts, scanned)
    measured = (raw for raw in scanned.variables.values() if not raw.mapping.is_amount)
    buffers = sorted((own for raw in measured for own in raw.numbers.values()), key=len)
    for buffer in buffers[-_VARIABLES_TRIED:]:
        found.update(ids[stay] for stay in _starting_again(buffer).tolist())
    for tally in scanned.tallies:
        layout = tally.reader.layout
        # A trait was the same on each id's rows in the first batch, but may not be in the rest.
        is_whole = tally.reader.table.is_one_batch
        steady = [
            column
            for column, name in layout.traits.items()
            if is_whole
            or name not in scanned.traits
            or not _with_several_values(scanned.traits[name], scanned)
        ]
        found |= unnamed_traits(tally.reader, steady).ids
        if layout.columns and not (layout.time or layout.variable):
            codes, labels = ids_of(tally.reader.table.head, layout)
            found.update(labels.take(np.flatnonzero(np.bincount(codes) > 1)).to_pylist())
    return found - {""}


def in_cohort(cohort: Cohort, scanned: RawCohort) -> set[str]:
    """Ids that start with two values of most variables, or share doubled times with many others."""
    levels = (own for own in cohort.series.values() if own.variable.kind == "level")
    doubled, votes = np.zeros(len(cohort), bool), np.zeros(len(cohort), int)
    everyone = np.arange(len(cohort) + 1, dtype=np.int32)
    for series in sorted(levels, key=lambda own: len(own.value))[-_VARIABLES_TRIED:]:
        patient, hours, value = _by_one_method(series)
        same = np.flatnonzero(hours[1:] == hours[:-1])
        same = same[patient[same] == patient[same + 1]]
        who, twice = np.unique(patient[same[value[same] != value[same + 1]]], return_counts=True)
        first = np.searchsorted(patient, who)
        times = np.searchsorted(patient, who, "right") - first - twice
        at_first = np.isin(first, same) & (np.isin(first + 2, same) | np.isin(first + 3, same))
        votes[who[at_first & (twice >= times / 4)]] += 2
        votes -= np.diff(np.searchsorted(patient, everyone)) > 3
        if len(mostly := who[(twice > 1) & (twice >= times / 2)]) >= len(cohort) * COMMON:
            doubled[mostly] = True
    doubled |= votes > 0
    if not doubled.any():
        return set()
    id_of = dict(zip(scanned.stays.names(), scanned.stays.ids["stay"], strict=True))
    return {id_of[cohort.ids[patient]] for patient in np.flatnonzero(doubled)}


def _by_one_method(series: Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fuller of cuff and line, which differ at one time in the same patient."""
    cuff = series.cuff
    rows = slice(None) if cuff is None else cuff if cuff.mean() > 0.5 else ~cuff
    return series.patient[rows], series.hours[rows], series.value[rows]


def _with_several_values(facts: Facts, scanned: RawCohort) -> set[str]:
    if not scanned.stays.has_repeats("stay") and np.bincount(facts.stays).max(initial=0) < 2:
        return set()
    values = defaultdict(set)
    for fact in facts:
        values[scanned.stays.ids["stay"][fact.stay]].add(fact.value)
    return {id_ for id_, own in values.items() if len(own) > 1}


def _starting_again(buffer: ReadingBuffer) -> np.ndarray:
    """Where the rows are in order: the stays with a second run of them over the same times."""
    same_stay = buffer.stay[1:] == buffer.stay[:-1]
    if same_stay.sum() < len(buffer) / 2:
        return np.empty(0, int)
    steps = np.sign(np.diff(buffer.seconds)) * same_stay
    direction = -1 if steps.sum() < 0 else 1
    firsts = np.flatnonzero(np.append(True, ~same_stay | (steps == -direction)))
    lasts = np.append(firsts[1:], len(buffer)) - 1
    runs = np.flatnonzero(lasts > firsts)
    runs = runs[np.argsort(buffer.stay[firsts[runs]], kind="stable")]
    stay = buffer.stay[firsts[runs]]
    start, end = (buffer.seconds[rows[runs]] * direction for rows in (firsts, lasts))
    return np.unique(stay[1:][(stay[1:] == stay[:-1]) & (start[1:] < end[:-1])])
