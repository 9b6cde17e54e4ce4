"""Whether settings made elsewhere suit a cohort."""

from collections.abc import Callable
from functools import partial

from icu_patterns.errors import InputError
from icu_patterns.features.registry import parts
from icu_patterns.study.banding import bands_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.outcomes import chosen_outcome
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import check_phases, grid_of, variables_named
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
    for module in parts("fit"):
        module.check(study, settings)


def _check_variables(study: StudyData, settings: Settings) -> None:
    names = [*(settings.scope.variables or ()), *(e.variable for e in settings.banding.edits)]
    problems = {name: _problem(partial(variables_named, study.cohort, name)) for name in names}
    absent = [name for name, problem in problems.items() if problem]
    if len(absent) == 1:
        raise InputError(problems[absent[0]])
    if absent:
        raise InputError(f"These data lack the variables {listed(absent)}.")


def _problem(check: Callable[[], object]) -> str:
    try:
        check()
    except InputError as error:
        return error.notice.words()
    return ""
