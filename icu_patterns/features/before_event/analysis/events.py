"""What can be an event, and when each person was at risk of it."""

from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES, name_key
from icu_patterns.cohort.flags import bridges, only_yes
from icu_patterns.cohort.grid import SLACK, Grid
from icu_patterns.cohort.model import Cohort, Outcome
from icu_patterns.cohort.slots import known_ends
from icu_patterns.errors import Cure, InputError, choice
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.defaults import last_reading_hours
from icu_patterns.study.definitions.events import defined_outcome
from icu_patterns.study.definitions.shipped import SHIPPED
from icu_patterns.study.outcomes import event_noun, first_stays
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import variable_named
from icu_patterns.study.units import capitalised, listed

WHOLE_STAY = Grid(1, np.inf)
START_OF = "the start of "
_MAX_LISTED = 12


@dataclass(frozen=True, eq=False)
class AtRisk:
    """The first stay of each person whose event can be judged. Times are hours into the stay."""

    stay: np.ndarray  # into Cohort.ids, ascending
    onset: np.ndarray  # NaN without one; the start of its day or hour, where those are numbered
    since: np.ndarray  # the person was known to be free of the event from here
    until: np.ndarray  # up to here: the onset, the end of the stay, or the last "no"
    unknown: int = 0  # people for whom the event or its time is not known
    outside: int = 0  # events after the stay, or long after its last reading
    later_stays: int = 0
    seen_before: int = 0  # people of a second cohort who are in the first too


def recorded_events(cohort: Cohort) -> dict[str, Outcome]:
    """In a file that counts back from an event, every outcome happens at 0."""
    counts_back = cohort.countdown_hours is not None
    return {own.name: own for own in cohort.outcomes if counts_back or own.hours is not None}


def event_choices(cohort: Cohort) -> dict[str, str]:
    """Names with their words after "before": outcomes, definitions, treatments, other flags."""
    choices = {
        name: f"{name} {bad}" if bad.isdigit() else event_noun(bad).strip("“”")
        for name, own in recorded_events(cohort).items()
        for bad in [own.classes[own.bad]]
    }
    if cohort.countdown_hours is not None or cohort.preslotted:
        return choices
    flags = [own.variable for own in cohort.series.values() if own.variable.kind == "flag"]
    for own in sorted(flags, key=lambda own: (not own.formula, not own.treatment)):
        is_given = own.treatment and not own.formula
        choices.setdefault(own.name, START_OF * is_given + own.label)
    return choices


def event_called(cohort: Cohort, name: str) -> str:
    choices = event_choices(cohort)
    if name in choices:
        return name
    for own, label in choices.items():
        if name_key(name) in (name_key(own), name_key(label)):
            return own
    try:
        if (variable := variable_named(cohort, name)) in choices:
            return variable
        cause = f"{capitalised(cohort.series[variable].variable.label)} is no event with an onset."
    except InputError:
        untimed = name_key(name) in (name_key(own.name) for own in cohort.outcomes)
        name = SHIPPED[name].label if name in SHIPPED else name
        cause = f"These data {'do not say when' if untimed else 'have no event'} “{name}”"
        cause += " happened." if untimed else "."
    if not choices:
        raise no_event(cohort, cause)
    some = listed(list(choices.values())[:_MAX_LISTED])
    raise InputError(cause, Cure(f"Choose another event, such as {some}", "event"))


def no_event(cohort: Cohort, cause: str = "These data have no event with a time.") -> InputError:
    if cohort.countdown_hours is None:
        cure = Cure("Add the time of an outcome, or define an event from the readings", "define")
        return InputError(cause, cure)
    flags = {own.label: own.name for own in cohort.traits.values() if own.categories == FLAG_STATES}
    return InputError(
        "These data count back from an event, but have no outcome to say who had it.",
        choice("Choose the outcome column", "outcome_column", flags),
    )


def round_hours(cohort: Cohort, event: str) -> int:
    """How long before its first entry a state that is charted at rounds may have begun.

    Three in four of the gaps between its entries are no longer. Intervals are entered hourly.
    """
    series = None if event in recorded_events(cohort) else cohort.series[event]
    if cohort.period_hours or not (series and series.variable.lasting):
        return 0
    lasts, until = bridges(series.patient, series.hours, series.value > 0, np.inf)
    if not (lasts.any() and only_yes(series, WHOLE_STAY)):
        return 0
    hours = round(np.percentile((until - series.hours)[lasts], 75))
    return hours if hours > 1 else 0


@step
def at_risk(study: StudyData, event: str, scope: Scope, reach: float) -> AtRisk:
    """`scope` holds the filters. A look-back starts `reach` hours before the onset."""
    cohort, period = study.cohort, study.cohort.period_hours or 0
    last = last_reading_hours(study)
    ends = known_ends(cohort)
    # An export may stop long before the stay does, and then there is nothing to look back at.
    charted = np.minimum(last + reach, cohort.loaded_hours or np.inf) + SLACK
    until = np.minimum(np.where(np.isnan(ends), last + (period or SLACK), ends), charted)
    if outcome := recorded_events(cohort).get(event):
        if cohort.countdown_hours is not None:
            hours = np.where(outcome.events == 1, cohort.countdown_hours, np.nan)
            outcome, period, charted = replace(outcome, hours=hours), 0, np.full(len(ends), np.inf)
        onset, since, known_until = _of_outcome(outcome, period)
    else:
        onset, since, known_until = _of_flag(cohort, event)
    outside = onset > np.fmin(ends + SLACK, charted)
    onset = np.where(outside, np.nan, onset)
    until = np.where(np.isnan(onset), np.fmin(until, known_until), onset)
    selected = select(study, scope.filters).patients
    first = selected[first_stays(study, scope, np.ones(len(selected), bool))]
    stay = first[~np.isnan(since[first])]
    counts = len(first) - len(stay), int(outside[stay].sum()), len(selected) - len(first)
    # Nobody is at risk at the very moment of their first "no", or of their admission.
    return AtRisk(stay, onset[stay], since[stay] + SLACK, until[stay], *counts)


def _of_outcome(outcome: Outcome, period: float) -> tuple[np.ndarray, ...]:
    """Each stay's onset, and from and until when it is known whether there was one."""
    assert outcome.hours is not None
    # Hour 13 has the onset somewhere in it, so its readings may well come after.
    onset = (np.ceil(outcome.hours / period - SLACK) - 1) * period if period else outcome.hours
    known = np.where(outcome.events == 1, ~np.isnan(onset), outcome.events == 0)
    followed = outcome.follow_up.hours if outcome.follow_up else np.full(len(onset), np.nan)
    return onset, np.where(known, 0.0, np.nan), followed


def _of_flag(cohort: Cohort, name: str) -> tuple[np.ndarray, ...]:
    series, outcome = cohort.series[name], defined_outcome(cohort, name)
    onset, since, until = _of_outcome(outcome, cohort.period_hours or 0)
    if only_yes(series, WHOLE_STAY):  # whoever has no entry did not have it
        onset = onset - round_hours(cohort, name)
        return onset, np.where(cohort.records(name), 0.0, np.nan), np.full(len(onset), np.nan)
    firsts = np.diff(series.patient, prepend=-1) != 0
    since[series.patient[firsts]] += series.hours[firsts]  # NaN stays, for who does not count
    return np.where(np.isnan(since), np.nan, onset), since, until
