"""Making and changing definitions, with what each gives in these patients."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import bound, chart, note, on_screen
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.features.before_event.settings import Before
from icu_patterns.features.changes import define, undefine
from icu_patterns.study.definitions.scales import off_scale
from icu_patterns.study.definitions.shipped import SHIPPED
from icu_patterns.study.outcomes import outcome_choices
from icu_patterns.study.settings.scope import Definition, DefinitionFilter
from icu_patterns.study.units import capitalised, duration
from icu_patterns.study.work.state import Change, StudyState

from ..analysis.definition_form import Draft, draft_of
from ..analysis.definitions import (
    DefinitionPreview,
    blank_draft,
    defined_names,
    definition_of,
    preview,
)
from ..presentation import definitions as words
from ..presentation.definition_chart import definition_chart
from .definition_form import KEY, change, field, form, keep
from .filters import add_filter

_NEW, _SAMPLE, _OPENED = "", f"{KEY}.sample", f"{KEY}.opened"
_KINDS = ("Yes/no", "Number", "Formula")


def definitions_view() -> None:
    study, scope, draft = state.study(), state.settings().scope, _draft()
    _heading(draft)
    form(draft)
    try:
        definition = definition_of(study.cohort, draft)
        found = wait_for(KEY, lambda: preview(study, scope, definition))
    except InputError as mistake:
        st.warning(on_screen(mistake.notice))
        return
    for notice in off_scale(found.cohort, definition.name):
        st.warning(on_screen(notice))
    _result(draft, definition, found)
    note(*words.preview_notes(found))
    if len(found.samples):
        _sample(found)
    note(
        f"The formula is {definition.formula}." * (draft.kind != "Formula"),
        words.provenance(found.series.variable),
        words.HOLDING,
    )


def _draft() -> Draft:
    """It is opened again if its definition has changed meanwhile, as Undo does."""
    memory, cohort = state.memory(), state.study().cohort
    draft = memory.get(KEY)
    if not (draft and draft.suits(cohort)):
        _open(_NEW)
    elif not draft.is_new and memory.get(_OPENED) != cohort.series[draft.name].variable.formula:
        _open(draft.name)
    return memory[KEY]


def _open(name: str) -> None:
    study = state.study()
    blank, series = blank_draft(study), study.cohort.series.get(name)
    formula = series.variable.formula if series else ""
    keep(draft_of(study.cohort, name, blank) if formula else blank)
    state.memory().update({_OPENED: formula, _SAMPLE: 0})


def _heading(draft: Draft) -> None:
    cohort = state.study().cohort
    labels = {_NEW: "New definition"}
    labels |= {own: capitalised(cohort.series[own].variable.label) for own in defined_names(cohort)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(
            st.selectbox,
            "Definition",
            _NEW if draft.is_new else draft.name,
            _open,
            f"{KEY}.chosen",
            options=list(labels),
            format_func=labels.get,
            width=240,
            help="Each is a variable like any other, and can be chosen in the sidebar. Key "
            "findings and the risk score use them all.",
        )
        if draft.is_new:
            field(
                st.text_input, "Name", draft, "name", placeholder="such as low pressure", width=240
            )
        bound(
            st.segmented_control,
            "Kind",
            draft.kind,
            lambda kind: change(kind=kind, typed=draft.formula),
            f"{KEY}.kind",
            options=_KINDS,
            required=True,
        )


def _result(draft: Draft, definition: Definition, found: DefinitionPreview) -> None:
    scope, name = state.settings().scope, definition.name
    opened = state.study().cohort.series.get(name)
    is_saved = bool(opened and opened.variable.formula == definition.formula)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{markdown(words.preview_sentence(found))}**")
        if not is_saved:
            st.button("Save the definition", type="primary", on_click=_save)
        elif found.series.variable.kind == "flag":
            rules = (own for own in scope.filters if isinstance(own, DefinitionFilter))
            filters = any(own.definition == name for own in rules)
            only = partial(add_filter, name)
            st.button("Study only these patients", on_click=only, disabled=filters)
            if name in outcome_choices(found.cohort):
                _as_event(name, found.shorter_window)
        if not draft.is_new and any(own.name == name for own in scope.definitions):
            label = "Restore the original" if name in SHIPPED else "Remove the definition"
            st.button(label, on_click=state.do, args=(partial(undefine, name),), type="tertiary")


def _as_event(name: str, window: float | None) -> None:
    scope = state.settings().scope

    def make_outcome() -> None:
        state.update("scope", outcome=name, window_hours=window or scope.window_hours)

    label = "Make it the outcome" + (f" after {duration(window)}" if window else "")
    st.button(label, on_click=make_outcome, disabled=scope.outcome == name)
    if st.button("See what precedes it") and state.update(Before.section, event=name):
        st.switch_page("pages/before_event.py")


def _save() -> None:
    """It reads the draft now, since a name that was just typed arrives with the click."""
    draft, saved = state.memory()[KEY], list[str]()

    def action(old: StudyState) -> Change:
        if not draft.name.strip():
            raise InputError("Give the definition a name.")
        definition = definition_of(old.study.cohort, draft)
        saved.append(definition.name)
        return define(definition, old)

    if state.current().do(action):
        _open(saved[0])


def _sample(found: DefinitionPreview) -> None:
    turn = state.memory().get(_SAMPLE, 0)
    patient = int(found.samples[turn % len(found.samples)])
    alt = "The definition over one patient's stay, under the variables that it is computed from"
    chart(definition_chart(found, patient), alt, f"{KEY}.chart")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Another patient", on_click=state.memory().update, args=({_SAMPLE: turn + 1},))
        note(words.sample_note(found, patient))
