"""A pattern's patients in sentences."""

from icu_patterns.cohort.model import Cohort
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.patterns.pattern_set import Matches
from icu_patterns.study.units import counted, listed, slot_name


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
        place = whereabouts(matches.context.table.cohort)
        reasons = {
            f"left {place} or had the outcome by the window's end": known & ~outcomes.repeats,
            "a later stay of the same person": known & outcomes.repeats,
            unknown: ~known,
        }
        why = [f"{text}: {n:,}" for text, who in reasons.items() if (n := int((left & who).sum()))]
        parts.append(
            f"Of the {counted(everyone, 'patient')} with it, outcome figures take {compared:,} "
            f"and leave out {everyone - compared:,} ({'; '.join(why)})."
        )
    return " ".join(parts)
