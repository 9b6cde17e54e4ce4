"""The memberships of every concept in a hierarchy, worked out from the leaves up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.partition import FULL, Partition


@dataclass(frozen=True, eq=False)
class Concept:
    """The memberships of a variable or of a parent in the hierarchy, as `grade` gives them.

    Attributes
    ----------
    grades : uint8[label, patient, slot]
        Memberships in per cents.
    measured : uint16[patient, slot]
        How many variables the grades rest on.
    partition : Partition or None
        Only a variable or a sum has one.
    values : float[patient, slot] or None
        Only a variable or a sum has them.

    Examples
    --------
    >>> from mining.fuzzy.partition import triangles
    >>> litres = {"saline": np.array([[1.5]])}
    >>> saline = grade(Hierarchy({"saline": None}), litres, lambda *_: triangles(2))["saline"]
    >>> saline.labels, saline.grades[:, 0, 0].tolist()
    (('small', 'middle', 'large'), [0, 50, 50])
    >>> saline.normal, saline.side(2)
    (1, 1)
    """

    grades: np.ndarray
    measured: np.ndarray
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
    def affects_parent(self) -> bool:
        """In its parent's derangement. A free category, which has no normal label, has none."""
        return self.normal is not None and not self.silent

    def side(self, label: int) -> int:
        """Tell on which side of normal a label lies.

        Parameters
        ----------
        label : int
            An index into `labels`.

        Returns
        -------
        int
            -1 below normal, 0 for normal, 1 above it or deranged.
        """
        return int(np.sign(self.partition.bands.level(label))) if self.partition else label


def grade(
    hierarchy: Hierarchy,
    values: Mapping[str, np.ndarray],
    partition_of: Callable[[str, np.ndarray], Partition],
) -> dict[str, Concept]:
    """Work out the memberships of every concept, from the leaves up.

    Parameters
    ----------
    hierarchy : Hierarchy
        The concepts and their parents.
    values : mapping of str to float[patient, slot]
        Each leaf's values, NaN where unmeasured.
    partition_of : callable
        From the name and the values of a leaf or a sum to its `Partition`.

    Returns
    -------
    dict of str to Concept

    Examples
    --------
    Each system is as deranged as its worst variable.

    >>> from mining.bands import Bands
    >>> tree = Hierarchy({"heart": None, "pulse": "heart", "lactate": "heart"})
    >>> values = {"pulse": np.array([[80.0, 104.0]]), "lactate": np.array([[4.0, 1.0]])}
    >>> partitions = {
    ...     "pulse": Partition(Bands((100,), 0, "normal", "clinical"), 1, spread=20),
    ...     "lactate": Partition(Bands((2,), 0, "normal", "clinical"), 1, spread=1),
    ... }
    >>> heart = grade(tree, values, lambda name, _: partitions[name])["heart"]
    >>> heart.labels[1], heart.grades[1].tolist()
    ('deranged', [[100, 70]])
    """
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
    """Add up the parts that were measured.

    Parameters
    ----------
    parts : sequence of float arrays
        All of one shape, NaN where unmeasured.

    Returns
    -------
    float array
        NaN where no part was measured.

    Examples
    --------
    >>> saline, blood = np.array([500, 250, np.nan]), np.array([300, np.nan, np.nan])
    >>> sum_of([saline, blood])
    array([800., 250.,  nan])
    """
    total = np.nansum(parts, axis=0).round(9)  # 1.1 + 2.2 must lie exactly on a cut at 3.3
    return np.where(np.isnan(parts).all(axis=0), np.nan, total)


def _derangement(children: list[Concept]) -> Concept:
    measured = np.zeros_like(children[0].measured)
    deranged = np.zeros(measured.shape, np.uint8)
    for child in children:
        if child.affects_parent:
            measured += child.measured
            whole = np.uint8(FULL) * (child.measured > 0)
            deranged = np.maximum(deranged, whole - child.grades[child.normal])
    return Concept(np.stack([np.uint8(FULL) * (measured > 0) - deranged, deranged]), measured)
