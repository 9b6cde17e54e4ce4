"""When a treatment is on, from its definition."""

import math


def during(intervals, slot, window):
    """One patient's 1 or 0 per slot, from (start, end) in hours."""
    starts = (n * slot for n in range(math.ceil(window / slot)))
    return [int(any(a < at + slot and b > at for a, b in intervals)) for at in starts]


def at_rounds(drugs, window):
    """Per hour, from each drug's (hours, rate): one was charted as running, or still ran."""

    def runs(entries, before):
        hours, rate = max((entry for entry in entries if entry[0] < before), default=(0, 0))
        return rate > 0 and before - hours <= 8

    def charted(entries, hour):
        return any(rate > 0 and hour <= hours < hour + 1 for hours, rate in entries)

    return [int(any(charted(d, h) or runs(d, h + 1) for d in drugs)) for h in range(window)]
