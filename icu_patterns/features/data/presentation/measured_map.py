"""The map of what was measured in which slot."""

from collections.abc import Sequence

import numpy as np

from icu_patterns.display.charts import Figure, figure, phase_marks, time_axis
from icu_patterns.display.text import chart_text, share
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import slot_name

from ..analysis.inventory import measured_shares

MAX_ROWS = 60
MAP_ALT = "The share of patients with a value, for each variable and slot"
_LABELLED_SLOTS = 14


def map_terms(variables: int) -> str:
    first = f" It shows the first {MAX_ROWS} of {variables:,} variables." * (variables > MAX_ROWS)
    return (
        "The share of patients with a value in each slot. An unmeasured slot has no event, and no "
        f"measurement is filled in.{first}"
    )


def measured_map(
    study: StudyData, scope: Scope, names: Sequence[str], disclosure: Disclosure = EXACT
) -> Figure:
    table, names = slot_table(study, scope), names[:MAX_ROWS]
    grid, labelled = table.grid, table.grid.slots <= _LABELLED_SLOTS
    shares = np.array([measured_shares(study, name, grid, scope.filters) for name in names])
    patients = np.rint(shares * len(table)).astype(int)
    texts = [[share(disclosure.share(n, len(table))) for n in row] for row in patients.tolist()]
    small = disclosure.splits(patients, len(table))
    shares[small] = ~disclosure.is_small(patients[small])
    labels = [chart_text(study.cohort.series[name].variable.label) for name in names]
    slots = [slot_name(grid, slot) for slot in range(grid.slots)]
    cells = {
        "type": "heatmap",
        "x": grid.edges,
        "z": shares,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#f4f8f8"], [1, "#45aeb6"]],
        "textfont": {"color": "#1a1a1a"},
        "colorbar": {"tickformat": ".0%", "thickness": 12},
        "showscale": not labelled,
        "xgap": 2 * labelled,
        "ygap": 2,
        "text": texts,
        "texttemplate": "%{text}" if labelled else "",
        "hovertext": [[f"{label}, {slot}" for slot in slots] for label in labels],
        "hovertemplate": "%{hovertext}: %{text}<extra></extra>",
    }
    shapes, annotations = phase_marks(table)
    rows = {"tickvals": list(range(len(names))), "ticktext": labels, "autorange": "reversed"}
    return figure(
        [cells],
        height=90 + 26 * len(names),
        groups=[patients[~small], len(table) - patients[~small]],
        xaxis=time_axis(grid),
        yaxis=rows | {"automargin": True, "showgrid": False, "zeroline": False},
        shapes=shapes,
        annotations=annotations,
    )
