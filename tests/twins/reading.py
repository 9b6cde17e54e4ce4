"""Cleaning tables one row at a time, from the rules in docs/reference/input-*.md."""

import csv
import math
from collections import Counter
from itertools import groupby, pairwise

LIMITS = {"ph": (6.3, 8), "heart_rate": (10, 300), "sodium": (90, 200)}


def clean(rows, wanted, window):
    """From (patient, hours, variable, value) as text to the rows kept, and counts by reason."""
    kept, left_out = {}, Counter()
    for row in rows:
        if reason := _reason(*row, wanted, window):
            left_out[reason] += 1
        else:
            patient, hours, variable, value = row
            kept.setdefault(variable, []).append((patient, float(hours), float(value)))
    return {variable: sorted(found) for variable, found in kept.items()}, left_out


def _reason(patient, hours, variable, value, wanted, window):
    if not variable:
        return "no variable name"
    if wanted is not None and variable not in wanted:
        return "variable not chosen"
    if not patient:
        return "no patient id"
    if hours in ("", "later"):
        return "no readable time"
    if value in ("", "n/a"):
        return "no value"
    if window is not None and float(hours) > window:
        return "after the window"
    if value == "clotted":
        return "not a number"
    if float(hours) < 0:
        return "before admission"
    low, high = LIMITS[variable]
    return "" if low <= float(value) <= high else "outside the plausible range"


def volumes(rows, limit):
    """From rows of (patient, hours, site, volume) to entries with their spans, and the reasons."""
    kept, left_out = [], Counter()
    for number, (patient, hours, _, volume) in enumerate(rows):
        earlier = [at for who, at, *_ in rows if who == patient and at < hours]
        start = max([0, hours - 24, *earlier])
        if volume == "leaked":
            left_out["not a number"] += 1
        elif rows[number] in rows[:number]:
            left_out["identical to another row"] += 1
        elif hours == 0:
            left_out["a volume at time zero"] += 1
        elif not 0 <= volume <= limit * max(hours - start, 1):
            left_out["outside the plausible range"] += 1
        else:
            kept.append((patient, hours, volume, start))
    return sorted(kept), left_out


def only_rises(entries):
    """From sorted (patient, hours, volume), at most one at a time and none at time zero."""
    return _only_rises(entries, 8) or _only_rises(entries, 12)


def _only_rises(entries, shift):
    rises, slips, orders, telling = 0, 0, 1, 0
    for _, own in groupby(entries, lambda entry: entry[0]):
        run, last_fall, before_fall = 0, -math.inf, -math.inf
        own = [(0, 0, 0), *own]
        steps = [(at, at - since, volume) for (_, since, _), (_, at, volume) in pairwise(own)]
        for (_, gap_before, before), (at, gap, volume) in pairwise(steps):
            if volume < before:
                on_time = gap < 0.6 * shift and at - gap - last_fall < shift < at - before_fall
                daily = at - last_fall >= 20 and volume < before * 2 / 3 and gap < 24
                slips += not (on_time or daily)
                orders *= math.factorial(run + on_time)
                telling += run if on_time or run > 1 else 0
                run, last_fall, before_fall = 0, at, at - gap
            elif volume > before and volume * gap_before > before * gap:
                run, rises = run + 1, rises + 1
        orders *= math.factorial(run + 1) if run > 1 else 1
        telling += run if run > 1 else 0
    return slips <= rises / 20 and orders >= 10**6 and telling >= rises / 2


def keeps_pace(rows, precision):
    """From (patient, value, clock), grouped by patient."""
    telling, fitting, steps = 0, 0, 0
    for _, own in groupby(rows, lambda row: row[0]):
        own = [row[1:] for row in own]
        pairs = [(one, other) for one in own for other in own]
        if any(a[1] - b[1] >= precision for a, b in pairs):
            telling += 1
            if all((a[0] - b[0]) - (a[1] - b[1]) < precision for a, b in pairs):
                fitting += 1
                steps += sum(a[0] != b[0] for a, b in pairwise(own))
    return fitting >= 2 and fitting >= 0.95 * telling and steps >= 8


def filled_cells(text, separator=","):
    """Of a table with one line of header."""
    _, *rows = csv.reader(text.splitlines(), delimiter=separator)
    return sum(cell != "" for row in rows for cell in row)
