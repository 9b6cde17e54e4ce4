"""The figure of an outcome pattern's parts."""

import textwrap

import numpy as np

from icu_patterns.display.charts import PERCENT, Figure, axis, figure
from icu_patterns.display.colours import WITH, WITHOUT
from icu_patterns.display.text import chart_text, share

from ..analysis.confirmed import sentence
from ..analysis.search import OutcomePatterns

PARTS_ALT = "The outcome rate with the pattern and its parts"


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
        xaxis=axis(title, tickformat=PERCENT, range=[0, 1.2 * shares.max()]),
        yaxis=axis("", autorange="reversed"),
    )
