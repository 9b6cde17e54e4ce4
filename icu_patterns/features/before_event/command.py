"""The command `before`."""

from dataclasses import replace
from typing import Any

from pydantic import PositiveInt, TypeAdapter

from icu_patterns.display.blocks import Block, Description
from icu_patterns.display.scope import variables_sentence
from icu_patterns.errors import Cure, InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.commands import Invocation, Option, command, options_of
from icu_patterns.features.options import ADJUST, BANDING, SCOPE, SECOND_COHORT, read_second_cohort
from icu_patterns.features.results import Result
from icu_patterns.features.score.presentation.items import card_lines
from icu_patterns.study.selection import select
from icu_patterns.study.units import duration

from .analysis.findings import (
    Method,
    cases_needed,
    has_enough,
    leading_method,
    precursors,
    retests,
    suspects,
)
from .analysis.samples import CaseControl, sample_of, second_sample
from .analysis.scoring import learnt_card, ranking
from .analysis.spec import EventSpec, event_spec, horizon_of
from .presentation import alarms, text
from .presentation.findings import COLUMNS, finding_records
from .report import describe_before, finding_replay, score_replay
from .settings import Before

_METHODS: tuple[Method, ...] = ("findings", "patterns")
_LISTS = (*_METHODS, "items", "alarms")
_FIGURES = ("auroc", "auroc_low", "auroc_high", "sirs_auroc")


@command(
    # The look-back and the event take the places of the window and the outcome.
    *(own for own in SCOPE if own.name not in ("window", "outcome")),
    *options_of(Before),
    *BANDING,
    ADJUST,
    *SECOND_COHORT,
    Option(
        "replay",
        "Also replay the key finding with this number as an alarm. The score always is.",
        lambda value: TypeAdapter(PositiveInt).validate_python(value),
    ),
)
def before(
    call: Invocation, test: Any = None, test_outcomes: Any = None, replay: int | None = None
) -> Result:
    """What comes just before an event, against controls at the same hour of their stay.

    Examples
    --------
    >>> import icu_patterns
    >>> found = icu_patterns.load("demo").before(event="oliguria", look_back="6h").to_dict()
    >>> found["controls"] == 4 * found["cases"], "urine_output" in found["variables"]
    (True, False)
    """
    study, second = call.study, read_second_cohort(call, test, test_outcomes)
    request, spec = replace(call.request, second=second), event_spec(study, call.settings)
    sample = sample_of(study, spec)
    _state_scope(call, sample)
    data: dict[str, Any] = {"cases": sample.cases, "controls": sample.controls}
    data |= {"matched": sample.sets is not None, "too_early": sample.too_early}
    data |= {
        "without_controls": sample.without_controls,
        "tested_on": second and second.cohort.name,
    }
    data |= {name: [] for name in _LISTS} | dict.fromkeys(_FIGURES)
    more: list[Block] = []
    if has_enough(study, spec):
        key = precursors(study, spec, leading_method(study, spec))
        call.notices += text.warnings(sample, suspects(study, spec))
        if second:
            call.notices += text.second_warnings(sample, second_sample(second, study, spec))
        data |= _figures(request, spec)
        if replay:
            more, found = _replayed(request, spec, replay)
            data["finding_alarms"] = alarms.alarm_records(found)
        verdict, caution = [text.headline(sample, key.found)], text.treatments(key.found)
    else:
        verdict = [text.too_few(sample, cases_needed(study, spec)), text.cure(sample)]
        caution = ""

    def describe(limit: int) -> Description:
        own = describe_before(request)
        return own._replace(blocks=[*own.blocks, *more])

    rows = [own | {"variables": ", ".join(own["variables"])} for own in data["findings"]]
    return Result(describe, lambda: data, lambda: rows, COLUMNS, verdict=verdict, caution=caution)


def _state_scope(call: Invocation, sample: CaseControl) -> None:
    spec, slot = sample.spec, sample.spec.scope.slot_hours or 0
    labels = [sample.cohort.series[name].variable.label for name in spec.variables]
    selection = select(call.study, spec.scope.filters)
    conditions = "; ".join(own.condition for own in selection.exclusions)
    call.notices.append(
        f"The window is {text.stretch(sample)}, in slots of {duration(slot)}. "
        + f"Filters keep {len(selection.patients):,}: {conditions}. " * bool(conditions)
        + variables_sentence(labels)
    )
    call.used = {
        "event": spec.event,
        "window_hours": spec.look_back_hours,
        "look_back_hours": spec.look_back_hours,
        "lead_hours": spec.lead_hours,
        "slot_hours": slot,
        "variables": spec.variables,
    }


def _figures(request: Request, spec: EventSpec) -> dict[str, Any]:
    study, second = request.study, request.second
    data: dict[str, Any] = {
        method: finding_records(
            precursors(study, spec, method).found,
            retests(second, study, spec, method) if second else (),
        )
        for method in _METHODS
    }
    ranked, replayed = ranking(study, spec, second), score_replay(request, spec)
    data |= dict(zip(_FIGURES, (*ranked.score, ranked.sirs and ranked.sirs[0]), strict=True))
    lines = card_lines(learnt_card(study, spec)) if ranked.beats_chance else []
    data["items"] = [{"condition": own.condition, "points": own.points} for own in lines]
    data["horizon_hours"] = horizon_of(study, request.settings)
    return data | {"alarms": alarms.alarm_records(replayed.found if replayed else [])}


def _replayed(
    request: Request, spec: EventSpec, number: int
) -> tuple[list[Block], list[alarms.Alarm]]:
    found = precursors(request.study, spec, "findings").found
    if number > len(found):
        cause = f"There is no key finding {number} to replay, as {len(found)} were found."
        raise InputError(cause, Cure("Give a lower number, or none", "replay"))
    return finding_replay(request, spec, "findings", found[number - 1])
