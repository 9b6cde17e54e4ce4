"""The command `predict`."""

from typing import Any

from icu_patterns.display.blocks import Block, Description, TableBlock, Text, note
from icu_patterns.display.pattern_cards import pattern_cards
from icu_patterns.display.pattern_tables import adjusters_note
from icu_patterns.display.prediction_figures import roc_curves
from icu_patterns.display.sentences import who_counts
from icu_patterns.features.commands import Invocation, command, options_of
from icu_patterns.features.options import (
    ADJUST,
    BANDING,
    LIMIT,
    SCOPE,
    SECOND_COHORT,
    read_second_cohort,
)
from icu_patterns.features.results import Result
from icu_patterns.study.patterns.crisp import band_notices

from .analysis.confirmed import (
    STRONGEST_FIRST,
    ConfirmationStatus,
    ConfirmedPatterns,
    confirmed_patterns,
)
from .analysis.spec import gap_hours, length_notices, max_states, prediction_spec
from .analysis.validation import Validation, validation
from .presentation import text
from .settings import Prediction


@command(*SCOPE, *BANDING, *options_of(Prediction), ADJUST, *SECOND_COHORT, LIMIT)
def predict(
    call: Invocation, test: Any = None, test_outcomes: Any = None, limit: int | None = None
) -> Result:
    """Minimal predictive recent temporal patterns.

    Examples
    --------
    >>> import icu_patterns
    >>> icu_patterns.load("demo").predict(max_states=1).to_dict()["auroc"] > 0.7
    True
    """
    study, settings = call.study, call.settings
    second = read_second_cohort(call, test, test_outcomes)
    spec = prediction_spec(study, settings)
    call.state_scope(spec.scope, judged=True)
    # The search on everyone comes first, since it is the quickest to pass a limit.
    result, tested = confirmed_patterns(study, settings), validation(study, spec, second)
    call.notices += [*band_notices(result.context), who_counts(result.context), *tested.notices]
    call.notices += length_notices(study, spec)
    listed = result.ordered(STRONGEST_FIRST)[:limit]
    data = {"gap_hours": gap_hours(study, spec), "max_states": max_states(study, spec)}
    data |= _summary(result, tested)
    return Result(
        lambda most: _describe(result, tested, most),
        lambda: data | {"patterns": result.each_record(listed, parts=True)},
        lambda: result.records(listed),
        (*result.columns(listed[:0]), "pattern"),
        lambda: roc_curves(tested.models),
        (
            text.outcome_finding(result),
            text.chance_note(result),
            text.prediction_finding(tested),
        ),
        result.caution(),
    )


def _summary(result: ConfirmedPatterns, tested: Validation) -> dict[str, Any]:
    found, shuffles = result.found, result.confirmation
    return {
        "patients": int(found.outcomes.counted.sum()),
        "events": int(found.outcomes.had_event.sum()),
        "frequent": found.frequent,
        "spurious": found.spurious,
        "minimal": len(found),
        "confirmed": result.count(ConfirmationStatus.CONFIRMED),
        "families": int(result.families.leads.sum()),
        "by_chance": shuffles and shuffles.by_chance,
        "auroc": tested.auroc,
        "tested_on": tested.tested_on,
        "models": [
            {"name": name, "auroc": model.auroc, "low": model.low, "high": model.high}
            | {"patients": model.patients, "events": model.events}
            for name, model in tested.models.items()
        ],
    }


def _describe(result: ConfirmedPatterns, tested: Validation, limit: int) -> Description:
    order = result.ordered()
    blocks: list[Block] = [note(text.chance_note(result), text.search_note(result.found))]
    if len(leaders := result.leaders(order)):
        blocks.append(Text(f"{text.families_note(result)} {text.FAMILIES}"))
        blocks.append(pattern_cards(result, leaders, limit))
        blocks.append(note("The CSV and the JSON hold every pattern."))
    for status in filter(result.count, ConfirmationStatus):
        own = order[result.statuses[order] == status]
        blocks.append(Text(f"{status.label}: {len(own):,}. {text.MEANINGS[status]}"))
        if not len(leaders):
            blocks.append(pattern_cards(result, own, limit))
            limit = max(0, limit - len(own))
    closing = note(text.minimality_note(result.found), adjusters_note(result.context))
    blocks += [closing, Text(text.prediction_finding(tested))]
    blocks.append(TableBlock("", text.model_rows(tested)))
    return Description(text.outcome_finding(result), blocks)
