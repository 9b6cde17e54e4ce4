"""The views of one variable on the Discretization page."""

from functools import partial

import streamlit as st

from icu_patterns.cohort.grid import Grid
from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import with_min_group
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.widgets import chart, note, remembered
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.text import markdown
from icu_patterns.features.chapters import Request
from icu_patterns.study.disclosure import EXACT
from icu_patterns.study.units import counted, slot_name
from mining.discretization import METHODS

from ..analysis.summaries import Banded, histogram, outcome_groups, under_each_method
from ..presentation import figures as band_figures
from ..presentation import flows as band_flows
from ..presentation import text as band_words
from ..report import cut_table
from .cut_editor import cut_editor


def bands_and_outcome(one: Banded) -> None:
    label, context = one.variable.label, one.context
    by_band = band_figures.patients_by_band(one)
    alt = f"The patients who were ever in each band of {label}"
    if one.bands.categories:
        chart(by_band, alt, "bands.outcome")
        note("Each category is its own state, so there is nothing to cut.", band_words.EVER)
        note(who_counts(context))
        return
    bars = histogram(one)
    left, right = st.columns([4, 3])
    with left:
        chart(
            lambda own: band_figures.value_histogram(
                one, bars if own is EXACT else histogram(one, own.min_group)
            ),
            f"Histogram of {label}, coloured by band",
            "bands.histogram",
        )
    with right:
        chart(by_band, alt, "bands.outcome")
    cut_editor(one, bars.width / 2)
    tested = context.outcomes is not None and not context.in_sample
    note(
        band_words.EVER,
        "Whiskers are 95% intervals. A band is associated with an outcome, not its cause." * tested,
        who_counts(context),
        f"The outermost bars include {counted(bars.beyond, 'value')} beyond them."
        * bool(bars.beyond),
    )
    if state.settings().banding.learnt_by == "clinical":
        with st.expander("Where the clinical cuts come from"):
            for paragraph in band_words.clinical_sources(one.variable):
                st.markdown(markdown(paragraph))


def other_methods(one: Banded) -> None:
    if one.bands.categories:
        note("Each category is its own state under every discretization.")
        return
    settings = state.settings()
    methods = under_each_method(state.study(), settings.scope, settings.banding, one.variable.name)
    chart(
        with_min_group(band_figures.methods_side_by_side, methods, settings.banding.label),
        f"The bands of {one.variable.label} under each discretization, below its histogram",
        "bands.methods",
    )
    note(
        *band_words.methods_key(methods),
        "Point at a band for its range. Choose a discretization in the sidebar.",
    )
    with st.expander("How each discretization places its cuts"):
        st.markdown("\n".join(f"- **{m.label}.** {m.description}" for m in METHODS.values()))


def over_time(one: Banded) -> None:
    alt = f"The share of patients in each band of {one.variable.label}, slot by slot"
    chart(with_min_group(band_flows.shares_over_time, one), alt, "bands.time")
    note(
        band_words.EVERY_SLOT,
        band_words.phase_caveat(one),
    )


def flow_slots(grid: Grid) -> range:
    """The slots that a flow shows, with a slider where there are more."""
    first = 0
    if grid.slots > band_flows.FLOW_SLOTS:
        first = remembered(
            st.select_slider,
            f"Show {band_flows.FLOW_SLOTS} slots, starting with",
            "bands.first_slot",
            0,
            options=range(grid.slots - band_flows.FLOW_SLOTS + 1),
            format_func=partial(slot_name, grid),
        )
    return range(first, min(first + band_flows.FLOW_SLOTS, grid.slots))


def slot_to_slot(one: Banded) -> None:
    grid = one.context.table.grid
    if grid.slots == 1:
        note("There is only one slot. Choose shorter slots or a longer window in the sidebar.")
        return
    slots = flow_slots(grid)
    groups = outcome_groups(one.context)
    columns = st.columns(min(len(groups), 2))
    for index, (name, rows) in enumerate(groups.items()):
        with columns[index % 2].container(gap=None):
            st.markdown(f"**{markdown(name)}**: {counted(int(rows.sum()), 'patient')}")
            alt = f"Moves between the bands of {one.variable.label} from slot to slot: {name}"
            chart(with_min_group(band_flows.flow, one, rows, slots), alt, f"bands.flow.{index}")
    note(
        band_flows.FLOW_KEY,
        band_words.flow_finding(one),
        band_words.phase_caveat(one),
        who_counts(one.context),
    )


def all_variables(_: Banded) -> None:
    request, alt = partial(Request, state.study(), state.settings()), "The cuts of every variable"
    text_table(lambda own: cut_table(request(own)), alt)
    note(
        "Normal or typical: the share of measured slots in the band that “Hide normal states” "
        "leaves out. Only a clinical band is called normal."
    )


VIEWS = {
    "Bands and cuts": bands_and_outcome,
    "Other methods": other_methods,
    "Over time": over_time,
    "Slot to slot": slot_to_slot,
    "All variables": all_variables,
}
