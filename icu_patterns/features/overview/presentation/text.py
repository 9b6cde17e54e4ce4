"""Typical courses as sentences and rows."""

import math
from collections.abc import Sequence
from typing import Any

from evaluation.outcomes import SIGNIFICANT
from evaluation.steadiness import MIN_JACCARD, MIN_SHARE, RESAMPLES
from icu_patterns.display.text import WITHHELD, number, p_value, rate, ratio, share
from icu_patterns.features.compare.analysis.comparison import RankedBase, leaders
from icu_patterns.features.compare.presentation.ranking import base_name
from icu_patterns.study.courses.typical import TypicalCourse, TypicalCourses
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.outcomes import Outcomes, event_noun
from icu_patterns.study.patterns.adjusted import RiskEstimate
from icu_patterns.study.settings import Banding
from icu_patterns.study.units import capitalised, counted, duration, listed, percent

from ..analysis import CourseCounts, course_counts

WHAT_Q_IS = (
    "Q says how clear the frequent patterns are under each discretization, which is a way of "
    "cutting values into bands. It ignores the outcome. Compare ranks them all."
)
SIDES = ("this course", "the others")
TABLE_TERMS = (
    "Median (quartiles), or patients (share of those in whom it is recorded). SMD is the "
    "standardised mean difference, this course less the others; beyond about ±0.1 they differ "
    "noticeably."
)
STABILITY = (
    f"Stability is how well a course comes back when the patients are drawn again {RESAMPLES} "
    f"times (the mean Jaccard index: 1 is exactly, and {MIN_JACCARD} is required)."
)


def courses_finding(found: TypicalCourses, disclosure: Disclosure = EXACT) -> str:
    table, outcomes = found.context.table, found.context.outcomes
    of = f" of {table.variables[0].label}" * (len(table.variables) == 1)
    if not found.steady:
        return f"No steady courses{of} were found in these {counted(len(table), 'patient')}."
    counts = course_counts(found, disclosure)[: len(found.found)]
    lead = f"Of {len(counts)} typical courses{of}"
    rated = [own for own in counts if own.outcome]
    if outcomes and rated and _stands_out(found, (worst := rated[-1]).course):
        which = "worst" if rated == counts else "worst whose outcome can be given"
        return f"{lead}, the {which} is “{worst.name}”: {_had(outcomes, worst, disclosure)}."
    largest = max(counts, key=lambda own: own.course.patients)
    size = f": {rate(largest.patients, len(table))} of the patients" if largest.patients else ""
    return f"{lead}, the commonest is “{largest.name}”{size}."


def _had(outcomes: Outcomes, counts: CourseCounts, disclosure: Disclosure = EXACT) -> str:
    verb = "died" if outcomes.event == "died" else f"had {event_noun(outcomes.event)}"
    return f"{_rate(counts, disclosure)} {verb}"


def _rate(counts: CourseCounts, disclosure: Disclosure) -> str:
    """With its denominator, where some of the course's patients do not count in it."""
    assert counts.outcome is not None
    among = counts.outcome.patients
    fewer = among != counts.course.patients and disclosure.min_group == 1
    return share(counts.outcome.share) + f" of {among:,}" * fewer


def _stands_out(found: TypicalCourses, course: TypicalCourse) -> bool:
    at, risks = found.courses.index(course), found.risks
    return bool(risks and risks.adjusted_p[at] < SIGNIFICANT and risks.ratio[at] > 1)


def course_notices(found: TypicalCourses, banding: Banding) -> list[str]:
    """What a reader must know to take the picture rightly."""
    risks, notices = found.risks, list(found.context.table.notices)
    if not found.steady:
        notices.append(
            f"No split into groups of at least {percent(MIN_SHARE)} came back when the patients "
            "were drawn again, so the picture shows them together. More patients, fewer variables "
            "or longer slots may give steady courses."
        )
    elif risks and not (risks.adjusted_p < SIGNIFICANT).any():
        notices.append("Any difference in outcome between these courses could be chance.")
    if risks and risks.patients_with.sum() < len(found.context.table):
        notices.append(
            "Outcome rates count each person once, and only if they were still in "
            f"{whereabouts(found.context.table.cohort)} at the window's end and their outcome is "
            "known."
        )
    if banding.needs_outcome:
        notices.append(
            "The courses use clinical ranges, since the chosen cuts were learnt from the outcome."
        )
    return notices


def map_key(found: TypicalCourses) -> str:
    grid = found.context.table.grid
    return (
        f"Each map spans {duration(grid.window_hours)}, in slots of "
        f"{duration(grid.slot_hours)}. Colour is the mean band, and an arrow the band of the "
        "median patient, whom the name describes. Courses are found without the outcome. They "
        "summarise these patients, and do not prove that natural types exist."
    )


def withheld_note(found: TypicalCourses, disclosure: Disclosure) -> str:
    counts = course_counts(found, disclosure)
    last = " Such courses come last, whatever their outcome." * bool(found.risks)
    return any(not own.patients or (found.risks and not own.outcome) for own in counts) * (
        f"A figure is withheld if it rests on fewer than {disclosure.min_group} people, or would "
        f"reveal one that does.{last}"
    )


def outcome_words(found: TypicalCourses, counts: CourseCounts, disclosure: Disclosure) -> str:
    """Under a map. Empty without an outcome."""
    if (outcomes := found.context.outcomes) is None:
        return ""
    if counts.outcome is None:
        return f"outcome {WITHHELD}"
    if not counts.outcome.patients:
        return "nobody counts"
    rated = _rate(counts, disclosure)
    return f"{rated} died" if outcomes.event == "died" else f"{outcomes.event}: {rated}"


def course_rows(found: TypicalCourses, disclosure: Disclosure = EXACT) -> list[dict[str, str]]:
    outcomes, everyone, rows = found.context.outcomes, len(found.context.table), []
    for own in course_counts(found, disclosure):
        size = f"{own.patients:,} ({rate(own.patients, everyone)})" if own.patients else WITHHELD
        row = {"Course": own.name, "Patients": size}
        if outcomes:
            rated = share(own.outcome.share) if own.outcome else WITHHELD
            if own.outcome and disclosure.min_group == 1:
                rated = f"{own.outcome.events:,} of {own.outcome.patients:,} ({rated})"
            row[capitalised(outcomes.event)] = rated
        rows.append(row | {"Stability": number(own.course.stability, 2)})
    return rows


def course_records(found: TypicalCourses, disclosure: Disclosure = EXACT) -> list[dict[str, Any]]:
    """As JSON and CSV hold them. `counted` are the patients that `events` are among."""
    records = []
    for own in course_counts(found, disclosure):
        events, among = own.outcome or (None, None)
        record: dict[str, Any] = {"name": own.name, "patients": own.patients}
        record |= {"events": events, "counted": among}
        record["outcome_rate"] = own.outcome.share if own.outcome else None
        if disclosure.min_group > 1:  # `patients` less `counted` could be a small group
            del record["events"], record["counted"]
            record["outcome_rate"] = round(own.outcome.share, 2) if own.outcome else None
        records.append(record | {"stability": own.course.stability})
    return records


def opened_course_finding(
    found: TypicalCourses, course: TypicalCourse, disclosure: Disclosure = EXACT
) -> str:
    at, everyone = found.courses.index(course), len(found.context.table)
    text = (
        f"{course.name}: {counted(course.patients, 'patient')} ({rate(course.patients, everyone)})"
    )
    risks, outcomes = found.risks, found.context.outcomes
    if not (risks and outcomes and risks.patients_with[at] and risks.patients_without[at]):
        return f"{text}."
    (counts,) = (own for own in course_counts(found, disclosure) if own.course is course)
    if counts.outcome is None:
        return f"{text}. Its outcome is {WITHHELD}, since it rests on a small group."
    others = rate(risks.events_without[at], risks.patients_without[at])
    own = _had(outcomes, counts, disclosure)
    return f"{text}. {own}, against {others} of the others."


def course_risk_sentence(
    found: TypicalCourses, course: TypicalCourse, adjusted: tuple[list[str], RiskEstimate] | None
) -> str:
    at, risks = found.courses.index(course), found.risks
    if risks is None or math.isnan(risks.adjusted_p[at]):
        return "There is nobody to compare these patients' outcome with."
    text = (
        f"Against all other patients the risk ratio is "
        f"{ratio(risks.ratio[at], risks.low[at], risks.high[at])}, with p "
        f"{p_value(risks.adjusted_p[at])} corrected for the number of courses."
    )
    text += " The difference could be chance." * bool(risks.adjusted_p[at] >= SIGNIFICANT)
    if adjusted and not math.isnan(adjusted[1].ratio):
        labels, own = adjusted
        text += f" Adjusted for {listed(labels)}, it is {ratio(own.ratio, own.low, own.high)}."
    return text


def highest_q_line(bases: Sequence[RankedBase]) -> str:
    if not (first := leaders(bases)):
        return "Compare the discretizations"
    shared = " (shared)" * (len(first) > 1)
    return f"Highest Q{shared}: {base_name(first[0])} support, {number(first[0].evidence.Q)}"
