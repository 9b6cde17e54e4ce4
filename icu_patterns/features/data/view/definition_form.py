"""The controls that make a definition, with or without a formula."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from icu_patterns.cohort.model import Cohort
from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import bound, note
from icu_patterns.display.text import markdown
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.definitions.parsing import MAX_HOURS
from icu_patterns.study.slotting import weight_applies

from ..analysis.definition_form import (
    MAX_CRITERIA,
    OPERATIONS,
    TESTS,
    Criterion,
    Draft,
    first_criterion,
    origin_of,
)
from ..analysis.definitions import defined_names
from ..presentation.definitions import SYNTAX

KEY = "definitions"
_JOINED = {"or": "Any of these", "and": "All of these"}


def keep(draft: Draft) -> None:
    state.memory()[KEY] = draft


def change(**changes: Any) -> None:
    """Of the draft as it is by now, since two controls can send their values together."""
    keep(state.memory()[KEY].but(**changes))


def field(widget: Callable[..., Any], label: str, draft: Draft, name: str, **options: Any) -> None:
    def adopt(value: Any) -> None:
        change(**{name: value})

    bound(widget, label, getattr(draft, name), adopt, f"{KEY}.{name}", **options)


def form(draft: Draft) -> None:
    study = state.study()
    cohort = study.cohort
    defined = (name for name in defined_names(cohort) if draft.is_new or name != draft.name)
    names = list(dict.fromkeys([*in_clinical_order(study), *defined, *cohort.traits]))
    if draft.kind == "Formula":
        field(st.text_input, "Formula", draft, "typed", placeholder="lactate > 2 and MAP < 65")
        note(SYNTAX)
    elif draft.kind == "Number":
        _operation(cohort, draft, names)
    else:
        _criteria(cohort, draft, names)


def _operation(cohort: Cohort, draft: Draft, names: list[str]) -> None:
    def operand(at: int, label: str) -> None:
        def adopt(name: str) -> None:
            change(operands=(name, draft.operands[1]) if at == 0 else (draft.operands[0], name))

        numbers = [own for own in names if not origin_of(cohort, own).categories]
        bound(
            st.selectbox,
            label,
            draft.operands[at],
            adopt,
            f"{KEY}.operand.{at}",
            options=list(dict.fromkeys([*numbers, *draft.operands])),
            format_func=lambda name: origin_of(cohort, name).label,
        )

    with st.container(horizontal=True, wrap=False):
        operand(0, "First variable")
        options = {"options": list(OPERATIONS), "format_func": OPERATIONS.get, "width": 170}
        field(st.selectbox, "Operation", draft, "operation", **options)
        operand(1, "Second variable")


def _criteria(cohort: Cohort, draft: Draft, names: list[str]) -> None:
    subjects = {}
    for name in names:
        subjects[name, False] = origin_of(cohort, name).label
        if name in cohort.series and weight_applies(cohort, name):
            subjects[name, True] = f"{subjects[name, False]} per kg"
    rows = draft.criteria
    for at, row in enumerate(rows):
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            _criterion(cohort, at, row, subjects)
            fewer = partial(change, criteria=rows[:at] + rows[at + 1 :])
            key = f"{KEY}.{at}.remove"
            st.button("Remove", key, on_click=fewer, type="tertiary", disabled=len(rows) == 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        more = (*rows, first_criterion(cohort, rows[-1].subject, rows[-1].per_kg))
        added, is_full = partial(change, criteria=more), len(rows) >= MAX_CRITERIA
        st.button("Add a condition", icon=":material/add:", on_click=added, disabled=is_full)
        if len(rows) > 1:
            options = {"options": list(_JOINED), "format_func": _JOINED.get, "required": True}
            label = "How the conditions combine"
            field(
                st.segmented_control,
                label,
                draft,
                "joined",
                label_visibility="collapsed",
                **options,
            )


def _criterion(
    cohort: Cohort, at: int, row: Criterion, subjects: dict[tuple[str, bool], str]
) -> None:
    def control(
        widget: Callable[..., Any],
        label: str,
        name: str,
        value: Any,
        changed: Callable[[Criterion, Any], Criterion] | None = None,
        /,
        **options: Any,
    ) -> None:
        def adopt(new: Any) -> None:
            rows = list(state.memory()[KEY].criteria)
            if at < len(rows):
                rows[at] = changed(rows[at], new) if changed else rows[at].but(**{name: new})
                change(criteria=rows)

        bound(widget, markdown(label), value, adopt, f"{KEY}.{at}.{name}", **options)

    origin, wording, subject = (
        origin_of(cohort, row.subject),
        TESTS[row.test],
        (row.subject, row.per_kg),
    )
    control(
        st.selectbox,
        f"Condition {at + 1}",
        "subject",
        subject,
        lambda _, new: first_criterion(cohort, *new),
        options=list(dict.fromkeys([*subjects, subject])),
        format_func=lambda own: subjects.get(own, origin.label),
    )
    tests = row.tests(cohort)
    control(st.selectbox, "Test", "test", row.test, Criterion.testing, options=tests, width=180)
    if "{c}" in wording.template:
        choices = list(dict.fromkeys([*origin.categories, row.category]))
        control(st.selectbox, "Category", "category", row.category, options=choices, width=170)
    elif "{v}" in wording.template:
        unit = "%" if wording.per_cent else "mL/kg/h" if row.per_kg else origin.unit
        label = f"Value ({unit})" if unit else "Value"
        control(st.number_input, label, "value", float(row.value), step=1.0, format="%g", width=170)
    if row.subject not in cohort.traits:
        usual = str(wording.usual_hours or "any time")
        limits = {"min_value": 1, "max_value": MAX_HOURS, "value": None, "placeholder": usual}
        control(st.number_input, wording.hours, "hours", row.hours, width=150, **limits)
