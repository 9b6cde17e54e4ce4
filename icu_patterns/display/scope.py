"""Which patients, hours and variables are studied, in words."""

from collections.abc import Sequence

from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.events import event_named
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import cut_short, grid_of
from icu_patterns.study.units import counted, duration, listed, window_name

_MAX_LISTED = 50


def scope_sentence(study: StudyData, scope: Scope, disclosure: Disclosure = EXACT) -> str:
    """Which patients and hours are studied."""
    cohort, grid, selection = study.cohort, grid_of(study, scope), select(study, scope.filters)
    slots = counted(grid.slots, "slot")
    text = f"The sequences have up to {slots}."
    if not grid.preslotted:
        text = (
            f"The window is {window_name(grid, cohort.time_zero)}, in {slots} of "
            f"{duration(grid.slot_hours)}."
        )
    if cut := cut_short(study, scope):
        which = "earlier" if grid.counts_back else "later"
        text += f" It leaves out the {which} readings of {disclosure.total(cut, 'patient')}."
    if conditions := [own.condition for own in selection.exclusions]:
        text += f" Filters keep {len(selection.patients):,}: {'; '.join(conditions)}."
    return f"{text} {defined_outcome_sentence(study, scope)}".strip()


def defined_outcome_sentence(study: StudyData, scope: Scope) -> str:
    if not ((event := event_named(study.cohort, scope.outcome)) and event.inputs):
        return ""
    inputs = listed([study.cohort.series[name].variable.label for name in event.inputs])
    return f"The outcome is {event.label}, so no search uses what defines it: {inputs}."


def variables_sentence(labels: Sequence[str]) -> str:
    if len(labels) > _MAX_LISTED:
        labels = [*labels[:_MAX_LISTED], f"{len(labels) - _MAX_LISTED:,} more"]
    return f"Variables: {listed(labels)}."
