"""Whether settings made elsewhere suit a cohort, and which of them to keep if not all do."""

from collections.abc import Callable
from functools import partial
from typing import Any

from icu_patterns.cohort.catalogue import label_of
from icu_patterns.errors import InputError, Notice, warning
from icu_patterns.features.registry import parts
from icu_patterns.study.banding import bands_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.binding import check_definitions
from icu_patterns.study.outcomes import chosen_outcome
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.section import title_of
from icu_patterns.study.slotting import check_phases, grid_of, variables_named
from icu_patterns.study.units import listed


def check_fit(study: StudyData, settings: Settings) -> None:
    """Raise an InputError that names what does not fit."""
    scope, banding = settings.scope, settings.banding
    check_definitions(study.source, scope.definitions)
    study = study.defining(scope.definitions)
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


def fitted(study: StudyData, wanted: Settings) -> tuple[Settings, list[Notice]]:
    """Every setting that fits, and a notice for each that does not. Those take their defaults."""

    def problem(settings: Settings) -> str:
        return _problem(partial(check_fit, study, settings))

    kept = Settings(reading=wanted.reading)
    if not problem(wanted):
        return wanted, []
    if problem(kept):  # a very large cohort may need fewer variables than the default
        kept = kept.changed("scope", variables=tuple(study.source.series)[:1])
    waiting, problems = wanted.differences(kept), dict[tuple[str, str], str]()
    # A setting may need a later one, as cuts in mL/kg/h need that unit.
    for in_part in (False, False, True):
        for place in waiting:
            name, field = place
            value = getattr(wanted.section(name), field)
            if why := problem(whole := _with(kept, place, value)):
                problems[place] = why
                if in_part and isinstance(value, tuple):
                    kept, problems[place] = _as_many_as_fit(kept, place, value, problem)
            else:
                kept = whole
        waiting = wanted.differences(kept)
    titles = {place: title_of(type(wanted.section(place[0])), place[1]) for place in waiting}
    notices = [warning(f"Had to change {titles[own]} to fit. {problems[own]}") for own in waiting]
    return kept.but(banding=kept.banding.tidied()), notices


def _with(settings: Settings, place: tuple[str, str], value: Any) -> Settings:
    return settings.changed(place[0], **{place[1]: value})


def _as_many_as_fit(
    kept: Settings,
    place: tuple[str, str],
    values: tuple[Any, ...],
    problem: Callable[[Settings], str],
) -> tuple[Settings, str]:
    fitting, problems = list[Any](), []
    for value in values:
        if why := problem(more := _with(kept, place, (*fitting, value))):
            problems.append(why)
        else:
            kept, fitting = more, [*fitting, value]
    return kept, " ".join(dict.fromkeys(problems))


def _check_variables(study: StudyData, settings: Settings) -> None:
    names = [*(settings.scope.variables or ()), *(e.variable for e in settings.banding.edits)]
    problems = {name: _problem(partial(variables_named, study.cohort, name)) for name in names}
    if absent := [name for name, problem in problems.items() if problem]:
        labels = list(map(label_of, absent))
        raise InputError(f"These data lack {listed(labels)}.")


def _problem(check: Callable[[], object]) -> str:
    try:
        check()
    except InputError as error:
        return error.notice.words()
    return ""
