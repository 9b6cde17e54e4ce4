"""A hierarchy as a table of child and parent: the catalogue's, and the checks on any other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from icu_patterns.cohort.catalogue import ENTRIES, PARTS, lookup, name_key
from icu_patterns.cohort.model import Cohort, Variable
from icu_patterns.errors import InputError
from icu_patterns.study.slotting import variable_named
from mining.fuzzy.hierarchy import Hierarchy, path_to

from ..settings import Link

MAX_ROWS = 1000
MAX_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Linked:
    """Checked links. A leaf may be a catalogue variable that the cohort lacks."""

    hierarchy: Hierarchy
    labels: dict[str, str]
    variables: dict[str, Variable]


def catalogue_links(variables: Sequence[Variable]) -> tuple[Link, ...]:
    """Organ system, group and variable. Parts that are all there without their whole are summed."""
    names = {variable.name for variable in variables}
    sum_of = {
        part: ENTRIES[whole].variable.label
        for whole, parts in PARTS.items()
        if whole not in names
        and names >= set(parts)
        and len({variable.unit for variable in variables if variable.name in parts}) == 1
        for part in parts
    }
    known = [variable for variable in variables if variable.system and variable.group]
    groups = {sum_of.get(v.name, v.group): v.system for v in known}
    taken = {name_key(name) for name in (*groups, *groups.values())}
    leaves = [
        Link(
            child=v.name if name_key(v.label) in taken else v.label,
            parent=sum_of.get(v.name, v.group),
            summed=v.name in sum_of,
        )
        for v in known
    ]
    return (*(Link(child=group, parent=system) for group, system in groups.items()), *leaves)


class _BadRow(Exception):
    """Its arguments are the row's number and what is wrong with it."""


def checked(links: Mapping[int, Link], cohort: Cohort, place: str = "The hierarchy") -> Linked:
    """Check links, given by row number. A name is a parent if any row says so, else a variable."""
    if len(links) > MAX_ROWS:
        raise InputError(f"{place} has {len(links):,} rows, and the limit is {MAX_ROWS:,}.")
    try:
        linked, rows = _linked(links, cohort)
        _check_sums(linked, rows, links)
    except _BadRow as refusal:
        row, problem = refusal.args
        content = f"child “{links[row].child}”, parent “{links[row].parent}”"
        raise InputError(f"{place}, row {row} ({content}): {problem}") from None
    return linked


def _linked(links: Mapping[int, Link], cohort: Cohort) -> tuple[Linked, dict[str, int]]:
    """The tree, and the row of each child."""
    groups: dict[str, str] = {}  # by name_key
    labels: dict[str, str] = {}
    for text in filter(name_key, (link.parent for link in links.values())):
        name = f"{text} (group)" if text in cohort.series or text in ENTRIES else text
        labels.setdefault(groups.setdefault(name_key(text), name), text)
    parents: dict[str, str | None] = dict.fromkeys(labels)
    rows: dict[str, int] = {}
    variables: dict[str, Variable] = {}
    sums = set()
    for row, link in links.items():
        child, parent = groups.get(name_key(link.child)), groups.get(name_key(link.parent))
        if child is None:
            variable = _variable(cohort, link.child, row)
            child, variables[variable.name] = variable.name, variable
        if rows.setdefault(child, row) != row and parents[child] != parent:
            raise _BadRow(row, f"row {rows[child]} gives this child another parent. Keep only one.")
        if parent and child in path_to(parent, parents):
            raise _BadRow(
                row, f"this makes a cycle, with {link.child} under itself. Change a parent."
            )
        parents[child] = parent
        if parent and link.summed:
            sums.add(parent)
    for child, row in rows.items():
        if len(path_to(child, parents)) > MAX_LEVELS:
            raise _BadRow(row, f"it lies deeper than the limit of {MAX_LEVELS} levels.")
    labels |= {name: variable.label for name, variable in variables.items()}
    return Linked(Hierarchy(parents, frozenset(sums)), labels, variables), rows


def _variable(cohort: Cohort, name: str, row: int) -> Variable:
    if not name.strip():
        raise _BadRow(row, "the child has no name. Name it, or delete the row.")
    try:
        return cohort.series[variable_named(cohort, name)].variable
    except InputError as unknown:
        if entry := lookup(name):
            return entry.variable
        raise _BadRow(row, f"the child is neither a variable nor a parent. {unknown}") from None


def _check_sums(linked: Linked, rows: dict[str, int], links: Mapping[int, Link]) -> None:
    hierarchy, sums = linked.hierarchy, linked.hierarchy.additive
    first: dict[str, Variable] = {}
    for child, row in rows.items():
        if hierarchy.parents[child] not in sums:
            continue
        if not links[row].summed:
            raise _BadRow(row, "another row makes this parent a sum. Mark all its rows, or none.")
        if child in sums:
            continue
        variable = linked.variables.get(child)
        if variable is None or variable.categories:
            raise _BadRow(row, "only numeric variables and other sums can be summed.")
        for total in takewhile(sums.__contains__, reversed(hierarchy.path(child)[:-1])):
            other = first.setdefault(total, variable)
            if other.unit != variable.unit:
                added = " to ".join(f"{v.label} ({v.unit or 'no unit'})" for v in (variable, other))
                cure = "Sum one unit only, or do not mark it as a sum."
                raise _BadRow(row, f"{linked.labels[total]} would add {added}. {cure}")
