"""Fuzzy results as sentences, records and cards. Patterns are worded as crisp ones are."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from evaluation.evidence import Evidence
from icu_patterns.display.blocks import Cards
from icu_patterns.display.pattern_cards import laid_out, picture, state_html
from icu_patterns.display.pattern_tables import has_small_outcome
from icu_patterns.display.sentences import limits_sentence
from icu_patterns.display.text import number, rate, share
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.pattern_set import BATCH_RECORDS
from icu_patterns.study.units import counted, listed, percent
from mining.fuzzy.rules import Rule
from mining.patterns import Pattern

from ..analysis.results import FuzzyResult, LevelResult
from ..settings import Fuzzy

FUZZY_TERMS = (
    "A value near a cut belongs partly to the bands on both sides, so a patient shows a pattern "
    "to a degree. Fuzzy support is the mean degree. A maximal pattern is part of no longer one "
    "that reaches it. A system or group is as deranged as its worst variable."
)
DEGREE_TERMS = (
    "A patient's degree says how fully they show the pattern's weakest event, in the slots that "
    "fit best."
)
_DEGREES = {"under 50%": (1, 49), "50% to 99%": (50, 99), "100%": (100, 100)}
LIFT_TERMS = "A lift of 1 is what chance would give if the two parts were unrelated."
RULE_TERMS = (
    "Confidence is the share of the “if” part's fuzzy support that goes on to the rest. Lift "
    "compares the rule with what it would be if its two parts were unrelated, found by taking the "
    "rest from other patients who were measured alike: 1 is no more than chance would give, and 2 "
    "is twice that. A rule that is as common in reverse says little about order. None shows a "
    "cause."
)


def fuzzy_finding(result: FuzzyResult) -> str:
    found = [(len(own.level.maximal), own.name) for own in result.levels]
    if not any(count for count, _ in found):
        cure = "show normal states" if result.abnormal_only else "choose other variables"
        return f"No fuzzy pattern reaches the thresholds. Lower them, or {cure}."
    (count, name), *lower = found
    parts = [f"{counted(count, 'maximal fuzzy pattern')} of {name}"]
    return f"{listed(parts + [f'{count:,} of {name}' for count, name in lower])}."


def fuzzy_limits(fuzzy: Fuzzy, result: LevelResult) -> str:
    """The limits in force that have no control in view."""
    least, grid = result.level.thresholds, result.graded.context.table.grid
    parts = [limits_sentence("order", None, fuzzy.max_length, grid)]
    parts += ["Normal states are hidden."] * fuzzy.abnormal_only
    if least.support > least.fuzzy_support:
        parts.append(f"At least {percent(least.support)} of the patients must show a pattern.")
    return " ".join(filter(None, parts))


def level_finding(result: LevelResult) -> str:
    level = result.level
    return (
        f"Level {level.number}, {result.name}: {counted(len(level.large), 'large pattern')} at "
        f"{percent(level.thresholds.fuzzy_support)} fuzzy support, {len(level.maximal):,} of them "
        f"maximal, and {counted(len(level.rules), 'strong rule')}."
    )


def level_words(result: LevelResult) -> str:
    return (
        f"{level_finding(result)} A pattern is large if it reaches that support, and a rule is "
        f"strong from {percent(result.level.thresholds.confidence)} confidence. {FUZZY_TERMS}"
    )


def filter_notices(result: FuzzyResult) -> list[str]:
    """What the filter dropped at each level, apart from the children of what it dropped before."""
    graded, notices = result.graded, []
    seen = "Abnormal" if result.abnormal_only else "Measured"
    for level in result.mined.levels:
        speaking = (name for name in level.too_rare if not graded.concepts[name].silent)
        if rare := [graded.outline.labels[name] for name in speaking]:
            notices.append(
                f"{seen} in under {percent(level.thresholds.support)} of patients, so left out of "
                f"level {level.number} along with any children: {listed(rare)}."
            )
    return notices


def degree_rows(
    result: LevelResult, pattern: Pattern, disclosure: Disclosure = EXACT
) -> list[dict[str, Any]]:
    """The patients who show a pattern faintly, mostly and fully. The groups add up to totals that
    other tables give, so one that is small withholds them all."""
    degrees, outcomes = result.level.database.memberships(pattern), result.graded.context.outcomes
    groups = {name: (low <= degrees) & (degrees <= high) for name, (low, high) in _DEGREES.items()}
    every, first = [degrees == 0, *groups.values()], disclosure.first_stays
    if disclosure.is_small(*((own if first is None else own & first).sum() for own in every)) or (
        outcomes and has_small_outcome(outcomes, disclosure, *every)
    ):
        raise disclosure.refusal()
    rows = []
    for name, group in groups.items():
        row = {"Degree": name, "Patients": int(group.sum())}
        if outcomes:
            counts = (int((group & own).sum()) for own in (outcomes.had_event, outcomes.counted))
            row[f"Outcome: {outcomes.event}"] = rate(*counts)
        rows.append(row)
    return rows


def rule_sentence(result: LevelResult, rule: Rule) -> str:
    halves = result.halves(rule)
    return f"If {halves.sentence(0)} ⇒ later {halves.sentence(1)}"


def rule_records(
    result: LevelResult, rows: np.ndarray, *, parts: bool = False
) -> Iterator[dict[str, Any]]:
    for start in range(0, len(rows), BATCH_RECORDS):
        rules = result.level.rules.listed(rows[start : start + BATCH_RECORDS])
        halves, every = result.halves(*rules), np.arange(2 * len(rules))
        words, events = halves.spelt_out(every), halves.parts(every)["events"]
        for at, rule in enumerate(rules):
            yield {
                "fuzzy_support": rule.fuzzy_support,
                "confidence": rule.confidence,
                "lift": rule.lift,
                "reverse_fuzzy_support": rule.reverse_support,
                "repeats": rule.repeats,
                "pattern": f"If {words[2 * at]} ⇒ later {words[2 * at + 1]}",
            } | ({"antecedent": events[2 * at], "consequent": events[2 * at + 1]} if parts else {})


def rule_sheet(result: LevelResult, places: np.ndarray) -> list[dict[str, Any]]:
    return [
        {"Rule": rule_sentence(result, rule), "Lift": round(rule.lift, 2)}
        | {"Confidence (%)": round(100 * rule.confidence, 1)}
        | {"Fuzzy support (%)": round(100 * rule.fuzzy_support, 1)}
        | {"In reverse (%)": round(100 * rule.reverse_support, 1)}
        for rule in result.level.rules.listed(places)
    ]


def listable_rules(level: LevelResult, disclosure: Disclosure) -> np.ndarray:
    if disclosure.min_group == 1:
        return np.arange(len(level.level.rules))
    return np.flatnonzero(disclosure.listable(level.large)[level.level.rules.sequence])


def rules_of_pattern(result: LevelResult, index: int) -> list[str]:
    """The strong rules that a large pattern splits into, each with its figures."""
    rules = result.level.rules
    return [
        f"{rule_sentence(result, rule)}: lift {rule.lift:.2f}, confidence {rule.confidence:.0%}, "
        f"in reverse {rule.reverse_support:.1%}."
        for rule in rules.listed(np.flatnonzero(rules.sequence == index))
    ]


def rule_card(result: LevelResult, rule: Rule) -> str:
    """A rule as HTML: its timeline, its two halves and its figures."""
    halves = result.halves(rule)
    words = f"If {halves.sentence(0, state_html)}<br>⇒ later {halves.sentence(1, state_html)}"
    figures = [
        f"lift <b>{rule.lift:.2f}</b>, confidence <b>{rule.confidence:.0%}</b>",
        f"fuzzy support {rule.fuzzy_support:.1%}",
        f"in reverse {rule.reverse_support:.1%}",
    ]
    return laid_out("rule", picture(result.large, rule.sequence), words, figures)


def rule_cards(result: LevelResult, places: np.ndarray, limit: int) -> Cards:
    rules = result.level.rules.listed(places[:limit])
    rows = [
        {"Lift": f"{rule.lift:.2f}", "Confidence": share(rule.confidence)}
        | {"Fuzzy support": f"{rule.fuzzy_support:.1%}", "Reversed": f"{rule.reverse_support:.1%}"}
        | {"Rule": rule_sentence(result, rule)}
        for rule in rules
    ]
    return Cards(lambda: [rule_card(result, rule) for rule in rules], lambda: rows, len(places))


def measures(evidence: Evidence) -> dict[str, float]:
    return {"maximal": evidence.patterns, "E": evidence.E, "J": evidence.J, "Q": evidence.Q}


def quality_rows(result: FuzzyResult, crisp: Sequence[Evidence] | None) -> list[dict[str, str]]:
    """E, J and Q of each level, beside those at fuzziness 0 where there are any."""
    rows = []
    for own in result.levels:
        bases = {"as set": own.evidence} | ({"0": crisp[own.level.number - 1]} if crisp else {})
        rows += [
            {"Level": f"{own.level.number}: {own.name}", "Fuzziness": fuzziness}
            | {"Maximal patterns": f"{base.patterns:,}"}
            | {"E": number(base.E), "J": number(base.J), "Q": number(base.Q)}
            for fuzziness, base in bases.items()
        ]
    return rows
