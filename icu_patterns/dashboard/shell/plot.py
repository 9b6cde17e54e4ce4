"""A Plotly figure, drawn once and only near the screen. `st.plotly_chart` draws each one twice."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import streamlit as st

from icu_patterns.display.charts import Figure, specs_of

LIBRARY = f"plotly-{version('plotly')}.js"  # below the dashboard's own address

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_loader = st.components.v2.component("plotly", js=_SCRIPT)
_component = st.components.v2.component(
    "plot",
    # A style sheet that came and went with each chart would have the whole page styled again.
    html='<div class="chart" role="figure" style="overflow: auto hidden">'
    '<div style="transform-origin: 0 0"></div></div>',
    js=_SCRIPT,
    isolate_styles=False,
)


def load_library() -> None:
    """Have the browser load Plotly while the user reads, not at the next click."""
    _loader(key="plotly", data={"library": LIBRARY})


def plot(figure: Figure, alt: str, key: str, on_click: Callable[[int], object] | None) -> None:
    """`on_click` is given the `customdata` of a clicked point."""
    from plotly.io.json import to_json_plotly

    own = f"plot-{hash(key)}"  # a component's key may not hold every character
    traces, layout = specs_of(figure)

    def clicked() -> None:
        if on_click and (point := st.session_state[own].get("clicked")) is not None:
            on_click(int(point))

    data = {"figure": to_json_plotly({"traces": traces, "layout": layout}), "library": LIBRARY}
    data |= {"alt": alt, "height": layout["height"], "clickable": on_click is not None}
    data["minWidth"] = layout["meta"]["min_width"]
    _component(key=own, data=data, on_clicked_change=clicked)
