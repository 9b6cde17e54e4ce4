"""Whether settings made elsewhere suit a cohort."""

from collections.abc import Callable
from functools import partial

from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import comparison_data, comparison_spec
from icu_patterns.features.data.analysis.phases import check_phases
from icu_patterns.features.fuzzy.analysis.memberships import graded
from icu_patterns.study.banding import bands_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.outcomes import chosen_outcome
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import grid_of, variables_named
from icu_patterns.study.units import listed


def check_fit(study: StudyData, settings: Settings) -> None:
    """Raise an InputError that names what does not fit."""
    scope, banding = settings.scope, settings.banding
    checks: list[Callable[[], object]] = [
        partial(_check_variables, study, settings),
        partial(grid_of, study, scope),
        partial(select, study, scope.filters),
        partial(chosen_outcome, study.cohort, scope),
        partial(check_phases, scope.phases or ()),
    ]
    if problems := [problem for check in checks if (problem := _problem(check))]:
        raise InputError(" ".join(problems))
    bands_of(study, scope, banding)
    if settings.comparison.methods and settings.comparison.supports:
        comparison_data(study, comparison_spec(study, settings))
    if settings.fuzzy.hierarchy or settings.fuzzy.tops:
        graded(study, settings)


def _check_variables(study: StudyData, settings: Settings) -> None:
    names = [*(settings.scope.variables or ()), *(e.variable for e in settings.banding.edits)]
    problems = {name: _problem(partial(variables_named, study.cohort, name)) for name in names}
    absent = [name for name, problem in problems.items() if problem]
    if len(absent) == 1:
        raise InputError(problems[absent[0]])
    if absent:
        raise InputError(f"{study.cohort.name} lacks the variables {listed(absent)}.")


def _problem(check: Callable[[], object]) -> str:
    try:
        check()
    except InputError as error:
        return str(error)
    return ""
