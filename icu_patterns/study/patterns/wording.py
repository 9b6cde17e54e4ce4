"""A sequence of events as a sentence, with its repeats merged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.grid import Grid
from icu_patterns.study.slotting import SlotTable
from icu_patterns.study.states import State, StateWords
from icu_patterns.study.units import after_the, counted, gap_name, listed, stretch_name
from mining.patterns import Kind, Pattern

THEN_LATER = ", then later "
_ON = {"mechanical_ventilation": "ventilated"} | {
    name: f"on {name}" for name in ("vasopressors", "noradrenaline", "dialysis")
}


def then_later(grid: Grid, slots: int) -> str:
    return f", then {gap_name(grid, slots)} later "


def in_slot(grid: Grid, slot: int) -> str:
    when = stretch_name(grid, range(slot, slot + 1))
    return f" {'on' if when.startswith('day') else 'in'} {when}"


def within(grid: Grid, span: int | None, steps: int) -> str:
    if steps == 1 or span is None:
        return ""
    return f", {'all ' * (steps > 2)}within {gap_name(grid, span)}"


class _Spell(NamedTuple):
    """Items that hold together in some positions in a row."""

    start: int
    length: int
    items: tuple[int, ...]


@dataclass
class Wording:
    """For one sentence, since it remembers which states it has mentioned."""

    table: SlotTable
    states: Sequence[State]
    name: StateWords
    _mentioned: set[int] = field(default_factory=set)

    def sentence(self, pattern: Pattern, kind: Kind, span: int | None) -> str:
        if kind == "order":
            return self._in_order(pattern, span)
        steady = all(self._is_steady(self.states[item]) for _, item in pattern)
        spells = _unbroken(pattern)
        if kind == "anchored":
            return "; ".join(self._anchored(spell, steady) for spell in spells)
        grid = self.table.grid
        steady &= abs(grid.slots * grid.slot_hours - grid.window_hours) < 1e-6  # no short last slot
        return self._timed(spells, steady)

    def _is_steady(self, state: State) -> bool:
        """Whether a slot's value stands for all of its time, as a peak or a dose does not."""
        table = self.table
        typical = table.scope.summary in ("median", "mean")
        return not table.grid.preslotted and all(
            own.kind in ("amount", "rate") or (typical and (own.kind == "level" or own.lasting))
            for own in table.variables
            if own.name in state.sources
        )

    def _named(self, items: Sequence[int], then: str = "") -> str:
        """`then` is said of all the items."""
        words = [self.name(self._spoken(item), item not in self._mentioned) for item in items]
        self._mentioned.update(items)
        every = {1: "", 2: ", both"}.get(len(items), ", all")
        return listed(words) + (f"{every} {then}" if then else "")

    def _spoken(self, item: int) -> State:
        state = self.states[item]
        if state.variable in _ON and state.name in FLAG_STATES:
            return replace(
                state, label="not " * (state.name == "no") + _ON[state.variable], name=""
            )
        return state

    def _in_order(self, pattern: Pattern, span: int | None) -> str:
        steps = [[item for _, item in own] for _, own in groupby(pattern, lambda event: event[0])]
        parts = []
        for items, (_, *again) in groupby(steps):
            times = f"{'together ' * (len(items) > 1)}in at least {1 + len(again)} slots"
            parts.append(self._named(items) + f" {times}" * bool(again))
        return THEN_LATER.join(parts) + within(self.table.grid, span, len(steps))

    def _anchored(self, spell: _Spell, steady: bool) -> str:
        if spell.length == 1:
            return self._named(spell.items) + in_slot(self.table.grid, spell.start)
        when = stretch_name(self.table.grid, range(spell.start, spell.start + spell.length))
        return self._named(spell.items, f"{'throughout' if steady else 'in each slot of'} {when}")

    def _timed(self, spells: Sequence[_Spell], steady: bool) -> str:
        grid = self.table.grid
        steps = [list(own) for _, own in groupby(spells, key=lambda spell: spell.start)]
        # Where one step outlasts another, "then" would not say from when its time is counted.
        chained = all(
            len(one) == 1 and one[0].start + one[0].length <= following[0].start
            for one, following in pairwise(steps)
        )
        text = self._step(steps[0], steady, chained)
        for (before, *_), step in pairwise(steps):
            gap = step[0].start - before.start
            if not chained:
                offset = gap_name(grid, step[0].start - spells[0].start)
                text += f"; from {offset} after the start, "
            elif before.length == 1:
                text += then_later(grid, gap)
            elif gap == before.length:
                text += ", then straight afterwards "
            else:
                text += f", then {gap_name(grid, gap - before.length)} after its end "
            text += self._step(step, steady, chained)
        return text

    def _step(self, spells: Sequence[_Spell], steady: bool, chained: bool) -> str:
        """Spells that start together, the longest first."""
        longest, *shorter = spells
        if chained and longest.length == 1:
            return self._named(longest.items)

        def extent(spell: _Spell, first: bool) -> str:
            time = counted(spell.length, "slot")
            if steady:
                time = gap_name(self.table.grid, spell.length)
            if first:
                time = f"the first {after_the(time)}"
            elif not steady and spell.length > 1:
                time += " in a row"
            return f"{'for' if steady else 'in'} {time}"

        text = self._named(longest.items, extent(longest, first=False))
        rest = [self._named(spell.items, extent(spell, first=True)) for spell in shorter]
        return f"{text}, with {', and '.join(rest)}" if rest else text


def _unbroken(pattern: Pattern) -> list[_Spell]:
    """Each item's longest stretches, by their start and then the longest first."""
    events, found = set(pattern), dict[tuple[int, int], list[int]]()
    for start, item in pattern:
        if (start - 1, item) not in events:
            length = next(n for n in range(1, len(events) + 1) if (start + n, item) not in events)
            found.setdefault((start, length), []).append(item)
    spells = (_Spell(*stretch, tuple(items)) for stretch, items in found.items())
    return sorted(spells, key=lambda spell: (spell.start, -spell.length))
