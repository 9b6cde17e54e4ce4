"""A finding, its replay, curves or the score before an event, saved for the report."""

from icu_patterns.display.blocks import Block, Description, FigureBlock, TableBlock, note
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.key_findings.meaning import ShortMeaning
from icu_patterns.features.summaries import SummaryKind, TooFewToName
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.saved import SavedSummary

from .analysis.curves import curves
from .analysis.findings import Method, Precursor, measured_in, retested, variables_in
from .analysis.samples import CaseControl, sample_of, second_sample
from .analysis.spec import EventSpec, event_spec
from .presentation import figures, text
from .presentation.findings import finding_rows, listable
from .report import finding_replay, reported, score_description
from .settings import Before

FINDING, ALARM = "before: finding", "before: alarm"
CURVES, SCORE = "before: curves", "before: score"
_METHODS = (
    "For what was saved from before an event, each case was compared with up to four controls who "
    "were at risk at the same hour of their stay, where the data give that hour."
)


def with_event(settings: Settings, spec: EventSpec) -> Settings:
    """With the event and the look-back named, so that other data cannot change them."""
    return settings.changed(Before.section, event=spec.event, look_back_hours=spec.look_back_hours)


def _measured(request: Request, saved: SavedSummary) -> tuple[CaseControl, Precursor]:
    """It keeps its cuts, and is measured in sets that are matched anew."""
    study, (meaning,), disclosure = request.study, saved.patterns, request.disclosure
    meaning.context.check_variables(study)
    slots = meaning.context.scope.model_dump(include={"summary", "per_kg", "slot_hours"})
    settings = request.settings.changed("scope", variables=variables_in(meaning), **slots)
    sample = sample_of(study, event_spec(study, settings))
    if not (sample.cases and sample.controls):
        raise InputError("No case of its event has a whole look-back and a control.")
    if not listable([own := measured_in(sample, meaning)], disclosure):
        raise TooFewToName(f"It rests on a group of fewer than {disclosure.min_group} people.")
    return sample, own


def _finding(request: Request, saved: SavedSummary) -> Description:
    (sample, own), disclosure = _measured(request, saved), request.disclosure
    found, again = [own], []
    if request.second:
        again = retested(second_sample(request.second, request.study, sample.spec), found)
    blocks: list[Block] = [
        TableBlock("Before the event", finding_rows(found, again, disclosure).table()),
        note(*(own.words() for own in text.warnings(sample, ())), text.treatments(found)),
        note(text.sample_sentence(sample, disclosure), *text.odds_notes(sample)),
    ]
    return Description(text.headline(sample, found), blocks)


def _alarm(request: Request, saved: SavedSummary) -> Description:
    """The whole search is done again without each fold, to tell which stays are unseen."""
    own, finding = _measured(request, saved)[1], _finding(request, saved)
    method: Method = "findings" if isinstance(own.meaning, ShortMeaning) else "patterns"
    blocks, _ = finding_replay(request, reported(request), method, own)
    return finding._replace(blocks=[*blocks, *finding.blocks])


def _curves(request: Request, saved: SavedSummary) -> Description:
    sample = sample_of(request.study, spec := reported(request))
    every = curves(request.study, spec)
    if not (shown := [every[name] for name in saved.names if name in every]):
        raise InputError("These data lack its variables.")
    chart = figures.curves_chart(shown, request.disclosure, 3)
    warnings = (own.words() for own in text.warnings(sample, ()))
    return Description(
        text.sample_sentence(sample, request.disclosure),
        [
            FigureBlock("before-curves", figures.ALT, lambda: chart, 600),
            note(*warnings, text.CURVES),
        ],
    )


def _score(request: Request, saved: SavedSummary) -> Description:
    sample = sample_of(request.study, spec := reported(request))
    finding, blocks = score_description(request, spec)
    warnings = (own.words() for own in text.warnings(sample, ()))
    return Description(
        finding, [note(*warnings, text.sample_sentence(sample, request.disclosure)), *blocks]
    )


SUMMARIES = {
    FINDING: SummaryKind(_finding, _METHODS),
    ALARM: SummaryKind(_alarm, _METHODS),
    CURVES: SummaryKind(_curves, _METHODS),
    SCORE: SummaryKind(_score, _METHODS),
}
