"""The groups that an opened pattern's patients can be compared with."""

import numpy as np

from icu_patterns.study.states import state_of
from icu_patterns.study.units import listed
from mining.bands import UNMEASURED

from .drill_down import variables_in
from .pattern_set import Matches

WITHOUT, EVERYONE_ELSE = "Measured, and without the pattern", "Everyone else, measured or not"
WORSE = "Only a more severe version"


def comparison_groups(matches: Matches) -> dict[str, np.ndarray]:
    """bool per row under each name, the usual group first. Nobody in them shows the pattern."""
    context, groups = matches.context, matches.groups
    found = {WITHOUT: groups.without}
    usual, normal = [], groups.without
    for number in variables_in(matches):
        variable, bands = context.table.variables[number], context.bands[number]
        banded = bands.apply(context.table.values[number])
        if bands.usual is not None and bands.states:
            usual.append(f"{variable.label} {bands.name(bands.usual)}")
            measured = banded != UNMEASURED
            normal = normal & ((banded == bands.usual) == measured).all(axis=1) & measured.any(1)
        names = {own.name for own in matches.states if own.variable == variable.name}
        for band in range(bands.states):
            state = state_of(variable, bands, band, or_worse=True)
            if state.level and names & {state.name, bands.name(band)}:
                ever = np.isin(banded, bands.or_worse(band)).any(axis=1)
                found[f"Without the pattern, but {state.text} at some time"] = ever & groups.without
    if usual:
        words = listed(usual) if len(usual) <= 3 else "its variables in their usual band"
        found[f"Without the pattern, and {words} whenever measured"] = normal
    found |= {WORSE: groups.worse, EVERYONE_ELSE: ~groups.shown}
    return {name: who for name, who in found.items() if name == WITHOUT or who.any()}
