"""The flags that were made of a column of events."""

from dataclasses import replace

from icu_patterns.cohort.catalogue import name_key
from icu_patterns.cohort.model import Series

from ..parsing import names

_EVENTS = r"(events?|activity)( (name|type))?"


def with_events_named(series: dict[str, Series]) -> dict[str, Series]:
    """Each is labelled without its column, unless another variable has that label."""
    taken = {name_key(own.variable.label) for own in series.values()}
    named = dict(series)
    for name, own in series.items():
        column, _, kind = own.variable.label.partition(": ")
        if kind and own.variable.kind == "flag" and names.match(column, _EVENTS):
            label = own.variable.label if name_key(kind) in taken else kind
            variable = replace(own.variable, label=label, event=not own.variable.lasting)
            named[name] = replace(own, variable=variable)
    return named
