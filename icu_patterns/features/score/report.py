"""The points score, as a section of the report and as a command shows it."""

from dataclasses import replace

from icu_patterns.display.blocks import (
    Block,
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.errors import InputError, gravest_first
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.outcomes import outcomes_of, usable_outcomes
from icu_patterns.study.units import counted, duration, listed
from icu_patterns.study.validation.second_cohort import second_cohort

from .analysis.baselines import Baselines, baselines
from .analysis.learning import LearntScore, learnt_score
from .analysis.spec import NEEDED_EVENTS, baseline_spec, score_spec
from .analysis.testing import score_test
from .presentation import figures, tables, text
from .presentation.items import how_to_score, item_rows, labels_of, risk_rows, rule_words
from .presentation.methods import validation_methods

_ITEMS_BESIDE = 10  # the most that fit on a slide beside the risks


def describe_score(request: Request) -> Description:
    second = request.second
    study, settings, disclosure = request.study, request.settings, request.disclosure
    spec = score_spec(study, settings, second)
    outcomes = usable_outcomes(study, spec.scope)
    if outcomes.rarer_count < NEEDED_EVENTS:
        return Description(text.TOO_FEW, [note(text.too_few_note(outcomes, disclosure))])
    score = learnt_score(study, spec)
    if not score.items:
        return Description(text.NO_ITEM, [note(text.NO_ITEM_NOTE)])
    test, others = score_test(study, spec, second), slow_baselines(request)
    if request.for_report:  # these count the few who were left out, and can name a file
        test, others = replace(test, notices=()), replace(others, notices=())
    notices = [giveaway_notice(found) for found in giveaways(study, spec.scope, True)]
    others_said = [*text.card_notices(study, spec, score), *text.accuracy_notices(score, test)]
    notices += [own.words() for own in gravest_first([*others_said, *others.notices])]
    finding = text.score_finding(score, test, outcomes, disclosure)
    card = TableBlock("The card", item_rows(score))
    risks = TableBlock("Risk by total points", risk_rows(score, outcomes.risk_of))
    blocks: list[Block] = [
        *_card_slides(finding, card, risks, f"{how_to_score(score)} {text.FOR_RESEARCH}"),
        *(Text(notice, aside=True) for notice in notices),
        Text(text.accuracy_sentence(test, disclosure)),
        card,
        risks,
        note(text.FOR_RESEARCH, how_to_score(score)),
    ]
    if test.models:
        shown, models = (score, test, disclosure), tables.all_models(test, others)
        calibration = FigureBlock(
            "score-calibration", figures.CALIBRATION_ALT, lambda: figures.calibration_chart(*shown)
        )
        rows = tables.model_rows(models, disclosure)
        brief = TableBlock("", tables.aurocs_only(rows))
        blocks += [
            Slide(text.accuracy_sentence(test, disclosure), [brief, calibration], text.SLIDE_NOTE),
            TableBlock("Accuracy on unseen patients", rows),
            Text(text.order_sentence(others)),
            note(text.TERMS, text.baselines_note(others), text.large_note(others, test)),
            TableBlock("Unseen patients by total points", tables.totals_rows(*shown)),
            note(text.TOTALS_NOTE, text.method_note(test)),
            calibration,
            note(text.CALIBRATION_NOTE, aside=True),
            FigureBlock(
                "score-decision-curve",
                figures.DECISION_ALT,
                lambda: figures.decision_chart(*shown),
                lists_points=True,
            ),
            note(text.DECISION_NOTE, aside=True),
        ]
    return Description(finding, blocks)


def _card_slides(finding: str, card: TableBlock, risks: TableBlock, how: str) -> list[Slide]:
    """A long card takes a slide of its own, since part of a card is of no use."""
    if len(card.rows) <= _ITEMS_BESIDE:
        return [Slide(finding, [card, risks], how)]
    half = -(-len(card.rows) // 2)
    halves = [TableBlock("", own) for own in (card.rows[:half], card.rows[half:])]
    return [Slide(finding, [risks], text.FOR_RESEARCH), Slide("The score’s items", halves, how)]


def slow_baselines(request: Request) -> Baselines:
    if not request.thorough:
        return Baselines()
    study, second = request.study, request.second
    return baselines(study, baseline_spec(study, request.settings, second), second)


def _disclosure(request: Request) -> Disclosure:
    """Finer slots can leave out a few more patients than the other sections count."""
    study, disclosure = request.study, request.disclosure
    scopes = request.settings.scope, score_spec(study, request.settings, request.second).scope
    pairs = [[outcomes_of(study, scope) for scope in scopes]]
    if request.second:
        pairs.append([second_cohort(request.second, study, scope).outcomes for scope in scopes])
    differ = any(usual and own and (usual.codes != own.codes).any() for usual, own in pairs)
    return replace(disclosure, rounded=True) if differ and disclosure.min_group > 1 else disclosure


def as_reported(request: Request) -> Request:
    """A second cohort that cannot be used is left aside. The cohort's section says why."""
    try:
        return replace(request, disclosure=_disclosure(request))
    except InputError:
        if request.second is None:
            raise
        return as_reported(replace(request, second=None))


def reported_score(request: Request) -> LearntScore:
    """Without a card there is no section, and so no methods and no tables."""
    request = as_reported(request)
    study, disclosure = request.study, request.disclosure
    spec = score_spec(study, request.settings, request.second)
    outcomes = outcomes_of(study, spec.scope)
    # Refused before any other message can give the counts.
    if outcomes and outcomes.rarer_count < max(NEEDED_EVENTS, disclosure.min_group):
        raise InputError(f"{text.TOO_FEW} {text.too_few_note(outcomes, disclosure)}")
    if not (score := learnt_score(study, spec)).items:
        raise InputError(f"{text.NO_ITEM} {text.NO_ITEM_NOTE}")
    return score


def _describe(request: Request) -> Description:
    """Without the slower baselines, which would double the time that a report takes."""
    reported_score(request)
    return describe_score(replace(as_reported(request), thorough=False))


def _methods(request: Request, cite: Cite) -> str:
    score, second = reported_score(request), as_reported(request).second
    spec = score_spec(request.study, request.settings, second)
    labels = labels_of(request.study.cohort)
    slot = duration(score.data.table.grid.slot_hours)
    series = request.study.cohort.series
    has_volumes = any(series[name].variable.kind == "amount" for name in spec.scope.variables or ())
    volumes = f"Volumes were taken as rates in slots of {slot}. " * has_volumes
    forced, banned = (
        [f"“{rule_words(rule, labels, score.data.table)}”" for rule in rules]
        for rules in (spec.forced, spec.banned)
    )
    return (
        f"For the points score, the last, lowest, highest and median values and the changes of "
        f"{counted(len(spec.scope.variables or ()), 'variable')}, and the fixed traits, were "
        f"compared with round thresholds. {volumes}"
        "A ridge logistic regression was fitted on all these "
        f"conditions. Up to {counted(score.data.size, 'item')} were picked forward, with one round "
        "of swaps, to fit its predicted risks, and their weights were rounded to 1 to 5 points. "
        + f"We required {listed(forced)}. " * bool(forced)
        + f"We kept {listed(banned)} off the card. " * bool(banned)
        + validation_methods(score, spec, score_test(request.study, spec, second))
    )


_TABLES = {
    "Score card": lambda request: item_rows(reported_score(request)),
    "Score risks": lambda request: tables.risk_records(reported_score(request)),
}
CHAPTERS = (Chapter("Risk score", 5, _describe, _methods, _TABLES, slow=True),)
