"""One patient's chart: a definition under the variables that it is computed from."""

import numpy as np

from icu_patterns.display.charts import Figure, Spec, axis, figure, named_with_unit
from icu_patterns.display.colours import WITH, WITHOUT, translucent
from icu_patterns.display.text import chart_text
from icu_patterns.study.definitions.hourly import STRIDE, held_hours
from icu_patterns.study.definitions.parsing import COMPARISONS, walk
from icu_patterns.study.units import capitalised

from ..analysis.definitions import DefinitionPreview

MAX_INPUTS = 5
_PANEL = 95  # pixels


def definition_chart(found: DefinitionPreview, patient: int) -> Figure:
    """The stretches in which a yes/no holds are shaded, and plain thresholds are dotted."""
    series, cohort = found.series, found.cohort
    panels = []
    for name in series.variable.inputs[:MAX_INPUTS]:
        charted = series.input(name)
        assert charted.known is not None
        own = charted.keys // STRIDE == patient
        panels.append((cohort.series[name].variable, charted.known[own], charted.values[own]))
    own = series.patient == patient
    panels.append((series.variable, series.hours[own], series.value[own]))
    traces, titles, axes, shapes = list[Spec](), list[Spec](), Spec(), list[Spec]()
    for at, (variable, hours, values) in enumerate(panels):
        y, top = f"y{at + 1 if at else ''}", 1 - at / len(panels)
        title, colour = chart_text(capitalised(named_with_unit(variable))), WITHOUT
        if variable is series.variable:
            colour = WITH
        line = {"color": colour, "width": 1.5, "shape": "hv" if variable.categories else "linear"}
        x = (hours - (cohort.countdown_hours or 0)).round(2)
        traces.append(
            {"x": x, "y": values, "yaxis": y, "name": title, "mode": "lines+markers", "line": line}
        )
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "top"}
        titles.append({**place, "text": title, "xanchor": "left", "showarrow": False})
        domain = [max(0, top - 0.93 / len(panels)), top - 0.25 / len(panels)]
        own_axis: Spec = {"domain": domain, "zeroline": False, "automargin": True, "nticks": 4}
        if states := variable.categories:
            own_axis |= {"tickvals": list(range(len(states))), "range": [-0.3, len(states) - 0.7]}
            own_axis["ticktext"] = list(map(chart_text, states))
        axes[y.replace("y", "yaxis")] = own_axis
        dotted = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "yref": y}
        dotted_line = {"color": WITH, "width": 1, "dash": "dot"}
        for level in () if states else _thresholds(found, variable.name):
            shapes.append({**dotted, "y0": level, "y1": level, "line": dotted_line})
    if series.variable.kind == "flag":
        held = min(map(held_hours, series.variable.inputs), default=1)
        shapes += _shading(x, values > 0, max(held, cohort.period_hours or 1))
    title = "Hours from the event" if cohort.countdown_hours else "Hours into the stay"
    return figure(
        traces,
        height=_PANEL * len(panels) + 60,
        groups=[1],
        xaxis=axis(title, anchor=y, showgrid=False),
        annotations=titles,
        shapes=shapes,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
        **axes,
    )


def _thresholds(found: DefinitionPreview, name: str) -> set[float]:
    compared = (term.parts for term in walk(found.series.term) if term.op in COMPARISONS)
    return {
        second.number
        for first, second in compared
        if (first.op, first.text, second.op) == ("variable", name, "number")
    }


def _shading(hours: np.ndarray, yes: np.ndarray, held: float) -> list[Spec]:
    """Up to the next "no", or for as long as a value is held."""
    first, stop = np.flatnonzero(np.diff(yes, prepend=False, append=False)).reshape(-1, 2).T
    ends = np.minimum(np.append(hours, hours[-1] + 1)[stop], hours[stop - 1] + held)
    fill = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
    return [
        {**fill, "x0": start, "x1": end, "fillcolor": translucent(WITH, 0.15)}
        for start, end in zip(hours[first], ends, strict=True)
    ]
