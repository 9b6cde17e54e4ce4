"""From raw readings to a cohort."""

from collections import Counter
from dataclasses import replace

import numpy as np

from icu_patterns.cohort.ledger import Ledger
from icu_patterns.cohort.model import Cohort, LeftOut, Series, Trait
from icu_patterns.errors import InputError, Notice, warning

from ..layout.plan import ReadPlan
from ..options import ReadOptions
from ..parsing.cures import variable_cure
from ..parsing.variable_mapping import correction
from .cleaning import Cleaner
from .countdown import leading_up_to
from .events import with_events_named
from .facts.hospitals import with_unrecorded
from .facts.outcomes import OutcomeReader
from .facts.stay_ends import with_follow_up, with_hospital_discharge
from .facts.traits import TraitReader
from .intervals import NOTHING_NEW
from .leaks import without_leaks
from .ledger.facts import FactAudit
from .ledger.patients import patients_lost
from .ledger.tables import account_of
from .numbers import NumberReader
from .placed import COPY
from .scanning.load_filter import LoadFilter
from .scanning.raw_readings import AFTER_WINDOW, NO_PATIENT, NO_STAY, RawCohort
from .scanning.routing import SET_ASIDE
from .sifting import superseded
from .timeline import Timeline, make_timeline
from .volumes.volume_entries import AT_TIME_ZERO, IDENTICAL, SUBTRACTED

# Any other reason counts as a loss, so that a new one cannot go untold.
_NO_LOSS = (
    *(AFTER_WINDOW, COPY, IDENTICAL, AT_TIME_ZERO, *SET_ASIDE),
    *("variable not chosen", "no value", "missing-value code", "added into a total"),
    *("says that there was none", "before the window", "after the event"),
    *(superseded.COPY, superseded.REVISED, NOTHING_NEW, SUBTRACTED, "given before admission"),
)


def assemble(
    name: str, plan: ReadPlan, scanned: RawCohort, options: ReadOptions, scope: LoadFilter
) -> Cohort:
    conventions = plan.conventions
    timeline = make_timeline(plan, scanned, options, scope.window_hours)
    fixed = TraitReader(timeline, conventions, options)
    traits = fixed.read(scanned.traits)

    # Weight comes first, since volumes may be given per kilogram.
    ages = traits["age"].values if "age" in traits and not traits["age"].categories else None
    cleaner = Cleaner(numbers := NumberReader(conventions, timeline), ages)
    weight = cleaner.clean([raw for raw in scanned.variables.values() if raw.mapping.is_weight])
    if "weight" in weight:
        traits["weight"] = _weight_trait(weight["weight"], traits.get("weight"), len(timeline))
    numbers.weights = traits["weight"].values if "weight" in traits else None
    series = cleaner.clean([raw for raw in scanned.variables.values() if not raw.mapping.is_weight])

    left_out = _left_out(cleaner, scanned)
    if not series and not weight:
        raise _nothing_left(name, left_out)
    reader = OutcomeReader(timeline, conventions, options)
    outcomes = reader.read(scanned.outcomes, scanned.dated_outcomes)
    notices = [*plan.notices, *_idle_corrections(plan, scanned, options), *timeline.notices]
    notices += cleaner.notices + fixed.notices + reader.notices
    person = _people(scanned, timeline)
    cohort = Cohort(
        name=name,
        ids=timeline.ids,
        series=with_events_named(series | weight),
        outcomes=outcomes,
        traits=dict(sorted(traits.items(), key=lambda item: item[0].casefold())),
        left_out=left_out,
        readings_read=scanned.readings_read + cleaner.extra_readings,
        found_units=numbers.found_units | fixed.found_units,
        suggested_limits=numbers.suggested_limits | fixed.suggested_limits,
        notices=tuple(dict.fromkeys(notices)),
        time_zero=timeline.zero_name,
        person=person,
        stay_order=None if person is None else _stay_order(scanned, timeline),
        stay_hours=timeline.milestones.get("discharge"),
        last_hours=None if scope == LoadFilter() else timeline.last_hours,
        window_hours=conventions.window_hours,
        loaded_hours=scope.window_hours,
        period_hours=timeline.period_hours or None,
        time_unit=timeline.unit,
        complete=conventions.complete,
    )
    cohort = with_unrecorded(cohort, scanned, timeline)
    if timeline.event_hours is not None:
        cohort = leading_up_to(cohort, timeline.event_hours, timeline.end_hours)
    if not conventions.name:  # a public database has its own end of the stay
        if "hospital_discharge" in timeline.milestones:
            cohort = with_hospital_discharge(cohort, timeline.milestones["hospital_discharge"])
        cohort = without_leaks(cohort, options)
    if not cohort.series:
        raise _nothing_left(name, cohort.left_out)
    audit, is_database = FactAudit(scanned, timeline, traits, cohort), bool(conventions.name)
    tables = (account_of(t, audit.left_out(t, is_database=is_database)) for t in scanned.tallies)
    # A database lists stays that have no readings, and a limited load skips some on purpose.
    all_measured = scope == LoadFilter() and not is_database
    patients = patients_lost(scanned, timeline, cohort, all_measured=all_measured)
    cohort = replace(cohort, ledger=Ledger(tuple(tables), patients))
    return _with_notice_of_extremes(with_follow_up(cohort, timeline.milestones))


def _left_out(cleaner: Cleaner, scanned: RawCohort) -> tuple[LeftOut, ...]:
    counts = cleaner.left_out + Counter({(why, ""): n for why, n in scanned.left_out.items()})
    of_rows = {why: own for tally in scanned.tallies for why, own in tally.examples.items()}
    # A database holds the wards' results too, and its rules leave them out on purpose.
    elsewhere = (NO_PATIENT, NO_STAY, f"before {cleaner.timeline.zero_name}")
    no_loss = (*_NO_LOSS, *(elsewhere if cleaner.conventions.name else ()))
    return tuple(
        LeftOut(
            why,
            variable,
            count,
            why not in no_loss,
            cleaner.examples.get((why, variable)) or of_rows.get(why, ()),
        )
        for (why, variable), count in sorted(counts.items())
    )


def _idle_corrections(plan: ReadPlan, scanned: RawCohort, options: ReadOptions) -> list[Notice]:
    """A misspelt name must not pass for a correction that was made."""
    if not options.variables:
        return []
    raw_variables = scanned.variables.values()
    used = {correction(min(raw.spellings), options, raw.mapping.entry) for raw in raw_variables}
    used |= {correction(column, options) for table, _ in plan.tables for column in table.columns}
    return [
        warning(f"The files have no variable “{chosen.name}”, so its correction is not used.")
        for chosen in options.variables
        if chosen not in used
    ]


def _with_notice_of_extremes(cohort: Cohort) -> Cohort:
    if not (names := ", ".join(cohort.suggested_limits)):
        return cohort
    name, (low, high) = next(iter(cohort.suggested_limits.items()))
    notice = warning(
        f"Some values of {names} lie far from the rest.",
        variable_cure("They are kept unless you set limits", name, "limits", f"{low}:{high}"),
    )
    return replace(cohort, notices=(*cohort.notices, notice))


def _nothing_left(name: str, left_out: tuple[LeftOut, ...]) -> InputError:
    reasons: Counter[str] = Counter()
    for row in left_out:
        reasons[row.reason] += row.readings
    why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.most_common(3))
    return InputError(
        f"No reading of {name} could be used ({why or 'the cells are empty'}). Check its columns, "
        "the chosen variables and their units."
    )


def _weight_trait(series: Series, stated: Trait | None, patients: int) -> Trait:
    """The stated weight, or else the first one measured."""
    values = np.full(patients, np.nan)
    who, first = np.unique(series.patient, return_index=True)
    values[who] = series.value[first]
    if stated and not stated.categories:
        values = np.where(np.isnan(stated.values), values, stated.values)
    return Trait("weight", "weight", values, "kg")


def _stay_order(scanned: RawCohort, timeline: Timeline) -> np.ndarray | None:
    """Ranks by admission, or by the first dated reading, or by a database's own columns."""
    began = scanned.stays.admitted
    if any(clock.dated for clock in scanned.clocks.values()):
        began = np.where(np.isnan(began), scanned.first_times(), began)
    keys = [began]
    for facts in scanned.order.values():
        keys.append(np.full(len(began), np.nan))
        keys[-1][facts.stays] = facts.ranks
    known = np.array(keys)[::-1, timeline.stays]
    return np.argsort(np.lexsort(known)) if np.isfinite(known).any() else None


def _people(scanned: RawCohort, timeline: Timeline) -> np.ndarray | None:
    people, stays = scanned.stays.ids["person"], scanned.stays.ids["stay"]
    keys = ((people[stay], "" if people[stay] else stays[stay]) for stay in timeline.stays.tolist())
    numbers: dict[tuple[str, str], int] = {}
    person = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    return person if len(numbers) < len(person) else None
