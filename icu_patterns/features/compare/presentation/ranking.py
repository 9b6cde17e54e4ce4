"""The ranking of bases, as sentences and as rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evaluation.evidence import MIN_RANKED
from icu_patterns.cohort.model import Variable
from icu_patterns.display.sentences import KINDS, limits_sentence
from icu_patterns.display.text import number, share
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import SlotTable
from icu_patterns.study.units import counted, listed, percent

from ..analysis.comparison import AS_GIVEN, RankedBase, by_rank, leaders
from ..analysis.robustness import CLEAR_WINS, Bootstrap
from ..analysis.spec import ComparisonSpec
from ..settings import Comparison

BASE = (
    "A base is the set of longest (maximal) patterns under one discretization, or way of cutting "
    "values into bands, and one support, the least share of patients who must show a pattern."
)
COHERENT = "Coherent means only a high Q."
COLUMNS = {
    "Patterns": "the maximal patterns in the base",
    "Mean length": "events per pattern; an event is one variable in one band at one time",
    "Normal events": "the share of those events that say only “normal” or “typical”",
    "Patients covered": "the share of patients who show at least one of the patterns",
    "Q shuffled": "Q after each variable's values are dealt at random over patients and slots",
    "Rank at support": "the rank among the bases of the same support",
}
FURTHER_MEASURES = {
    "Non-specificity": "grows with the logarithm of the patterns' lengths (Dubois and Prade)",
    "Confusion": "grows as the patients are spread over more patterns (Höhle)",
    "Discord": "conflict as in E, but counting how many events are shared (Klir and Ramer)",
}


def base_name(base: RankedBase) -> str:
    return f"{base.label} at {percent(base.support)}"


def interval(bounds: tuple[float, float], decimals: int = 3) -> str:
    return "–" if math.isnan(bounds[0]) else "–".join(number(end, decimals) for end in bounds)


def win_share(wins: float) -> str:
    """To a tenth of a per cent, so that no lead is rounded up to a clear one."""
    return percent(math.floor(round(1000 * wins, 6)) / 1000)


def ranking_finding(bases: Sequence[RankedBase], sure: Bootstrap | None = None) -> str:
    first = leaders(bases)
    if not first:
        cure = "Add a higher support, or choose fewer variables."
        if not all(base.profile.refusal for base in bases):
            cure = f"A base needs {MIN_RANKED} patterns: add a lower support, or more variables."
        return f"No base can be ranked. {cure}"
    where = f"under {listed([base_name(base) for base in first])}"
    if first[0].label == AS_GIVEN:
        where = f"at {listed([percent(base.support) for base in first])}"
    text = (
        f"These patients' patterns are most coherent {where} support "
        f"({'joint ' * (len(first) > 1)}highest Q, {number(first[0].evidence.Q)})"
    )
    if sum(base.rank is not None for base in bases) == 1:
        return f"{text}, but no other base is ranked."
    if sure is None:
        return f"{text}."
    leader, wins = first[0], sure.of(first[0]).wins
    who = "it" if len(first) == 1 else "each"
    # The question is which discretization leads; its own supports are not its rivals.
    if any(base.banding != leader.banding for base in bases):
        wins, who = sure.wins(leader.banding), leader.label
    verdict = "and clearly so" if wins >= CLEAR_WINS else "but it is too close to call"
    return f"{text}, {verdict}: {who} wins {win_share(wins)} of {sure.resamples:,} resamples."


def compared_sentence(spec: ComparisonSpec, table: SlotTable) -> str:
    """What is compared, with every choice and limit that is in force."""
    bases, states = len(spec.bandings) * len(spec.supports), ""
    if not table.grid.preslotted:
        states = ", “or worse” states" if spec.or_worse else ", exact bands"
        states += f", normal states {'hidden' if spec.abnormal_only else 'included'}"
    rules = spec.rules
    limits = limits_sentence(rules.kind, rules.maxspan, rules.max_length, table.grid)
    return (
        f"{counted(bases, 'base')} of {counted(len(table), 'patient')}: "
        f"{KINDS[rules.kind].lower()}{states}. {limits}"
    ).rstrip()


def resampling_notes(bases: Sequence[RankedBase], sure: Bootstrap) -> list[str]:
    """What the resamples are, who else won them, and in how many a base had no rank."""
    notes = [
        "A resample draws as many patients again at random, with repeats, and learns the cuts "
        "anew. A base wins one by having its highest Q. A discretization's lead is clear if its "
        f"bases together win {percent(CLEAR_WINS)}."
    ]
    wins = {base.label: sure.wins(base.banding) for base in bases}
    if 1 < len(wins) < len(bases) and any(wins.values()):
        best = sorted(filter(wins.get, wins), key=wins.__getitem__, reverse=True)
        shares = listed([f"{label} {win_share(wins[label])}" for label in best])
        notes.append(f"Wins by discretization, at any support: {shares}.")
    unranked = [f"{base_name(b)} in {sure.of(b).unranked:,}" for b in bases if sure.of(b).unranked]
    if not unranked:
        return [*notes, "Every base could be ranked in every resample."]
    return [
        *notes,
        f"Some bases could not be ranked in some of the {sure.resamples:,} resamples, which they "
        f"lose and their intervals leave out: {listed(unranked)}.",
    ]


def unranked_notes(bases: Sequence[RankedBase]) -> list[str]:
    """Why each base without a rank has none."""
    notes = [
        f"{base_name(b)} is not ranked. {b.profile.refusal}" for b in bases if b.profile.refusal
    ]
    small = [
        f"{base_name(base)} ({counted(base.evidence.patterns, 'pattern')})"
        for base in bases
        if not (base.rank or base.profile.refusal)
    ]
    if small:
        notes.append(
            f"Not ranked: {listed(small)}. Q rewards an almost empty base, so a base needs "
            f"{MIN_RANKED} patterns for a rank."
        )
    return notes


def shuffle_note(bases: Sequence[RankedBase]) -> str:
    """The caveat that goes with every Q, and what the leader scores on noise."""
    text = "Q never looks at the outcome, so the highest Q need not be the most useful."
    first = leaders(bases)
    if not first or math.isnan(_shuffled_q(first[0])):
        return text
    return (
        f"{text} With the values shuffled, which leaves no real course to find, "
        f"{base_name(first[0])} scores {number(first[0].shuffled_q)} against its "
        f"{number(first[0].evidence.Q)}."
    )


def fallback_note(variables: Sequence[Variable], bases: Sequence[RankedBase]) -> str:
    """Where a clinical base is not clinical."""
    lacking = [one.label for one in variables if one.clinical is None and not one.categories]
    if not lacking or all(base.banding.learnt_by != "clinical" for base in bases):
        return ""
    return f"There are no clinical cuts for {listed(lacking)}, so mean ± SD stands in for them."


def settings_notes(settings: Settings, bases: Sequence[RankedBase]) -> list[str]:
    """Where the settings of the Patterns page differ from those compared."""
    if all(base.label == AS_GIVEN for base in bases):
        return []
    notes, hidden = [], Comparison.of(settings).abnormal_only
    if settings.search.abnormal_only != hidden:
        here, there = ("hide", "shows") if hidden else ("include", "hides")
        notes.append(
            f"These bases {here} normal states and the Patterns page now {there} them, so its "
            "E, J and Q differ."
        )
    if settings.search.or_worse != Comparison.of(settings).or_worse:
        kinds = ("exact bands", "“or worse” states")
        here, there = kinds[::-1] if Comparison.of(settings).or_worse else kinds
        notes.append(f"These bases use {here}, while the Patterns page now uses {there}.")
    if all(base.banding.method != settings.banding.method for base in bases):
        notes.append(f"{settings.banding.label}, chosen in the sidebar, is not among them.")
    return notes


def rank_row(base: RankedBase, sure: Bootstrap | None = None) -> dict[str, str]:
    """The few figures that fit beside the scatter."""
    row = {"Rank": str(base.rank or "–"), "Base": base_name(base), "Q": number(base.evidence.Q)}
    return row | (_resampled(base, sure) if sure else {"Patterns": _patterns(base)})


def disclosed_ranking(bases: Sequence[RankedBase], disclosure: Disclosure) -> list[RankedBase]:
    """The bases by rank, without a coverage that all but a few patients make up."""
    everyone = disclosure.searched
    return [
        replace(base, profile=replace(base.profile, coverage=math.nan))
        if disclosure.splits(np.rint(base.profile.coverage * everyone), everyone)
        else base
        for base in by_rank(bases)
    ]


def ranking_rows(
    bases: Sequence[RankedBase], sure: Bootstrap | None, disclosure: Disclosure
) -> list[dict[str, str]]:
    return [ranking_row(base, sure) for base in disclosed_ranking(bases, disclosure)]


def ranking_row(base: RankedBase, sure: Bootstrap | None = None) -> dict[str, str]:
    evidence, profile = base.evidence, base.profile
    return {
        "Rank": str(base.rank or "–"),
        "Discretization": base.label,
        "Support": percent(base.support),
        "Q": number(evidence.Q),
        **(_resampled(base, sure) if sure else {}),
        "Q shuffled": number(_shuffled_q(base)),
        "E": number(evidence.E),
        "J": number(evidence.J),
        "Patterns": _patterns(base),
        "Mean length": number(profile.mean_length, 1),
        "Normal events": share(profile.normal_share),
        "Patients covered": share(profile.coverage),
        "Rank at support": str(base.rank_at_support or "–"),
    }


def further_measures_row(base: RankedBase) -> dict[str, str]:
    evidence = base.evidence
    return {
        "Base": base_name(base),
        "Q": number(evidence.Q),
        "Non-specificity": number(evidence.non_specificity),
        "Confusion": number(evidence.confusion),
        "Discord": number(evidence.discord),
    }


def base_record(base: RankedBase, sure: Bootstrap | None = None) -> dict[str, Any]:
    """A flat, unrounded record."""
    evidence, profile = base.evidence, base.profile
    record = {
        "discretization": base.banding.method,
        "support": base.support,
        "maximal": None if profile.refusal else evidence.patterns,
        "E": evidence.E,
        "J": evidence.J,
        "Q": evidence.Q,
        "rank": base.rank,
        "rank_at_support": base.rank_at_support,
        "mean_length": profile.mean_length,
        "normal_share": profile.normal_share,
        "coverage": profile.coverage,
        "shuffled_Q": _shuffled_q(base),
        "non_specificity": evidence.non_specificity,
        "confusion": evidence.confusion,
        "discord": evidence.discord,
    }
    if sure:
        spread = sure.of(base)
        for name in "EJQ":
            record[f"{name}_low"], record[f"{name}_high"] = getattr(spread, name)
        record |= {"wins": spread.wins, "unranked_resamples": spread.unranked}
    return record


def _shuffled_q(base: RankedBase) -> float:
    """The items of a discretized file have one value each, so a shuffle would change nothing."""
    return math.nan if base.label == AS_GIVEN else base.shuffled_q


def _patterns(base: RankedBase) -> str:
    return "too many" if base.profile.refusal else f"{base.evidence.patterns:,}"


def _resampled(base: RankedBase, sure: Bootstrap) -> dict[str, str]:
    return {"95% interval": interval(sure.of(base).Q), "Wins": win_share(sure.of(base).wins)}
