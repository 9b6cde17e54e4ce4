"""Formulas for one patient, hour by hour, straight from the rules. None is unknown.

A formula is a number, a name, or a tuple of an operation and its parts.
"""

import math
import operator
from functools import cache
from statistics import median

VITAL_SIGNS = ("heart_rate", "mean_arterial_pressure")
VOLUME, DRUG, VENTILATION = "urine_output", "drug", "mechanical_ventilation"
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
TESTS |= {"=": operator.eq, "!=": operator.ne}
LOGIC = ("and", "or", "count")


def typed(formula):
    if not isinstance(formula, tuple):
        return str(formula)
    op, *parts = formula
    if op in ("lowest", "highest", "mean"):
        return f"{op}({typed(parts[0])}, {parts[1]}h)"
    if op in ("first", "count"):
        return f"{op}({', '.join(map(typed, parts))})"
    if op == "for":
        return f"({typed(parts[0])} for {parts[1]}h)"
    if len(parts) == 1:
        return f"({op} {typed(parts[0])})"
    return "(" + f" {op} ".join(map(typed, parts)) + ")"


def values(formula, readings, traits, stay_hours):
    """{hour: value}. `readings` are (variable, hours, value), in order of time."""

    def charted(name, hour):
        return [(t, value) for own, t, value in readings if own == name and math.floor(t) == hour]

    def covered(hour):
        """The stretch that the volumes of an hour cover."""
        times = [t for own, t, _ in readings if own == VOLUME]
        start = min(t for t in times if t >= hour)
        previous = max([0, start - 24, *(t for t in times if t < hour)])
        return previous, max(t for t in times if t < hour + 1)

    def measured(name, hour):
        own = [value for _, value in charted(name, hour)]
        if name in (DRUG, VENTILATION) and (own or hour < stay_hours):
            recent = [one for back in range(8, 0, -1) for one in charted(name, hour - back)]
            return max(own) if own else recent[-1][1] if recent and name == VENTILATION else 0
        if own and name == VOLUME:
            return sum(own) / (covered(hour)[1] - covered(hour)[0])
        return median(own) if own else None

    def lead(formula):
        """Its first variable, or the first combination that it holds."""
        if not isinstance(formula, tuple):
            return formula if isinstance(formula, str) and formula not in traits else None
        first = next(filter(None, map(lead, formula[1:])), None)
        return formula if first and formula[0] in LOGIC else first

    @cache
    def result(formula, hour):
        """Its value, if it is new in this hour."""
        first = lead(formula)
        if first == formula and isinstance(first, str):
            return measured(first, hour)
        if first is None:
            is_new = hour < stay_hours
        elif isinstance(first, str):
            is_new = measured(first, hour) is not None
        else:
            is_new = any(lead(part) and result(part, hour) is not None for part in first[1:])
        value = at(formula, hour) if is_new else None
        return value if value is None else round(value, 9)

    def last_new(formula, hour):
        back = 2 if lead(formula) in VITAL_SIGNS else 24
        hours = range(hour, max(hour - back, 0) - 1, -1)
        return next((own for own in hours if result(formula, own) is not None), None)

    def held(formula, hour):
        if not isinstance(lead(formula), str):
            return at(formula, hour)
        last = last_new(formula, hour)
        return None if last is None else result(formula, last)

    def mean_rate(formula, hours, hour):
        """Minute by minute, back from the last entry."""
        if (last := last_new(formula, hour)) is None:
            return None
        known = [
            (*covered(own), rate)
            for own in range(last + 1)
            if (rate := result(formula, own)) is not None
        ]
        minutes = [covered(last)[1] - (back + 0.5) / 60 for back in range(60 * hours)]
        rates = [rate for t in minutes for start, end, rate in known if start < t < end]
        return math.fsum(rates) / len(rates) if len(rates) == len(minutes) else None

    @cache
    def at(formula, hour):
        if hour < 0:
            return None
        if isinstance(formula, str):
            return traits[formula] if formula in traits else held(formula, hour)
        if not isinstance(formula, tuple):
            return formula
        op, *parts = formula
        if op in LOGIC:
            return combined(op, [held(part, hour) for part in parts])
        if op in ("first", "lowest", "highest"):
            start = 0 if op == "first" else max(0, hour - parts[1])
            past = [result(parts[0], own) for own in range(start, hour + 1)]
            past = [own for own in past if own is not None]
            return (
                {"first": past[0], "lowest": min(past), "highest": max(past)}[op] if past else None
            )
        if op == "mean" and lead(parts[0]) == VOLUME:
            return mean_rate(*parts, hour)
        if op in ("mean", "for"):
            stretch = [at(parts[0], hour - back) for back in range(parts[1])]
            if op == "for":
                return combined("and", stretch)
            return None if None in stretch else sum(stretch) / len(stretch)
        return operated(op, [at(part, hour) for part in parts])

    every = ((hour, result(formula, hour)) for hour in range(math.ceil(stay_hours)))
    return {hour: value for hour, value in every if value is not None}


def combined(op, parts):
    if op == "count":
        return None if set(parts) == {None} else parts.count(1)
    if op == "or":
        return 1 if 1 in parts else None if None in parts else 0
    return 0 if 0 in parts else None if None in parts else 1


def operated(op, parts):
    if None in parts or (op == "/" and parts[1] == 0):
        return None
    if op == "where":
        return parts[0] if parts[1] else None
    if len(parts) == 1:
        return 1 - parts[0] if op == "not" else -parts[0]
    if op in TESTS:
        return int(TESTS[op](round(parts[0], 9), round(parts[1], 9)))
    return SIGNS[op](*parts)
