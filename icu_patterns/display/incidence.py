"""Curves of cumulative incidence with numbers at risk, for a pattern, a course or a group."""

import numpy as np

from evaluation.outcomes import Z_95
from icu_patterns.display.charts import PERCENT, Figure, Spec, axis, figure
from icu_patterns.display.colours import SERIES, WITH, WITHOUT, translucent
from icu_patterns.display.text import chart_text, shortened
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.incidence import Incidence, IncidenceCurve
from icu_patterns.study.patterns.pattern_set import Matches
from icu_patterns.study.units import duration

INCIDENCE_ALT = "The cumulative incidence of the outcome in each group, with numbers at risk"
_LOOKS = ((WITH, "solid"), (WITHOUT, "dash"), (SERIES[4], "dot"), (SERIES[0], "dashdot"))
_SHOWN = 95  # per cent of the patients' times; the few very long stays would squeeze the rest
_MAX_TICKS = 7
_STEPS = (
    *(("Hours", 1, step) for step in (1, 2, 6, 12)),
    *(("Days", 24, step) for step in (1, 2, 4, 7, 14, 30, 60, 90, 180)),
    *(("Years", 24 * 365.25, step) for step in (1, 2, 5, 10, 20)),
)
_ROW, _PLOT, _AXIS = 20, 230, 75  # pixels


def incidence_figure(found: Incidence, context: Context) -> Figure:
    assert context.outcomes is not None
    longest = float(np.percentile(np.concatenate([own.ends for own in found.curves]), _SHOWN))
    fitting = (own for own in _STEPS if own[1] * own[2] * _MAX_TICKS >= longest)
    unit_name, unit, step = next(fitting, _STEPS[-1])
    ticks = step * np.arange(max(np.ceil(longest / unit / step), 1) + 1)
    traces, labels = [], [_below("<b>At risk</b>", None, 0)]
    for at, (curve, look) in enumerate(zip(found.curves, _LOOKS, strict=False)):
        traces += _steps(
            curve, unit, ticks[-1], *look, interval=not context.in_sample, is_pooled=found.step > 1
        )
        labels.append(_below(chart_text(shortened(curve.name)), None, at + 1))
        at_risk = zip(
            ticks, np.rint(curve.at_risk(ticks * unit) / found.step) * found.step, strict=True
        )
        labels += [_below(f"{count:,.0f}", tick, at + 1) for tick, count in at_risk]
    below = _AXIS + _ROW * len(found.curves)
    widest = max(7, *(len(shortened(own.name)) for own in found.curves))
    window = duration(context.table.grid.window_hours)
    return figure(
        traces,
        height=_PLOT + below + 40,
        groups=np.concatenate(
            [own.events for own in found.curves] + [[min(len(own.ends) for own in found.curves)]]
        ),
        showlegend=True,
        margin={"l": 35 + 7 * widest, "r": 25, "t": 30, "b": below + 10},
        xaxis=axis(
            f"{unit_name} after the window of {window}",
            range=[0, ticks[-1]],
            tickvals=ticks,
            automargin=False,
        ),
        yaxis=axis(
            f"Cumulative share ({context.outcomes.event})", tickformat=PERCENT, rangemode="tozero"
        ),
        annotations=labels,
    )


def pattern_groups(matches: Matches) -> dict[str, np.ndarray]:
    groups = matches.groups
    return {"with the pattern": groups.shown, "without": groups.without, "worse": groups.worse}


def incidence_notes(
    found: Incidence, context: Context, disclosure: Disclosure = EXACT
) -> list[str]:
    return [
        "The curves give the cumulative incidence: the share who have had the outcome, counted "
        "from the window's end.",
        "Shading is the 95% interval." * (not context.in_sample),
        f"A patient is at risk until the outcome, or until {found.competing} without it."
        if found.competing
        else "A patient is at risk until the outcome, or until follow-up stops.",
        f"They leave out {disclosure.total(found.untimed, 'patient')} without a time."
        * bool(found.untimed),
        (found.step > 1)
        * (
            f"So that no single patient shows, straight lines join points that are {found.step} or "
            f"more outcomes apart, and the numbers at risk are rounded to {found.step}."
        ),
    ]


def _steps(
    curve: IncidenceCurve,
    unit: float,
    last: float,
    colour: str,
    dash: str,
    *,
    interval: bool,
    is_pooled: bool,
) -> list[Spec]:
    """A curve stops where nobody is followed any more."""
    end = min(curve.ends[-1] / unit, last)
    shown = curve.hours / unit <= end
    x = np.r_[np.repeat(curve.hours[shown] / unit, 2)[1:], end]
    y, error = (np.repeat(own[shown], 2) for own in (curve.share, curve.error))
    if is_pooled:  # steps would say that nothing happened between its few exact points
        x = np.r_[curve.hours / unit, max(end, curve.hours[-1] / unit)]
        y, error = (np.r_[own, own[-1]] for own in (curve.share, curve.error))
    line: Spec = {"name": chart_text(curve.name), "x": x, "y": y, "mode": "lines"}
    line |= {"line": {"color": colour, "dash": dash}, "hovertemplate": "%{y:.1%} by %{x:.3~g}"}
    # On the log scale, so that the interval stays above 0.
    spread = np.exp(Z_95 * error / np.where(y > 0, y, 1))
    known = np.isfinite(spread)
    low, high = (y / spread)[known], np.minimum(y * spread, 1)[known]
    shade: Spec = {"x": np.r_[x[known], x[known][::-1]], "y": np.r_[low, high[::-1]]}
    shade |= {"mode": "none", "fill": "toself", "fillcolor": translucent(colour, 0.15)}
    return [shade | {"hoverinfo": "skip", "showlegend": False}] * interval + [line]


def _below(text: str, x: float | None, row: int) -> Spec:
    """A cell of the table under the axis; without `x`, the name of its row."""
    name = {"xref": "paper", "x": 0, "xanchor": "right", "xshift": -25}
    place = {"yref": "paper", "y": 0, "yshift": 15 - _AXIS - _ROW * row, "showarrow": False}
    return {"text": text, "font": {"size": 12}} | place | (name if x is None else {"x": x})
