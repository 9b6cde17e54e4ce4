"""What is asked of a cohort: which patients, variables and rules the search uses."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.grid import SLACK
from icu_patterns.errors import InputError
from icu_patterns.study.banding import recipes_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.defaults import default_slot, in_clinical_order, patients_measured
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.slotting import grid_of, slot_table, variable_named
from icu_patterns.study.units import counted
from mining.recent.chains import RecentSearchTooLarge
from mining.recent.rules import Rules

from ..settings import DEFAULT_GAP_SLOTS, Prediction
from .stays import Abstractor, StayTracks, stays_of

DEFAULT_SLOTS = 12
MAX_VARIABLES_FOR_TRIPLES, MAX_VARIABLES_FOR_PAIRS = 60, 200


@dataclass(frozen=True)
class PredictionSpec:
    """The settings that outcome patterns depend on, with the defaults filled in."""

    scope: Scope
    banding: Banding
    prediction: Prediction
    seed: int


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The stays that count, without ids, as the executor sends them."""

    stays: StayTracks
    labels: np.ndarray
    bad: int
    abstractor: Abstractor
    rules: Rules


def prediction_spec(study: StudyData, settings: Settings) -> PredictionSpec:
    scope = settings.scope
    if not study.cohort.preslotted:
        window = grid_of(study, scope).window_hours
        slot = scope.slot_hours or default_slot(study, window, DEFAULT_SLOTS)
        scope = scope.but(slot_hours=slot, window_hours=window)
    if scope.variables is None:
        scope = scope.but(variables=in_clinical_order(study, scope.excluded))
    # Shuffles and folds guard against cuts learnt from the outcome, so no half is held out.
    banding = settings.banding.but(hold_out=False)
    return PredictionSpec(scope, banding, Prediction.of(settings).but(confirm=True), settings.seed)


def gap_hours(study: StudyData, spec: PredictionSpec) -> float:
    """The gap that the search uses: whole slots, unless it reads raw readings."""
    chosen, slot = spec.prediction, grid_of(study, spec.scope).slot_hours
    hours = DEFAULT_GAP_SLOTS * slot if chosen.gap_hours is None else chosen.gap_hours
    return float(hours if chosen.raw_readings else math.floor(hours / slot + SLACK) * slot)


def max_states(study: StudyData, spec: PredictionSpec) -> int:
    """Each further state multiplies the work by the variables that a patient has.

    The default never looks at the outcome, so it is the same in every shuffle.
    """
    if spec.prediction.max_states is not None:
        return spec.prediction.max_states
    grid, cohort = grid_of(study, spec.scope), study.cohort
    names = (variable_named(cohort, name) for name in spec.scope.variables or ())
    variables = sum(patients_measured(study, name, grid) for name in names) / len(cohort)
    return 1 + (variables <= MAX_VARIABLES_FOR_PAIRS) + (variables <= MAX_VARIABLES_FOR_TRIPLES)


def length_notices(study: StudyData, spec: PredictionSpec) -> list[str]:
    most = max_states(study, spec)
    if spec.prediction.max_states is not None or most == Rules.max_states:
        return []
    return [f"Patients have so many variables that patterns have at most {counted(most, 'state')}."]


@step
def all_stays(study: StudyData, scope: Scope, raw: bool) -> StayTracks:
    return stays_of(slot_table(study, scope), raw)


@step
def training_data(study: StudyData, spec: PredictionSpec) -> TrainingData:
    counted = usable_outcomes(study, spec.scope).counted
    stays = all_stays(study, spec.scope, spec.prediction.raw_readings).where(counted)
    return training_data_of(study, spec, stays, counted)


def training_data_of(
    study: StudyData, spec: PredictionSpec, stays: StayTracks, rows: np.ndarray
) -> TrainingData:
    """`stays` are those of some rows of the slot table."""
    scope, chosen = spec.scope, spec.prediction
    outcomes = usable_outcomes(study, scope)
    rules = Rules(
        gap=stays.clock.ticks(gap_hours(study, spec)),
        support=chosen.support,
        delta=chosen.delta,
        max_states=max_states(study, spec),
        lossy=chosen.lossy,
    )
    recipes = recipes_of(study, scope, spec.banding)
    abstractor = Abstractor(recipes, chosen.trends, chosen.abnormal_only)
    return TrainingData(stays, outcomes.codes[rows], outcomes.bad, abstractor, rules)


@contextmanager
def within_limits() -> Iterator[None]:
    try:
        yield
    except RecentSearchTooLarge:
        raise InputError(
            "The search for outcome patterns would not fit in memory, so it was stopped. Allow "
            "fewer states in a pattern, raise the support, shorten what counts as recent, or "
            "choose fewer variables."
        ) from None
