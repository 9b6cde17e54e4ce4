"""The membership curves, and the choice of partition."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import with_min_group
from icu_patterns.dashboard.widgets import bound, chart, note, remembered, setting
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.study.settings import Settings

from ..analysis.memberships import Graded, numeric_concepts
from ..presentation.figures import membership_curves
from ..settings import Fuzzy, Top

_PARTITIONS = {"bands": "Ramps around the bands", "triangles": "Even triangles from 0"}
_CHARTS = 4  # few enough to follow the slider


def membership_view(graded: Graded) -> None:
    concepts = numeric_concepts(state.study(), graded, state.settings().banding)
    phased = (one.parts for one in concepts.values() if len(one.parts) > 1)
    phases = list(dict.fromkeys(part.name for parts in phased for part in parts))
    phase = ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting(
            st.selectbox,
            "Partition",
            "fuzzy.partition",
            options=list(_PARTITIONS),
            format_func=_PARTITIONS.get,
            width=230,
            help="Chen and Ye's triangles suit amounts that start at 0, and not a value such as "
            "pH. A sum without bands always uses them. They keep their shape at any fuzziness "
            "above 0.",
        )
        if graded.tops:
            setting(st.selectbox, "Triangles", "fuzzy.triangles", options=range(2, 8), width=90)
        if phases:
            phase = remembered(
                st.selectbox, "Phase", "fuzzy.phase", phases[0], options=phases, width=170
            )
        pages = -(-len(concepts) // _CHARTS)
        page = st.pagination(pages, key=f"fuzzy.curves.{pages}", width=260) if pages > 1 else 1
    note(
        "Lines give the degree to which a value has each label. Bars count the slots.",
        f"The {len(concepts)} charts are shown {_CHARTS} at a time." * (pages > 1),
    )
    if not concepts:
        note("These variables are categories or constant, so their states are not graded.")
    first = (page - 1) * _CHARTS
    for number, (name, one) in enumerate(list(concepts.items())[first : first + _CHARTS]):
        if number % 2 == 0:
            columns = st.columns(2)
        partition = graded.concepts[name].partition
        assert partition is not None
        with columns[number % 2]:
            alt = f"The labels of {one.variable.label}, over its histogram"
            chart(
                with_min_group(membership_curves, one, partition, phase), alt, f"fuzzy.curve.{name}"
            )
            if name in graded.tops:
                _top_input(graded, name)


def _top_input(graded: Graded, name: str) -> None:
    variable = graded.variables[name]

    def changed(settings: Settings, value: float | None) -> Settings:
        tops = [top for top in Fuzzy.of(settings).tops if top.concept != name]
        if value is not None:
            if value <= 0:
                raise InputError("The triangles start at 0, so their top must be above 0.")
            tops.append(Top(concept=name, value=value, unit=variable.unit))
        return settings.changed("fuzzy", tops=tops)

    bound(
        st.number_input,
        markdown(f"Top of the triangles of {variable.label}"),
        graded.tops[name],
        lambda value: state.change(lambda settings: changed(settings, value)),
        f"fuzzy.top.{name}",
        value=None,
        help="Where the last triangle peaks. Clear it to go back to the 95th percentile.",
    )
