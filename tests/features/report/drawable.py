"""What `display.drawing` can draw. Teach it, and then this list, before a report uses more."""

import re

import numpy as np

from icu_patterns.display.charts import PERCENT, specs_of
from icu_patterns.display.drawing.canvas import DASHES, MARKERS, TAGS

ANY = ".*"
DASH, SYMBOL = "|".join(DASHES), f"({'|'.join(MARKERS)})(-open(-dot)?)?"
FORMAT, REFERENCE = r"\+?,?(\.\d+)?[%f]", r"paper|[xy]\d*"
ACROSS, DOWN = "left|center|right", "top|middle|bottom"
WORDS = rf"([^<]|<(?![a-z/])|<br>|{TAGS.pattern})*"
# Each attribute, as a pattern, with the values that it may have.
TRACES = {
    r"\w+\.(type|x|y|xaxis|yaxis|showlegend|legendrank|textfont\.(size|color))": ANY,
    r"\w+\.(name|text)": WORDS,
    r"(scatter|bar)\.marker\.(opacity|size)": ANY,
    r"(scatter|bar)\.marker\.color": "[#a-z].*",
    r"(scatter|bar)\.error_[xy]\.(array|arrayminus|color|thickness|width)": ANY,
    r"scatter\.(mode|fillcolor|line\.(color|width))": ANY,
    r"scatter\.fill": "toself",
    r"scatter\.line\.dash": DASH,
    r"scatter\.line\.shape": "linear|hv",
    r"scatter\.marker\.symbol": SYMBOL,
    r"scatter\.textposition": f"({DOWN}) ({ACROSS})",
    r"bar\.(orientation|base|width|marker\.pattern\.(fgcolor|fgopacity))": ANY,
    r"bar\.marker\.pattern\.shape": "/",
    r"bar\.textposition": "inside|outside",
    r"bar\.insidetextanchor": "start|middle",
    r"bar\.(textangle|marker\.line\.width)": "0",
    r"heatmap\.(z|zmin|zmax|colorscale|xgap|ygap|showscale)": ANY,
    r"heatmap\.texttemplate": r"(%\{text\})?",
    r"heatmap\.colorbar\.tickformat": FORMAT,
}
LAYOUT = {
    r"height|showlegend|font\.size|margin\.[lrtb]|legend\.(x|y|orientation|font\.size)": ANY,
    r"barmode": "stack|overlay",
    r"(legend|annotations)\.xanchor|annotations\.align": ACROSS,
    r"(legend|annotations)\.yanchor": DOWN,
    r"[xy]axis\d*\.(range|domain|anchor|visible|showgrid|showline|ticks|tickvals|nticks)": ANY,
    r"[xy]axis\d*\.(ticksuffix|tickfont\.size|automargin)": ANY,
    r"[xy]axis\d*\.(title\.text|ticktext)|annotations\.text": WORDS,
    r"[xy]axis\d*\.tickformat": re.escape(PERCENT),
    r"[xy]axis\d*\.type": "linear|log",
    r"[xy]axis\d*\.rangemode": "tozero",
    r"[xy]axis\d*\.autorange": "reversed",
    r"[xy]axis\d*\.zeroline|annotations\.showarrow": "False",
    r"xaxis\d*\.side": "top|bottom",
    r"annotations\.([xy](shift)?|borderpad|font\.(size|color))": ANY,
    r"(annotations|shapes)\.[xy]ref": REFERENCE,
    r"shapes\.([xy][01]|fillcolor|layer|line\.(color|width))": ANY,
    r"shapes\.type": "line|rect",
    r"shapes\.line\.dash": DASH,
}
# What matters only to a mouse, and fine points of style.
IGNORED = (
    r".*(hover\w*|customdata|legendgroup|fixedrange|dragmode|item(double)?click|symmetric)|meta\..*"
    r"|scatter\.marker\.line\..*|bar\.(constraintext|marker\.pattern\.(size|solidity|bgcolor))"
    r"|heatmap\.colorbar\.thickness|legend\.(bgcolor|yref|traceorder)|margin\.autoexpand"
    r"|uniformtext\..*|bargap"
)


def undrawable(figure):
    """Each attribute or value of a figure that its picture would lack."""
    traces, layout = specs_of(figure)
    found = {own["type"] for own in traces} - {"scatter", "bar", "heatmap"}
    bars = [own.get("yaxis") for own in traces if own["type"] == "bar"]
    if len(bars) > len(set(bars)) and "barmode" not in layout:
        found.add("bars side by side")
    parts = [(own["type"], own, TRACES) for own in traces] + [("", layout, LAYOUT)]
    for prefix, spec, known in parts:
        for name, value in leaves(prefix, spec):
            allowed = next((own for key, own in known.items() if re.fullmatch(key, name)), None)
            if allowed == ANY or re.fullmatch(IGNORED, name):
                continue
            if allowed is None:
                found.add(name)
            else:
                wrong = (own for own in np.ravel(value) if not re.fullmatch(allowed, str(own)))
                found |= {f"{name}={own}" for own in wrong}
    return sorted(found)


def leaves(name, value):
    if isinstance(value, dict):
        for key, part in value.items():
            yield from leaves(f"{name}.{key}".lstrip("."), part)
    elif name in ("annotations", "shapes"):
        for part in value:
            yield from leaves(name, part)
    else:
        yield name, value
