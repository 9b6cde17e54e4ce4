"""Building a pattern by hand. What is chosen is kept by its meaning, through any settings."""

from collections.abc import Callable

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import card_rows
from icu_patterns.dashboard.pattern_detail import pattern_detail
from icu_patterns.dashboard.starring import pattern_star
from icu_patterns.dashboard.widgets import bound, note
from icu_patterns.display.pattern_cards import card
from icu_patterns.errors import InputError
from icu_patterns.study.adjusters import adjusters_of
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.adjusted import under
from icu_patterns.study.units import duration, gap_name, listed, slot_name

from ..analysis.builder import Choice, PickedState, build, choices


def pattern_builder(context: Context) -> None:
    """One row per step; a filled row brings up the next."""
    kind, grid, memory = state.settings().search.kind, context.table.grid, state.memory()
    offered = {PickedState.of(own): choice for choice, own in choices(context).items()}
    by_identity = {own.identity: own for own in offered}
    events: list[tuple[int, Choice]] = []
    problems, position, step = list[str](), -1, 0
    while (kept := memory.get(f"builder.states.{step}", ())) or position + 1 < grid.slots:
        states, timing = st.columns([3, 1])
        chosen = [by_identity.get(own.identity, own) for own in kept]
        with states:
            _states_box(step, chosen, [*offered, *(own for own in chosen if own not in offered)])
        if not chosen:
            break
        if absent := [own.text for own in chosen if own not in offered]:
            problems.append(f"These variables and bands have no {listed(absent)}.")
        later, key = range(position + 1, grid.slots), f"builder.{kind}.{step}"
        with timing:
            if kind == "anchored":
                slots = {float(grid.edges[own]): own for own in later}
                at = _when(key, slots, lambda own: slot_name(grid, own), "from {}")
            elif kind == "timed" and step:
                slots = {(own - position) * grid.slot_hours: own for own in later}
                at = _when(
                    key,
                    slots,
                    lambda own, p=position: f"{gap_name(grid, own - p)} later",
                    "{} later",
                )
            else:
                at = next(iter(later), None)
        if at is None:
            problems.append(f"Step {step + 1} does not fall on a slot within the window.")
        position, step = position + 1 if at is None else at, step + 1
        events += [(position, offered[own]) for own in chosen if own in offered]
    if problems:
        raise InputError(
            f"{' '.join(problems)} Change the pattern, or the settings in the sidebar."
        )
    if not events:
        note("Any pattern will do, frequent or not. Its patients and outcome appear at once.")
        return
    patterns = under(build(context, events, kind), adjusters_of(state.study(), state.settings()))
    card_rows([(card(patterns, 0), pattern_star(patterns, 0))], "builder")
    if patterns.risks:
        note("This p-value is not corrected for the other patterns that you have looked at.")
    pattern_detail(patterns.matches(0), "builder")


def _states_box(step: int, chosen: list[PickedState], options: list[PickedState]) -> None:
    key, by_text = f"builder.states.{step}", {own.text: own for own in reversed(options)}
    bound(
        st.multiselect,
        "Then" if step else "First",
        [own.text for own in chosen],
        lambda texts: state.memory().update({key: tuple(map(by_text.get, texts))}),
        key,
        options=list(reversed(by_text)),
        placeholder="Choose states that hold in the same slot",
        select_all=False,
    )


def _when(key: str, slots: dict[float, int], name: Callable[..., str], other: str) -> int | None:
    """The slot of the hours that were chosen, or None if the slots have changed under them."""
    memory = state.memory()
    if key not in memory and not slots:
        return None
    hours = memory.setdefault(key, next(iter(slots), 0.0))
    labels = {own: name(slot) for own, slot in slots.items()}
    labels.setdefault(hours, other.format(duration(hours)))
    shown = {"options": sorted(labels), "format_func": labels.get}
    bound(st.selectbox, "When", hours, lambda new: state.memory().update({key: new}), key, **shown)
    return slots.get(hours)
