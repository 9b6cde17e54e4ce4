"""The points score, as a section of the report and as a command shows it."""

from dataclasses import replace

from icu_patterns.display.blocks import Block, Description, FigureBlock, TableBlock, Text, note
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.errors import InputError, gravest_first
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.outcomes import outcomes_of, usable_outcomes
from icu_patterns.study.units import counted, listed

from .analysis.baselines import Baselines, baselines
from .analysis.learning import LearntScore, learnt_score
from .analysis.spec import NEEDED_EVENTS, baseline_spec, score_spec
from .analysis.testing import score_test
from .presentation import figures, tables, text
from .presentation.items import how_to_score, item_rows, labels_of, risk_rows, rule_words


def describe_score(request: Request, second: StudyData | None = None) -> Description:
    study, settings, disclosure = request.study, request.settings, request.disclosure
    spec = score_spec(study, settings, second)
    outcomes = usable_outcomes(study, spec.scope)
    if outcomes.rarer_count < NEEDED_EVENTS:
        return Description(text.TOO_FEW, [note(text.too_few_note(outcomes, disclosure))])
    score = learnt_score(study, spec)
    if not score.items:
        return Description(text.NO_ITEM, [note(text.NO_ITEM_NOTE)])
    test, others = score_test(study, spec, second), slow_baselines(request, second)
    notices = [giveaway_notice(found) for found in giveaways(study, spec.scope, True)]
    others_said = [*text.card_notices(study, spec, score), *text.accuracy_notices(score, test)]
    notices += [own.words() for own in gravest_first([*others_said, *others.notices])]
    blocks: list[Block] = [
        *(Text(notice, aside=True) for notice in notices),
        Text(text.accuracy_sentence(test, disclosure)),
        TableBlock("The card", item_rows(score)),
        TableBlock("Risk by total points", risk_rows(score, outcomes.risk_of)),
        note(text.FOR_RESEARCH, how_to_score(score)),
    ]
    if test.models:
        shown, models = (score, test, disclosure), tables.all_models(test, others)
        blocks += [
            TableBlock("Accuracy on unseen patients", tables.model_rows(models, disclosure)),
            Text(text.order_sentence(others)),
            note(text.TERMS, text.baselines_note(others), text.large_note(others, test)),
            TableBlock("Unseen patients by total points", tables.totals_rows(*shown)),
            note(text.TOTALS_NOTE, text.method_note(test)),
            FigureBlock(
                "score-calibration",
                figures.CALIBRATION_ALT,
                lambda: figures.calibration_chart(*shown),
            ),
            note(text.CALIBRATION_NOTE, aside=True),
            FigureBlock(
                "score-decision-curve", figures.DECISION_ALT, lambda: figures.decision_chart(*shown)
            ),
            note(text.DECISION_NOTE, aside=True),
        ]
    return Description(text.score_finding(score, test, outcomes, disclosure), blocks)


def slow_baselines(request: Request, second: StudyData | None) -> Baselines:
    if not request.thorough:
        return Baselines()
    return baselines(request.study, baseline_spec(request.study, request.settings, second), second)


def _disclosure(request: Request) -> Disclosure:
    """Finer slots can leave out a few more patients than the other sections count."""
    study, disclosure = request.study, request.disclosure
    scopes = request.settings.scope, score_spec(study, request.settings).scope
    usual, own = (outcomes_of(study, scope) for scope in scopes)
    if usual and own and disclosure.min_group > 1 and (usual.codes != own.codes).any():
        return replace(disclosure, rounded=True)
    return disclosure


def _reported(request: Request) -> LearntScore:
    """Without a card there is no section, and so no methods and no tables."""
    study, disclosure = request.study, _disclosure(request)
    spec = score_spec(study, request.settings)
    outcomes = outcomes_of(study, spec.scope)
    # Refused before any other message can give the counts.
    if outcomes and outcomes.rarer_count < max(NEEDED_EVENTS, disclosure.min_group):
        raise InputError(f"{text.TOO_FEW} {text.too_few_note(outcomes, disclosure)}")
    if not (score := learnt_score(study, spec)).items:
        raise InputError(f"{text.NO_ITEM} {text.NO_ITEM_NOTE}")
    return score


def _describe(request: Request) -> Description:
    """Without the slower baselines, which would double the time that a report takes."""
    _reported(request)
    return describe_score(replace(request, disclosure=_disclosure(request), thorough=False))


def _methods(request: Request, cite: Cite) -> str:
    score, spec = _reported(request), score_spec(request.study, request.settings)
    labels = labels_of(request.study.cohort)
    forced, banned = (
        [f"“{rule_words(rule, labels, score.data.table)}”" for rule in rules]
        for rules in (spec.forced, spec.banned)
    )
    return (
        f"For the points score, the last, lowest, highest and median values and the changes of "
        f"{counted(len(spec.scope.variables or ()), 'variable')}, and the fixed traits, were "
        "compared with round thresholds. A ridge logistic regression was fitted on all these "
        f"conditions. Up to {counted(score.data.size, 'item')} were picked forward, with one round "
        "of swaps, to fit its predicted risks, and their weights were rounded to 1 to 5 points. "
        + f"We required {listed(forced)}. " * bool(forced)
        + f"We kept {listed(banned)} off the card. " * bool(banned)
        + "Every step was repeated in each fold of a stratified five-fold cross-validation."
    )


_TABLES = {
    "Score card": lambda request: item_rows(_reported(request)),
    "Score risks": lambda request: tables.risk_records(_reported(request)),
}
CHAPTERS = (Chapter("Risk score", 7.5, _describe, _methods, _TABLES, slow=True),)
