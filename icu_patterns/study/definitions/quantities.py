"""The unit of a term, so that unlike things are not compared."""

from collections import Counter
from dataclasses import dataclass

from icu_patterns.cohort.catalogue import name_key

_SAME = {"fraction": "", "meq": "mmol", "hr": "h", "hour": "h", "year": "years", "point": "points"}


@dataclass(frozen=True)
class Quantity:
    powers: tuple[tuple[str, int], ...] | None = None  # None if unknown, which goes with any
    plain: bool = False  # a number as typed, without a unit
    scaled: bool = False  # by a plain number, which may have converted it, as in glucose / 18

    @classmethod
    def of(cls, unit: str) -> "Quantity":
        if not unit:
            return cls()
        above, *below = (_SAME.get(part.lower(), part) for part in unit.split("/"))
        return cls(_tidy([(above, 1), *((part, -1) for part in below)]))

    def __str__(self) -> str:
        above = "·".join(name for name, power in self.powers or () for _ in range(power))
        below_first = sorted(self.powers or (), key=lambda own: own[0] in ("h", "min"))  # mL/kg/h
        below = "".join(f"/{name}" for name, power in below_first for _ in range(-power))
        return (above or "1") + below if below else above

    def is_like(self, other: "Quantity") -> bool:
        if self.powers is None or other.powers is None:
            return True
        return self._spelling() == other._spelling()

    def _spelling(self) -> set[tuple[str, int]]:
        return {(name_key(name), power) for name, power in self.powers or ()}

    def times(self, other: "Quantity", sign: int) -> "Quantity":
        """A `sign` of -1 divides."""
        if self.plain and other.plain:
            return self
        first, second = (() if own.plain else own.powers for own in (self, other))
        if first is None or second is None:
            return Quantity()
        powers = _tidy([*first, *((name, sign * power) for name, power in second)])
        return Quantity(powers, scaled=any(own.plain or own.scaled for own in (self, other)))

    def plus(self, other: "Quantity") -> "Quantity":
        if self.plain or other.plain:
            return other if self.plain else self
        if self.powers is None or other.powers is None or not self.is_like(other):
            return Quantity()
        return Quantity(self.powers, scaled=self.scaled or other.scaled)


PLAIN, UNITLESS = Quantity(plain=True), Quantity(())


def _tidy(powers: list[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
    total = Counter[str]()
    for name, power in powers:
        total[name] += power
    return tuple(sorted((name, power) for name, power in total.items() if name and power))
