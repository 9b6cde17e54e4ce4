"""A second cohort, laid out exactly as the one that something was learnt from."""

from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.model import Cohort, Trait, Variable
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.definitions.binding import definitions_behind
from icu_patterns.study.definitions.events import event_named
from icu_patterns.study.outcomes import Outcomes, left_out, usable_outcomes
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import SlotTable, grid_of, slot_table, values_of
from icu_patterns.study.units import counted, listed

from .overlap import seen_before


@dataclass(frozen=True, eq=False)
class SecondCohort:
    cohort: Cohort
    scope: Scope  # the first cohort's window and slot, with the variables that both have
    table: SlotTable  # the first cohort's variables and category codes; NaN where it lacks one
    outcomes: Outcomes  # per row of the table; patients who are in both cohorts do not count
    missing: tuple[Variable, ...]
    notices: tuple[str, ...]

    def trait(self, first: Trait) -> np.ndarray | None:
        """Per row, with the first cohort's codes. None unless it has that trait in that unit."""
        values = trait_in(self.cohort, first)
        return None if values is None else values[self.table.patients]


def trait_in(cohort: Cohort, first: Trait) -> np.ndarray | None:
    """As `SecondCohort.trait`, but for every stay."""
    own = cohort.traits.get(first.name)
    if own is None or bool(own.categories) != bool(first.categories):
        return None
    if own.unit and first.unit and own.unit != first.unit:
        return None
    return recoded(own.values, own.categories, first.categories)


def defined_alike(test: StudyData, study: StudyData) -> StudyData:
    """With the first cohort's very formulas, since shipped ones follow what the data have."""
    return test.defining(definitions_behind(study.cohort, study.cohort.series))


@step
def second_cohort(test: StudyData, study: StudyData, scope: Scope) -> SecondCohort:
    """Kept with the second cohort, so that it goes when that does."""
    first = slot_table(study, scope)
    scope = scope.but(definitions=definitions_behind(first.cohort, first.cohort.series))
    series = test.defining(scope.definitions).cohort.series
    shared = tuple(variable for variable in first.names if variable in series)
    if not shared:
        raise InputError(
            "The second cohort has none of the variables of the first, so nothing can be "
            "tested on it. Give its columns the same names."
        )
    learnt = usable_outcomes(study, scope)
    same_outcome = learnt.name.casefold() in (one.name.casefold() for one in test.cohort.outcomes)
    same_outcome |= bool(event_named(study.cohort, scope.outcome))  # death cannot stand for it
    scope = scope.but(variables=shared, outcome=learnt.name if same_outcome else None)
    if not study.cohort.preslotted:
        scope = scope.but(slot_hours=first.grid.slot_hours, window_hours=first.grid.window_hours)
    try:
        outcomes, table = usable_outcomes(test, scope), slot_table(test, scope)
    except InputError as error:
        raise InputError(f"Second cohort. {error.notice.words()}") from None
    notices = left_out(test, scope) + _outcome_notices(learnt, outcomes)
    missing = tuple(variable for variable in first.variables if variable.name not in shared)
    if missing:
        labels = listed([variable.label for variable in missing])
        notices.append(f"It lacks {labels}, which count{'s' * (len(missing) == 1)} as unmeasured.")
    table = _aligned(table, first)
    seen = in_both(test, study, first.scope.but(variables=None))[table.patients] & outcomes.counted
    if not (outcomes.counted & ~seen).any():
        raise InputError(
            "The second cohort holds the same patients as the first, so it is no test. Give other "
            "patients, or leave it out to cross-validate."
        )
    if seen.any():
        notices.append(f"Left out: {counted(int(seen.sum()), 'patient')} also in the first cohort.")
    outcomes = replace(
        outcomes, codes=np.where(seen, -1, outcomes.codes), repeats=outcomes.repeats | seen
    )
    named = tuple(f"Second cohort. {notice}" for notice in notices)
    return SecondCohort(test.cohort, scope, table, outcomes, missing, named)


@step
def in_both(test: StudyData, study: StudyData, scope: Scope) -> np.ndarray:
    """bool per stay of the second cohort, from every variable that both have.

    One pattern's variables are too few: namesakes with a normal GCS throughout would seem the same.
    """
    grid, patients = grid_of(study, scope), select(study, scope.filters).patients
    pairs = []
    for name in (name for name in study.cohort.charted if name in test.source.series):
        first, second = (own.cohort.series[name].variable for own in (study, test))
        if first.unit == second.unit:
            earlier, later = (values_of(own, name, grid, scope.summary) for own in (study, test))
            if second.categories:
                later = recoded(later, second.categories, first.categories)
            pairs.append((earlier[patients], later))
    row_of = {study.cohort.ids[patient]: row for row, patient in enumerate(patients)}
    namesakes = np.array([row_of.get(own, -1) for own in test.cohort.ids])
    return seen_before(pairs, namesakes) if pairs else np.zeros(len(namesakes), bool)


def recoded(codes: np.ndarray, own: tuple[str, ...], first: tuple[str, ...]) -> np.ndarray:
    """Category codes as the first cohort has them; NaN for a category that it does not know."""
    if not first:
        return codes
    code_of = [first.index(category) if category in first else np.nan for category in own]
    return np.array([*code_of, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]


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


def _aligned(table: SlotTable, first: SlotTable) -> SlotTable:
    unmeasured, values = np.full_like(table.values[0], np.nan), []
    for variable in first.variables:
        column = unmeasured
        if variable.name in table.names:
            at = table.names.index(variable.name)
            check_alike(variable, table.variables[at])
            column = recoded(table.values[at], table.variables[at].categories, variable.categories)
        values.append(column)
    return replace(table, variables=first.variables, values=tuple(values))


def check_alike(first: Variable, second: Variable) -> None:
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
