"""The choices that hold on every page."""

from collections.abc import Callable

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import note, setting
from icu_patterns.display.text import markdown
from icu_patterns.study.defaults import ROUND_HOURS, default_window, in_clinical_order
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Banding
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import grid_of, variables_of
from icu_patterns.study.units import counted, duration
from mining.discretization import METHODS

_WINDOW_HOURS = (12, *(24 * days for days in (1, 2, 3, 4, 5, 7, 10, 14, 21, 28)))


def sidebar(button: Callable[[], None]) -> None:
    study, settings = state.study(), state.settings()
    cohort, scope = study.cohort, settings.scope
    kept = len(select(study, scope.filters).patients)
    filtered = f"{kept:,} of " if kept < len(cohort) else ""
    st.markdown(f"**{markdown(cohort.name)}**  \n{filtered}{counted(len(cohort), 'patient')}")
    if cohort.synthetic:
        st.badge("Synthetic data: no real patients", color="orange", icon=":material/science:")
    if not cohort.preslotted:
        _discretization(settings.banding)
        _slots()
    setting(
        st.multiselect,
        "Variables",
        "scope.variables",
        variables_of(study, scope),
        options=in_clinical_order(study),
        format_func=lambda name: cohort.series[name].variable.label,
        wrap=True,
    )
    button()
    note("For research and audit, not for decisions about a patient.")


def method_options(banding: Banding) -> dict[str, str]:
    """Each discretization's label, with the user's own if there are edits."""
    names = [*METHODS, CUSTOM] if banding.edits or banding.method == CUSTOM else list(METHODS)
    return {name: banding.but(method=name).label for name in names}


def _discretization(banding: Banding) -> None:
    labels = method_options(banding)
    setting(
        st.selectbox,
        "Discretization",
        "banding.method",
        options=list(labels),
        format_func=labels.get,
        help="How values are cut into bands such as low, normal and high. "
        + METHODS[banding.learnt_by].description,
    )


def _slots() -> None:
    study = state.study()
    grid, period = grid_of(study, state.settings().scope), study.cohort.period_hours
    slots = [hours for hours in ROUND_HOURS if 1 <= grid.window_hours / hours <= 400]
    windows = [*_WINDOW_HOURS, default_window(study)]
    for longest in filter(None, (study.cohort.window_hours, study.cohort.loaded_hours)):
        windows = [hours for hours in windows if hours <= longest]
    for column, name, offered, current, meaning in zip(
        st.columns(2),
        ("slot", "window"),
        (slots, windows),
        (grid.slot_hours, grid.window_hours),
        (
            "Each stay is cut into slots of this length, with one value per variable in each.",
            f"How much of each stay is used, counted from {markdown(study.cohort.time_zero)}.",
        ),
        strict=True,
    ):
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
