"""What comes before the event, as a section of the report and as the command shows it."""

from typing import NamedTuple

from evaluation.alarms import SILENT_HOURS
from evaluation.confirmation import SHUFFLES
from evaluation.matching import CONTROLS
from evaluation.selection import DRAWS
from icu_patterns.cohort.model import Variable
from icu_patterns.cohort.treatments import caution
from icu_patterns.display.blocks import Block, Description, FigureBlock, TableBlock, Text, note
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.features.key_findings.presentation.forest import PAPER_WIDTH, forest_plot
from icu_patterns.features.key_findings.presentation.text import OPTIMISM, VERDICTS
from icu_patterns.features.score.presentation.items import item_rows
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import duration, listed

from .analysis.curves import curves
from .analysis.events import recorded_events
from .analysis.findings import (
    Method,
    Precursor,
    cases_needed,
    has_enough,
    leading_method,
    precursors,
    retests,
    suspects,
)
from .analysis.replay import Checks, finding_checks, score_checks
from .analysis.samples import SPLITS, sample_of, second_sample
from .analysis.scoring import event_score, learnt_card, ranking
from .analysis.spec import EventSpec, event_spec, horizon_of
from .presentation import alarms, figures, text
from .presentation.findings import finding_rows, listable
from .settings import Before

_TITLES: dict[Method, str] = {"findings": "Key findings", "patterns": "Outcome patterns"}


class ScoreReplay(NamedTuple):
    checks: Checks
    found: list[alarms.Alarm]


def score_replay(request: Request, spec: EventSpec) -> ScoreReplay | None:
    """None where the data give no times in the stay."""
    study, second = request.study, request.second
    if (second or study).cohort.countdown_hours is not None:
        return None
    checks, horizon = score_checks(study, spec, second), horizon_of(study, request.settings)
    return ScoreReplay(checks, alarms.score_alarms(event_score(study, spec), checks, horizon))


def describe_before(request: Request) -> Description:
    study, disclosure = request.study, request.disclosure
    spec = event_spec(study, request.settings)
    sample = sample_of(study, spec)
    if not has_enough(study, spec):
        reason = text.too_few(sample, cases_needed(study, spec), disclosure)
        return Description(reason, [note(text.left_out(sample, disclosure), text.cure(sample))])
    key = precursors(study, spec, leading_method(study, spec))
    found = [key.found[at] for at in listable(key.found, disclosure)]
    blocks: list[Block] = [
        Text(own.words(), aside=True) for own in text.warnings(sample, suspects(study, spec))
    ]
    remarks = text.left_out(sample, disclosure), *text.event_notes(sample)
    blocks.append(
        Text(" ".join(filter(None, [text.sample_sentence(sample, disclosure), *remarks])))
    )
    if request.second:
        there = second_sample(request.second, study, spec)
        blocks += [Text(own.words(), aside=True) for own in text.second_warnings(sample, there)]
        blocks.append(note(*text.second_notes(there, disclosure)))

    def chart() -> figures.Figure:
        every = curves(study, spec)
        return figures.curves_chart(
            [every[n] for n in figures.telling(every, found, 6)], disclosure, 3
        )

    if figures.telling(curves(study, spec), found, 1):
        blocks += [
            FigureBlock("before-curves", figures.ALT, chart, 600),
            note(text.CURVES, aside=True),
        ]
    for method in _TITLES:
        blocks += _findings(request, spec, method)
    blocks.append(note(*text.odds_notes(sample), text.cuts_note(request.settings), OPTIMISM))
    blocks += [note(VERDICTS)] * bool(request.second)
    headline = text.headline(sample, found)
    if key.found and not found:
        headline = f"What stands out in {text.stretch(sample)} rests on too few people to describe."
    said, more = score_description(request, spec)
    return Description(headline, [*blocks, Text(said), *more])


def _findings(request: Request, spec: EventSpec, method: Method) -> list[Block]:
    study, second, sample = request.study, request.second, sample_of(request.study, spec)
    result = precursors(study, spec, method)
    again = retests(second, study, spec, method) if second else ()
    rows, blocks = finding_rows(result.found, again, request.disclosure), list[Block]()
    if rows.sentences and method == "findings":
        alt, plotted = "Each finding's odds ratio with its 95% interval", rows._replace(columns={})
        blocks.append(
            FigureBlock("before-findings", alt, lambda: forest_plot(plotted, PAPER_WIDTH))
        )
    if rows.sentences:
        blocks.append(TableBlock(f"{_TITLES[method]} before the event", rows.table()))
    elif method == "patterns" and not result.found:
        blocks.append(Text(text.headline(sample, (), method)))
    withheld = "Findings that rest on a few people are withheld." * (
        len(rows.sentences) < len(result.found)
    )
    return [
        *blocks,
        note(text.treatments(result.found), text.search_note(sample, result, method), withheld),
    ]


def card_treatments(study: StudyData, spec: EventSpec) -> str:
    origins = event_score(study, spec).table.origins
    return caution(own for own in origins if isinstance(own, Variable))


def score_description(request: Request, spec: EventSpec) -> Description:
    study, disclosure, sample = request.study, request.disclosure, sample_of(request.study, spec)
    ranked = ranking(study, spec, request.second)
    blocks: list[Block] = [Text(text.ranking_sentence(ranked, disclosure))]
    if ranked.beats_chance:
        blocks.append(TableBlock("The score before the event", item_rows(learnt_card(study, spec))))
        blocks.append(note(text.card_note(sample), card_treatments(study, spec)))
    if not (replayed := score_replay(request, spec)) or not replayed.found:
        blocks.append(note(alarms.NO_STAYS if replayed else alarms.UNMATCHED))
    else:
        blocks += _alarm_blocks(request, spec, *replayed, is_score=True)
    return Description(text.score_headline(ranked), blocks)


def finding_replay(
    request: Request, spec: EventSpec, method: Method, own: Precursor
) -> tuple[list[Block], list[alarms.Alarm]]:
    study, second = request.study, request.second
    if (second or study).cohort.countdown_hours is not None:
        return [], []
    checks = finding_checks(study, spec, method, own.meaning, second)
    found = alarms.finding_alarms(own, checks, horizon_of(study, request.settings))
    if not found:
        return [note(alarms.NO_STAYS if second else alarms.NOT_AGAIN)], []
    return _alarm_blocks(request, spec, checks, found, is_score=False), found


def _alarm_blocks(
    request: Request, spec: EventSpec, checks: Checks, found: list[alarms.Alarm], *, is_score: bool
) -> list[Block]:
    sample = sample_of(request.study, spec)
    disclosure, horizon = (
        text.careful(sample, request.disclosure),
        horizon_of(request.study, request.settings),
    )
    notes = alarms.replay_notes(
        checks, horizon, is_score=is_score, is_second=bool(request.second), disclosure=disclosure
    )
    return [
        Text(alarms.alarm_headline(found[0], text.event_words(sample), disclosure)),
        TableBlock("Replayed as an alarm", alarms.alarm_rows(found, disclosure)),
        note(*notes),
    ]


def _has_event(study: StudyData, settings: Settings) -> bool:
    """One that the user chose, or a recorded one with enough cases. No definition is computed."""
    if Before.of(settings).event is not None:
        return True
    try:
        names = list(recorded_events(study.cohort))
        chosen = settings.changed(Before.section, event=names[0]) if names else None
        return bool(chosen and has_enough(study, event_spec(study, chosen)))
    except InputError:
        return False


def reported(request: Request) -> EventSpec:
    """With too few cases there is no section, and so no methods and no tables."""
    study, spec = request.study, event_spec(request.study, request.settings)
    if not has_enough(study, spec):
        sample = sample_of(study, spec)
        raise InputError(text.too_few(sample, cases_needed(study, spec), request.disclosure))
    return spec


def _describe(request: Request) -> Description:
    reported(request)
    return describe_before(request)


def _methods(request: Request, cite: Cite) -> str:
    spec = reported(request)
    sample, cohort = sample_of(request.study, spec), request.study.cohort
    adjusters = listed([cohort.traits[name].label for name in spec.adjusters])
    variable = cohort.series[spec.event].variable if spec.event in cohort.series else None
    defined = f" ({variable.formula})" if variable and variable.formula else ""
    start = (
        f"We studied {text.stretch(sample)}{defined}, in each person's first stay, in slots of "
        f"{duration(spec.scope.slot_hours or 0)}. Only readings from before the end of that time "
        f"were used. "
    )
    start += "".join(f"{own} " for own in text.event_notes(sample))
    adjusted = f", adjusted for {adjusters}" * bool(adjusters)
    if sample.sets is None:
        return (
            f"{start}The data gave no times in the stay, so controls were not matched. Odds ratios "
            f"are from logistic regression{adjusted}. The score was learnt again in each fold of a "
            "five-fold cross-validation."
        )
    return (
        f"{start}This was a nested case–control design: each case had up to {CONTROLS} controls, "
        "drawn from the people who were still at risk of the event at the same hour "
        "of their stay, later cases included. Key findings were picked forward in a conditional "
        f"logistic regression{adjusted}, against {DRAWS} draws of the case in each set, and "
        f"outcome patterns were confirmed against {SHUFFLES} shuffles within the sets. Odds ratios "
        "do not allow for that selection. For the score's cross-validation, people were split into "
        f"five folds and then matched within each, and the AUROC is the mean of {SPLITS} such "
        "splits. The score was replayed over unseen stays as an alarm, "
        f"which was true if the event followed within "
        f"{duration(horizon_of(request.study, request.settings))} and was then silent for "
        f"{SILENT_HOURS} h."
    )


def _table(request: Request) -> Rows:
    spec = reported(request)
    return [
        {"Search": title} | row
        for method, title in _TITLES.items()
        for row in finding_rows(
            precursors(request.study, spec, method).found, (), request.disclosure
        ).table()
    ]


_TABLES = {"Before an event": _table}
CHAPTERS = (
    Chapter("Before an event", 5.5, _describe, _methods, _TABLES, slow=True, applies=_has_event),
)
