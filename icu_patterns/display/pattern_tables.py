"""Patterns and their patients as rows."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from icu_patterns.cohort.model import Cohort, Trait
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import WITHHELD, rate, ratio, share
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import event_noun
from icu_patterns.study.patterns.adjusted import RiskEstimate
from icu_patterns.study.patterns.pattern_set import Matches, PatternSet
from icu_patterns.study.units import counted, listed, slot_name

Figures = Mapping[str, Any]  # one pattern's record, or the columns of many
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
    words = filter(None, [patterns.sentence(index), similar_words(patterns, index)])
    return row | {"Pattern": " … ".join(words)}


def ratio_of(record: Figures, name: str) -> str:
    return ratio(*(record[name + end] for end in ("", "_low", "_high")))


def similar_words(patterns: PatternSet, index: int) -> str:
    similar = len(patterns.family(index)[1])
    return f"and {similar:,} similar" if similar else ""


def risk_sentence(
    patterns: PatternSet, index: int, disclosure: Disclosure = EXACT, when: str = ""
) -> str:
    """A headline with the adjusted ratio and no full stop. Empty if it has none to give."""
    outcomes, (value,) = patterns.context.outcomes, patterns.adjusted([index]).ratio
    if (
        not outcomes
        or math.isnan(value)
        or has_small_cell(patterns.records([index])[0], disclosure)
    ):
        return ""
    event = event_noun(outcomes.classes[patterns.rated_class(index)])
    words = capitalised(patterns.sentence(index, lambda state, _: state.text)) + when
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


def counts(figures: Figures, group: str) -> tuple[Any, Any]:
    """(events, patients) of the group "with", "without" or "with_suffix"."""
    return figures[f"events_{group}"], figures[f"patients_{group}"]


def has_small_cell(figures: Figures, disclosure: Disclosure) -> np.ndarray:
    """Whether outcome figures rest on a small group, or differ from each other by one."""
    groups = [counts(figures, "with"), counts(figures, "without")]
    if "patients_with_suffix" in figures:
        groups.append(tuple(np.subtract(counts(figures, "with_suffix"), groups[0])))
    return np.any([disclosure.splits(*group) for group in groups], axis=0)


def summary_records(
    patterns: PatternSet, indices: np.ndarray, disclosure: Disclosure
) -> list[dict[str, Any]]:
    """The records, less the figures that rest on a small group or would reveal one."""
    records, outcomes = patterns.records(indices), patterns.context.outcomes
    if outcomes is None:
        return records
    columns = patterns.columns(indices)
    small = has_small_cell(columns, disclosure)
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
                record[name] = round(value, 2)
    return records


def group_rows(matches: Matches) -> list[dict[str, Any]]:
    """Between them, the groups hold every patient whose outcome counts."""
    groups, outcomes, rows = matches.groups, matches.context.outcomes, []
    assert outcomes is not None
    named = {"With the pattern": groups.shown, "Without it": groups.without}
    named |= {"Only a more severe version": groups.worse} if groups.worse.any() else {}
    for name, who in (named | {"Not assessable": ~groups.assessable}).items():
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


def patient_columns(cohort: Cohort, matches: Matches, rows: np.ndarray) -> dict[str, list[Any]]:
    table, outcomes = matches.context.table, matches.context.outcomes
    patients = table.patients[rows]
    slots = [slot_name(table.grid, slot) for slot in range(table.grid.slots)]
    columns: dict[str, list[Any]] = {
        "Patient": [cohort.ids[patient] for patient in patients],
        "Pattern starts": [slots[slot] for slot in matches.slots[rows, :, 0].min(axis=1)],
    }
    if matches.degrees is not None:
        columns["Degree (%)"] = matches.degrees[rows].tolist()
    if outcomes:
        columns["Outcome"] = [(*outcomes.classes, "–")[code] for code in outcomes.recorded[rows]]
        if not outcomes.counted[matches.groups.shown].all():
            columns["In outcome figures"] = ["yes" if n else "no" for n in outcomes.counted[rows]]
    for trait in cohort.traits.values():
        values = trait.values[patients].round(2).tolist()
        columns[trait.label] = [_trait(trait, v) for v in values] if trait.categories else values
    return columns


def patient_story(cohort: Cohort, matches: Matches, row: int) -> str:
    """Where one patient shows the pattern."""
    grid, outcomes = matches.context.table.grid, matches.context.outcomes
    events = [
        f"{state.text} ({' to '.join(dict.fromkeys(slot_name(grid, slot) for slot in span))})"
        for state, span in zip(matches.states, matches.slots[row].tolist(), strict=True)
    ]
    text = f"Patient {cohort.ids[matches.context.table.patients[row]]}: {listed(events)}."
    if matches.degrees is not None:
        text += f" Degree: {matches.degrees[row]}%, in the slots that fit best."
    if outcomes and outcomes.recorded[row] >= 0:
        text += f" Outcome: {outcomes.classes[outcomes.recorded[row]]}."
    return text


def who_shows(matches: Matches) -> str:
    """Why the patients who are listed, counted and compared differ in number, if they do."""
    shown, outcomes, parts = matches.groups.shown, matches.context.outcomes, []
    everyone = int(shown.sum())
    if matches.degrees is not None and (faint := int(((matches.degrees > 0) & ~shown).sum())):
        parts.append(
            f"Of the {everyone + faint:,} who show it to some degree, the curves and the list take "
            f"the {everyone:,} with a degree of 50% or more."
        )
    if outcomes and (compared := int((shown & outcomes.counted).sum())) < everyone:
        left, known = shown & ~outcomes.counted, outcomes.recorded >= 0
        unknown = "no recorded outcome" + " or used to learn the cuts" * matches.context.held_out
        reasons = {
            "left the unit or had the outcome by the window's end": known & ~outcomes.repeats,
            "a later stay of the same person": known & outcomes.repeats,
            unknown: ~known,
        }
        why = [f"{text}: {n:,}" for text, who in reasons.items() if (n := int((left & who).sum()))]
        parts.append(
            f"Of the {counted(everyone, 'patient')} with it, outcome figures take {compared:,} "
            f"and leave out {everyone - compared:,} ({'; '.join(why)})."
        )
    return " ".join(parts)


def _trait(trait: Trait, value: float) -> str:
    return "–" if math.isnan(value) else trait.categories[int(value)]
