"""From bands to the course that each patient follows, now or as a filter has frozen it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.meaning import FrozenContext
from icu_patterns.study.settings.scope import CourseFilter, Scope
from mining.bands import UNMEASURED, Bands
from mining.grouping import nearest

MAX_LEVEL = 2


@dataclass(frozen=True, eq=False)
class SignedBands:
    """Each slot's band from −2 (very low) to +2. Both arrays are [patient, variable, slot]."""

    levels: np.ndarray  # int8; an unmeasured slot has the nearest measured one's, or else 0
    measured: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return self.levels.reshape(len(self.levels), -1)

    @cached_property
    def never_measured(self) -> np.ndarray:
        return self.measured.sum(axis=(1, 2)) == 0

    def having(self, rows: np.ndarray) -> np.ndarray:
        """int[variable, 1]: how many of some patients have each variable at all."""
        return self.measured[rows].any(axis=2).sum(axis=0)[:, None]

    def means(self, rows: np.ndarray) -> np.ndarray:
        """float[variable, slot], among those who have the variable."""
        return self.levels[rows].sum(axis=0) / np.maximum(self.having(rows), 1)

    def medians(self, rows: np.ndarray) -> np.ndarray:
        """int[variable, slot], among those who have the variable. A tie is the milder band."""
        levels, having = self.levels[rows], self.having(rows)
        reached = [
            side * (2 * (side * levels >= steps).sum(axis=0) > having)
            for side in (-1, 1)
            for steps in range(1, MAX_LEVEL + 1)
        ]
        return np.sum(reached, axis=0)

    def courses(self, centres: np.ndarray, apart: bool) -> np.ndarray:
        """Each patient's nearest centre. The group apart has the number after the last."""
        return np.where(self.never_measured & apart, len(centres), nearest(self.points, centres))


def signed_bands(context: Context) -> SignedBands:
    levels, measured = [], []
    table = context.table
    for variable, bands, values in zip(table.variables, context.bands, table.values, strict=True):
        codes = bands.apply(values)
        measured.append(codes != UNMEASURED)
        own = levels_of(bands)[codes] * measured[-1]
        levels.append(own if variable.event else _filled(own, measured[-1]))
    return SignedBands(np.stack(levels, axis=1), np.stack(measured, axis=1))


def levels_of(bands: Bands) -> np.ndarray:
    """Of each band. Of two categories without a usual one, the first stands for 0."""
    steps = np.arange(len(bands)) - (bands.usual or 0)
    return np.clip(steps, -MAX_LEVEL, MAX_LEVEL).astype(np.int8)


def _filled(levels: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Of two measured slots that are as near, the earlier one fills the gap."""
    slots, far = np.arange(levels.shape[1], dtype=np.int32), 2 * levels.shape[1]
    before = np.maximum.accumulate(np.where(measured, slots, -far), axis=1)
    after = np.minimum.accumulate(np.where(measured, slots, far)[:, ::-1], axis=1)[:, ::-1]
    source = np.where(slots - before <= after - slots, before, after)
    return np.take_along_axis(levels, np.clip(source, 0, len(slots) - 1), axis=1)


def frozen(
    context: Context, centres: Sequence[Sequence[float]], apart: bool, course: int, name: str
) -> CourseFilter:
    own = FrozenContext.of(context, context.table.names)
    slots = own.scope.model_dump(include=set(CourseFilter.model_fields))
    points = tuple(map(tuple, centres))
    return CourseFilter(
        name=name, course=course, centres=points, apart=apart, cuts=own.cuts, **slots
    )


@step
def follows(study: StudyData, rule: CourseFilter) -> np.ndarray:
    """bool per patient of the whole cohort."""
    scope = Scope(**rule.model_dump(include=set(Scope.model_fields)))
    try:
        context = FrozenContext(scope=scope, cuts=rule.cuts).applied(study, Scope())
    except InputError as error:
        cause = f"The course “{rule.name}” cannot be told in these data. {error.notice.cause}"
        raise InputError(cause) from None
    return signed_bands(context).courses(np.array(rule.centres), rule.apart) == rule.course
