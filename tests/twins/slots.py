"""Volumes and flags from their definitions, a quarter of an hour at a time."""

import math

TICK = 0.25


def _ticks(start, end):
    return [start + TICK * n for n in range(round((end - start) / TICK))]


def charted_rates(entries, slot, window):
    """One patient's rate per slot, from (hours, volume)."""
    flow, before = {}, 0
    for time in sorted({hours for hours, _ in entries if 0 < hours <= window}):
        covered = _ticks(max(before, time - 24), time)
        volume = sum(volume for hours, volume in entries if hours == time)
        flow |= dict.fromkeys(covered, volume / (TICK * len(covered)))
        before = time
    rates = []
    for number in range(math.ceil(window / slot)):
        ticks = _ticks(number * slot, min((number + 1) * slot, window))
        known = [flow[tick] for tick in ticks if tick in flow]
        rates.append(sum(known) / len(known) if 2 * len(known) >= len(ticks) else math.nan)
    return rates


def lasting_flag(times, slot, window, stay):
    """One patient's value per slot, from the hours at which a lasting state was charted."""
    times = sorted(time for time in times if time <= window)
    yes = set(times)
    for time, following in zip(times, [*times[1:], window], strict=False):
        if following - time <= 8:
            yes |= {tick for tick in _ticks(time, following) if tick // slot * slot < stay}
    slots = math.ceil(window / slot)
    holding = {min(tick // slot, slots - 1) for tick in yes}
    return [1 if n in holding else 0 if n * slot < stay else math.nan for n in range(slots)]


def flag_so_far(entries, slot, window):
    """One patient's value per slot, from (hours, 1 or 0), of a lasting state that is mostly yes."""
    values = []
    for start in (n * slot for n in range(math.ceil(window / slot))):
        within = [value for hours, value in entries if start <= hours < start + slot]
        hours, value = max((entry for entry in entries if entry[0] < start), default=(0, 0))
        values.append(max(within) if within else int(value and start - hours <= 8))
    return values
