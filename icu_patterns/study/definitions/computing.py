"""The value of a checked formula in each hour. NaN is unknown, and a yes/no is 1 or 0."""

import functools
from collections.abc import Mapping

import numpy as np

from .checking import LOGIC
from .hourly import STRIDE, HourClock, Hourly, held_hours, merged, picked, runs
from .parsing import COMPARISONS, Term, walk

_SIGNS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_SIGNS |= {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_SIGNS |= {"==": np.equal, "!=": np.not_equal}
_BLOCK = 1000  # patients at a time, so that their arrays stay in the processor's cache
_DIGITS = 9  # 1.1 is 0.3 above 0.8, whatever floats say
_LARGEST = 1e100  # beyond it, sums and squares would overflow


def lead_of(term: Term) -> Term | None:
    """What says in which hours a term is new: its first variable, or a combination of parts."""
    timed = (own for own in walk(term) if any(part.op == "variable" for part in walk(own)))
    return next((own for own in timed if own.op in ("variable", *LOGIC)), None)


def computed(
    term: Term, clock: HourClock, inputs: Mapping[str, Hourly]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The patient, hours and value of each result, as in a `Series`."""
    blocks = []
    for first in range(0, len(clock.cohort), _BLOCK):
        blocks.append(_Computer(clock, inputs, range(first, first + _BLOCK)).dated(term))
    patient, hours, value = map(np.concatenate, zip(*blocks, strict=True))
    return patient, hours, value


class _Computer:
    def __init__(self, clock: HourClock, inputs: Mapping[str, Hourly], patients: range) -> None:
        self.clock, self.patients, self._results = clock, patients, dict[Term, Hourly]()
        self.charted = {name: own.of(patients) for name, own in inputs.items()}

    def dated(self, term: Term) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each value is known from the last reading of its hour that the formula may rest on."""
        result = self.result(term)
        known = self.clock.starts(result.keys)
        for charted in self.charted.values():
            assert charted.known is not None
            known = np.fmax(known, picked(charted.known, charted.latest(result.keys, 0)))
        return (result.keys // STRIDE).astype(np.int32), known, result.values

    def result(self, term: Term) -> Hourly:
        """Its known values, in the hours in which it is new."""
        if term.op == "variable":
            return self.charted[term.text]
        if term not in self._results:
            keys = self._new_in(lead_of(term))
            values = np.round(self.at(term, keys), _DIGITS)
            self._results[term] = Hourly(keys[~np.isnan(values)], values[~np.isnan(values)])
        return self._results[term]

    def _new_in(self, lead: Term | None) -> np.ndarray:
        if lead is None:  # it has only traits
            return Hourly(self.clock.stay_keys, self.clock.stay_keys).of(self.patients).keys
        if lead.op == "variable":
            return self.charted[lead.text].keys
        return merged(*(self.result(part).keys for part in lead.parts if lead_of(part)))

    def held(self, term: Term, keys: np.ndarray) -> np.ndarray:
        """Its last result, for as long as its first variable is held."""
        if (lead := lead_of(term)) is None or lead.op in LOGIC:
            return self.at(term, keys)
        return self.result(term).held(keys, self._hold(lead))

    def _hold(self, variable: Term) -> int:
        return int(held_hours(variable.text) // self.clock.step)

    def at(self, term: Term, keys: np.ndarray) -> np.ndarray:
        """In some hours, on the values that are held then."""
        op, parts = term.op, term.parts
        if op == "number":
            return np.full(len(keys), term.number, float)
        if op == "trait":
            return self.clock.cohort.traits[term.text].values[keys // STRIDE]
        if op in ("variable", "defined"):
            return self.held(parts[0] if parts else term, keys)
        if op in LOGIC:
            return _combined(op, [self.held(part, keys) for part in parts])
        if op in ("first", "lowest", "highest"):
            return self._looking_back(term, keys)
        if op in ("mean", "for"):
            return self._throughout(term, keys)
        first, *others = (self.at(part, keys) for part in parts)
        if op == "where":
            return np.where(others[0] == 1, first, np.nan)
        return _operated(op, first, others[0]) if others else (op == "not") - first

    def _looking_back(self, term: Term, keys: np.ndarray) -> np.ndarray:
        """Over the hours in which its part was new."""
        past = self.result(term.parts[0])
        back = STRIDE if term.op == "first" else self.clock.steps_in(term.number)
        starts = np.searchsorted(past.keys, keys - np.minimum(keys % STRIDE, back))
        stops = np.searchsorted(past.keys, keys, "right")
        if term.op == "first":
            return picked(past.values, np.where(starts < stops, starts, -1))
        return _reduced(
            np.minimum if term.op == "lowest" else np.maximum, past.values, starts, stops
        )

    def _throughout(self, term: Term, keys: np.ndarray) -> np.ndarray:
        """Over each hour of the stretch that ends at a key. Hours before the stay are unknown."""
        (part,), steps = term.parts, self.clock.steps_in(term.number)
        lead = lead_of(part)
        is_rate = lead and lead.op == "variable" and self.charted[lead.text].spans is not None
        if term.op == "mean" and lead and is_rate:
            return self._mean_rate(part, lead, steps * self.clock.step, keys)
        inside = np.minimum(keys % STRIDE + 1, steps)
        lengths = np.minimum(inside, np.diff(keys, prepend=-STRIDE))
        values, stops = self.at(part, runs(keys - lengths + 1, lengths)), np.cumsum(lengths)
        total = np.where(inside == steps, _reduced(np.add, values, stops - inside, stops), np.nan)
        if term.op == "mean":
            return total / steps
        return np.where(_reduced(np.fmin, values, stops - inside, stops) == 0, 0, total / steps)

    def _mean_rate(self, part: Term, volume: Term, hours: float, keys: np.ndarray) -> np.ndarray:
        """A rate holds for the time before its entry, so the stretch ends at the last entry."""
        charted, rates = self.charted[volume.text], self.result(part)
        assert charted.spans is not None
        seconds = np.rint(charted.spans[:, charted.latest(rates.keys, 0)] * 3600).astype(np.int64)
        # Twice the stride, so that no stretch reaches back to the patient before.
        starts, ends = seconds + rates.keys // STRIDE * 2 * STRIDE
        length = round(hours * 3600)
        first, stops = np.searchsorted(ends, ends - length, "right"), np.arange(len(ends)) + 1
        before = np.maximum(ends - length - starts[first], 0)
        volumes = _reduced(np.add, rates.values * (ends - starts), first, stops)
        covered = _reduced(np.add, ends - starts, first, stops) - before
        means = np.where(
            covered == length, (volumes - rates.values[first] * before) / length, np.nan
        )
        return picked(means, rates.latest(keys, self._hold(volume)))


def _reduced(
    how: np.ufunc, values: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """Of each `values[start:stop]`; NaN where that is empty."""
    found = how.reduceat(np.append(values, np.nan), np.column_stack([starts, stops]).ravel())
    return np.where(starts < stops, found[::2], np.nan)


def _operated(sign: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if sign in COMPARISONS:
        holds = _SIGNS[sign](np.round(first, _DIGITS), np.round(second, _DIGITS))
        return np.where(np.isnan(first + second), np.nan, holds)
    with np.errstate(all="ignore"):
        values = _SIGNS[sign](first, second)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def _combined(op: str, parts: list[np.ndarray]) -> np.ndarray:
    """Yes or unknown is yes, and no and unknown is no. A count is of the parts that are known."""
    if op == "count":
        return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
    decisive = float(op == "or")
    otherwise = functools.reduce(np.minimum, parts)
    return np.where(np.equal(parts, decisive).any(axis=0), decisive, otherwise)
