"""A tree of concepts, with variables as its leaves."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A tree of concepts, with variables as its leaves.

    Attributes
    ----------
    parents : mapping of str to str or None
        Every concept's parent, with None for those at the top.
    additive : frozenset of str
        The parents that are the sum of their children. Any other is as deranged as its worst child.

    Examples
    --------
    >>> parents = {"fluid": None, "saline": "fluid", "blood": "fluid", "pulse": None}
    >>> tree = Hierarchy(parents, additive=frozenset({"fluid"}))
    >>> tree.levels()
    [['fluid', 'pulse'], ['saline', 'blood', 'pulse']]
    >>> tree.children(None), tree.path("blood"), tree.leaves("fluid")
    (['fluid', 'pulse'], ['fluid', 'blood'], ['saline', 'blood'])
    """

    parents: Mapping[str, str | None]
    additive: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for concept in self.parents:
            self.path(concept)

    def children(self, parent: str | None) -> list[str]:
        """List the concepts directly under one.

        Parameters
        ----------
        parent : str or None
            None gives those at the top.

        Returns
        -------
        list of str
        """
        return [concept for concept, own in self.parents.items() if own == parent]

    def path(self, concept: str) -> list[str]:
        """List the concepts from the top down to one.

        Parameters
        ----------
        concept : str
            Its name.

        Returns
        -------
        list of str
        """
        return path_to(concept, self.parents)

    def leaves(self, concept: str) -> list[str]:
        """List the variables under a concept.

        Parameters
        ----------
        concept : str
            Its name.

        Returns
        -------
        list of str
            For a variable, only itself.
        """
        children = self.children(concept)
        return [leaf for child in children for leaf in self.leaves(child)] or [concept]

    def levels(self) -> list[list[str]]:
        """Each level's concepts. A leaf stays on in the levels below, so the last has them all."""
        levels = [self.children(None)]
        while True:
            below = [child for own in levels[-1] for child in self.children(own) or [own]]
            if below == levels[-1]:
                return levels
            levels.append(below)


def path_to(concept: str, parents: Mapping[str, str | None]) -> list[str]:
    """List the concepts from the top down to one, without building a `Hierarchy`.

    Parameters
    ----------
    concept : str
        Its name.
    parents : mapping of str to str or None
        Every concept's parent, with None for those at the top.

    Returns
    -------
    list of str

    Raises
    ------
    ValueError
        If the parents form a circle, or one is not listed.

    Examples
    --------
    >>> path_to("saline", {"fluid": None, "crystalloid": "fluid", "saline": "crystalloid"})
    ['fluid', 'crystalloid', 'saline']
    """
    path = [concept]
    while (parent := parents[path[0]]) is not None:
        if parent in path or parent not in parents:
            raise ValueError(f"the parents of {concept!r} do not lead to the top")
        path.insert(0, parent)
    return path
