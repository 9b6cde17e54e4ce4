"""One patient's readings and slot values over the bands."""

from itertools import pairwise

import numpy as np

from icu_patterns.cohort.model import Variable
from icu_patterns.display.charts import Figure, Spec, named_with_unit
from icu_patterns.display.colours import FAINT, WITH, WITHOUT, band_colour, translucent
from icu_patterns.display.pattern_figures import over_time
from icu_patterns.display.text import chart_text
from icu_patterns.study.patterns.patient_readings import USED, PatientReadings, patient_readings
from icu_patterns.study.patterns.pattern_set import Matches
from icu_patterns.study.units import duration, figures
from mining.bands import Bands

VOLUMES_KEY = (
    "A volume is drawn as its rate per hour, with a thin line over the time that it covers. A "
    "bolus is drawn as what it adds to its slot. Point at an entry to see the charted volume."
)
_TALLEST = 4  # times the highest slot value or cut; a volume over a minute has a huge rate


def patient_curve(matches: Matches, row: int, variable: int) -> Figure:
    """The slots that match the pattern are marked."""
    table, bands = matches.context.table, matches.context.bands[variable]
    edges, slot_values = table.grid.edges, table.values[variable][row]
    readings = patient_readings(table, row, variable)
    spans = [
        matches.slots[row, event]
        for event, state in enumerate(matches.states)
        if table.names[variable] in state.sources
    ]
    marked = sorted({slot for first, last in spans for slot in range(max(first, 0), last + 1)})

    def levels(name: str, slots: list[int], colour: str, width: int) -> Spec:
        x = [hour for slot in slots for hour in (edges[slot], edges[slot + 1], None)]
        y = [value for slot in slots for value in (slot_values[slot], slot_values[slot], None)]
        line = {"color": colour, "width": width}
        return {"name": name, "x": x, "y": y, "mode": "lines", "line": line}

    drawn = readings.values
    if readings.volumes is not None:
        limit = _TALLEST * np.nanmax(np.abs([*slot_values, *bands.cuts, 0])) or np.inf
        drawn = np.clip(drawn, -limit, limit)
    traces = [
        levels("slot value", list(range(table.grid.slots)), WITHOUT, 3),
        levels("matches the pattern", marked, WITH, 7),
        *_reading_traces(readings, drawn, table.cohort.series[table.names[variable]].variable),
    ]
    seen = np.concatenate([drawn, slot_values])
    seen = seen[~np.isnan(seen)] if np.isfinite(seen).any() else np.array(bands.cuts or (0.0,))
    margin = 0.25 * float(np.ptp(seen)) or 0.05 * abs(float(seen[0])) or 1.0
    low, high = float(seen.min()) - margin, float(seen.max()) + margin
    shapes, labels = _band_backdrop(bands, edges, low, high)
    title = named_with_unit(table.variables[variable])
    return over_time(matches, traces, title, 1, shapes, labels, range=[low, high], showgrid=False)


def _reading_traces(readings: PatientReadings, drawn: np.ndarray, variable: Variable) -> list[Spec]:
    """Used readings are dots, and the others crosses, named by their reason."""
    traces = []
    for why in sorted(set(readings.unused)):
        own, name = readings.unused == why, "reading" if why == USED else f"not used: {why}"
        x, y = readings.hours[own], drawn[own]
        symbol = "circle" if why == USED else "x-thin-open"
        marker: Spec = {"color": WITHOUT, "size": 6, "symbol": symbol}
        points = {"name": name, "x": x, "y": y, "mode": "markers"}
        if readings.starts is not None and readings.volumes is not None:
            starts, gaps = readings.starts[own], np.full(len(x), np.nan)
            line = {"color": WITHOUT, "width": 1, "dash": "solid" if why == USED else "dot"}
            traces.append(
                {"x": np.ravel([starts, x, gaps], "F"), "y": np.ravel([y, y, gaps], "F")}
                | {"mode": "lines", "line": line, "showlegend": False}
                | {"hoverinfo": "skip"}
            )
            beyond, unit = (
                np.abs(readings.values[own]) > np.abs(y),
                variable.unit.removesuffix("/h"),
            )
            marker["symbol"] = np.where(beyond & (why == USED), "triangle-up", symbol)
            points["hoverinfo"] = "text"
            points["hovertext"] = [
                chart_text(f"{figures([volume])[0]} {unit} ")
                + (f"over {duration(round(hours, 2))}" if hours else "at once")
                + ", a rate beyond the axis" * bool(cut)
                for volume, hours, cut in zip(
                    readings.volumes[own], x - starts, beyond, strict=True
                )
            ]
        traces.append(points | {"marker": marker})
    return traces


def _band_backdrop(
    bands: Bands, edges: np.ndarray, low: float, high: float
) -> tuple[list[Spec], list[Spec]]:
    cuts = bands.cuts_by_slot(len(edges) - 1)
    starts = [0, *(1 + np.flatnonzero((cuts[1:] != cuts[:-1]).any(axis=1))), len(cuts)]
    shapes, labels = [], []
    for start, stop in pairwise(starts):
        limits = np.clip([low, *cuts[start], high], low, high)
        for band, (bottom, top) in enumerate(pairwise(limits)):
            shapes.append(
                {"type": "rect", "x0": edges[start], "x1": edges[stop], "y0": bottom, "y1": top}
                | {"fillcolor": translucent(band_colour(bands.level(band)), 0.28)}
                | {"line": {"color": FAINT, "width": 0}, "layer": "below"}
            )
            if stop == len(cuts) and top - bottom > 0.08 * (high - low):
                labels.append(
                    {"xref": "paper", "x": 1, "xanchor": "left", "y": (bottom + top) / 2}
                    | {"text": chart_text(bands.name(band)), "showarrow": False}
                )
    return shapes, labels
