"""The event, the look-back, the lead time and what counts as a true alarm."""

from collections.abc import Iterable
from contextlib import suppress

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import setting
from icu_patterns.errors import InputError
from icu_patterns.study.units import capitalised, duration

from ..analysis.events import event_choices
from ..analysis.spec import check_step, horizon_of, look_back_of
from ..settings import Before

_HOURS = (1, 2, 3, 4, 6, 8, 12, 24, 48, 72)
_STEPS = (1, 2, 3, 4, 6, 12)  # where readings are far apart


def event_box(event: str | None) -> None:
    labels = event_choices(state.study().cohort)
    setting(
        st.selectbox,
        "Event",
        f"{Before.section}.event",
        event,
        options=list(labels),
        format_func=lambda name: capitalised(labels[name]),
        width=250,
        help="An outcome with a time, a yes/no definition or the start of a treatment. Add your "
        "own definitions on the Data page.",
    )


def time_boxes() -> None:
    study, settings = state.study(), state.settings()
    chosen, look_back = Before.of(settings), Before.of(settings).look_back_hours or 0
    with suppress(InputError):  # which the page reports
        look_back = look_back_of(study, settings)
    room = study.cohort.countdown_hours or float("inf")
    offered = [hours for hours in _offered() if hours + chosen.lead_hours <= room]
    _box("Look-back", "look_back_hours", look_back, offered)
    _box("Lead time", "lead_hours", chosen.lead_hours, [0, *(h for h in _offered() if h < room)])


def horizon_box() -> None:
    hours = horizon_of(state.study(), state.settings())
    _box("True if the event follows within", "horizon_hours", hours, _offered(), width=230)


def _offered() -> list[float]:
    study = state.study()
    step = check_step(study)
    if step == 1:
        return list(_HOURS)
    return [step * count for count in _STEPS]


def _box(label: str, field: str, hours: float, offered: Iterable[float], width: int = 115) -> None:
    setting(
        st.selectbox,
        label,
        f"{Before.section}.{field}",
        float(hours),
        options=sorted({*map(float, offered), float(hours)}),
        format_func=lambda own: duration(own) if own else "None",
        width=width,
        help=True,
    )
