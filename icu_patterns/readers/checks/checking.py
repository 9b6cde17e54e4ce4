"""One attempt at reading a plan, with the checks before and after it."""

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError

from ..assembly.assembly import assemble
from ..assembly.scanning.load_filter import LoadFilter, check_variables_exist
from ..assembly.scanning.scanning import scan
from ..layout.plan import ReadPlan
from ..options import ReadOptions
from . import suspects
from .mixtures import check_mixtures
from .rereading import Rereading
from .visits import check_visits


def attempt(
    name: str, plan: ReadPlan, options: ReadOptions, scope: LoadFilter, *, must_exist: bool
) -> Cohort | Rereading:
    is_guess = not plan.conventions.name
    if is_guess and (better := check_visits(plan, options) or check_mixtures(plan, options)):
        return better
    scanned = scan(plan, options, scope)
    if must_exist:
        check_variables_exist(scanned, scope.variables or ())
    if not is_guess or options.repeated_ids == "same-patient":
        return assemble(name, plan, scanned, options, scope)
    doubted = suspects.in_scan(scanned)
    found: Cohort | InputError
    try:
        found = assemble(name, plan, scanned, options, scope)
        doubted |= suspects.in_cohort(found, scanned)
    except InputError as error:  # merged patients may be its cause
        found = error
    if doubted:
        from .identity import check_identity  # here, since it needs pandas

        if better := check_identity(plan, scanned, doubted, options):
            return better
    if isinstance(found, InputError):
        raise found
    return found
