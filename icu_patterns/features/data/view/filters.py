"""Narrowing the cohort by fixed traits and definitions, beside the flow of who that leaves out."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from icu_patterns.cohort.model import Trait
from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import bound, note
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import markdown
from icu_patterns.study.definitions.events import yes_no_definitions
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import CourseFilter, DefinitionFilter, Filter
from icu_patterns.study.slotting import grid_of
from icu_patterns.study.units import figures

from ..presentation.cohort_tables import flow_chart, flow_of


def filters_view() -> None:
    controls, flow = st.columns([6, 5], gap="medium")
    with controls:
        _filters()
    with flow:
        st.html(flow_chart(flow_of(state.study(), state.settings().scope)))
        note(
            f"Outcome figures use only those still in {whereabouts(state.study().cohort)}, and "
            "free of the outcome, at the window's end. Otherwise early deaths would make late "
            "patterns look protective. Each person counts once, with the first such stay."
        )


def _filters() -> None:
    cohort, filters = state.study().cohort, state.settings().scope.filters
    traits, defined = cohort.traits, yes_no_definitions(cohort)
    for at, rule in enumerate(filters):
        if isinstance(rule, CourseFilter):
            course_row(at, rule)
        elif isinstance(rule, DefinitionFilter):
            _definition_row(at, rule, defined)
        else:
            _filter_row(at, rule, traits[rule.trait])
    if not (traits or defined):
        note("These data have no fixed traits, such as age, to narrow the cohort by.")
        return
    filtered = {rule.trait for rule in filters if isinstance(rule, Filter)}
    filtered |= {rule.definition for rule in filters if isinstance(rule, DefinitionFilter)}
    labels = {name: own.label for name, own in traits.items()} | defined
    bound(
        st.selectbox,
        "Add a filter",
        None,
        add_filter,
        "filters.add",
        options=[name for name in labels if name not in filtered],
        format_func=lambda name: capitalised(labels[name]),
        index=None,
        placeholder="Choose a trait or a definition",
        help="A filter holds on every page. It also leaves out those for whom it is not known.",
    )


def add_filter(name: str) -> None:
    """A definition is looked for within the window, since later hours would give outcomes away."""
    study, scope = state.study(), state.settings().scope
    rule = (
        Filter(trait=name)
        if name in study.cohort.traits
        else DefinitionFilter(definition=name, within_hours=grid_of(study, scope).window_hours)
    )
    state.update("scope", filters=(*scope.filters, rule))


def _definition_row(at: int, rule: DefinitionFilter, labels: dict[str, str]) -> None:
    key, label = f"filters.{at}.{rule.definition}", labels.get(rule.definition, rule.definition)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        bound(
            st.selectbox,
            markdown(capitalised(label)),
            rule.met,
            partial(_change, at, "met"),
            f"{key}.met",
            options=[True, False],
            format_func=lambda met: "At some time" if met else "Never",
        )
        bound(
            st.number_input,
            f"in the {'first' if state.study().cohort.countdown_hours is None else 'last'} hours",
            rule.within_hours,
            partial(_change, at, "within_hours"),
            f"{key}.within",
            value=None,
            step=1.0,
            format="%g",
            placeholder="the whole stay",
        )
        st.button("Remove", f"{key}.remove", on_click=_remove, args=(at,), type="tertiary")


def course_row(at: int, rule: CourseFilter) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Only the patients of the course “**{markdown(rule.name)}**” are studied.")
        st.button("Remove this filter", f"filters.{at}.remove", on_click=_remove, args=(at,))


def _filter_row(at: int, rule: Filter, trait: Trait) -> None:
    key = f"filters.{at}.{rule.trait}"
    label = capitalised(f"{trait.label} ({trait.unit})" if trait.unit else trait.label)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        if trait.categories:
            bound(
                st.multiselect,
                markdown(label),
                list(rule.categories),
                partial(_change, at, "categories"),
                f"{key}.categories",
                options=list(dict.fromkeys((*trait.categories, *rule.categories))),
                placeholder="Any",
            )
        else:
            lowest, highest = figures([np.nanmin(trait.values), np.nanmax(trait.values)])
            for field, text, extreme in (
                ("minimum", f"{label}, at least", f"lowest: {lowest}"),
                ("maximum", "at most", f"highest: {highest}"),
            ):
                bound(
                    st.number_input,
                    markdown(text),
                    getattr(rule, field),
                    partial(_change, at, field),
                    f"{key}.{field}",
                    value=None,
                    step=1.0,
                    format="%g",
                    placeholder=extreme,
                )
        st.button("Remove", f"{key}.remove", on_click=_remove, args=(at,), type="tertiary")


def _change(at: int, field: str, value: Any) -> None:
    def changed(old: Settings) -> Settings:
        filters = list(old.scope.filters)
        filters[at] = filters[at].but(**{field: value})
        return old.changed("scope", filters=filters)

    state.change(changed)


def _remove(at: int) -> None:
    filters = state.settings().scope.filters
    state.update("scope", filters=filters[:at] + filters[at + 1 :])
