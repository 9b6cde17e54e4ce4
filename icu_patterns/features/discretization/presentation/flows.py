"""Figures of a variable's bands over the stay: their shares, and the moves between them."""

import numpy as np

from icu_patterns.display.charts import (
    PERCENT,
    Figure,
    Spec,
    axis,
    figure,
    middles,
    phase_marks,
    time_axis,
)
from icu_patterns.display.colours import (
    SERIES,
    WITHOUT,
    band_colour,
    band_mark,
    ink_on,
    translucent,
)
from icu_patterns.display.text import share
from icu_patterns.study.units import slot_name

from ..analysis.summaries import Banded
from .figures import marked_name

FLOW_SLOTS = 6  # more would leave no room for the ribbons
FLOW_KEY = "A ribbon is as thick as the share of patients who make that move."
_COLUMN = 0.34  # of a slot's width
_ALONG = np.linspace(0, 1, 11)
_EASED = _ALONG**2 * (3 - 2 * _ALONG)


def small_cells_note(min_group: int) -> str:
    return (min_group > 1) * (
        f"A band with fewer than {min_group} patients in a slot is hatched too, and a move that so "
        "few make is not drawn."
    )


def _pooled(counts: np.ndarray, min_group: int) -> np.ndarray:
    """int[slot, band], with small cells moved to the last band, of those without a value."""
    kept = np.where(counts < min_group, 0, counts)
    kept[:, -1] += (counts - kept).sum(axis=1)
    return kept


def shares_over_time(one: Banded, min_group: int = 1) -> Figure:
    slots = range(one.context.table.grid.slots)
    return _on_the_stay(
        one,
        _columns(one, _pooled(one.counts_by_slot(), min_group), slots, 0.94),
        slots,
        len(one.codes),
    )


def flow(one: Banded, rows: np.ndarray, slots: range, min_group: int = 1) -> Figure:
    """A column per slot, joined by ribbons as thick as the share of patients who make that move."""
    counts, moves = _pooled(one.counts_by_slot(rows), min_group), one.moves(rows)
    moves = np.where(moves < min_group, 0, moves)
    grid, names, total = one.context.table.grid, _names(one), int(rows.sum())
    centres, half = middles(grid), np.diff(grid.edges) * _COLUMN / 2
    floors = counts.cumsum(axis=1) - counts
    outlines: list[list[np.ndarray]] = [[] for _ in names]
    tips: Spec = {"x": [], "y": [], "hovertext": []}
    for slot in slots[:-1]:
        move = moves[slot]
        leaves = floors[slot][:, None] + move.cumsum(axis=1) - move
        arrives = floors[slot + 1] + move.cumsum(axis=0) - move
        x = np.interp(_ALONG, [0, 1], [(centres + half)[slot], (centres - half)[slot + 1]])
        for source, target in np.argwhere(move):
            size, start, end = move[source, target], leaves[source, target], arrives[source, target]
            lower = (start + (end - start) * _EASED) / total
            upper = lower + size / total
            outlines[source] += [np.c_[x, lower], np.c_[x, upper][::-1], np.full((1, 2), np.nan)]
            tips["x"].append(x.mean())
            tips["y"].append((lower + upper).mean() / 2)
            tips["hovertext"].append(
                f"{names[source]}, then {names[target]}: {size:,} of {total:,}"
            )
    ribbons: list[Spec] = []
    for band, (outline, colour) in enumerate(zip(outlines, _colours(one), strict=True)):
        if outline:
            x, y = np.vstack(outline).astype(np.float32).T
            fill = translucent(colour, 0.5 if band < len(one.bands) else 0.1)
            ribbons.append({"x": x, "y": y, "mode": "none", "fill": "toself", "fillcolor": fill})
            ribbons[-1] |= {"hoverinfo": "skip", "showlegend": False}
    tips |= {"mode": "markers", "marker": {"opacity": 0}, "hoverinfo": "text", "showlegend": False}
    columns = _columns(one, counts, slots, _COLUMN, with_shares=False)
    return _on_the_stay(one, [*columns, *ribbons, tips], slots, total)


def _columns(
    one: Banded, counts: np.ndarray, slots: range, width: float, *, with_shares: bool = True
) -> list[Spec]:
    grid, total, traces = one.context.table.grid, int(counts[0].sum()), []
    when = [slot_name(grid, slot) for slot in slots]
    for band, (name, colour) in enumerate(zip(_names(one), _colours(one), strict=True)):
        count = counts[slots, band]
        trace: Spec = {"type": "bar", "name": name, "x": middles(grid)[slots], "y": count / total}
        trace |= {"width": np.diff(grid.edges)[slots] * width, "hoverinfo": "text"}
        trace["hovertext"] = [
            f"{slot}: {name} in {n:,} of {total:,}" for slot, n in zip(when, count, strict=True)
        ]
        if band == len(one.bands):
            hatching = {"shape": "/", "fgcolor": translucent(colour, 0.5), "solidity": 0.15}
            trace["marker"] = {"color": "rgba(0,0,0,0)", "pattern": hatching}
        else:
            state = one.states[band]
            mark = band_mark(state.level) if state.graded else name
            trace["text"] = [f"{mark} {share(n / total)}" if with_shares else mark for n in count]
            if with_shares and not state.level:
                trace["text"] = [share(n / total) for n in count]
            trace |= {"marker": {"color": colour}, "textfont": {"color": ink_on(state.level)}}
            trace |= {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
        traces.append(trace)
    return traces


def _on_the_stay(one: Banded, traces: list[Spec], slots: range, patients: int) -> Figure:
    table = one.context.table
    start, end = table.grid.edges[[slots.start, slots.stop]]
    ticks = table.grid.edges[slots.start : slots.stop + 1] if len(slots) <= FLOW_SLOTS else None
    hours = time_axis(table.grid, ticks) | {"range": [start, end]}
    lines, labels = phase_marks(table)
    # A phase that began before the slots shown is named at their left edge.
    begun = [label for label in labels if label["x"] < start][-1:]
    ongoing = any(phase.start_hours < start < phase.end_hours for phase in table.phases)
    labels = [label for label in labels if start <= label["x"] < end]
    return figure(
        traces,
        height=370,
        groups=patients,
        barmode="stack",
        uniformtext={"minsize": 11, "mode": "hide"},
        legend={"orientation": "h", "yref": "container", "y": 0, "x": 0, "traceorder": "normal"},
        margin={"l": 10, "r": 15, "t": 25, "b": 100},
        xaxis=hours,
        yaxis=axis("Share of patients", tickformat=PERCENT, range=[0, 1], showgrid=False),
        shapes=lines,
        annotations=[*(label | {"x": start} for label in begun if ongoing), *labels],
    )


def _names(one: Banded) -> list[str]:
    return [*map(marked_name, one.states), "not measured"]


def _colours(one: Banded) -> list[str]:
    """Categories without a usual one have no place on the low-to-high scale."""
    if one.bands.usual is None:
        return [*(SERIES[band % len(SERIES)] for band in range(len(one.bands))), WITHOUT]
    return [*(band_colour(state.level) for state in one.states), WITHOUT]
