"""Which variables would only restate an event, and so are not searched."""

from collections.abc import Iterable

from icu_patterns.cohort.model import Cohort, Variable
from icu_patterns.study.definitions.binding import DefinedSeries
from icu_patterns.study.definitions.parsing import Term, walk

from .events import recorded_events

# Groups of the catalogue whose members measure much the same, as systolic and mean pressure do.
_ALIKE = (
    "blood pressure", "kidney function", "red cells", "oxygenation", "metabolic component",
    "liver enzymes", "cardiac injury",
)  # fmt: skip
_FLUIDS = {"fluid_intake", "crystalloid", "colloid", "blood"}
# What shows that a treatment is under way, often before it is first charted.
_GIVEN_WITH = {
    "mechanical_ventilation": ("fio2", "pao2"),
    "vasopressors": ("noradrenaline",),
    "noradrenaline": ("vasopressors",),
}


def restating_variables(cohort: Cohort, event: str) -> set[str]:
    """The event's own inputs, what is computed from them, and what measures the same thing."""
    if event in recorded_events(cohort):
        return set()
    variables = {name: series.variable for name, series in cohort.series.items()}

    def inputs(variable: Variable) -> set[str]:
        return set(variable.inputs or [variable.name])

    own = inputs(variables[event]) | set(defining_traits(cohort, event))
    groups = {variables[name].group for name in own if name in variables}.intersection(_ALIKE)
    kin = own | {name for name, variable in variables.items() if variable.group in groups}
    if own & {"urine_output", *_FLUIDS}:
        kin.add("fluid_balance")
    if own & {"fluid_balance", *_FLUIDS}:
        kin |= _FLUIDS | ({"urine_output"} if "fluid_balance" in own else set())
    kin.update(*(_GIVEN_WITH.get(name, ()) for name in own))
    return {name for name, variable in variables.items() if kin & {name, *inputs(variable)}}


def defining_traits(cohort: Cohort, event: str) -> tuple[str, ...]:
    """Urine per kg makes oliguria rarer in the light, which is no finding."""
    return tuple(own.text for own in _terms(cohort, event) if own.op == "trait")


def hours_to_meet(cohort: Cohort, event: str) -> float:
    """How long a state must last, or a mean run, before it makes the event."""
    terms = _terms(cohort, event)
    return max((own.number for own in terms if own.op in ("for", "mean")), default=0)


def _terms(cohort: Cohort, event: str) -> Iterable[Term]:
    series = cohort.series.get(event)
    return walk(series.term) if isinstance(series, DefinedSeries) else ()
