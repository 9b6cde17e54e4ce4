"""Patterns and findings in words."""

from evaluation.evidence import MIN_RANKED, Evidence
from icu_patterns.cohort.grid import Grid
from icu_patterns.display.text import number
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.giveaways import Giveaway
from icu_patterns.study.patterns.crisp import DEFAULT_SUPPORT, CrispResult
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.units import capitalised, counted, duration, gap_name, listed, percent
from mining.patterns import Kind

KINDS: dict[Kind, str] = {
    "timed": "Exact gaps",
    "order": "In order, any gaps",
    "anchored": "Fixed times",
}
MEASURES = (
    "E is how much the patterns conflict, by having no event in common. J is how unspecific they "
    "are: it grows with their length. Q is higher the nearer both are to 0."
)
PATTERN_TERMS = (
    "Support is the share of patients who show a pattern. A pattern is frequent if it reaches the "
    "support, and maximal if no other frequent pattern contains it. A state is judged once per "
    "slot, and “for” a time means in every slot of it."
)
PICKED = (
    "“Without” means measured at times that could have shown the pattern, and showing neither it "
    "nor a more severe version. The patterns were picked from these patients, so expect smaller "
    "differences in others. Even a confirmed one need not cause the outcome."
)
FEW = f"Q rewards an almost empty base: it means little below {MIN_RANKED} patterns."


def q_note(evidence: Evidence) -> str:
    e, j, q = map(number, (evidence.E, evidence.J, evidence.Q))
    return f"This base of patterns has E {e}, J {j} and Q {q}." + f" {FEW}" * (
        not evidence.rankable
    )


def states_phrase(abnormal_only: bool, or_worse: bool = False) -> str:
    """For the methods."""
    text = f"{'leaving out' if abnormal_only else 'including'} normal or typical states"
    return text + ", and with each abnormal state holding in more severe bands too" * or_worse


def limits_sentence(kind: Kind, span: int | None, length: int | None, grid: Grid) -> str:
    """The limits that are in force, if any. `span` is in slots."""
    limits = [counted(length, "event")] if length else []
    if span is not None and kind != "anchored":
        limits.append(f"{gap_name(grid, span)} from first to last event" if span else "one slot")
    return f"Patterns are limited to {listed(limits)}." if limits else ""


def patterns_finding(result: CrispResult) -> str:
    found, patients = len(result.patterns), result.patterns.database.patients
    among = f"at least {percent(result.support)} of {counted(patients, 'patient')}"
    if not found:
        all_states = any(state.level == 0 for state in result.patterns.states)
        cure = "choose other variables" if all_states else "show normal states"
        if (table := result.patterns.context.table).cut_short:
            window = duration(table.grid.window_hours)
            among += f" within the window of {window}. Choose a longer window, lower"
        else:
            among += ". Lower"
        return f"No pattern occurs in {among} the support, or {cure}."
    return f"{counted(found, 'maximal pattern')} {'occurs' if found == 1 else 'occur'} in {among}."


def support_notice(result: CrispResult) -> str:
    return result.raised * (
        f"The usual support of {percent(DEFAULT_SUPPORT)} gives too many patterns to search, so "
        f"{percent(result.support)} is used."
    )


def giveaway_notice(found: Giveaway) -> str:
    return (
        f"{capitalised(found.label)} predicts the outcome almost perfectly by itself (AUROC "
        f"{found.auroc:.2f}). If it gives the outcome away, results with it mean nothing."
    )


def opened_finding(patterns: SequencePatterns, index: int) -> str:
    patients, risks = int(patterns.patients[index]), patterns.risks
    text = f"{counted(patients, 'patient')} {'shows' if patients == 1 else 'show'} this pattern"
    outcomes = patterns.context.outcomes
    if not (risks and outcomes and risks.adjusted_p[index] >= 0 and risks.ratio[index] >= 0):
        return f"{text}."
    if not risks.clear[index]:
        return f"{text}. Any difference in their outcome could be chance."
    if adjusters := patterns.context.adjusters:
        adjusted, held = patterns.adjusted([index]), listed(adjusters.labels)
        if adjusted.low[0] <= 1 <= adjusted.high[0]:
            return f"{text}. With {held} held equal, the difference in outcome could be chance."
        if (adjusted.ratio[0] - 1) * (risks.ratio[index] - 1) < 0:
            return f"{text}. Its link to the outcome reverses with {held} held equal."
    side = "higher" if risks.ratio[index] > 1 else "lower"
    return f"{text}. It is associated with a {side} risk of the outcome ({outcomes.event})."


def risk_terms(patterns: SequencePatterns) -> str:
    """What the figures beside each pattern mean."""
    if patterns.context.outcomes is None:
        return ""
    text = (
        "The risk ratio is the outcome rate with the pattern over the rate without it. “Without” "
        "means measured often enough to show it, and showing neither it nor a more severe version."
    )
    if patterns.fuzzy:
        text += " Here a patient has a pattern from a degree of 50%."
    if not patterns.context.in_sample:
        text += (
            " The 95% interval follows the ratio, and the p-value is corrected for the number of "
            "patterns in the base."
        )
    return f"{text} Patterns are associated with outcomes; they need not cause them."


def who_counts(context: Context, disclosure: Disclosure = EXACT) -> str:
    """Whose outcome the statistics rest on, and whose they leave out."""
    outcomes, total = context.outcomes, disclosure.total
    if outcomes is None:
        return "These data have no outcome, so no outcome figures are shown."
    patients, events = int(outcomes.counted.sum()), int(outcomes.had_event.sum())
    text = (
        f"Outcome figures rest on {total(patients, 'patient')} ({outcomes.event}: {total(events)})"
    )
    if context.held_out:
        text += ", from the half whose outcome the cuts were not learnt from"
    text += "."
    left, left_events = outcomes.left_early
    if left:
        among = f" ({outcomes.event}: {total(left_events)})" * (not disclosure.is_small(left))
        text += (
            f" They leave out {total(left)}{among} who had left "
            f"{whereabouts(context.table.cohort)} or had the outcome by the window's end, and so "
            "could not show a late pattern."
        )
        text += " Choose a shorter window." * (not patients)
    if outcomes.later_stays:
        later = total(outcomes.later_stays, "later stay")
        text += f" Only each person's first stay counts, which leaves out {later}."
    if outcomes.unknown and not context.held_out:
        text += f" The outcome of {total(outcomes.unknown, 'patient')} is not known."
    if context.in_sample:
        text += (
            " The cuts were learnt from these same outcomes, so the risk ratios look too good, "
            "and no intervals or p-values are given."
        )
    return text
