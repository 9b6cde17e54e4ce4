"""What has to be read of files that are larger than memory, when definitions are used."""

from contextlib import suppress

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.study.settings.scope import CourseFilter, DefinitionFilter, Scope

from .parsing import Misplaced, parse, walk
from .shipped import SHIPPED


def to_read(scope: Scope) -> Scope:
    """Its variables and window, with the inputs and the later hours that its definitions need."""
    if any(isinstance(rule, CourseFilter) for rule in scope.filters):
        return Scope()  # a course has its own variables and window, so all are read
    inputs = {
        name_key(spelling): set[str]().union(*own.formulas.values())
        for name, own in SHIPPED.items()
        for spelling in (name, own.label)
    }
    for one in scope.definitions:
        with suppress(Misplaced):  # which is reported once the data are there
            terms = walk(parse(one.formula))
            inputs[name_key(one.name)] = {term.text for term in terms if term.op == "name"}
    filters = [rule for rule in scope.filters if isinstance(rule, DefinitionFilter)]
    outcomes = [own for own in [scope.outcome] if own and name_key(own) in inputs]
    names = [*(scope.variables or ()), *outcomes, *(rule.definition for rule in filters)]
    names += [own.name for own in scope.definitions]
    for name in names:  # which grows by the inputs of each
        names += sorted(inputs.get(name_key(name), set()) - set(names))
    window = None if outcomes or filters else scope.window_hours
    return Scope(variables=scope.variables and tuple(names), window_hours=window)
