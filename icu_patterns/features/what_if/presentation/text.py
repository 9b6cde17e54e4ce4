"""Two runs, or two subgroups, side by side: sentences, rows and the move on the E–J plane."""

import math
from dataclasses import replace

from evaluation.outcomes import SIGNIFICANT
from icu_patterns.display.charts import Figure, Spec
from icu_patterns.display.colours import WITH, WITHOUT
from icu_patterns.display.sentences import FEW, capitalised
from icu_patterns.display.text import number, p_value, rate, ratio
from icu_patterns.features.compare.analysis.comparison import AS_GIVEN
from icu_patterns.features.compare.presentation.evidence_plane import plane
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.units import counted, listed, percent

from ..analysis.runs import Difference, Fate, Fates, Run
from ..analysis.subgroups import Subgroups

MATCHING = (
    "Two patterns are the same if they name the same bands of the same variables, the same hours "
    "apart, wherever the cuts lie; “typical” counts as “normal”. Pinned and Now give the share of "
    "patients who show the pattern, and the largest changes come first."
)
LOST = {
    Fate.RARE: "no longer frequent",
    Fate.ABSORBED: "still frequent, but now part of a longer pattern",
    Fate.IMPOSSIBLE: "ruled out by the new settings",
}
GAINED = {
    Fate.RARE: "newly frequent",
    Fate.ABSORBED: "frequent before, but part of a longer pattern then",
    Fate.IMPOSSIBLE: "ruled out by the pinned settings",
}


def difference_finding(difference: Difference, changed: bool) -> str:
    before, after = difference.pinned.run.evidence, difference.now.run.evidence
    if not (changed or before.patterns):
        return "The pinned run has no patterns. Lower the support, or show normal states."
    if not changed:
        patterns = counted(before.patterns, "pattern")
        return f"This run of {patterns} is pinned. Change something to see what differs."
    old, new = number(before.Q), number(after.Q)
    move = f"Q {'rises' if after.Q > before.Q else 'falls'} from {old} to {new}."
    if old == new:
        move = f"Q stays at {new}."
    absorbed = difference.pinned.count(Fate.ABSORBED)
    still = f" ({absorbed:,} still frequent)" * bool(absorbed)
    return (
        f"The change keeps {difference.kept:,} of {counted(before.patterns, 'pattern')}, loses "
        f"{difference.lost:,}{still} and gains {difference.gained:,}. "
        + move
        * (before.rankable and after.rankable)
    ).strip()


def difference_notes(difference: Difference) -> list[str]:
    if difference.pinned.run.evidence.rankable and difference.now.run.evidence.rankable:
        return ["A small move in Q may be chance. For cuts and supports, Compare tests that."]
    return [FEW]


def side_by_side(difference: Difference) -> list[dict[str, str]]:
    pinned, now = _figures(difference.pinned.run), _figures(difference.now.run)
    return [{"Run": name, "Pinned": pinned[name], "Now": now[name]} for name in pinned]


def fates_note(verb: str, total: int, fates: Fates, words: dict[Fate, str]) -> str:
    counts = [f"{fates.count(fate):,} {text}" for fate, text in words.items() if fates.count(fate)]
    return f"{counted(total, 'pattern')} {verb}{': ' * bool(counts)}{'; '.join(counts)}."


def fate_row(difference: Difference, fates: Fates, index: int) -> dict[str, str]:
    """A pattern of either run, worded with that run's cuts."""
    lost = fates is difference.pinned
    here, there = _support(fates.share[index]), _support(fates.share_there[index])
    row = {"Pattern": capitalised(fates.run.patterns.sentence(index))}
    row |= {"Pinned": here, "Now": there} if lost else {"Pinned": there, "Now": here}
    why = (LOST if lost else GAINED).get(Fate(fates.fate[index]))
    return row | ({"Why": why} if why else {})


def move_on_plane(difference: Difference, height: int = 300) -> Figure:
    styles: tuple[tuple[str, Fates, Spec], ...] = (
        ("Pinned", difference.pinned, {"symbol": "circle-open", "size": 17, "color": WITHOUT}),
        ("Now", difference.now, {"symbol": "circle", "size": 10, "color": WITH}),
    )
    traces: list[Spec] = [
        {"name": name, "x": [own.E], "y": [own.J], "mode": "markers"}
        | {"marker": marker | {"line": {"width": 2, "color": marker["color"]}}}
        | {"hovertext": f"{name}: Q {number(own.Q)}", "hoverinfo": "text"}
        for name, fates, marker in styles
        if (own := fates.run.evidence).patterns
    ]
    path: Spec = {name: [trace[name][0] for trace in traces] for name in "xy"}
    line = {"mode": "lines", "line": {"color": WITH}, "showlegend": False, "hoverinfo": "skip"}
    return plane([path | line, *traces], zoomed=True, height=height)


def subgroups_finding(split: Subgroups) -> str:
    count, differing = len(split.patterns), split.differing
    between = f"between {listed(split.names)}"
    if not count:
        return "There is no pattern to compare. Lower the support, or show normal states."
    if not differing:
        return f"None of {counted(count, 'pattern')} is shown to differ {between}."
    verb = "differs" if differing == 1 else "differ"
    return f"{differing:,} of {counted(count, 'pattern')} {verb} {between}."


def subgroup_outcomes_finding(split: Subgroups) -> str:
    outcomes = split.patterns.context.outcomes
    assert outcomes is not None
    one, other = (
        f"{rate(outcomes.had_event[rows].sum(), outcomes.counted[rows].sum())} with {name}"
        for rows, name in zip(split.rows, split.names, strict=True)
    )
    return f"The rate of {outcomes.risk_of} is {one}, and {other}."


def subgroups_notes(split: Subgroups, disclosure: Disclosure = EXACT) -> list[str]:
    if disclosure.is_small(split.unknown, split.left_out):
        disclosure = replace(disclosure, rounded=True)
    total = disclosure.total
    return [
        f"The subgroups have {total(split.patients[0])} and {total(split.patients[1])} patients.",
        f"The trait is not recorded for {total(split.unknown)} more." * bool(split.unknown),
        f"Left out: {total(split.left_out, 'stay')} that ended within the window, or that came "
        "after the same person's first." * bool(split.left_out),
    ]


def subgroup_patterns_notes(split: Subgroups) -> list[str]:
    return [
        "A course is drawn from the bands, so patterns of its own variables are bound to differ."
        * split.by_course,
        f"A pattern differs if its p-value, corrected for their number, is under {SIGNIFICANT}.",
        "Each share counts those with the pattern and those without it: measured often enough, "
        "and with no more severe version. The ratio is the first share over the second.",
        f"The patterns are mined in everyone at {percent(split.support)} support, so one that is "
        "common only in a small subgroup needs a lower support.",
    ]


def subgroup_row(split: Subgroups, index: int) -> dict[str, str]:
    rates = split.rates
    counts = (
        (rates.events_with, rates.patients_with),
        (rates.events_without, rates.patients_without),
    )
    row = {"Pattern": capitalised(split.patterns.sentence(index))}
    for name, (shown, assessable) in zip(split.labels, counts, strict=True):
        row[name] = f"{rate(shown[index], assessable[index])} of {assessable[index]:,}"
    return row | {
        "Ratio (95% interval)": ratio(rates.ratio[index], rates.low[index], rates.high[index]),
        "Corrected p": p_value(rates.adjusted_p[index]).removeprefix("= "),
    }


def _support(share: float) -> str:
    """With a decimal, since many patterns only just cross the threshold."""
    return "–" if math.isnan(share) else f"{share:.1%}"


def _figures(run: Run) -> dict[str, str]:
    evidence, given = run.evidence, run.patterns.context.table.grid.preslotted
    normal = "hidden" if run.settings.search.abnormal_only else "shown"
    return {
        "Discretization": AS_GIVEN if given else run.settings.banding.label,
        "Patients": f"{run.patterns.database.patients:,}",
        "Support": percent(run.support),
        **({} if given else {"Normal states": normal}),
        "Patterns": f"{evidence.patterns:,}",
        "E": number(evidence.E),
        "J": number(evidence.J),
        "Q": number(evidence.Q),
    }
