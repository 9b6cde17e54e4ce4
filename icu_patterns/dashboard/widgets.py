"""Widgets tied to the settings or the browser's memory, and the parts that pages are made of."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import figure_downloads
from icu_patterns.dashboard.shell.plot import plot
from icu_patterns.display.blocks import PAGE_PIXELS
from icu_patterns.display.charts import Figure, smallest_group
from icu_patterns.display.office.single_files import Drawer
from icu_patterns.display.text import markdown
from icu_patterns.errors import Notice, gravest_first
from icu_patterns.study.disclosure import EXACT
from icu_patterns.study.outcomes import chosen_outcome, outcome_choices

Widget = Callable[..., Any]
_UNSET = object()


def bound(
    widget: Widget,
    label: str,
    value: Any,
    adopt: Callable[[Any], object],
    key: str,
    /,
    **options: Any,
) -> Any:
    """A widget that shows `value`, and hands what the user enters to `adopt`."""
    # A browser sends every widget's value with every click. If it has not yet heard of a new value,
    # its old one would pass for the user's choice. So a value from elsewhere gets a new widget.
    session, drawn = st.session_state, f"{key}.drawn"
    turn, before = session.get(drawn, (0, _UNSET))
    turn += before is not _UNSET and before != value
    session[drawn], own = (turn, value), f"{key}.{turn}"

    def entered() -> None:
        if session.get(drawn, (None,))[0] == turn:
            session[drawn] = turn, _UNSET
            adopt(session[own])

    # Set on every run: a widget that was off screen would otherwise come back with its default.
    # But that would wipe text that is being typed, whenever work in the background ends.
    if not (widget.__name__.startswith("text_") and session.get(own) == value):
        session[own] = value
    return widget(label, key=own, on_change=entered, **options)


def setting(widget: Widget, label: str, path: str, shown: Any = _UNSET, **options: Any) -> Any:
    """A widget for the setting "section.field". `shown` stands in for one that follows the data.

    Bounds come from the setting's declaration, and so does the help if that is given as True.
    """
    name, _, field = path.rpartition(".")
    section = state.settings().section(name)
    declared, value = type(section).model_fields[field], getattr(section, field)
    value = value if shown is _UNSET else shown
    if options.get("help") is True:
        options["help"] = declared.description
    for rule in declared.metadata if widget.__name__ in ("number_input", "slider") else ():
        limits = {"min_value": getattr(rule, "ge", None), "max_value": getattr(rule, "le", None)}
        options |= {
            k: float(v) if isinstance(value, float) else v
            for k, v in limits.items()
            if v is not None
        }
    value = list(value) if isinstance(value, tuple) else value
    return bound(
        widget, label, value, lambda new: state.update(name, **{field: new}), path, **options
    )


def remembered(widget: Widget, label: str, key: str, default: Any, **options: Any) -> Any:
    """A widget whose value lasts across pages, until another cohort is loaded."""
    value, allowed = state.memory().get(key, default), options.get("options")
    if allowed is not None and isinstance(value, list):
        value = [chosen for chosen in value if chosen in allowed]
    elif allowed is not None and value not in allowed:
        value = default
    return bound(
        widget, label, value, lambda new: state.memory().update({key: new}), key, **options
    )


def outcome_box(width: int) -> None:
    """The recorded outcomes, and then the yes/no definitions. Nothing is drawn without a choice."""
    cohort = state.study().cohort
    outcome, labels = chosen_outcome(cohort, state.settings().scope), outcome_choices(cohort)
    if len(labels) > bool(cohort.outcomes):
        setting(
            st.selectbox,
            "Outcome",
            "scope.outcome",
            outcome and outcome.name,
            options=list(labels),
            format_func=labels.get,
            index=0 if cohort.outcomes else None,
            placeholder="None",
            width=width,
            help="An event or a yes/no definition counts as the outcome when it first holds after "
            "the window. The variables that it is defined from are then left out of every "
            "search.",
        )


def view_switch(key: str, views: Iterable[str], usual: str | None = None) -> str:
    """Like tabs, but only the chosen view is computed."""
    names = list(views)
    options = {"options": names, "required": True, "label_visibility": "collapsed"}
    return remembered(st.segmented_control, "View", key, usual or names[0], **options)


def finding(text: str) -> None:
    """The sentence that a page starts with."""
    st.subheader(markdown(text), anchor=False)


def note(*sentences: str) -> None:
    if text := " ".join(filter(None, sentences)):
        st.caption(markdown(text))


def on_screen(notice: Notice) -> str:
    """As Markdown. A cure names its control in words, so no option is shown."""
    return markdown(notice.words())


def notices(found: Iterable[Notice | str]) -> None:
    """A line each, the gravest first."""
    if lines := [on_screen(notice) for notice in gravest_first(found)]:
        st.caption("  \n".join(lines))


def chart(
    drawn: Figure | Drawer,
    alt: str,
    key: str,
    file_width: int = PAGE_PIXELS,
    on_click: Callable[[int], object] | None = None,
) -> None:
    """A figure that shows a small group can be saved only if it comes as a function to draw it.

    `on_click` is given the `customdata` of a clicked point.
    """
    figure = drawn(EXACT) if callable(drawn) else drawn
    smallest = smallest_group(figure)
    if callable(drawn) or smallest is None or smallest >= state.settings().min_group:
        draw = drawn if callable(drawn) else lambda _: figure
        place = figure_downloads(draw, alt, key, file_width)
    else:
        place = st.container()
    with place:
        plot(figure, alt, key, on_click)
