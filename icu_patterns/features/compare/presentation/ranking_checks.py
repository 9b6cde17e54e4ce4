"""The checks on a ranking that run on request, as sentences and as rows."""

from collections.abc import Mapping, Sequence

from evaluation.evidence import Evidence
from evaluation.prediction import FOLDS, Performance
from icu_patterns.display.text import number
from icu_patterns.study.units import listed

from ..analysis.comparison import BaseKey, RankedBase, by_rank, leaders
from ..analysis.robustness import Omission
from .ranking import base_name, interval

AUROC = (
    "AUROC is the chance that a model on a base's patterns gives a patient with the outcome a "
    "higher risk than one without: 0.5 is a coin toss and 1 is perfect. It is measured on held-out "
    f"patients, with the cuts, patterns and model learnt again in each of {FOLDS} folds."
)


def omissions_finding(bases: Sequence[RankedBase], omissions: Sequence[Omission]) -> str:
    """`bases` are in the order of `compare`, and at least one is ranked."""
    leader = leaders(bases)[0]
    fatal = [one.variable for one in omissions if one.ranks[bases.index(leader)] != 1]
    if not fatal:
        return f"{base_name(leader)} keeps the highest Q whichever variable is dropped."
    return f"{base_name(leader)} loses the highest Q without {', or without '.join(fatal)}."


def omission_row(bases: Sequence[RankedBase], omission: Omission) -> dict[str, str]:
    leader = leaders(bases)[0]
    q = [number((evidence or Evidence(0)).Q) for evidence in omission.evidence]
    place, first = bases.index(leader), [at for at, r in enumerate(omission.ranks) if r == 1]
    return {
        "Without": omission.variable,
        "Highest Q": listed([f"{base_name(bases[at])} ({q[at]})" for at in first]) or "none ranked",
        f"Rank of {base_name(leader)}": str(omission.ranks[place] or "–"),
        "Its Q": q[place],
    }


def aurocs_finding(bases: Sequence[RankedBase], found: Mapping[BaseKey, Performance]) -> str:
    """At least one base is ranked."""
    leader = leaders(bases)[0]
    best = max((base for base in bases if base.key in found), key=lambda b: found[b.key].auroc)
    text = f"{base_name(best)} has the highest held-out AUROC, {_auroc(found[best.key])}"
    if best.key == leader.key:
        return f"{text}, as well as the highest Q."
    return f"{text}. {base_name(leader)}, with the highest Q, has {_auroc(found[leader.key])}."


def auroc_rows(
    bases: Sequence[RankedBase], found: Mapping[BaseKey, Performance]
) -> list[dict[str, str]]:
    return [
        {"Rank by Q": str(base.rank or "–"), "Base": base_name(base), "Q": number(base.evidence.Q)}
        | {"AUROC (95% interval)": _auroc(found[base.key]) if base.key in found else "–"}
        for base in by_rank(bases)
    ]


def _auroc(performance: Performance) -> str:
    return f"{performance.auroc:.2f} ({interval((performance.low, performance.high), 2)})"
