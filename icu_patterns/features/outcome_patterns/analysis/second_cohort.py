"""A second cohort, laid out exactly as the one that the patterns were learnt from."""

from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.model import Variable
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.outcomes import Outcomes
from icu_patterns.study.slotting import SlotTable, slot_table
from icu_patterns.study.units import counted, listed
from mining.recent.intervals import Track

from .overlap import seen_before
from .spec import PredictionSpec, left_out, usable_outcomes
from .stays import StayTracks, stays_of


@dataclass(frozen=True, eq=False)
class SecondCohort:
    """Its stays that count."""

    stays: StayTracks
    event: np.ndarray
    patients: np.ndarray  # into its Cohort.ids
    notices: tuple[str, ...]


def second_cohort(test: StudyData, study: StudyData, spec: PredictionSpec) -> SecondCohort:
    name, first = test.cohort.name, slot_table(study, spec.scope)
    shared = tuple(variable for variable in first.names if variable in test.cohort.series)
    if not shared:
        raise InputError(
            f"{name} has none of the variables of {study.cohort.name}, so the patterns cannot be "
            "tested on it. Give its columns the same names."
        )
    learnt = usable_outcomes(study, spec.scope)
    same_outcome = learnt.name.casefold() in (one.name.casefold() for one in test.cohort.outcomes)
    scope = spec.scope.but(variables=shared, outcome=learnt.name if same_outcome else None)
    try:
        outcomes, table = usable_outcomes(test, scope), slot_table(test, scope)
    except InputError as error:
        raise InputError(f"Second cohort, {name}. {error.notice.words()}") from None
    notices = left_out(test, scope) + _outcome_notices(learnt, outcomes)
    if missing := [variable.label for variable in first.variables if variable.name not in shared]:
        notices.append(f"It lacks {listed(missing)}, so patterns with these never match.")
    stays = _aligned(stays_of(test.cohort, table, spec.prediction.raw_readings), table, first)
    row_of = {study.cohort.ids[patient]: row for row, patient in enumerate(first.patients)}
    namesakes = np.array([row_of.get(test.cohort.ids[patient], -1) for patient in table.patients])
    pairs = [(first.values[at], stays.values[at]) for at in map(first.names.index, shared)]
    seen = seen_before(pairs, namesakes) & outcomes.counted
    kept = outcomes.counted & ~seen
    if not kept.any():
        raise InputError(
            f"{name} holds the same patients as {study.cohort.name}, so it is no test. Give other "
            "patients, or leave it out to cross-validate."
        )
    if seen.any():
        notices.append(f"Left out: {counted(int(seen.sum()), 'patient')} also in the first cohort.")
    named = tuple(f"Second cohort, {name}. {notice}" for notice in notices)
    return SecondCohort(stays.where(kept), outcomes.had_event[kept], table.patients[kept], named)


def _outcome_notices(learnt: Outcomes, tested: Outcomes) -> list[str]:
    """Each cohort's bad outcome is guessed from its own values, so the two may differ."""
    stands_for = f"“{tested.event}” in {tested.name} stands for “{learnt.event}”."
    if learnt.name.casefold() != tested.name.casefold():
        return [f"It has no outcome {learnt.name}, so {stands_for}"]
    if tested.event == learnt.event:
        return []
    if tested.event in learnt.classes:
        raise InputError(
            f"The bad outcome in {learnt.name} is “{learnt.event}” in the first cohort, but "
            f"“{tested.event}” in the second. Code it alike in both, or set the bad outcome."
        )
    return [stands_for]


def _aligned(stays: StayTracks, table: SlotTable, first: SlotTable) -> StayTracks:
    """With the first cohort's variables, in its order and with its codes for categories."""
    unmeasured = np.full_like(stays.values[0], np.nan)
    values, tracks = [], []
    for variable in first.variables:
        column, track = unmeasured, Track.of_slots(unmeasured[:0])
        if variable.name in table.names:
            at = table.names.index(variable.name)
            column, track = stays.values[at], stays.tracks[at]
            _check_alike(variable, table.variables[at])
            if variable.categories:
                code_of = {category: code for code, category in enumerate(variable.categories)}
                codes = np.array([code_of.get(c, np.nan) for c in table.variables[at].categories])
                track = track._replace(value=codes[track.value.astype(int)])
                column = np.append(codes, np.nan)[np.nan_to_num(column, nan=-1).astype(int)]
                track = track.where(~np.isnan(track.value))
        values.append(column)
        tracks.append(track)
    return replace(stays, values=tuple(values), tracks=tuple(tracks))


def _check_alike(first: Variable, second: Variable) -> None:
    one, other = (
        "categories" if variable.categories else variable.unit or "plain numbers"
        for variable in (first, second)
    )
    # Numbers that happen to be only 0 and 1 are read as a flag, whose codes are those numbers.
    if one != other and (one, second.kind) != ("plain numbers", "flag"):
        raise InputError(
            f"{first.label} is in {one} in the first cohort, but in {other} in the second. "
            "Give it alike in both, or leave the variable out."
        )
