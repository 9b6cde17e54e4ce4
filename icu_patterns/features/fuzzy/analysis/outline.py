"""Which variables are mined, and under which parents."""

from dataclasses import dataclass

from icu_patterns.cohort.catalogue import PARTS
from icu_patterns.cohort.model import Cohort
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.slotting import variables_of
from icu_patterns.study.units import listed
from mining.fuzzy.hierarchy import Hierarchy

from ..settings import Fuzzy, Link
from .links import catalogue_links, checked

CATALOGUE_LEVELS = ("organ systems", "groups", "variables")


@dataclass(frozen=True, eq=False)
class Outline:
    scope: Scope  # its variables are the leaves
    hierarchy: Hierarchy
    labels: dict[str, str]
    links: tuple[Link, ...]  # as an editor should show them
    level_names: tuple[str, ...]
    notices: tuple[str, ...]


def outline_of(study: StudyData, settings: Settings) -> Outline:
    """Variables that the user chose prevail; otherwise their own hierarchy chooses them."""
    return _outline(study, settings.scope, Fuzzy.of(settings).hierarchy, splits_sums(settings))


def splits_sums(settings: Settings) -> bool:
    chosen = Fuzzy.of(settings).split_sums
    return settings.scope.variables is None if chosen is None else chosen


def parts_of(cohort: Cohort, name: str) -> tuple[str, ...]:
    """The variables that add up to this one, if the cohort has them all."""
    parts = PARTS.get(name, ())
    return parts if set(parts) <= cohort.series.keys() else ()


@step
def _outline(study: StudyData, scope: Scope, own: tuple[Link, ...] | None, split: bool) -> Outline:
    cohort, names = study.cohort, variables_of(study, scope)
    summed = [name for name in names if split and parts_of(cohort, name)]
    if summed:
        names = tuple(dict.fromkeys(p for name in names for p in parts_of(cohort, name) or [name]))
    links = catalogue_links([cohort.series[n].variable for n in names]) if own is None else own
    linked = checked(dict(enumerate(links, 1)), cohort)
    present = tuple(name for name in linked.variables if name in cohort.series)
    usual = names
    if own and present and scope.variables is None:
        names = present

    paths = [linked.hierarchy.path(name) if name in present else [name] for name in names]
    parents = {name: linked.hierarchy.parents.get(name) for path in paths for name in path}
    hierarchy = Hierarchy(parents, linked.hierarchy.additive & frozenset(parents))
    labels = linked.labels | {
        name: cohort.series[name].variable.label for name in (*usual, *summed)
    }
    unplaced = [name for name in names if name not in present]
    reasons = {
        "Mined through its parts": summed if own is None else [],
        "Added by the hierarchy": set(names) - set(usual),
        "Not in the hierarchy, so not mined": set(usual) - set(names),
        "Not in the data, so left out of the hierarchy": linked.variables.keys() - set(present),
        "Not among the chosen variables, so left out of the hierarchy": set(present) - set(names),
        "Without a parent, so mined as such at every level": unplaced if present else [],
    }
    notices = tuple(
        f"{reason}: {listed(sorted(labels[name] for name in those))}."
        for reason, those in reasons.items()
        if those
    )
    depth = len(hierarchy.levels())
    upper = ["groups", "subgroups", *(f"level {n} subgroups" for n in range(3, depth))]
    level_names = (*upper[: depth - 1], "variables")
    return Outline(
        scope.but(variables=names),
        hierarchy,
        labels,
        (*links, *(Link(child=name) for name in unplaced)),
        CATALOGUE_LEVELS if own is None and present else level_names,
        notices,
    )
