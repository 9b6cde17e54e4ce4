"""The study's design for the report: who counts, how they are described, and the second cohort."""

import numpy as np

from icu_patterns.display.blocks import Block, TableBlock, Text, note
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.study.adjusters import adjusters_of
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.outcomes import has_outcome, outcomes_of
from icu_patterns.study.units import counted, listed
from icu_patterns.study.validation.second_cohort import SecondCohort, second_cohort

from ..analysis.table_one import counted_table
from .cohort_tables import table_one_rows


def design_methods(request: Request) -> list[str]:
    """Paragraphs on what STROBE asks of every analysis."""
    study, settings, disclosure = request.study, request.settings, request.disclosure
    design = (
        "This is an exploratory, retrospective cohort analysis. Every patient in the data"
        f"{' who met the filters' * bool(settings.scope.filters)} was studied, and no sample size "
        "was calculated."
    )
    design += (not study.cohort.preslotted) * (
        " Patients are described by medians with quartiles, or by counts with shares of those in "
        "whom the trait was recorded."
    )
    design += (disclosure.min_group > 1) * (
        f" Figures that rest on fewer than {disclosure.min_group} people are pooled or withheld."
    )
    if (outcomes := outcomes_of(study, settings.scope)) is None:
        return [design]
    patients, events = int(outcomes.counted.sum()), int(outcomes.had_event.sum())
    observed = (
        ", and who were under observation and free of it at the end of the window, so that every "
        "reading came before the outcome"
    ) * (study.cohort.countdown_hours is None)
    outcome = (
        f"The outcome was “{outcomes.name}” ({outcomes.event}). Outcome figures rest on the "
        f"{disclosure.total(patients, 'patient')} ({outcomes.event}: {disclosure.total(events)}) "
        f"whose outcome was known{observed}."
        + " Only each person's first such stay counted."
        * bool(outcomes.later_stays)
        + " Patients with a pattern were compared with those whose measurements could have shown "
        "it, but who showed neither it nor a more severe version."
    )
    if adjusters := adjusters_of(study, settings):
        outcome += f" Adjusted ratios hold {listed(adjusters.labels)} equal."
    return [design, outcome, _second_methods(request)]


def second_cohort_blocks(request: Request) -> list[Block]:
    """Its Table 1, to set beside the first cohort's."""
    try:
        second = _second(request)
    except InputError as refusal:
        return [Text(f"The second cohort could not be used. {refusal.notice.words()}")]
    if not (second and request.second):
        return []
    table = counted_table(request.second, second, request.disclosure.min_group)
    rows = table_one_rows(table, second.table.grid, Disclosure(request.disclosure.min_group))
    if request.disclosure.is_small(table.sizes[0]):
        return [Text("The second cohort has too few patients to be described.")]
    lacking = listed([own.label for own in second.missing])
    return [
        TableBlock("The second cohort's patients who count in outcome figures", rows),
        note(f"It lacks {lacking}." * bool(lacking)),
    ]


def _second(request: Request) -> SecondCohort | None:
    if request.second is None or not has_outcome(request.study.cohort, request.settings.scope):
        return None
    return second_cohort(request.second, request.study, request.settings.scope)


def _second_methods(request: Request) -> str:
    try:
        second = _second(request)
    except InputError:
        return ""
    if second is None:
        return ""
    outcomes, total = second.outcomes, request.disclosure.total
    patients, events = (int(np.sum(own)) for own in (outcomes.counted, outcomes.had_event))
    return (
        f"A second{' synthetic' * second.cohort.synthetic} cohort, with "
        f"{total(patients, 'patient')} who counted for the outcome “{outcomes.name}” "
        f"({outcomes.event}: {total(events)}), was used only for testing. It was given the same "
        "window, slots, filters and cuts, and anyone who was in both cohorts was left out of it."
        + f" It lacked {counted(len(second.missing), 'variable')}, which counted as unmeasured."
        * bool(second.missing)
    )
