"""Figures of how a score did on unseen patients."""

import numpy as np

from evaluation.outcomes import rate_interval
from icu_patterns.display.charts import PERCENT, Figure, axis, figure
from icu_patterns.display.colours import FAINT, SERIES, WITHOUT
from icu_patterns.display.prediction_figures import series_line, square_chart
from icu_patterns.study.disclosure import EXACT, Disclosure

from ..analysis.learning import LearntScore
from ..analysis.risk_table import totals_table
from ..analysis.testing import ScoreTest
from .items import total_names
from .tables import ALL, NOBODY, decision_curves

ROC_ALT = "ROC curves of the score and the baselines"
CALIBRATION_ALT = "The observed rate against the score's predicted risk, by total points"
DECISION_ALT = "The net benefit of acting on the score, at each threshold of risk"


def calibration_chart(
    score: LearntScore, test: ScoreTest, disclosure: Disclosure = EXACT
) -> Figure:
    table = totals_table(score, test, disclosure)
    observed, (low, high) = (
        table.events / table.patients,
        rate_interval(table.events, table.patients),
    )
    shown = np.array([table.predicted, observed, high - observed, observed - low])
    x, y, up, down = shown.round(2) if disclosure.rounded else shown
    points = {
        "name": "Observed, with 95% interval",
        "x": x,
        "y": y,
        "text": total_names(table.starts),
        "mode": "lines+markers",
        "line": {"color": SERIES[0]},
        "error_y": {"array": up, "arrayminus": down, "thickness": 1, "width": 3},
        "hovertemplate": "%{text} points: %{y} observed, %{x} predicted<extra></extra>",
    }
    top = min(1, 1.05 * max(x.max(), (y + up).max()))
    groups = [table.events, table.patients - table.events]
    return square_chart([points], "Predicted risk", "Observed rate", top, groups)


def decision_chart(score: LearntScore, test: ScoreTest, disclosure: Disclosure = EXACT) -> Figure:
    thresholds, curves = decision_curves(score, test, disclosure)
    lines = {ALL: {"color": WITHOUT, "dash": "dot"}, NOBODY: {"color": FAINT}}
    decimals = 0 if disclosure.rounded else 6
    traces = [
        {"name": name, "x": thresholds, "y": (100 * benefit).round(decimals), "mode": "lines"}
        | {"line": lines.get(name, series_line(number)), "yhoverformat": ".1f"}
        for number, (name, benefit) in enumerate(curves.items())
    ]
    top = round(100 * test.event.mean()) + 1
    return figure(
        traces,
        height=320,
        groups=[disclosure.min_group],
        legend={"x": 1, "xanchor": "right", "y": 1, "bgcolor": "rgba(0,0,0,0)"},
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis("Risk at which to act", tickformat=PERCENT, range=[0, thresholds[-1]]),
        yaxis=axis("Net benefit per 100 patients", range=[-0.1 * top, 1.1 * top]),
    )
