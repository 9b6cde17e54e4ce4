"""The slot values that a scope picks out of a cohort."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, label_of, lookup, name_key
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Cohort, Phase, Variable
from icu_patterns.cohort.slots import Summary, hours_in_stay, slot_values
from icu_patterns.cohort.threads import side_by_side
from icu_patterns.errors import Cure, InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.defaults import (
    default_slot,
    default_variables,
    default_window,
    first_reading_hours,
    last_reading_hours,
)
from icu_patterns.study.definitions.events import event_named, shares_inputs
from icu_patterns.study.definitions.shipped import SHIPPED
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.settings.scope import NamedPhase
from icu_patterns.study.units import counted, duration
from mining.events import MAX_SLOTS

MAX_CELLS = 100_000_000  # variables × patients × slots
_REFERENCE_KG = 70  # the catalogue's fluid cuts are for this weight


@dataclass(frozen=True, eq=False)
class SlotTable:
    variables: tuple[Variable, ...]
    values: tuple[np.ndarray, ...]  # per variable: float64[patient, slot], NaN if unmeasured
    patients: np.ndarray  # each row's place in Cohort.ids
    grid: Grid
    scope: Scope  # that it was made for
    phases: tuple[Phase, ...]
    cohort: Cohort  # under the scope's definitions, which a saved finding has frozen
    notices: tuple[str, ...] = ()
    cut_short: int = 0  # patients who have readings outside the window

    def __len__(self) -> int:
        return len(self.patients)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def item_values(self) -> tuple[np.ndarray, ...]:
        """For mining. That an event did not happen holds nearly always, and is no item."""
        pairs = zip(self.variables, self.values, strict=True)
        return tuple(np.where(own > 0, own, np.nan) if v.event else own for v, own in pairs)


def grid_of(study: StudyData, scope: Scope) -> Grid:
    cohort = study.cohort
    if cohort.preslotted:
        if scope.slot_hours or scope.window_hours:
            raise InputError("These data are in slots already. Leave out the slot and window.")
        grid = Grid(1, default_window(study), periods=True, preslotted=True)
    else:
        window = scope.window_hours or default_window(study)
        slot = scope.slot_hours or default_slot(study, window)
        period, event = cohort.period_hours, cohort.countdown_hours
        if window > (cohort.loaded_hours or math.inf):
            raise InputError(
                f"Only the {'first' if event is None else 'last'} "
                f"{duration(cohort.loaded_hours or 0)} of each stay were loaded. "
                "Choose a window within them, or load more hours."
            )
        if period and (slot % period or window % period):
            raise InputError(
                f"These data have one entry per {duration(period)}, so the slot and the window "
                f"must be whole multiples of that."
            )
        start = 0 if event is None else (cohort.window_hours or event) - window
        grid = Grid(min(slot, window), window, bool(period), start_hours=start, event_hours=event)
    if grid.slots > MAX_SLOTS:
        raise InputError(
            f"That makes {grid.slots:,} slots, and the limit is {MAX_SLOTS:,}. "
            "Choose wider slots or a shorter window."
        )
    return grid


def variable_named(cohort: Cohort, name: str) -> str:
    """The cohort's name for a variable given by catalogue name, alias or the file's own name."""
    if name in cohort.series:
        return name
    for own, series in cohort.series.items():
        spellings = (own, series.variable.label, *series.variable.source_names)
        if name_key(name) in map(name_key, spellings):
            return own
    if (entry := lookup(name)) and entry.variable.name in cohort.series:
        return entry.variable.name
    if name in SHIPPED and name not in ENTRIES:
        formula = next(iter(SHIPPED[name].formulas))
        raise InputError(f"These data lack the inputs of {name}, which is {formula}.")
    labels = {own: series.variable.label for own, series in cohort.series.items()}
    known = labels | {label.lower(): label for label in labels.values()}
    close = get_close_matches(name.lower(), known, n=1)
    cure = (
        f"Did you mean {known[close[0]]}?" if close else f"They have: {', '.join(labels.values())}."
    )
    raise InputError(f"These data have no variable {label_of(name)!r}. {cure}")


def variables_of(study: StudyData, scope: Scope) -> tuple[str, ...]:
    """Without those that define the outcome, which is never predicted from its own inputs."""
    names, cohort = scope.variables, study.defining(scope.definitions).cohort
    event = event_named(study.cohort, scope.outcome)
    if names is None:
        excluded = (*scope.excluded, *((event.name, *event.inputs) if event else ()))
        names = default_variables(study, grid_of(study, scope), excluded)
    chosen = dict.fromkeys(own for name in names for own in variables_named(cohort, name))
    kept = tuple(own for own in chosen if not shares_inputs(cohort.series[own].variable, event))
    if event and not kept:
        cause = f"The outcome, {event.label}, is defined from the very variables that are chosen."
        raise InputError(cause, Cure("Choose other variables", "variables"))
    if not kept:
        raise InputError("No variable is chosen. Choose at least one.")
    return kept


def variables_named(cohort: Cohort, name: str) -> list[str]:
    """A column of drugs or events stands for all the flags that were made of it."""
    columns = {own: own.rpartition(": ")[0] for own in cohort.series if ": " in own}
    flags = [own for own, column in columns.items() if name_key(column) == name_key(name)]
    return flags if flags and name not in cohort.series else [variable_named(cohort, name)]


def check_phases(phases: Sequence[NamedPhase]) -> None:
    """Cuts belong to a phase by its name, and a slot can have only one set of them."""
    names = [phase.name for phase in phases]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two phases are called {twice[0]}. Give each its own name.")
    for earlier, later in pairwise(sorted(phases, key=lambda phase: phase.start_hours)):
        if later.start_hours < earlier.end_hours:
            raise InputError(
                f"The phases {earlier.name} and {later.name} overlap. End the first by "
                f"{later.start_hours:g} h, or start the second later."
            )


def phases_of(cohort: Cohort, scope: Scope) -> tuple[Phase, ...]:
    return cohort.phases if scope.phases is None else tuple(Phase(**dict(p)) for p in scope.phases)


def weight_applies(cohort: Cohort, name: str) -> bool:
    """Whether a variable can be shown per kilogram."""
    return "weight" in cohort.traits and cohort.series[name].variable.unit == "mL/h"


@step
def slot_table(study: StudyData, scope: Scope) -> SlotTable:
    grid, names = grid_of(study, scope), variables_of(study, scope)
    defined = study.defining(scope.definitions)
    cohort = defined.cohort
    cells = len(names) * len(cohort) * grid.slots
    if cells > MAX_CELLS:
        raise InputError(
            f"{len(names):,} variables × {len(cohort):,} patients × {grid.slots:,} slots pass the "
            f"limit of {MAX_CELLS:,} values. Choose fewer variables or wider slots."
        )
    patients = select(study, scope.filters).patients
    variables, columns = [], []
    _hours_in_stay(defined, grid)  # or each thread would work them out
    readings = sum(len(cohort.series[name].value) for name in names)
    found = side_by_side(
        lambda name: values_of(defined, name, grid, scope.summary), names, readings=readings
    )
    for name, values in zip(names, found, strict=True):
        variable = cohort.series[name].variable
        if scope.per_kg and weight_applies(cohort, name):
            variable, values = _per_kg(variable), _by_weight(cohort, values)
        variables.append(_with_limits(variable, values))
        columns.append(values[patients] if scope.filters else values)
    notices = _without_weight(cohort, names, patients) if scope.per_kg else []
    phases = phases_of(cohort, scope)
    later = cut_short(study, scope)
    return SlotTable(
        tuple(variables),
        tuple(columns),
        patients,
        grid,
        scope,
        phases,
        cohort,
        tuple(notices),
        later,
    )


def cut_short(study: StudyData, scope: Scope) -> int:
    """How many of the studied patients have readings after the window, or before a countdown's."""
    grid = grid_of(study, scope)
    furthest = first_reading_hours(study) if grid.counts_back else last_reading_hours(study)
    furthest = furthest[select(study, scope.filters).patients]
    return int(np.count_nonzero(~grid.holds(furthest[np.isfinite(furthest)])))


def _without_weight(cohort: Cohort, names: Sequence[str], patients: np.ndarray) -> list[str]:
    if not any(cohort.series[name].variable.unit == "mL/h" for name in names):
        return []
    if "weight" not in cohort.traits:
        return ["These data have no body weight, so fluids stay in mL/h."]
    unknown = int(np.isnan(cohort.traits["weight"].values[patients]).sum())
    text = f"Fluids per kg count as unmeasured in {counted(unknown, 'patient')} without a weight."
    return [text] if unknown else []


@step
def values_of(study: StudyData, name: str, grid: Grid, summary: Summary) -> np.ndarray:
    return slot_values(study.cohort, name, grid, summary, _hours_in_stay(study, grid))


def fresh_values(
    study: StudyData, scope: Scope, name: str, grid: Grid, summary: Summary
) -> np.ndarray:
    """For every patient of the cohort, in the scope's unit. They are not kept, to save memory."""
    cohort = study.cohort
    values = slot_values(cohort, name, grid, summary, _hours_in_stay(study, grid))
    return _by_weight(cohort, values) if scope.per_kg and weight_applies(cohort, name) else values


def last_measured(values: np.ndarray) -> np.ndarray:
    """Each patient's value in the last slot that has one."""
    last = values.shape[1] - 1 - (~np.isnan(values))[:, ::-1].argmax(axis=1)
    return values[np.arange(len(values)), last]


def _by_weight(cohort: Cohort, values: np.ndarray) -> np.ndarray:
    return np.round(values / cohort.traits["weight"].values[:, None], 9)


@step
def _hours_in_stay(study: StudyData, grid: Grid) -> np.ndarray:
    return hours_in_stay(study.cohort, grid)


def _with_limits(variable: Variable, values: np.ndarray) -> Variable:
    """Without limits in the catalogue, 0 and 100% are taken as ends unless the values pass them."""
    low, high = variable.limits
    least, most = (extreme.reduce(values, axis=None) for extreme in (np.fmin, np.fmax))
    if (low, high) == (-math.inf, math.inf):
        low, high = 0, 100 if variable.unit == "%" else math.inf
    return replace(
        variable, limits=(-math.inf if least < low else low, math.inf if most > high else high)
    )


def _per_kg(variable: Variable) -> Variable:
    clinical = variable.clinical
    if clinical:
        clinical = replace(clinical, cuts=tuple(round(c / _REFERENCE_KG, 1) for c in clinical.cuts))
    return replace(variable, unit="mL/kg/h", clinical=clinical)
