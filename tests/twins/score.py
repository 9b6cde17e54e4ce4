"""The points score's arithmetic, on a matrix that is written out in full."""

import numpy as np
import statsmodels.api as sm


def matrix(values, thresholds):
    """bool[patient, condition]: under each threshold, and then at or above it."""
    columns = [
        column
        for own, cuts in zip(values, thresholds, strict=True)
        for cut in cuts
        for column in (own < cut, own >= cut)
    ]
    return np.array(columns).T


def fitted(columns, risk):
    """The weights, and the loss, of a logistic regression on some columns."""
    design = np.column_stack([np.ones(len(risk)), columns])
    model = sm.GLM(risk, design, sm.families.Binomial()).fit()
    return model.params, -(risk * np.log(model.mu) + (1 - risk) * np.log(1 - model.mu)).sum()


def forward(matrix, risk, size, eligible):
    """Fit every candidate in every step, and take the best whose weights are all positive."""
    items = []
    for _ in range(size):
        fits = {
            one: fitted(matrix[:, [*items, one]], risk)
            for one in np.flatnonzero(eligible)
            if one not in items
        }
        allowed = [one for one, (weights, _) in fits.items() if (weights[1:] > 0).all()]
        items.append(min(allowed, key=lambda one: fits[one][1]))
    return items


def summaries(readings, half):
    """From one patient's (hours, value) pairs in the window, sorted."""
    found = {("last", False): readings[-1][1]} if readings else {}
    if readings and readings[-1][0] > readings[0][0]:
        found["change", False] = readings[-1][1] - readings[0][1]
    for late in (False, True):
        if values := [value for hours, value in readings if hours >= half * late]:
            for kind, summary in (("lowest", min), ("highest", max), ("median", np.median)):
                found[kind, late] = summary(values)
    return found
