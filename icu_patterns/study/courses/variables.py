"""The variables and cuts that courses are found in."""

from collections import Counter

from icu_patterns.cohort.catalogue import PARTS
from icu_patterns.cohort.model import Variable
from icu_patterns.errors import Cure, InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.defaults import in_clinical_order, is_telling
from icu_patterns.study.settings import Banding, Scope
from icu_patterns.study.slotting import grid_of, variable_named, variables_of

MAX_DEFAULT = 8
PER_SYSTEM = 2
# What a ward round asks of each organ first. The others follow in the catalogue's order.
_PREFERRED = (
    *("gcs", "mean_arterial_pressure", "lactate", "fio2", "ph", "urine_output", "creatinine"),
    *("platelets", "bilirubin", "fluid_balance", "bicarbonate", "spo2", "white_cells"),
)


@step
def course_scope(study: StudyData, scope: Scope, variable: str | None = None) -> Scope:
    """One variable; or those that the user chose; or else one or two per organ system."""
    if study.cohort.preslotted:
        raise InputError(
            "This file holds states and not values, so it has no typical courses. Its patterns "
            "can still be mined and compared."
        )
    if variable is not None:
        names: tuple[str, ...] = (variable_named(study.cohort, variable),)
    else:
        names = _default(study, scope) if scope.variables is None else variables_of(study, scope)
    graded = tuple(name for name in names if is_graded(study.cohort.series[name].variable))
    if not graded:
        cause = "Courses need values that can be low or high, or a yes/no, and not categories."
        raise InputError(cause, Cure("Choose other variables", "variables"))
    return scope.but(variables=graded)


def course_banding(banding: Banding) -> Banding:
    """Cuts that were learnt from the outcome would build it into the courses."""
    return Banding() if banding.needs_outcome else banding


def is_graded(variable: Variable) -> bool:
    return len(variable.categories) <= 2


def _default(study: StudyData, scope: Scope) -> tuple[str, ...]:
    grid, series = grid_of(study, scope), study.cohort.series
    parts = {part for whole, own in PARTS.items() if whole in series for part in own}
    offered = [name for name in in_clinical_order(study, scope.excluded) if name not in parts]
    ranked = dict.fromkeys([*(name for name in _PREFERRED if name in offered), *offered])
    chosen: list[Variable] = []
    for variable in (series[name].variable for name in ranked):
        if (
            _adds_to(chosen, variable)
            and is_telling(study, variable.name, grid)
            and len(chosen) < MAX_DEFAULT
        ):
            chosen.append(variable)
    return tuple(own.name for own in chosen) or variables_of(study, scope)


def _adds_to(chosen: list[Variable], variable: Variable) -> bool:
    """Systolic pressure says little beside mean pressure. Body weight has no course."""
    if not variable.system:
        return is_graded(variable)
    kin = Counter(own.system for own in chosen)[variable.system]
    repeats = variable.kind == "level" and any(own.group == variable.group for own in chosen)
    return variable.clinical is not None and kin < PER_SYSTEM and not repeats
