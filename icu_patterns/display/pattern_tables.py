"""Patterns and their patients as rows."""

import math
from typing import Any

import numpy as np

from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import WITHHELD, rate, ratio, share
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import Outcomes, event_noun
from icu_patterns.study.patterns.adjusted import RiskEstimate
from icu_patterns.study.patterns.pattern_set import Figures, Matches, PatternSet, counts
from icu_patterns.study.units import listed

_EXACT_FIGURES = ("events_", "patients_", "log_odds")  # how their names start
_ESTIMATES = ("risk_ratio", "adjusted_")


def pattern_row(patterns: PatternSet, index: int, record: Figures) -> dict[str, str]:
    """A card as a row of text."""
    row = {"Patients": f"{patterns.patients[index]:,}"}
    if "support" in record:
        row["Support"] = share(record["support"])
    if "fuzzy_support" in record:
        row["Fuzzy support"] = f"{record['fuzzy_support']:.1%}"
    if outcomes := patterns.context.outcomes:
        row["Outcome"] = record.get("event", outcomes.event)
        row |= {group.title(): rate(*counts(record, group)) for group in ("with", "without")}
    if "adjusted_risk_ratio" in record:
        row["Adjusted ratio"] = ratio_of(record, "adjusted_risk_ratio")
    words = filter(
        None, [patterns.sentence(index), similar_words(patterns, index), patterns.caution(index)]
    )
    return row | {"Pattern": " … ".join(words)}


def plain_name(patterns: PatternSet, index: int) -> str:
    """Its sentence without the cuts."""
    return capitalised(patterns.sentence(index, lambda state, _: state.text))


def ratio_of(record: Figures, name: str) -> str:
    return ratio(*(record[name + end] for end in ("", "_low", "_high")))


def similar_words(patterns: PatternSet, index: int) -> str:
    similar = len(patterns.family(index)[1])
    return f"and {similar:,} similar" if similar else ""


def risk_sentence(
    patterns: PatternSet, index: int, disclosure: Disclosure = EXACT, when: str = ""
) -> str:
    """A headline with the adjusted ratio and no full stop. Empty without a clear one."""
    outcomes, found = patterns.context.outcomes, patterns.adjusted([index])
    value = math.nan if found.low[0] <= 1 <= found.high[0] else found.ratio[0]
    if not outcomes or math.isnan(value) or disclosure.has_small_cell(patterns.records([index])[0]):
        return ""
    event = event_noun(outcomes.classes[patterns.rated_class(index)])
    words = plain_name(patterns, index) + when
    times = f"{value:.1f}" if value >= 1.15 else f"{value:.2f}"
    words += "," * (", " in words)
    return f"{words} goes with {times} times the risk of {event}{beyond(patterns.context)}"


def beyond(context: Context) -> str:
    return f", beyond {listed(context.adjusters.labels)}" if context.adjusters else ""


def adjusters_note(context: Context, disclosure: Disclosure = EXACT) -> str:
    if not (context.adjusters and context.outcomes):
        return ""
    text = f"Adjusted ratios hold {listed(context.adjusters.labels)} equal."
    if unknown := int((context.adjusters.incomplete & context.outcomes.counted).sum()):
        lacking = disclosure.total(unknown, "patient")
        text += f" Where one is not recorded ({lacking}), that counts as a value of its own."
    return text


def summary_records(
    patterns: PatternSet, indices: np.ndarray, disclosure: Disclosure
) -> list[dict[str, Any]]:
    """The records, less the figures that rest on a small group or would reveal one."""
    records, outcomes = patterns.records(indices), patterns.context.outcomes
    if outcomes is None:
        return records
    columns = patterns.columns(indices)
    small = disclosure.has_small_cell(columns)
    hidden = small | disclosure.is_small(patterns.patients[indices] - columns["patients_with"])
    compared = np.add(counts(columns, "with"), counts(columns, "without"))
    for group in [
        compared,
        *([counts(columns, "with_suffix")] if "patients_with_suffix" in columns else []),
    ]:
        hidden |= disclosure.reveals(outcomes, *group)
    for row in np.flatnonzero(hidden):
        for name, value in (record := records[row]).items():
            if name.startswith(_EXACT_FIGURES):
                record[name] = WITHHELD
            elif name.startswith(_ESTIMATES):
                record[name] = WITHHELD if small[row] else float(f"{value:.2g}")
            elif name == "score":
                record[name] = WITHHELD if small[row] else round(value, 2)
    return records


def has_small_outcome(outcomes: Outcomes, disclosure: Disclosure, *groups: np.ndarray) -> bool:
    """Whether only a few in some group had, or did not have, the outcome."""
    sides = outcomes.had_event, outcomes.counted & ~outcomes.had_event
    return bool(disclosure.is_small(*((who & side).sum() for who in groups for side in sides)))


def hides_counts(outcomes: Outcomes, disclosure: Disclosure, shown: np.ndarray) -> bool:
    """Exact counts would give away a total that is rounded, or the few who do not count."""
    return disclosure.rounded or bool(disclosure.is_small((shown & ~outcomes.counted).sum()))


def group_rows(matches: Matches, disclosure: Disclosure = EXACT) -> list[dict[str, Any]]:
    """Between them, the groups hold every patient whose outcome counts. So it is all or none."""
    groups, outcomes, rows = matches.groups, matches.context.outcomes, []
    assert outcomes is not None
    named = {"With the pattern": groups.shown, "Without it": groups.without}
    named |= {"Only a more severe version": groups.worse} if groups.worse.any() else {}
    named |= {"Not assessable": ~groups.assessable}
    if hides_counts(outcomes, disclosure, groups.shown) or has_small_outcome(
        outcomes, disclosure, *named.values()
    ):
        return []
    for name, who in named.items():
        events, patients = (
            int((who & own).sum()) for own in (outcomes.had_event, outcomes.counted)
        )
        rows.append(
            {"Group": name, "Patients": patients, f"Outcome: {outcomes.event}": events}
            | {"Rate": rate(events, patients)}
        )
    return rows


def comparison_sentence(matches: Matches, crude: RiskEstimate, adjusted: RiskEstimate) -> str:
    """A pattern that is no finding gets no intervals, which would make it look like one."""
    assert matches.context.outcomes is not None
    if not (crude.shown.patients and crude.other.patients):
        return "There is nobody to compare with."
    text = (
        f"{capitalised(matches.context.outcomes.event)}: {rate(*crude.shown)} of "
        f"{crude.shown.patients:,} with the pattern, and {rate(*crude.other)} of "
        f"{crude.other.patients:,} in this group."
    )
    named = {"risk ratio": crude} | ({"adjusted": adjusted} if matches.context.adjusters else {})
    if ratios := [
        f"{name} {ratio(own.ratio, own.low if matches.beyond_chance else math.nan, own.high)}"
        for name, own in named.items()
        if own.ratio >= 0
    ]:
        text += f" {capitalised('; '.join(ratios))}."
    if not matches.beyond_chance:
        text += " This pattern is not a finding, and any difference could be chance."
    return text
