"""How often each pattern occurs in two subgroups of the patients."""

from dataclasses import dataclass

import numpy as np

from evaluation.outcomes import SIGNIFICANT, Risks, risks
from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import first_stays, lasted
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.selection import trait_named
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import figures

_CUSTOMARY = {"burned_area": 40.0}


@dataclass(frozen=True, eq=False)
class Subgroups:
    patterns: SequencePatterns
    support: float
    names: tuple[str, str]
    patients: tuple[int, int]
    unknown: int  # patients in neither, as the trait is not recorded
    left_out: int  # stays that ended within the window, or that repeat a person
    rates: Risks  # "events" show the pattern; "with" is the first subgroup, "without" the second

    @property
    def differing(self) -> int:
        return int((self.rates.adjusted_p < SIGNIFICANT).sum())


def usual_trait(cohort: Cohort) -> str:
    return next(name for name in (*_CUSTOMARY, *cohort.traits) if name in cohort.traits)


def usual_split(trait: Trait) -> float:
    """The last category, a customary threshold, or else the median."""
    if trait.categories:
        return len(trait.categories) - 1
    known = trait.values[~np.isnan(trait.values)]
    return _CUSTOMARY.get(trait.name, round(float(np.median(known)), 2) if len(known) else 0.0)


@step
def subgroups(study: StudyData, settings: Settings, trait_name: str, at: float) -> Subgroups:
    """Those at or over `at` against those under it; or category number `at` against the others.

    The patterns are mined in everyone, since picking them in one subgroup would favour it.
    """
    result, trait = mined(study, settings), trait_named(study.cohort, trait_name)
    patterns = result.patterns
    values = trait.values[patterns.context.table.patients]
    first = values == at if trait.categories else values >= at
    counted = first_stays(study, settings.scope, lasted(study, settings.scope))
    groups, names = np.array([first, ~first & ~np.isnan(values)]) & counted, _names(trait, at)
    sizes = groups.sum(axis=1).tolist()
    if 0 in sizes:
        raise InputError(
            f"No patient who lasted the window has {names[sizes.index(0)]}. Split the patients "
            "another way, or choose a shorter window."
        )
    counts = patterns.counts(groups)
    shown, compared = counts.shown.T, (counts.shown + counts.without).T
    rates = risks(shown[0], compared[0], shown[1], compared[1])
    unknown, left_out = int(counted.sum()) - sum(sizes), int((~counted).sum())
    return Subgroups(patterns, result.support, names, tuple(sizes), unknown, left_out, rates)


def _names(trait: Trait, at: float) -> tuple[str, str]:
    if not trait.categories:
        bound = f"{figures([at])[0]} {trait.unit}".strip().replace(" %", "%")
        return f"{trait.label} ≥ {bound}", f"{trait.label} < {bound}"
    others = list(trait.categories)
    chosen = others.pop(int(at))
    return (
        f"{trait.label}: {chosen}",
        f"{trait.label}: {others[0] if len(others) == 1 else 'other'}",
    )
