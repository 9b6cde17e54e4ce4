"""The choices that hold on every page."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import streamlit as st

from icu_patterns.cohort.losses import loss_sentence
from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import bound, note, setting
from icu_patterns.display.scope import defined_outcome_sentence
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import (
    default_window,
    in_clinical_order,
    round_slots,
    round_windows,
)
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Banding, Scope, Settings
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.settings.scope import LookBackScope
from icu_patterns.study.slotting import grid_of, variables_of
from icu_patterns.study.units import counted, duration, listed
from mining.discretization import METHODS

_MAX_SHOWN = 10  # variables that the user did not choose
ScopeUsed = Callable[[StudyData, Settings], Scope]


def sidebar(
    used: ScopeUsed, menu: Callable[[], None], buttons: Sequence[Callable[[], None]]
) -> None:
    """`used` gives the variables and slot of this page, which may have its own defaults."""
    study, settings = state.study(), state.settings()
    cohort, scope = study.cohort, settings.scope
    menu()
    kept = len(select(study, scope.filters).patients)
    filtered = f"{kept:,} of " if kept < len(cohort) else ""
    st.markdown(f"**{markdown(cohort.name)}**  \n{filtered}{counted(len(cohort), 'patient')}")
    if cohort.synthetic:
        st.badge("Synthetic data: no real patients", color="orange", icon=":material/science:")
    with suppress(InputError):  # which the page reports
        scope = used(study, settings)
    _losses(variables_of(study, scope))
    if not cohort.preslotted:
        _discretization(settings.banding)
        _slots(scope)
    _variables(variables_of(study, scope))
    note(defined_outcome_sentence(study, scope))
    for button in buttons:
        button()
    note("For research and audit, not for decisions about a patient.")


def _losses(names: tuple[str, ...]) -> None:
    now = state.current().state
    if lost := loss_sentence(now.first.cohort, names):
        st.caption(markdown(lost), help="“Left out” on the Data page shows why, with examples.")
    if now.second and (lost := loss_sentence(now.second.cohort, names)):
        note("Second cohort.", lost)


def _variables(names: tuple[str, ...]) -> None:
    study, is_chosen = state.study(), state.settings().scope.variables is not None
    charted = in_clinical_order(study)
    defined = [name for name, own in study.cohort.series.items() if own.variable.formula]
    more = sum(name in defined for name in names)
    some = "All" if len(names) - more == len(charted) else f"{len(names) - more:,} of the"
    bound(
        st.multiselect,
        "Variables",
        list(names) if is_chosen or len(names) <= _MAX_SHOWN else [],
        lambda new: state.update("scope", variables=new or None),
        "scope.variables",
        options=[*charted, *defined],
        format_func=lambda name: study.cohort.series[name].variable.label,
        placeholder=f"{some} {counted(len(charted), 'variable')}"
        + f", {more} defined" * bool(more),
        help="Those that this page uses. Your own choice holds on every page. Empty the box to "
        "let each page choose again.",
        wrap=True,
    )


def method_options(banding: Banding) -> dict[str, str]:
    """Each discretization's label, with the user's own if there are edits."""
    names = [*METHODS, CUSTOM] if banding.edits or banding.method == CUSTOM else list(METHODS)
    return {name: banding.but(method=name).label for name in names}


def _discretization(banding: Banding) -> None:
    labels, series = method_options(banding), state.study().cohort.series
    chosen = {name: banding.but(method=name) for name in labels}
    for at, own in enumerate(banding.earlier):
        names = dict.fromkeys(edit.variable for edit in own.edits)
        edited = listed([series[name].variable.label if name in series else name for name in names])
        chosen[f"earlier {at}"] = banding.with_earlier(own)
        labels[f"earlier {at}"] = f"{METHODS[own.method].label}, edited earlier: {edited}"
    bound(
        st.selectbox,
        "Discretization",
        banding.method,
        lambda name: state.change(lambda old: old.but(banding=chosen[name])),
        f"banding.method.{banding.custom_from}",  # a box redraws its text only under a new key
        options=list(labels),
        format_func=labels.get,
        help="How values are cut into bands such as low, normal and high. "
        + METHODS[banding.learnt_by].description,
    )


def _slots(scope: Scope) -> None:
    study = state.study()
    grid, period = grid_of(study, scope), study.cohort.period_hours
    slots = [hours for hours in round_slots(study.cohort) if 1 <= grid.window_hours / hours <= 400]
    windows = [*round_windows(study.cohort), default_window(study)]
    for longest in filter(None, (study.cohort.window_hours, study.cohort.loaded_hours)):
        windows = [hours for hours in windows if hours <= longest]
    for column, name, offered, current, meaning in zip(
        st.columns(2),
        ("slot", "window"),
        (slots, windows),
        (grid.slot_hours, grid.window_hours),
        (
            "Each stay is cut into slots of this length, with one value per variable in each.",
            f"How much of each stay is used, counted {'back ' * grid.counts_back}from "
            f"{markdown(study.cohort.time_zero)}.",
        ),
        strict=True,
    ):
        if name == "window" and isinstance(scope, LookBackScope):
            continue
        whole = {float(hours) for hours in offered if not period or hours % period == 0}
        setting(
            column.selectbox,
            name.capitalize(),
            f"scope.{name}_hours",
            float(current),
            options=sorted({*whole, float(current)}),
            format_func=duration,
            help=meaning,
        )
