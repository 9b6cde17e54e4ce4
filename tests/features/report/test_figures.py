"""Figures are described once, for Plotly, and drawn again without a browser."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from icu_patterns.display.charts import PERCENT, axis, figure, smallest_group
from icu_patterns.display.drawing.picture import PNG_SCALE, picture
from icu_patterns.display.text import chart_text
from tests.features.report.drawable import undrawable
from tests.features.report.saving import whole_study
from tests.features.report.studies import MARKUP

BARE = {"margin": dict.fromkeys("lrtb", 0), "showlegend": False, "height": 100}


def words(svg):
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [own.text for own in texts]


def inked(traces, **layout):
    """The box of what is not white, in the pixels of a figure of 200 by 100."""
    axes = {
        name: {"visible": False, "range": [0, 10]} | layout.pop(name, {})
        for name in ("xaxis", "yaxis")
    }
    drawn = picture(figure(traces, **BARE, **axes, **layout), "png", 200, False)
    rows, columns = np.nonzero(np.array(Image.open(io.BytesIO(drawn)).convert("L")) < 200)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / PNG_SCALE


@pytest.mark.slow
def test_every_figure_of_every_chapter_and_saved_summary_can_be_drawn():
    report = whole_study().report()
    blocks = [block for own in report.sections for block in own.description.blocks]
    on_slides = [own for block in blocks if block.kind == "slide" for own in block.blocks]
    figures = [own for own in (*blocks, *on_slides) if own.kind == "figure"]
    assert all(own.complete for own in report.sections) and len(figures) > 25
    assert {own.name: found for own in figures if (found := undrawable(own.figure))} == {}
    assert all((smallest_group(own.figure) or 5) >= 5 for own in figures)


@pytest.mark.parametrize(
    ("traces", "layout", "expected"),
    [
        ([{"type": "violin"}], {}, "violin"),
        ([{"fill": "tonexty"}], {}, "scatter.fill=tonexty"),
        ([{"marker": {"color": [1, 2]}}], {}, "scatter.marker.color=1"),
        ([{"type": "bar"}] * 2, {}, "bars side by side"),
        ([{}], {"annotations": [{"text": "<i>a</i>"}]}, "annotations.text=<i>a</i>"),
        ([{}], {"xaxis": {"tickangle": 45}}, "xaxis.tickangle"),
    ],
)
def test_what_cannot_be_drawn_is_noticed(traces, layout, expected):
    assert expected in undrawable(figure(traces, height=100, **layout))


BAR = {"type": "bar", "x": [5], "y": [3], "width": 2, "marker": {"color": "#000000"}}
POINT = {"x": [10], "y": [5], "mode": "markers", "marker": {"color": "#000000", "size": 4}}
ERRORS = {"array": [90], "arrayminus": [9], "width": 0}
HEAT = {"type": "heatmap", "x": [0, 5, 10], "y": [0, 2, 10], "z": [[np.nan, 1], [0, np.nan]]}
HEAT |= {"zmin": 0, "zmax": 1, "colorscale": [[0, "#ffffff"], [1, "#000000"]], "showscale": False}


@pytest.mark.parametrize(
    ("traces", "layout", "box"),
    [
        ([BAR], {}, [80, 70, 120, 100]),
        ([BAR, BAR], {"barmode": "stack"}, [80, 40, 120, 100]),
        ([BAR | {"orientation": "h", "base": 1}], {"yaxis": {"range": [10, 0]}}, [20, 20, 120, 40]),
        (
            [POINT | {"error_x": ERRORS}],
            {"xaxis": {"type": "log", "range": [-1, 3]}},
            [50, 48, 150, 52],
        ),
        (
            [
                {
                    "x": [1, 4, 4],
                    "y": [1, 1, 6],
                    "mode": "none",
                    "fill": "toself",
                    "fillcolor": "black",
                }
            ],
            {},
            [20, 40, 80, 90],
        ),
        ([HEAT], {}, [100, 80, 200, 100]),
    ],
    ids=["bar", "stacked", "flat and reversed", "interval on a log axis", "area", "heat map"],
)
def test_marks_stand_where_their_values_are(traces, layout, box):
    assert inked(traces, **layout) == pytest.approx(box, abs=1.2)


def test_words_inside_the_plot_are_drawn_at_their_point():
    left, top, right, bottom = inked([{"x": [2.5], "y": [7], "mode": "text", "text": ["MM"]}])
    assert [(left + right) / 2, (top + bottom) / 2] == pytest.approx([50, 30], abs=1.5)


def test_names_stay_text():
    names = [MARKUP, "$x^2$ <b>&amp;", "乳酸", "a\x01b"]
    traces = [{"name": chart_text(name), "x": [0, 1], "y": [0, 0.5]} for name in names]
    drawn = figure(traces, height=200, yaxis=axis("Share", tickformat=PERCENT))
    found = words(picture(drawn, "svg", 680, True))
    assert {*names[:3], "a b", "50%", "Share", "Synthetic data"} <= set(found)
    assert Image.open(io.BytesIO(picture(drawn, "png", 680, False))).size == (2040, 600)


def test_the_ticks_of_a_short_axis_of_shares_differ():
    drawn = figure([{"x": [0.2, 0.22], "y": [5, 9]}], height=200, xaxis={"tickformat": PERCENT})
    shares = [own for own in words(picture(drawn, "svg", 680, False)) if "%" in own]
    assert {"20%", "20.5%", "22%"} <= set(shares) and len(set(shares)) == len(shares)
