"""A variable in cases and in controls, slot by slot up to the event."""

from dataclasses import dataclass

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Variable
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.slotting import slot_table

from .samples import sample_of
from .spec import EventSpec


@dataclass(frozen=True, eq=False)
class EventCurves:
    """Arrays run over [(cases, controls), …, slot]."""

    variable: Variable
    grid: Grid
    quartiles: np.ndarray  # three of them; for a yes/no, each is the share of "yes"
    people: np.ndarray  # who were measured
    yes: np.ndarray  # those of them with a "yes"; for a number, everyone

    @property
    def is_share(self) -> bool:
        return self.variable.kind == "flag"


@step
def curves(study: StudyData, spec: EventSpec) -> dict[str, EventCurves]:
    """Of every number and yes/no. Those that part most by the end come first."""
    sample, series = sample_of(study, spec), study.cohort.series
    names = [n for n in (*spec.variables, *spec.restating) if series[n].variable.kind != "category"]
    if not names:
        return {}
    table = slot_table(sample.data(*names), spec.settings.scope.but(variables=tuple(names)))
    found, apart = {}, {}
    for variable, values in zip(table.variables, table.values, strict=True):
        quartiles, is_share = np.full((2, 3, table.grid.slots), np.nan), variable.kind == "flag"
        people, yes = np.zeros((2, 2, table.grid.slots), int)
        for side, slot in np.ndindex(people.shape):
            rows = (sample.case != side) & ~np.isnan(values[:, slot])
            if len(own := values[rows, slot]):
                quartiles[side, :, slot] = (
                    own.mean() if is_share else np.percentile(own, [25, 50, 75])
                )
                people[side, slot] = sample.distinct(rows)
                yes[side, slot] = sample.distinct(rows & ((values[:, slot] > 0) | (not is_share)))
        found[variable.name] = EventCurves(variable, table.grid, quartiles, people, yes)
        apart[variable.name] = _apart(values[:, table.grid.slots // 2 :], sample.case)
    order = sorted(found, key=lambda name: (name in spec.restating, -apart[name]))
    return {name: found[name] for name in order}


def _apart(values: np.ndarray, case: np.ndarray) -> float:
    """The difference of the means in SDs, weighed by how often cases were measured."""
    cases, controls = (own[~np.isnan(own)] for own in (values[case], values[~case]))
    if not (len(cases) and len(controls) and (spread := np.r_[cases, controls].std())):
        return 0
    return abs(cases.mean() - controls.mean()) / spread * len(cases)
