"""The command `score`."""

from dataclasses import replace
from typing import Any

from icu_patterns.features.commands import Invocation, Option, command, options_of
from icu_patterns.features.options import SCOPE, SECOND_COHORT, read_second_cohort
from icu_patterns.features.results import Result
from icu_patterns.study.outcomes import left_out, usable_outcomes

from .analysis.learning import learnt_score
from .analysis.spec import NEEDED_EVENTS, score_spec
from .analysis.testing import score_test
from .presentation import tables, text
from .presentation.items import score_caution
from .report import describe_score, slow_baselines
from .settings import Scoring

_COLUMNS = ("condition", "points", "rule", "patients", "events")
_FIGURES = (
    "auroc",
    "low",
    "high",
    "precision_recall_area",
    "brier",
    "calibration_slope",
    "calibration_intercept",
    "full_auroc",
    "order_gain",
)
_LISTS = ("items", "risk_table", "models", "by_total", "decision_curve")


@command(
    *SCOPE,
    *options_of(Scoring),
    *SECOND_COHORT,
    Option(
        "baselines",
        "Also measure outcome patterns, last values and gradient boosting, which take longest. "
        "On by default.",
        form="switch",
        off="no_baselines",
    ),
)
def score(
    call: Invocation, test: Any = None, test_outcomes: Any = None, baselines: bool = True
) -> Result:
    """A points score, with its accuracy on unseen patients.

    Examples
    --------
    >>> import icu_patterns
    >>> found = icu_patterns.load("demo").score(items=4, force="age >= 60", baselines=False)
    >>> "Age 60 years or more" in list(found.to_frame().condition), found.to_dict()["auroc"] > 0.7
    (True, True)
    """
    study, second = call.study, read_second_cohort(call, test, test_outcomes)
    request, spec = (
        replace(call.request, thorough=baselines, second=second),
        score_spec(study, call.settings, second),
    )
    outcomes = usable_outcomes(study, spec.scope)
    call.state_scope(spec.scope, judged=True, all_traits=True)
    call.notices += left_out(study, spec.scope)
    data: dict[str, Any] = {name: [] for name in _LISTS} | dict.fromkeys(_FIGURES)
    data |= {"patients": int(outcomes.counted.sum()), "events": int(outcomes.had_event.sum())}
    data |= {"needed_events": NEEDED_EVENTS, "tested_on": second and second.cohort.name}
    caution = ""
    if outcomes.rarer_count < NEEDED_EVENTS:
        verdict = [text.TOO_FEW, text.too_few_note(outcomes)]
    elif not (learnt := learnt_score(study, spec)).items:
        verdict = [text.NO_ITEM]
    else:
        tested, others = score_test(study, spec, second), slow_baselines(request)
        call.notices += [*text.card_notices(study, spec, learnt), *others.notices]
        call.notices += text.accuracy_notices(learnt, tested)
        data |= {"items": tables.item_records(learnt), "risk_table": tables.risk_records(learnt)}
        data |= tables.accuracy_records(learnt, tested, others) if tested.models else {}
        verdict = [text.accuracy_sentence(tested), text.FOR_RESEARCH]
        caution = score_caution(learnt)
    return Result(
        lambda _: describe_score(request),
        lambda: data,
        lambda: data["items"],
        _COLUMNS,
        verdict=verdict,
        caution=caution,
    )
