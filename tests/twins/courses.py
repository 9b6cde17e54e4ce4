"""Typical courses and cumulative incidence, from their definitions."""

import numpy as np


def filled(levels):
    """One patient's levels of one variable, with None where unmeasured."""
    known = [slot for slot, level in enumerate(levels) if level is not None]
    if not known:
        return [0] * len(levels)
    return [levels[min(known, key=lambda own: abs(own - slot))] for slot in range(len(levels))]


def nearest(points, centres):
    return np.array([np.argmin([((row - own) ** 2).sum() for own in centres]) for row in points])


def lloyd(points, weights, centres, grid):
    """Until no centre moves. Centres are rounded to 1/grid, and an empty one stays."""
    while True:
        labels, moved = nearest(points, centres), centres.copy()
        for group in set(labels):
            mean = np.average(points[labels == group], axis=0, weights=weights[labels == group])
            moved[group] = np.rint(mean * grid) / grid
        if (moved == centres).all():
            return centres
        centres = moved


def best_jaccard(members, groups):
    """Of a set with the most similar of some sets."""
    return max(len(members & own) / max(len(members | own), 1) for own in groups)


def cumulative_incidence(ends, event, competes, by):
    """At each time, those who are still free of any end have the outcome at its hazard."""
    free, total = 1.0, 0.0
    for time in sorted({end for end in ends if end <= by}):
        at_risk, now = (ends >= time).sum(), ends == time
        total += free * (now & event).sum() / at_risk
        free *= 1 - (now & (event | competes)).sum() / at_risk
    return total
