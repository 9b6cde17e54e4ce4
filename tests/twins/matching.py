"""Matched sets, look-backs and alarms from their definitions, one person at a time."""

import numpy as np


def possible_controls(case, onset, since, until):
    return {who for who in range(len(onset)) if since[who] <= onset[case] < until[who]} - {case}


def auroc_within(score, case, sets):
    shares = []
    for own in set(sets.tolist()):
        (mine,) = score[(sets == own) & case]
        others = score[(sets == own) & ~case]
        shares.append(np.mean([1 if mine > x else 0.5 if mine == x else 0 for x in others]))
    return np.mean(shares)


def replay(stays, horizon):
    """`stays` holds (onset or None, {hour: whether the rule holds}). Gives every alarm's lead."""
    leads = []
    for onset, checks in stays:
        rung = []
        for hour, holds in sorted(checks.items()):
            if holds and not any(hour - 6 < earlier for earlier in rung):
                rung.append(hour)
        true = [onset - hour for hour in rung if onset is not None and onset - hour <= horizon]
        leads.append((true, len(rung) - len(true)))
    return leads


def known_by(readings, now):
    """The (variable, hours, value) that anyone could have read before `now`."""
    return [own for own in readings if own[1] < now]
