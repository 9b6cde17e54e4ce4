"""The memberships of every concept in a hierarchy, worked out from the leaves up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.partition import FULL, Partition


@dataclass(frozen=True, eq=False)
class Concept:
    """Only a variable or a sum has a partition, and values as float[patient, slot]."""

    grades: np.ndarray  # uint8[label, patient, slot]
    measured: np.ndarray  # uint16[patient, slot]: how many variables the grades rest on
    partition: Partition | None = None
    values: np.ndarray | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        if self.partition is None:
            return ("normal", "deranged")
        return tuple(map(self.partition.bands.name, range(len(self.grades))))

    @property
    def normal(self) -> int | None:
        return self.partition.bands.usual if self.partition else 0

    @property
    def silent(self) -> bool:
        """A variable with one band says nothing, yet would join every pattern."""
        return self.partition is not None and not self.partition.bands.states

    @property
    def has_a_say(self) -> bool:
        """In its parent's derangement. A free category, which has no normal label, has none."""
        return self.normal is not None and not self.silent

    def side(self, label: int) -> int:
        """-1 below normal, 0 for normal, 1 above it or deranged."""
        return int(np.sign(self.partition.bands.level(label))) if self.partition else label


def grade(
    hierarchy: Hierarchy,
    values: Mapping[str, np.ndarray],
    partition_of: Callable[[str, np.ndarray], Partition],
) -> dict[str, Concept]:
    """`values` holds each leaf's; `partition_of(name, values)` is asked about leaves and sums."""
    concepts: dict[str, Concept] = {}
    for name in sorted(hierarchy.parents, key=lambda name: -len(hierarchy.path(name))):
        children = [concepts[child] for child in hierarchy.children(name)]
        if children and name not in hierarchy.additive:
            concepts[name] = _derangement(children)
        else:
            own = _sum(name, children) if children else values[name]
            partition = partition_of(name, own)
            parts = [child.measured for child in children] or [~np.isnan(own)]
            measured = np.array(parts).sum(axis=0, dtype=np.uint16)
            concepts[name] = Concept(partition.grades(own), measured, partition, own)
    return concepts


def _sum(name: str, children: list[Concept]) -> np.ndarray:
    parts = [child.values for child in children if child.values is not None]
    if len(parts) < len(children):
        raise ValueError(f"the children of the sum {name!r} must be variables or sums")
    return sum_of(parts)


def sum_of(parts: Sequence[np.ndarray]) -> np.ndarray:
    """The sum of the measured parts; NaN where there is none."""
    total = np.nansum(parts, axis=0).round(9)  # 1.1 + 2.2 must lie exactly on a cut at 3.3
    return np.where(np.isnan(parts).all(axis=0), np.nan, total)


def _derangement(children: list[Concept]) -> Concept:
    measured = np.zeros_like(children[0].measured)
    deranged = np.zeros(measured.shape, np.uint8)
    for child in children:
        if child.has_a_say:
            measured += child.measured
            whole = np.uint8(FULL) * (child.measured > 0)
            deranged = np.maximum(deranged, whole - child.grades[child.normal])
    return Concept(np.stack([np.uint8(FULL) * (measured > 0) - deranged, deranged]), measured)
