"""The controls of the points score."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import note, setting
from icu_patterns.display.sentences import capitalised

from ..analysis.learning import LearntScore
from ..analysis.measures import MeasureTable
from ..analysis.rules import Item, measure_rule, read_rule
from ..analysis.spec import ScoreSpec, supported_items
from ..presentation.items import COMPARISON_WORDS, card_lines, labels_of, measure_name, rule_words
from ..settings import MAX_ITEMS, Scoring

_WIDTH = 460


def size_choice(spec: ScoreSpec) -> None:
    size = spec.items or supported_items(state.study(), spec.scope)
    sizes = range(1, MAX_ITEMS + 1)
    setting(st.selectbox, "Most items", "score.items", size, options=sizes, help=True, width=110)


def item_controls(score: LearntScore | None) -> None:
    """Without a score, what was chosen can still be taken back."""
    cohort, chosen = state.study().cohort, Scoring.of(state.settings())
    table = score.data.table if score else None
    items = [line.item for line in card_lines(score)] if score else []
    labels = labels_of(cohort)
    names = sorted(labels, key=lambda name: labels[name].casefold())
    offered = {
        "banned": [*(own for i in items for own in (i.measure.name, measure_rule(i.measure)))],
        "forced": [item.rule for item in items],
    }
    counts = [f"{len(getattr(chosen, own))} {own}" for own in offered if getattr(chosen, own)]
    with st.popover(capitalised(", ".join(counts)) or "Ban or force an item", key="score.rules"):
        for field, label, most in (
            ("banned", "Never on the card", None),
            ("forced", "Always on the card", MAX_ITEMS),
        ):
            words: dict[str, str] = {}  # of two rules that read alike, the chosen one is offered
            for text in (*getattr(chosen, field), *offered[field], *names):
                words.setdefault(rule_words(read_rule(text, cohort), labels, table), text)
            shown = dict(zip(words.values(), words, strict=True))
            setting(
                st.multiselect,
                label,
                f"score.{field}",
                [own for own in getattr(chosen, field) if own in shown],
                options=list(shown),
                format_func=shown.__getitem__,
                max_selections=most,
                placeholder="Choose a variable or an item",
                width=_WIDTH,
            )
        note("A forced variable gets its best item. The other items are then picked again.")
        if table and len(chosen.forced) < MAX_ITEMS:
            _own_item(table)


def _own_item(table: MeasureTable) -> None:
    """A form, so that a value that is typed just before the click arrives with it."""
    numeric = {measure_rule(own): own for own in table.measures if not own.category}
    if not numeric:
        return

    def named(rule: str) -> str:
        unit = table.origin_of(numeric[rule]).unit
        return measure_name(numeric[rule], table) + f" ({unit})" * bool(unit)

    def force() -> None:
        rule, comparison, value = (st.session_state[f"score.own.{part}"] for part in range(3))
        if value is not None:
            rules = (
                *Scoring.of(state.settings()).forced,
                Item(numeric[rule], comparison, value).rule,
            )
            state.update("score", forced=tuple(dict.fromkeys(rules)))

    with st.form("score.own", border=False, width=_WIDTH):
        st.selectbox("An item of your own", list(numeric), format_func=named, key="score.own.0")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            words = COMPARISON_WORDS
            st.selectbox("is", list(words), format_func=words.__getitem__, key="score.own.1")
            st.number_input("this value", value=None, step=1.0, format="%g", key="score.own.2")
            st.form_submit_button("Add it", on_click=force)


def shared_only_switch(lacks_items: bool) -> None:
    if state.second_cohort() and (lacks_items or Scoring.of(state.settings()).shared_only):
        setting(
            st.toggle, "Learn again from what both cohorts have", "score.shared_only", help=True
        )
