"""A course with one row per patient."""

import numpy as np

from icu_patterns.cohort.model import Cohort
from icu_patterns.display.charts import Figure, Spec, figure
from icu_patterns.display.text import chart_text
from icu_patterns.study.courses.typical import TypicalCourses
from icu_patterns.study.units import duration

from .maps import HEAT, LEGEND, band_legend

MAX_DRAWN = 150  # more would leave a patient under two pixels
_MAP = 0.92


def drawn_rows(rows: np.ndarray) -> np.ndarray:
    """An even sample, in the same order."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MAX_DRAWN)).round().astype(int)]


def patient_map(cohort: Cohort, found: TypicalCourses, rows: np.ndarray) -> Figure:
    """A block per variable. Nothing is filled in: a slot without a value stays empty."""
    table, signed = found.context.table, found.signed
    levels = np.where(signed.measured[rows], signed.levels[rows], np.nan).astype(np.float32)
    ids = [chart_text(cohort.ids[patient]) for patient in table.patients[rows]]
    traces: list[Spec] = [
        HEAT
        | {
            "x": at + _MAP * (table.grid.edges - table.grid.start_hours) / table.grid.window_hours,
            "y": ids,
        }
        | {"z": levels[:, at], "hovertemplate": "patient %{y}<extra></extra>"}
        for at in range(len(table.variables))
    ]
    names = {"tickvals": np.arange(len(table.variables)) + _MAP / 2, "side": "top"}
    labels = [chart_text(own.label).replace(" ", "<br>", 1) for own in table.variables]
    title = {"text": f"Patients, each over {duration(table.grid.window_hours)}"}
    return figure(
        [*traces, *band_legend(found)],
        height=90 + min(300, 20 * len(rows)),
        groups=1,
        legend=LEGEND,
        margin={"l": 10, "r": 10, "t": 40, "b": 30},
        xaxis=names
        | {"ticktext": labels, "showgrid": False, "zeroline": False, "automargin": True},
        yaxis={"type": "category", "range": [len(rows) - 0.5, -0.5], "title": title}
        | {"showticklabels": len(rows) <= 15, "showgrid": False, "automargin": True},
    )
