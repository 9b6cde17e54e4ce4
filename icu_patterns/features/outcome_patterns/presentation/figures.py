"""Figures of an outcome pattern's parts, and of held-out prediction."""

import textwrap

import numpy as np

from icu_patterns.display.charts import Figure, Spec, axis, figure
from icu_patterns.display.colours import FAINT, SERIES, SYMBOLS, WITH, WITHOUT
from icu_patterns.display.text import chart_text, share

from ..analysis.confirmed import sentence
from ..analysis.search import OutcomePatterns
from ..analysis.validation import Validation

_MAX_POINTS = 400
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_DIAGONAL = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": FAINT}}
_CORNER = {"x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}


def parts_chart(found: OutcomePatterns, index: int) -> Figure:
    """The outcome rate with a pattern, with each of its suffixes, and with each state alone."""
    pattern = found.findings[index].pattern
    rows = {"The whole pattern": found.rate(index)}
    for dropped in range(1, len(pattern) - 1):
        words = sentence(found.states, pattern[dropped:], lambda state, _: state.text)
        rows[f"Its ending: {words}"] = found.rate(index, dropped)
    if len(pattern) > 1:
        times = [*["at any time"] * (len(pattern) - 1), "recently"]
        for step, when, alone in zip(pattern, times, found.single_rates(index), strict=True):
            rows[f"{found.states[step.state].text}, {when}"] = alone
    rows["All patients"] = found.rate(index, len(pattern))
    shares = np.nan_to_num([rate.share for rate in rows.values()])
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": ["<br>".join(map(chart_text, textwrap.wrap(name, 60))) for name in rows],
        "x": shares,
        "text": [chart_text(f"{share(r.share)} of {r.patients:,}") for r in rows.values()],
        "textposition": "outside",
        "hoverinfo": "skip",
        "marker": {"color": [WITH, *[WITHOUT] * (len(rows) - 1)]},
    }
    title = f"Share with the outcome “{found.outcomes.classes[found.rated_class(index)]}”"
    return figure(
        [bars],
        height=90 + 30 * len(rows),
        groups=[(rate.events, rate.patients - rate.events) for rate in rows.values()],
        margin={"l": 10, "r": 10, "t": 25, "b": 10},
        xaxis=axis(title, tickformat=".0%", range=[0, 1.2 * shares.max()]),
        yaxis=axis("", autorange="reversed"),
    )


def roc_chart(result: Validation) -> Figure:
    traces = []
    for number, (name, model) in enumerate(result.models.items()):
        kept = np.linspace(0, len(model.roc) - 1, min(len(model.roc), _MAX_POINTS))
        x, y = model.roc[kept.round().astype(int)].T
        line = {"color": SERIES[number % len(SERIES)], "dash": _DASHES[number % len(_DASHES)]}
        label = chart_text(f"{name} ({model.auroc:.2f})")
        traces.append({"name": label, "x": x, "y": y, "mode": "lines", "line": line})
    return _square(traces, "False alarms (1 − specificity)", "Outcomes caught (sensitivity)", 1)


def calibration_chart(result: Validation) -> Figure:
    traces, top = [], 0.0
    for number, (name, model) in enumerate(result.models.items()):
        if len(model.calibration):
            predicted, observed, patients = model.calibration.T
            top = max(top, predicted.max(), observed.max())
            traces.append(
                {"name": name, "x": predicted, "y": observed, "customdata": patients}
                | {"mode": "lines+markers", "marker": {"symbol": SYMBOLS[number], "size": 8}}
                | {"line": {"color": SERIES[number], "dash": _DASHES[number]}}
                | {"hovertemplate": "%{customdata} patients: %{y} observed, %{x} predicted"}
            )
    return _square(traces, "Predicted risk", "Observed rate", min(1, 1.1 * top))


def _square(traces: list[Spec], across: str, up: str, top: float) -> Figure:
    scale = {"range": [-0.01 * top, 1.01 * top], "tickformat": ".0%"}
    return figure(
        traces,
        height=320,
        legend=_CORNER,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis(across, **scale),
        yaxis=axis(up, **scale),
        shapes=[_DIAGONAL],
    )
