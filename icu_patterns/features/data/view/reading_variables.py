"""Each variable's catalogue entry, unit, use and limits, as guessed and as corrected."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import streamlit as st

from icu_patterns.cohort.catalogue import ENTRIES, FLAG_STATES
from icu_patterns.cohort.model import Cohort, Series, Trait, Variable, VariableKind
from icu_patterns.dashboard import state
from icu_patterns.dashboard.text_table import boxed_table
from icu_patterns.dashboard.widgets import bound, remembered
from icu_patterns.display.text import markdown
from icu_patterns.readers.options import OWN_VARIABLE, ReadOptions, Role
from icu_patterns.readers.parsing.names import trait_name, unnumbered
from icu_patterns.readers.parsing.trait_entries import TRAIT_ENTRIES
from icu_patterns.readers.parsing.units import units_of
from icu_patterns.readers.parsing.variable_mapping import correction, guess_mapping, mapping_of
from icu_patterns.readers.survey import Survey
from icu_patterns.study.units import measurement

_ROLES = {
    "auto": "automatic",
    "level": "measurement",
    "amount": "volume, to add up",
    "running-total": "running total",
    "rate": "rate per hour",
    "category": "category",
    "flag": "yes or no",
    "trait": "fixed trait",
    "ignore": "not used",
}
_MAX_OFFERS = 3


@dataclass(frozen=True)
class Corrections:
    """How files are being read, and the way to have them read otherwise."""

    options: ReadOptions
    adopt: Callable[[Callable[[ReadOptions], ReadOptions]], None]
    language: str = "auto"  # as the files were read

    def of_variable(self, name: str, **changes: Any) -> None:
        self.adopt(lambda now: now.with_variable(correction(name, now).name, **changes))


def _described(own: Series | Trait) -> tuple[Variable, np.ndarray]:
    if isinstance(own, Series):
        return own.variable, own.value
    kind: VariableKind = "category" if own.categories else "level"
    kind = "flag" if own.categories == FLAG_STATES else kind
    variable = Variable(own.name, own.label, own.unit, kind, categories=own.categories)
    return variable, own.values[~np.isnan(own.values)]


def offer_limits(cohort: Cohort, reading: Corrections) -> None:
    for name, (low, high) in list(cohort.suggested_limits.items())[:_MAX_OFFERS]:
        variable, values = _described(cohort.series.get(name) or cohort.traits[name])
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                markdown(
                    f"{variable.label} runs from {values.min():g} to "
                    f"{values.max():g}, but nearly all of it from {low:g} to {high:g}."
                ),
                width="content",
            )
            limits = {"minimum": low, "maximum": high}
            st.button(
                "Leave out the extremes",
                key=f"limits.{name}",
                on_click=reading.of_variable,
                args=(name,),
                kwargs=limits,
            )


def variables_panel(survey: Survey, reading: Corrections) -> None:
    if not survey.variables:
        return
    # Backwards, so that measured potassium wins over "drug: potassium".
    every = reversed(survey.cohort.series.values()) if survey.cohort else ()
    series = {name: s for s in every for name in (s.variable.name, *s.variable.source_names)}
    rows = [
        _row(name, use, series.get(name), survey, reading.options)
        for name, use in survey.variables.items()
    ]
    boxed_table(rows, "Each variable of the files, what it is read as, and its extreme values")
    names = list(survey.variables)
    memory, problem = state.memory(), str(survey.problem)
    chosen = memory.get("corrected variable")
    if chosen not in names or memory.get("corrected for") != problem:
        chosen = survey.variable_to_correct or (chosen if chosen in names else names[0])
    memory.update({"corrected variable": chosen, "corrected for": problem})
    with st.container(horizontal=True):
        name = remembered(
            st.selectbox,
            "Correct a variable",
            "corrected variable",
            chosen,
            options=names,
            width=150,
        )
        _corrections(name, reading)


def _row(
    name: str, use: str, series: Series | None, survey: Survey, options: ReadOptions
) -> dict[str, str]:
    chosen, guess = correction(name, options), guess_mapping(name)
    found = survey.cohort.found_units.get(name) if survey.cohort else None
    row = {
        "In the file": name,
        "Unit in the file": chosen.unit
        or guess.unit
        or (f"{found} (from its values)" if found else ""),
        "Read as": "not used" if use == "variable" and survey.cohort else use,
        "Unit now": "",
        "Lowest": "",
        "Highest": "",
    }
    usual = "weight" if guess.is_weight else trait_name(name) or name
    trait = survey.cohort.traits.get(usual) if survey.cohort and use != "not used" else None
    if own := series or trait:
        variable, values = _described(own)
        known = variable.label if variable.name in ENTRIES else "not in the catalogue"
        known = known if series else "fixed trait"
        row["Read as"] = f"{known} ({_ROLES[variable.kind]})"
        row["Unit now"] = (
            variable.unit.removesuffix("/h") if variable.kind == "amount" else variable.unit
        )
        if not variable.categories:
            row |= {"Lowest": measurement(values.min()), "Highest": measurement(values.max())}
    elif survey.cohort:
        prefixes = (f"{name}: ", f"{unnumbered(name)}: ")
        if flags := sum(each.startswith(prefixes) for each in survey.cohort.series):
            row["Read as"] = f"yes or no for each of {flags} values"
    return row


def _corrections(name: str, reading: Corrections) -> None:
    chosen = correction(name, reading.options)
    mapping = mapping_of(name, "", ReadOptions(language=reading.language))
    guessed = mapping.entry or TRAIT_ENTRIES.get(trait_name(name))
    labels = {"": f"{guessed.aliases[0] if guessed else 'none'} (guessed)", OWN_VARIABLE: "none"}
    labels |= {
        entry.name: entry.aliases[0]
        for entry in sorted(ENTRIES.values(), key=lambda e: e.aliases[0].lower())
    }
    entry = ENTRIES.get(chosen.entry) if chosen.entry else guessed
    units = [unit.name for unit in units_of(entry)] if entry else []

    def field(widget: Any, label: str, field: str, **settings: Any) -> None:
        # A unit belongs to the entry that it was chosen for.
        also = {"unit": ""} if field == "entry" else {}

        def adopt(new: Any) -> None:
            reading.of_variable(name, **{field: new}, **also)

        bound(widget, label, getattr(chosen, field), adopt, f"reading.{name}.{field}", **settings)

    field(
        st.selectbox,
        "Catalogue entry",
        "entry",
        options=list(dict.fromkeys([*labels, chosen.entry])),
        format_func=lambda choice: labels.get(choice, choice),
        width=180,
    )
    field(
        st.selectbox,
        "Unit in the file",
        "unit",
        options=list(dict.fromkeys(["", *units, chosen.unit])),
        format_func=lambda unit: unit or "automatic",
        accept_new_options=entry is None,
        width=120,
    )
    field(st.selectbox, "Use as", "role", options=get_args(Role), format_func=_ROLES.get, width=140)
    for label, limit in (("Keep from", "minimum"), ("up to", "maximum")):
        field(st.number_input, label, limit, value=None, format="%g", width=75)
